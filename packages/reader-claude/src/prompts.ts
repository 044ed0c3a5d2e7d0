// What the person did, from the records that Claude Code writes in their name.
import type { Omission } from '@turntail/core';
import { type DraftImage, joinBlocks } from '@turntail/core/provider';
import { inside, splitContent, textOf } from './content.ts';
import { injected, isInterruptMarker, withoutPlanDirections } from './injected.ts';
import { type ClaudeRecord, type Content, resultsIn, type UserBody } from './records.ts';
import { refusalIn } from './results.ts';

/** Something that the person typed to the model. */
export interface Prompt {
  kind: 'prompt';
  text: string;
  omitted: Omission[];
  images?: DraftImage[];
  /** What a `!` command printed. */
  output?: string;
}

/** Something that the person did. */
export type Act = Prompt | { kind: 'command'; text: string } | { kind: 'interrupt' };

/** What a record says of its author: typed at the terminal, sent by a person or by an app for them, or nothing. */
type Author = 'typed' | 'sent' | 'unknown';

/** `/goal` with a condition sets the model to work. With one of these words it removes the goal. */
const GOAL = /^\/goal (?!(clear|stop|off|reset|none|cancel)$)/i;

/** Inputs that start with a sign, and the element that each is stored in. Only a `!` command can get a reply. */
const SIGNED_INPUTS = [
  { sign: '!', element: 'bash-input', kind: 'prompt' },
  { sign: '#', element: 'user-memory-input', kind: 'command' },
  { sign: '&', element: 'background-task-input', kind: 'command' },
] as const;

/** What the person did in a record that holds no result, if anything. */
export function actOf(record: ClaudeRecord): Act | undefined {
  const { body } = record;
  switch (body?.type) {
    case 'user':
      return isHidden(body) || resultsIn(record).length > 0 ? undefined : readAct(body.message.content, authorOf(body));
    case 'attachment': {
      // A prompt typed while a tool runs gets no `user` record.
      const queued = body.attachment?.type === 'queued_command' ? body.attachment : undefined;
      const isTyped =
        queued && !queued.isMeta && isHuman(queued.origin) && (queued.commandMode ?? 'prompt') === 'prompt';
      return isTyped && queued.prompt !== undefined ? readAct(queued.prompt, authorOf(queued)) : undefined;
    }
    case 'system': {
      const command = body.subtype === 'local_command' ? commandIn(body.content ?? '') : undefined;
      return command ? commandAct(command) : undefined;
    }
    default:
      return undefined;
  }
}

/** What the person typed while refusing or approving a call. It is stored only in the record of the result. */
export function feedbackOf(record: ClaudeRecord): Prompt | undefined {
  const { body, version } = record;
  const results = resultsIn(record);
  if (body?.type !== 'user' || results.length === 0 || isHidden(body)) return undefined;

  const refusals = results.map((block) => (block.is_error && refusalIn(textOf(block.content))?.feedback) || '');
  const { texts, images, omitted } = splitContent(body.message.content);
  // Words that go with an approval follow the result as a block. Before 2.0, and in Qoder, such a block is not the person's.
  const beside = Number.parseInt(version ?? '', 10) >= 2 ? texts : [];
  const typed = [...refusals, ...beside].map(injected.context.remove);
  const text = joinBlocks(typed.filter((block) => !isInjected(block, 'unknown') && !isInterruptMarker(block)));
  return text ? { kind: 'prompt', text, images, omitted } : undefined;
}

/** Whether a person is the origin of a record, as far as it says. */
export const isHuman = (origin: UserBody['origin']): boolean => (origin?.kind ?? 'human') === 'human';

function isHidden(body: UserBody): boolean {
  if (body.isMeta || body.isCompactSummary || body.isVisibleInTranscriptOnly) return true;
  return body.origin ? !isHuman(body.origin) : body.promptSource === 'system';
}

function authorOf({ origin, promptSource }: Pick<UserBody, 'origin' | 'promptSource'>): Author {
  if (promptSource === 'typed' || promptSource === 'queued') return 'typed';
  return origin || promptSource ? 'sent' : 'unknown';
}

function isInjected(text: string, author: Author): boolean {
  if (author === 'typed') return false;
  return injected.events.isAll(text) || (author === 'unknown' && injected.remarks.isAll(text));
}

function readAct(content: Content, author: Author): Act | undefined {
  const { texts, images, omitted } = splitContent(content);
  const blocks = texts.map(injected.context.remove).filter((block) => !isInjected(block, author));
  const typed = author === 'unknown' ? blocks.filter((block) => !isInterruptMarker(block)) : blocks;
  const text = joinBlocks(typed);
  if (!text && typed.length < blocks.length) return { kind: 'interrupt' };

  const command = commandIn(text);
  // A custom command, which the model answers, opens with its message. A local one opens with its name.
  if (command)
    return text.startsWith('<command-message>')
      ? { kind: 'prompt', text: command, images, omitted }
      : commandAct(command);
  for (const { sign, element, kind } of text.startsWith('<') ? SIGNED_INPUTS : []) {
    const isWrapped = text.startsWith(`<${element}>`) && text.trimEnd().endsWith(`</${element}>`);
    if (isWrapped) return { kind, text: sign + inside(text, element), images, omitted };
  }
  const isImageOnly = images.length + omitted.length > 0 && blocks.length === texts.length;
  return text || isImageOnly
    ? { kind: 'prompt', text: unwrapPastes(withoutPlanDirections(text)), images, omitted }
    : undefined;
}

const commandAct = (text: string): Act =>
  GOAL.test(text) ? { kind: 'prompt', text, omitted: [] } : { kind: 'command', text };

/** A slash command as it was typed. */
function commandIn(text: string): string | undefined {
  if (!/^<command-(name|message)>/.test(text)) return undefined;
  const name = /<command-name>\/?([^<]+)<\/command-name>/.exec(text)?.[1];
  return name && `/${name} ${inside(text, 'command-args') ?? ''}`.trim();
}

const unwrapPastes = (text: string): string =>
  text.includes('</pasted_content id="')
    ? text.replace(/(?:^\n\n)?<pasted_content id="[^"\n]{0,64}">\n|\n<\/pasted_content id="[^"\n]{0,64}">(?:\n$)?/g, '')
    : text;
