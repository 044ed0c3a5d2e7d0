// The fields that we read. A file is a header, then messages and `$` records that change the list of messages.
import type { Scan, Sighting } from '@turntail/core/provider';
import { flag, genaiParts, loose, options, parseNoting, reading, text, tokens, valued } from '@turntail/fields';
import * as z from 'zod/mini';

/** A string, a list of parts, or one part. Strings can stand among the parts. */
const Content = z.union([
  z.string(),
  genaiParts,
  z.pipe(
    z.transform((value) => [value].flat().map((part) => (typeof part === 'string' ? { text: part } : part))),
    genaiParts,
  ),
]);

const Call = z.object({
  id: z.string(),
  name: z.string(),
  args: z.optional(z.unknown()),
  status: text,
  timestamp: text,
  result: loose(Content),
  resultDisplay: z.optional(z.unknown()),
  displayName: text,
  agentId: text,
});

const Tokens = z.object({ input: tokens, output: tokens, cached: tokens, thoughts: tokens, tool: tokens });

const Message = z.object({
  id: z.string(),
  type: z.enum(['user', 'gemini', 'info', 'warning', 'error']),
  timestamp: text,
  content: valued(Content),
  displayContent: loose(Content),
  toolCalls: loose(z.array(valued(Call))),
  thoughts: loose(z.array(z.object({ subject: text, description: text }))),
  tokens: loose(Tokens),
  model: text,
});

/** Line 1 of a log, or the fields beside a document's messages. */
export const Header = z.object({
  sessionId: z.string(),
  projectHash: z.string(),
  startTime: text,
  lastUpdated: text,
  kind: text,
  summary: text,
});

/** The fields of a message that was billed. */
export const Billed = z.object({ id: z.string(), timestamp: text, model: text, tokens: Tokens });

const Fields = z.object({ summary: text, sessionId: text, messages: loose(z.array(z.unknown())) });
const Patch = z.object({ removeIds: loose(z.array(z.string())) });

/** What a message says. */
export type Content = z.infer<typeof Content>;
/** One call of a response, with its result once it has one. */
export type Call = z.infer<typeof Call>;
/** One version of a message. A later line with the same id replaces it. */
export type Message = z.infer<typeof Message>;
/** The counts of one request. */
export type Tokens = z.infer<typeof Tokens>;

/** One line of a log. A `stamp` sets only the time of the last update, and follows each message that is new. */
export type GeminiRecord =
  | Message
  | ({ type: 'header' } & z.infer<typeof Header>)
  | { type: 'stamp' }
  | ({ type: 'set' } & z.infer<typeof Fields>)
  | { type: 'rewind'; to: string }
  | ({ type: 'patch' } & z.infer<typeof Patch>);

const MESSAGE_TYPES: ReadonlySet<unknown> = new Set(Message.shape.type.options);

/** Whether a record is a message. */
export const isMessage = (record: GeminiRecord): record is Message => MESSAGE_TYPES.has(record.type);

/** Picks the fields that we read from a line. */
export function decode(value: object, scan: Scan): GeminiRecord | undefined {
  if ('$rewindTo' in value) return { type: 'rewind', to: String(value.$rewindTo) };
  if ('$patch' in value) return { type: 'patch', ...Patch.safeParse(value.$patch).data };
  if ('$set' in value) {
    const isStamp = Object.keys(value.$set ?? {}).join() === 'lastUpdated';
    return isStamp ? { type: 'stamp' } : { type: 'set', ...Fields.safeParse(value.$set).data };
  }
  if (!('type' in value)) {
    const header = Header.safeParse(value).data;
    return header && { type: 'header', ...header };
  }
  const message = parseNoting(Message, value, scan);
  if (!message && MESSAGE_TYPES.has(value.type)) scan.note('malformed_record');
  return message;
}

/** A line's type, for a survey of the store. No line says which release wrote it. */
export function label(value: object): Sighting {
  const [first] = Object.keys(value);
  return { type: 'type' in value ? value.type : first === 'sessionId' ? 'header' : first?.replace(/^\$/, '') };
}

/** A content as parts. */
export const partsIn = (content: Content | undefined): Exclude<Content, string> =>
  typeof content === 'string' ? [{ text: content }] : (content ?? []);

/** The text of a content, without its reasoning. */
export const textIn = (content: Content | undefined): string =>
  partsIn(content)
    .map(({ text = '', thought }) => (thought ? '' : text))
    .join('');

/** A message in the list of a `$set`. */
export const messageIn = reading(Message);
/** The arguments of the calls that we look into. */
export const argumentsIn = reading(
  z.object({
    file_path: text,
    content: text,
    old_string: text,
    new_string: text,
    plan_filename: text,
    plan_path: text,
    id: text,
    title: text,
    status: text,
    agent_name: text,
    prompt: text,
    todos: loose(z.array(z.object({ description: z.string(), status: text }))),
    questions: loose(z.array(z.object({ question: z.string(), options, multiSelect: flag }))),
  }),
);
/** What a finished edit keeps for the screen. */
export const fileChangeIn = reading(
  z.object({ filePath: text, originalContent: text, newContent: z.string(), isNewFile: flag }),
);
/** The answers to `ask_user`, by the index of each question. */
export const answersIn = reading(z.object({ answers: z.record(z.string(), z.string()) }));
