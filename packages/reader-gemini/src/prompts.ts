// What a `user` message is. Most are not prompts, and only their content tells.
import { type DraftImage, joinBlocks, partAttachments, textsBeforeFiles } from '@turntail/core/provider';
import { injected } from './injected.ts';
import { type Content, type Message, partsIn, textIn } from './records.ts';

const SHELL_ESCAPE =
  /^I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced the following result:\n```\n(.*)\n```$/s;
/** Words typed while the agent worked. A subagent is given them as hints. */
const STEERING = /^User (?:steering update|hints):\n<user_input>\n(.*)\n<\/user_input>\n/s;

/** What a `user` message means. A `continuation` sets the model to work again with no word from the person. */
export type UserAct =
  | { kind: 'prompt'; text: string; images?: DraftImage[]; omitted?: 'attachment'[] }
  | { kind: 'shell'; text: string; output: string }
  | { kind: 'continuation' | 'context' };

/** Reads a `user` message. */
export function actOf({ content, displayContent }: Message): UserAct {
  const parts = partsIn(content);
  const [, command, output = ''] = SHELL_ESCAPE.exec(parts[0]?.text ?? '') ?? [];
  if (command !== undefined) return { kind: 'shell', text: `!${unescaped(command)}`, output: unescaped(output) };

  const hints = parts.flatMap(({ text = '' }) => STEERING.exec(text)?.[1] ?? []);
  if (parts.some(({ functionResponse }) => functionResponse)) {
    if (hints.length === 0) return { kind: 'continuation' };
    return { kind: 'prompt', text: joinBlocks(hints) };
  }

  const sent = typedIn(content);
  const text = displayContent === undefined ? sent : typedIn(displayContent);
  // A nudge, and a hook's demand to go on, keep the `displayContent` of the prompt that began the turn.
  if (displayContent !== undefined && (sent === '' || (text.trim() !== sent.trim() && !mayBeExpanded(text)))) {
    return { kind: 'continuation' };
  }
  const { images, omitted } = partAttachments(parts);
  if (text || images.length > 0 || omitted) return { kind: 'prompt', text, images, omitted };
  return { kind: /^\[?System: /.test(textIn(content)) ? 'continuation' : 'context' };
}

/** The model is sent something else in place of a command, and other paths in place of mentions. */
const mayBeExpanded = (typed: string): boolean => /^\s*\/|@/.test(typed);

/** A shell escape is stored with a backslash before each backtick and backslash. */
const unescaped = (text: string): string => text.replace(/\\([\\`])/g, '$1');

const typedIn = (content: Content | undefined): string =>
  joinBlocks(textsBeforeFiles(partsIn(content)).map((text) => STEERING.exec(text)?.[1] ?? injected.remove(text)));
