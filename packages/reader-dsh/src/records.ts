// The fields that we read. What is not named here has no way out of the store.
import type { Scan } from '@turntail/core/provider';
import { blocksOf, flag, loose, number, options, parseNoting, text, tokens, typesOf } from '@turntail/fields';
import * as z from 'zod/mini';

const Attachment = z.object({ attachmentId: text, mediaType: text });
const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal(['text', 'reasoning']), text: z.string() }),
  z.object({ type: z.literal('image'), attachment: loose(Attachment) }),
  z.object({ type: z.literal('file') }),
  z.object({ type: z.literal('tool-call'), id: z.string(), name: z.string(), arguments: z.string() }),
]);
const Content = blocksOf(Block);
/** Before format 4, a result's content lies inside a block of its own. */
const Wrapper = z.object({ type: z.literal('tool-result'), content: Content, isError: flag });

const Tokens = z.object({
  inputTokens: tokens,
  outputTokens: tokens,
  cacheReadTokens: tokens,
  cacheWriteTokens: tokens,
});
const UserMessage = z.object({
  id: text,
  content: Content,
  source: z.object({ kind: z.string(), senderSessionId: text }),
});
const Result = z.object({
  message: z.object({
    source: z.object({ callId: z.string() }),
    content: blocksOf(z.discriminatedUnion('type', [Wrapper, Block])),
    isError: flag,
  }),
  error: loose(z.object({ code: text })),
  // For each place that an edit or a write changed, its lines before and after, with three around them.
  meta: loose(z.object({ diffs: loose(z.array(z.object({ oldText: text, newText: z.string() }))) })),
});

const Failure = z.object({ code: text, status: number, message: text });

const event = <const T extends string, D extends z.ZodMiniType>(type: T, data: D) =>
  z.object({ type: z.literal(type), seq: z.number(), time: number, data });

const Header = z.object({
  type: z.literal('session'),
  version: z.number(),
  id: z.string(),
  createdAt: z.number(),
  cwd: text,
  origin: text,
  parentSession: text,
});

const Row = z.discriminatedUnion('type', [
  Header,
  event('user/message', UserMessage),
  // The earliest logs have a type of their own for a prompt that joins a running turn.
  event('steering/message', z.union([z.object({ message: UserMessage }), UserMessage])),
  event(
    'assistant/message',
    z.object({
      message: z.object({ id: text, content: Content, source: loose(z.object({ model: text })) }),
      usage: loose(Tokens),
    }),
  ),
  event('tool/result', Result),
  event('turn/start', z.object({})),
  event('turn/end', z.object({ reason: loose(z.object({ kind: text, error: loose(Failure) })) })),
  event('approval/asked', z.object({ id: z.string(), callId: text })),
  event('approval/decided', z.object({ id: z.string(), outcome: text })),
  event('command/run', z.object({ commandId: text, name: z.string(), args: text })),
  event('command/done', z.object({ commandId: text, kind: text })),
  // A resume or a fork.
  event('session/end-seed', z.object({})),
  event('compaction/summary', z.object({ model: text, usage: loose(Tokens) })),
  event('todo/write', z.unknown()),
  event('request/context', z.object({ model: text, contextWindow: number })),
  event('subagent/descriptor', z.object({ label: text })),
  event('session/title', z.object({ title: z.string() })),
]);

const READ = typesOf(Row);
/** The types that the model sees. Such a row may only edit what it sees, as when a result is pruned. */
const ON_SURFACE = new Set(['user/message', 'steering/message', 'assistant/message', 'tool/result']);
const Envelope = z.object({ type: z.string(), surfaceOp: text });

/** One line of a log. */
export type DshRecord = z.infer<typeof Row>;
/** A log's first line. */
export type Header = z.infer<typeof Header>;
/** A message's blocks. Those that we do not read are undefined. */
export type Content = z.infer<typeof Content>;
/** What a log keeps of an image. */
export type Attachment = z.infer<typeof Attachment>;
/** The data of a `tool/result`. */
export type Result = z.infer<typeof Result>;
/** What one response cost. */
export type Tokens = z.infer<typeof Tokens>;

/** Reads a line's object. */
export function decode(value: object, scan: Scan): DshRecord | undefined {
  const { type = '', surfaceOp } = Envelope.safeParse(value).data ?? {};
  if (!READ.has(type) || (ON_SURFACE.has(type) && surfaceOp !== 'append')) return undefined;
  const data = parseNoting(Row, value, scan);
  if (!data) scan.note('malformed_record');
  return data;
}

/** The input of `edit` or `write`. */
export const FileInput = z.object({ file_path: z.string(), old_string: text, new_string: text, content: text });
/** The input of `str_replace_editor`. */
export const EditorInput = z.object({ command: text, path: z.string(), file_text: text, old_str: text, new_str: text });
/** The input of the tool that writes a plan, and the data of the row that it adds. */
export const Todos = z.object({ todos: z.array(z.object({ content: z.string(), status: text })) });
/** The input of the tool that asks the person. */
export const Questions = z.object({
  questions: z.array(z.object({ id: text, question: z.string(), options, multi_select: flag })),
});
/** The output of the tool that asks the person. */
export const Answers = z.object({
  answers: z.array(z.object({ id: text, selected: loose(z.array(z.string())), custom: text })),
});

/** `storages/workspace.json`. */
export const Workspace = z.object({ global: z.object({ archivedSessionIds: z.array(z.string()) }) });
