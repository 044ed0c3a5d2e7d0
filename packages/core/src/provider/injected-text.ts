// Agents store much that nobody typed as the person's message. Where a record has a field that says who wrote it, a reader
// goes by that. For the rest, each reader has one table of rules that recognise such text by its form.

/** One kind of text that an agent writes in the person's name. */
export type InjectedRule = {
  /** What the text is, such as "a hook's output". */
  what: string;
  /** The releases that write it, such as `1.0 to 2.0.30` or `2.1 on`. */
  releases: string;
} & (
  | {
      /**
       * The name of an element, with or without attributes. A whole element is removed from the start of a message, and
       * from its end if it starts a line. Anywhere else, or left open, it is somebody writing about the tag.
       */
      element: string;
    }
  | {
      /** How the message starts. All of it is hidden, so give enough wording that no person would start that way. */
      opening: string;
    }
  | {
      /**
       * Matches the injected part, which is removed. Anchor it to the start or the end, and keep it linear in time.
       * It is tried on the message without the white space at its start.
       */
      pattern: RegExp;
    }
);

/** What a table of rules does. */
export interface InjectedText {
  /** A message without its injected parts. It is empty if the person typed none of it. */
  remove(text: string): string;
  /** Whether a message has text, and all of it is injected. */
  isAll(text: string): boolean;
}

/** Makes a provider's table of rules usable. */
export function injectedText(rules: readonly InjectedRule[]): InjectedText {
  const elements = new Set(rules.flatMap((rule) => ('element' in rule ? rule.element : [])));
  const openings = rules.flatMap((rule) => ('opening' in rule ? rule.opening : []));
  const patterns = rules.flatMap((rule) => ('pattern' in rule ? rule.pattern : []));

  function remove(text: string): string {
    let rest = withoutElements(text, elements);
    for (const pattern of patterns) {
      const start = rest.trimStart();
      const kept = start.replace(pattern, '');
      if (kept.length < start.length) rest = withoutElements(kept.trim(), elements);
    }
    const start = rest.trimStart();
    return openings.some((opening) => start.startsWith(opening)) ? '' : rest;
  }

  return { remove, isAll: (text) => /\S/.test(text) && !/\S/.test(remove(text)) };
}

const REMINDER = new Set(['system-reminder']);

/** A prompt or a tool's output without the `<system-reminder>` elements that many agents add to its ends for the model. */
export const withoutReminders = (text: string): string => withoutElements(text, REMINDER);

const OPENING_TAG = /^\s*<([\w:.-]{1,80}(?: [a-z]+(?=>))?)(?:\s[^<>]{0,2000})?>/;
const MAX_TAG_LENGTH = 100;

/** A text without the named elements at its ends. Each step looks only at what it removes, so the time is linear. */
function withoutElements(text: string, names: ReadonlySet<string>): string {
  let rest = text;
  for (let end = leadingEnd(rest, names); end > 0; end = leadingEnd(rest, names)) rest = rest.slice(end).trimStart();
  for (let at = trailingStart(rest, names); at >= 0; at = trailingStart(rest, names))
    rest = rest.slice(0, at).trimEnd();
  return rest;
}

/** Where the element that opens a text ends, or -1 if none does. */
function leadingEnd(text: string, names: ReadonlySet<string>): number {
  const name = OPENING_TAG.exec(text)?.[1];
  if (name === undefined || !names.has(name)) return -1;
  const closing = `</${name}>`;
  const at = text.indexOf(closing);
  return at < 0 ? -1 : at + closing.length;
}

/** Where the element that closes a text starts, or -1 if none does. */
function trailingStart(text: string, names: ReadonlySet<string>): number {
  const trimmed = text.trimEnd();
  if (!trimmed.endsWith('>')) return -1;
  const name = /<\/([^<>]+)>$/.exec(trimmed.slice(-MAX_TAG_LENGTH))?.[1];
  if (name === undefined || !names.has(name)) return -1;
  const opening = `\n<${name}`;
  for (let at = trimmed.lastIndexOf(opening); at >= 0; at = at > 0 ? trimmed.lastIndexOf(opening, at - 1) : -1) {
    if (/[\s>]/.test(trimmed.charAt(at + opening.length))) return at;
  }
  return -1;
}
