// The events that we read, and their fields.
import type { Scan, Sighting } from '@turntail/core/provider';
import { flag, loose, number, parseNoting, reading, text, tokens, typesOf, valued } from '@turntail/fields';
import * as z from 'zod/mini';

/** An event. A subagent's have an `agentId` or, in 1.0.24, only the id of the call that launched it. */
const event = <Type extends string, Data extends z.core.$ZodLooseShape>(type: Type, data: Data) =>
  z.object({
    type: z.literal(type),
    id: z.string(),
    timestamp: text,
    agentId: text,
    data: z.object({ ...data, parentToolCallId: text }),
  });

/** Bytes in an event, or the id of the `session.binary_asset` event that has them. */
const Binary = z.object({ type: text, mimeType: text, data: text, assetId: text, byteLength: number });
const Context = loose(z.object({ cwd: text, branch: text, headCommit: text }));

/** The counts of one request, or of several. */
export const Counts = z.object({
  inputTokens: tokens,
  outputTokens: tokens,
  cacheReadTokens: tokens,
  cacheWriteTokens: tokens,
});

const Request = z.object({
  toolCallId: z.string(),
  name: z.string(),
  arguments: z.optional(z.unknown()),
  mcpServerName: text,
});

/** An item of the first store's `timeline`. */
const Item = z.object({
  type: z.enum(['user', 'copilot', 'error', 'tool_call_requested', 'tool_call_completed']),
  id: z.string(),
  timestamp: text,
  text: valued(z.string()),
  callId: text,
  name: text,
  arguments: z.optional(z.unknown()),
  result: loose(z.object({ type: z.string(), log: text })),
});

const Event = z.discriminatedUnion('type', [
  event('session.start', { sessionId: z.string(), startTime: text, context: Context }),
  event('session.resume', { context: Context }),
  event('session.context_changed', { cwd: text, branch: text, headCommit: text }),
  event('session.shutdown', {}),
  event('session.info', { infoType: text, message: text }),
  event('session.error', { errorType: text, statusCode: number, message: text }),
  event('session.compaction_complete', { success: flag }),
  event('session.context_cleared', {}),
  event('session.binary_asset', { assetId: z.string(), data: z.string() }),
  event('session.usage_record', { usage: z.extend(Counts, { apiCallId: text, maxPromptTokens: number }) }),
  event('session.import_legacy', { legacySession: z.object({ timeline: z.array(loose(Item)) }) }),
  event('user.message', {
    content: z.string(),
    source: text,
    delivery: text,
    isAutopilotContinuation: flag,
    attachments: loose(z.array(Binary)),
  }),
  event('assistant.turn_start', {}),
  event('assistant.turn_end', {}),
  event('assistant.message', {
    content: valued(z.string()),
    toolRequests: loose(z.array(valued(Request))),
    reasoningText: text,
    model: text,
    apiCallId: text,
    chunkCount: number,
    outputTokens: tokens,
  }),
  event('tool.user_requested', { toolCallId: z.string(), arguments: z.object({ command: z.string() }) }),
  event('tool.execution_start', { toolCallId: z.string(), toolName: text }),
  event('tool.execution_complete', {
    toolCallId: z.string(),
    success: z.boolean(),
    isUserRequested: flag,
    shellExecution: loose(z.object({ exitCode: number })),
    result: loose(
      z.object({ content: valued(z.string()), detailedContent: text, binaryResultsForLlm: loose(z.array(Binary)) }),
    ),
    error: loose(z.object({ message: text, code: text })),
  }),
  event('permission.requested', { requestId: text }),
  event('permission.completed', {
    requestId: text,
    toolCallId: text,
    result: z.object({ kind: z.string(), feedback: text }),
  }),
  event('subagent.started', {
    toolCallId: z.string(),
    agentName: text,
    agentDisplayName: text,
    agentDescription: text,
    executionMode: text,
    parentId: text,
  }),
  event('subagent.completed', { toolCallId: z.string() }),
  event('subagent.failed', { toolCallId: z.string() }),
  event('system.notification', { kind: z.object({ type: z.string(), shellId: text }) }),
  event('abort', {}),
]);

/** The fields beside a document's `timeline`. */
export const DocumentHeader = z.object({ sessionId: z.string(), startTime: text });

/** An event that we read. */
export type Event = z.infer<typeof Event>;
/** The events of one type. */
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;
/** One item of the first store's `timeline`. */
export type Item = z.infer<typeof Item>;
/** A call as the model made it. */
export type Request = z.infer<typeof Request>;
/** An attachment, or an image in a result. */
export type Binary = z.infer<typeof Binary>;
/** An event, an item of a document, or a line that was `passed` without being parsed. */
export type CopilotRecord = Event | { type: 'item'; item: Item } | { type: 'passed' };

/** The types of the events that we read. */
export const EVENT_TYPES = typesOf(Event);

/** Picks the fields that we read from an event or an item. */
export function decode(value: object, scan: Scan): CopilotRecord | undefined {
  if (!('data' in value)) {
    const item = parseNoting(Item, value, scan);
    return item && { type: 'item', item };
  }
  const known = parseNoting(Event, value, scan);
  if (!known && 'type' in value && EVENT_TYPES.has(value.type)) scan.note('malformed_record');
  return known;
}

/** An event's type, and on the first the release that wrote it, for a survey of the store. */
export function label(value: object): Sighting {
  const { type, data }: { type?: unknown; data?: { copilotVersion?: unknown } | null } = value;
  return { type, version: data?.copilotVersion };
}

/** Whether a record is an event. */
export const isEvent = (record: CopilotRecord): record is Event => 'data' in record;

const labels = loose(z.array(z.string()));
const titled = loose(z.array(z.object({ const: z.string(), title: text })));
const Field = z.object({
  type: text,
  title: text,
  description: text,
  enum: labels,
  oneOf: titled,
  items: loose(z.object({ enum: labels, anyOf: titled })),
});

/** The arguments of the calls that we look into. */
export const argumentsIn = reading(
  z.object({
    command: text,
    path: text,
    file_text: text,
    old_str: text,
    new_str: text,
    input: text,
    patch: text,
    todos: text,
    prompt: text,
    question: text,
    choices: labels,
    message: text,
    requestedSchema: loose(z.object({ properties: z.record(z.string(), Field) })),
  }),
);
/** The fields of `workspace.yaml`. */
export const workspaceIn = reading(z.object({ cwd: text, branch: text, name: text, summary: text }));
