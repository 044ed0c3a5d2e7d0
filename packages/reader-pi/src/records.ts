// The fields that we read. What is not named here has no way out of the store.
import { planItem, type Scan } from '@turntail/core/provider';
import { blocksOf, flag, loose, number, parseNoting, text, tokens, typesOf } from '@turntail/fields';
import * as z from 'zod/mini';

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('thinking'), thinking: z.string(), redacted: flag }),
  z.object({ type: z.literal('image') }),
  z.object({ type: z.literal('toolCall'), id: z.string(), name: z.string(), arguments: z.optional(z.unknown()) }),
]);
/** What a message says. */
export const Content = z.union([z.string(), blocksOf(Block)]);

const Assistant = z.object({
  role: z.literal('assistant'),
  content: Content,
  model: text,
  stopReason: text,
  usage: loose(z.object({ input: tokens, output: tokens, cacheRead: tokens, cacheWrite: tokens })),
});

const Result = z.object({
  role: z.literal('toolResult'),
  toolCallId: z.string(),
  content: loose(Content),
  isError: flag,
});

const Message = z.discriminatedUnion('role', [
  z.object({ role: z.literal('user'), content: Content }),
  Assistant,
  Result,
  z.object({ role: z.literal('bashExecution'), command: z.string(), excludeFromContext: flag }),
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
  name: text,
  customType: text,
});

/** The roles whose message we read. Any other record is at most a link. */
const READ = typesOf(Message);
const WithMessage = z.object({ message: Message });

/** One line of a session. */
export type PiRecord = Omit<z.infer<typeof Envelope>, 'message'> & { message?: z.infer<typeof Message> };
export type AssistantMessage = z.infer<typeof Assistant>;
export type ResultMessage = z.infer<typeof Result>;
export type Content = z.infer<typeof Content>;

/** Reads a line's object. A record whose message is malformed keeps its place in the tree. */
export function decode(value: object, scan: Scan): PiRecord | undefined {
  const envelope = parseNoting(Envelope, value, scan);
  if (!envelope) return undefined;
  const isRead = envelope.type === 'message' && (!envelope.message || READ.has(envelope.message.role));
  const message = isRead ? parseNoting(WithMessage, value, scan)?.message : undefined;
  if (isRead && !message) scan.note('malformed_record');
  return { ...envelope, message };
}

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

const Settings = z.object({ sessionDir: z.string().check(z.regex(/^([~/\\]|[a-z]:)[^\0]{0,4000}$/i)) });

/** The folder that `settings.json` names. A relative one depends on where Pi runs, so it cannot be known. */
export const sessionFolderIn = (settings: unknown): string | undefined => Settings.safeParse(settings).data?.sessionDir;
