// The fields that we read. What is not named here has no way out of the store.
import { parseJson, type Scan } from '@turntail/core/provider';
import { blocksOf, loose, parseNoting } from '@turntail/fields';
import * as z from 'zod/mini';

/** Content that starts with this is JSON. */
export const JSON_PREFIX = '\0json:';

// Most columns are NULL, and catching a failed check for each of them is slow.
const text = z.optional(z.transform((value) => (typeof value === 'string' ? value : undefined)));
const number = z.optional(z.transform((value) => (typeof value === 'number' ? value : undefined)));
const flag = z.pipe(z.unknown(), z.transform(Boolean));
const list = <T extends z.ZodMiniType>(item: T) =>
  z.pipe(
    z.array(loose(item)),
    z.transform((items) => items.filter((found) => found !== undefined)),
  );

/** A row of `sessions`. Times are in seconds. */
export const SessionRow = z.object({
  rowid: z.number(),
  id: z.string(),
  source: text,
  parent: text,
  key: text,
  branchedFrom: text,
  resetFrom: text,
  delegateFrom: text,
  cwd: text,
  title: text,
  branch: text,
  startedAt: number,
  endedAt: number,
  endReason: text,
  activeAt: number,
  lastMessageAt: number,
  isArchived: flag,
  isHidden: flag,
  input: number,
  output: number,
  cacheRead: number,
  cacheWrite: number,
  messages: number,
  rewinds: number,
  revision: number,
});
export type SessionRow = z.infer<typeof SessionRow>;

const message = { id: z.number(), role: z.string(), time: number, content: text, kind: text, isFlaggedSummary: flag };

/** A row of `messages`. */
export const MessageRow = z.object({
  ...message,
  tool_calls: text,
  callId: text,
  finishReason: text,
  reasoning: text,
  display_metadata: text,
});
export type MessageRow = z.infer<typeof MessageRow>;

/** Enough of a row of `messages` to tell a copy by. Its `content` may be only the start. */
export const KeyRow = z.object({ ...message, isShown: flag, firstCall: text, displayOrder: number });
export type KeyRow = z.infer<typeof KeyRow>;

const Part = z.discriminatedUnion('type', [
  z.object({ type: z.literal(['text', 'input_text', 'output_text']), text: z.string() }),
  z.object({
    type: z.literal(['image', 'image_url', 'input_image']),
    image_url: loose(z.union([z.string(), z.object({ url: z.string() })])),
    source: loose(z.object({ media_type: text, data: z.string() })),
  }),
]);
/** A piece of JSON content. */
export type Part = z.infer<typeof Part>;
const Parts = z.union([blocksOf(Part), z.object({ content: blocksOf(Part) })]);

const Invocation = z.object({ name: z.string(), arguments: z.optional(z.unknown()) });
const Calls = list(z.union([z.object({ id: text, call_id: text, function: Invocation }), Invocation]));

const Result = z.object({
  status: text,
  success: loose(z.boolean()),
  error: z.optional(z.unknown()),
  exit_code: number,
  output: text,
  content: text,
  diff: text,
  no_change: loose(z.boolean()),
  resolved_path: text,
  duration_seconds: number,
  total_duration_seconds: number,
  user_response: loose(z.union([z.string(), z.array(z.string())])),
  result: text,
  delegation_id: text,
  results: loose(list(z.object({ status: text, summary: text, error: text }))),
  todos: loose(list(z.object({ content: z.string(), status: text }))),
});
/** What tools put in a JSON result. */
export type Result = z.infer<typeof Result>;

const Question = z.object({ question: z.string(), choices: loose(list(z.string())), multi_select: loose(z.boolean()) });
const Delegation = z.object({ goal: text, tasks: loose(list(z.object({ goal: z.string() }))) });
const Metadata = z.object({ model_only: flag });

/** The parts of JSON content, whether a list or a tool's envelope around one. What cannot be read is noted in `scan`. */
export function partsIn(json: string, scan: Pick<Scan, 'note'> = { note() {} }): Part[] {
  const parsed = parseNoting(Parts, parseJson(json), scan);
  if (!parsed) scan.note('malformed_field');
  return (Array.isArray(parsed) ? parsed : (parsed?.content ?? [])).filter((part) => part !== undefined);
}

/** The calls in `tool_calls`, or undefined if it is malformed. The oldest builds give them no ids. */
export function callsIn(json: string): { id?: string; name: string; input: unknown }[] | undefined {
  return Calls.safeParse(parseJson(json)).data?.map((call) => {
    const { name, arguments: input } = 'function' in call ? call.function : call;
    const id = 'function' in call ? call.call_id || call.id : undefined;
    return { id, name, input: typeof input === 'string' ? (parseJson(input) ?? input) : input };
  });
}

/** A tool's result, if it is a JSON object. Hermes writes that on one line, so whatever follows a blank one was appended. */
export const resultIn = (json: string): Result | undefined =>
  json.startsWith('{') ? Result.safeParse(parseJson(json) ?? parseJson(json.split('\n\n', 1)[0])).data : undefined;

/** The question that a `clarify` call asks. */
export const questionIn = (input: unknown): z.infer<typeof Question> | undefined => Question.safeParse(input).data;

/** The input of `write_file` or `patch`. */
export const EditInput = z.object({
  path: text,
  content: text,
  old_string: text,
  new_string: text,
  mode: text,
  patch: text,
});

/** The goals that a `delegate_task` call gives its subagents. */
export function goalsIn(input: unknown): string[] {
  const { goal, tasks } = Delegation.safeParse(input).data ?? {};
  return tasks?.length ? tasks.map((task) => task.goal) : [goal ?? []].flat();
}

/** Whether a row is meant for the model alone. Its metadata is sometimes encoded twice. */
export function isModelOnly({ kind, display_metadata: metadata }: MessageRow): boolean {
  if (metadata === undefined || kind === 'hidden') return kind === 'hidden';
  const once = parseJson(metadata);
  return Metadata.safeParse(typeof once === 'string' ? parseJson(once) : once).data?.model_only === true;
}
