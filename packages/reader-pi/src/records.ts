// The fields that we read. What is not named here has no way out of the store.
import { planItem, type Scan } from '@turntail/core/provider';
import { blocksOf, flag, loose, number, parseNoting, reported, text, tokens, typesOf } from '@turntail/fields';
import * as z from 'zod/mini';

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('thinking'), thinking: z.string(), redacted: flag }),
  z.object({ type: z.literal('image'), data: text, mimeType: text }),
  z.object({ type: z.literal('toolCall'), id: z.string(), name: z.string(), arguments: z.optional(z.unknown()) }),
]);
/** What a message says. */
export const Content = z.union([z.string(), blocksOf(Block)]);

const Assistant = z.object({
  role: z.literal('assistant'),
  content: Content,
  model: text,
  stopReason: text,
  // These two only tell the kind of a failure, and are never exported.
  errorMessage: text,
  errorStatus: number,
  /** Oh My Pi adds this to a failed response once it has tried again. */
  retryRecovery: loose(z.object({ status: text })),
  usage: loose(z.object({ input: tokens, output: tokens, cacheRead: tokens, cacheWrite: tokens })),
});

/** A list of tasks, as plan items. */
export const Tasks = z.pipe(
  z.array(z.object({ content: z.string(), status: z.string() })),
  z.transform((tasks) => tasks.map(({ content, status }) => planItem(content, status))),
);

/** A plan in phases, as both of Pi's relatives store it, made into one list. */
export const Phases = z.pipe(
  z.array(z.object({ tasks: Tasks })),
  z.transform((phases) => phases.flatMap(({ tasks }) => tasks)),
);

/** The fields of a result's `details` that Pi's tools and its extensions agree on. */
const Details = z.object({
  error: text,
  isError: flag,
  // The MCP server and the tool behind a call.
  server: text,
  serverName: text,
  tool: text,
  answer: text,
  answers: loose(z.array(z.object({ label: text }))),
  /** The run that pi-subagents has started in the background. */
  asyncId: text,
  // An edit, as a patch and as it is shown.
  patch: text,
  diff: text,
  /** Set if only the end of a command's output is stored. The file is in the system's temporary folder, and is not read. */
  fullOutputPath: text,
  // The whole plan, from the relatives' `todo` and from that of Pi's example extension.
  phases: loose(Phases),
  todos: loose(z.array(z.object({ text: z.string(), done: z.boolean() }))),
});

const Result = z.object({
  role: z.literal('toolResult'),
  toolCallId: z.string(),
  content: loose(Content),
  isError: flag,
  details: loose(Details),
  durationMs: number,
});

/** What the person ran with a sign such as `!`. */
const Escape = z.object({ output: text, truncated: flag, excludeFromContext: flag });

const Message = z.discriminatedUnion('role', [
  z.object({ role: z.literal('user'), content: Content }),
  Assistant,
  Result,
  z.extend(Escape, { role: z.literal('bashExecution'), command: z.string() }),
  z.extend(Escape, { role: z.literal('pythonExecution'), code: z.string() }),
]);

const Envelope = z.object({
  type: z.string(),
  id: text,
  parentId: loose(z.nullable(z.string())),
  timestamp: text,
  message: loose(z.object({ role: z.string() })),
  // The header's fields, and the title's.
  version: number,
  cwd: text,
  parentSession: text,
  name: text,
  customType: text,
  targetId: text,
});

/** The roles whose message we read. Any other record is at most a link. */
const READ = typesOf(Message);
const WithMessage = z.object({ message: Message });

/** The notice with which pi-subagents reports the end of runs. Older releases do not name them. */
const RunsEnded = z.object({
  details: z.object({ runs: z.array(z.object({ runId: z.string() })).check(z.minLength(1)) }),
});

/** One line of a session. */
export interface PiRecord extends Omit<z.infer<typeof Envelope>, 'message'> {
  message?: z.infer<typeof Message>;
  /** What follows this record: the model goes on with no prompt, the agent stops, or a plan awaits approval. */
  signal?: 'continues' | 'stops' | 'proposes';
  /** The background subagents that this record starts. */
  launched?: string[];
  /** The background subagents that this record shows to be over. */
  settled?: string[] | 'all';
}
/** One response of the model. */
export type AssistantMessage = z.infer<typeof Assistant>;
/** What a call gave back. */
export type ResultMessage = z.infer<typeof Result>;
export type Content = z.infer<typeof Content>;

/** Reads a line's object. A record whose message is malformed keeps its place in the tree. */
export function decode(value: object, scan: Scan): PiRecord | undefined {
  const envelope = parseNoting(Envelope, value, scan);
  if (!envelope) return undefined;
  const isRead = envelope.type === 'message' && (!envelope.message || READ.has(envelope.message.role));
  const message = isRead ? parseNoting(WithMessage, value, scan)?.message : undefined;
  if (isRead && !message) scan.note('malformed_record');
  const record: PiRecord = { ...envelope, message };

  if (message?.role === 'toolResult' && message.details?.asyncId) record.launched = [message.details.asyncId];
  if (record.customType === 'subagent-notify') {
    record.settled = RunsEnded.safeParse(value).data?.details.runs.map(({ runId }) => runId) ?? 'all';
  }
  // A last response with nothing in it makes no entry, so the entry before it has to close the turn.
  const isSilentEnd = message?.role === 'assistant' && message.stopReason === 'stop' && isBlank(message);
  return isSilentEnd ? { ...record, message: undefined, signal: 'stops' } : record;
}

/** Whether a message is a response with no content and no cost. */
export const isBlank = (message: PiRecord['message']): boolean =>
  message?.role === 'assistant' && message.content.length === 0 && !reported(message.usage);

const Choices = z.object({
  options: loose(z.array(z.union([z.string(), z.object({ label: z.string(), description: text })]))),
  multi: flag,
  multiSelect: flag,
});
const Question = z.pipe(
  z.union([z.extend(Choices, { question: z.string() }), z.extend(Choices, { prompt: z.string() })]),
  z.transform((asked) => ({
    text: 'question' in asked ? asked.question : asked.prompt,
    options: asked.options,
    isMultiple: asked.multi ?? asked.multiSelect,
  })),
);
const Questions = z.union([z.object({ questions: z.array(Question) }), Question]);

/** The questions in the input of a tool that asks one or several. */
export function questionsIn(input: unknown): z.infer<typeof Question>[] | undefined {
  const found = Questions.safeParse(input).data;
  return found && ('questions' in found ? found.questions : [found]);
}

/** The MCP server that a call's input names. */
export const serverIn = (input: unknown): string | undefined => Details.safeParse(input).data?.server;

const Settings = z.object({ sessionDir: z.string().check(z.regex(/^([~/\\]|[a-z]:)[^\0]{0,4000}$/i)) });

/** The folder that `settings.json` names. A relative one depends on where Pi runs, so it cannot be known. */
export const sessionFolderIn = (settings: unknown): string | undefined => Settings.safeParse(settings).data?.sessionDir;
