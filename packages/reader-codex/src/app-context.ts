// Codex's editor extension and desktop app send sections of context, then a heading, then what the person typed.
import { joinBlocks } from '@turntail/core/provider';

const REQUEST_HEADING = /^## My request( for Codex)?:/gm;
/**
 * How context starts: with a heading that ends in a colon, a tag or a JSON object. The apps gain new sections often, so
 * this matches their form and not their names. `# Open LaTeX document` is the one heading without a colon.
 */
const CONTEXT_OPENING = /^(?:#{1,2} .*:[ \t]*$|# Open LaTeX document|<[a-z][\w-]*[\s>]|\{\s*")/m;
/** The editor's context, which is never shown even if no request follows it. */
const EDITOR_OPENING = /^# Context from my IDE setup:\r?\n/;
/** Sections with things that the person attached, which the app shows beside the request. */
const ATTACHED = /^# (?:Files \w+ by the user|Selected text|(?:Diff|Browser) comments|Response annotations):/m;
const COMMENT_HEADING = /^## (?:User )?Comment \d+/;
/** The app's caption for the screenshot that goes with a comment. */
const IMAGE_CAPTION = /^The next image .{0,200}\bComment \d.*/gm;

/** What the person typed of a message from an app. */
export interface Request {
  text: string;
  hasAttachment: boolean;
}

/** Separates the request from the context before it. Gives undefined for a message that has no such context. */
export function readRequest(message: string): Request | undefined {
  const text = message.trimStart();
  // A selection may quote the heading. Like the apps, we cut at the last one, so that context is never shown.
  const heading = [...text.matchAll(REQUEST_HEADING)].at(-1);
  if (!heading) return EDITOR_OPENING.test(text) ? { text: '', hasAttachment: false } : undefined;

  const context = text.slice(0, heading.index);
  if (!isContext(context, heading[1] !== undefined)) return undefined;
  const request = text.slice(heading.index + heading[0].length);
  const comments = commentsIn(context);
  const typed = (comments.length > 0 ? request.replace(IMAGE_CAPTION, '') : request).trim();
  return { text: typed || joinBlocks(comments), hasAttachment: ATTACHED.test(context) };
}

/** Whether an app wrote the text before a request's heading. A person may write `My request`, but hardly `for Codex`. */
function isContext(context: string, namesCodex: boolean): boolean {
  if (namesCodex && (context === '' || context.startsWith('#'))) return true;
  return context.search(CONTEXT_OPENING) === 0;
}

/** What the person wrote on a diff or a page. Such comments can be sent with no request. */
function commentsIn(context: string): string[] {
  const sections = context.split(/^(?=#{1,2} )/m).filter((section) => COMMENT_HEADING.test(section));
  return sections.map((section) => {
    // The long form has lines such as `File:` first. The short form has the place in its heading.
    const label = /^Comment:\s/m.exec(section) ?? /^## Comment \d+ \(.*/.exec(section);
    return label ? section.slice(label.index + label[0].length).trim() : '';
  });
}
