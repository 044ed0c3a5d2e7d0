// The fields that we read from a journal. What is not named here has no way out of the store.
import type { Scan, Sighting } from '@turntail/core/provider';
import { flag, loose, number, options, parseNoting, text, tokens, typesOf, valued } from '@turntail/fields';
import * as z from 'zod/mini';
import { damaged, unknown } from './refusals.ts';

const words = valued(z.string());
const turns = z.int().check(z.positive());

const Part = z.object({
  type: z.string(),
  text: words,
  think: words,
  imageUrl: loose(z.object({ url: text })),
  meta: loose(z.object({ source: text })),
});
const Content = z.union([z.string(), z.array(Part)]);

/** Who wrote a message. These fields decide what is shown and what an undo counts, so they are strict. */
const Origin = z.object({
  kind: z.string(),
  inTurn: z.optional(z.boolean()),
  trigger: z.optional(z.string()),
  skillActivations: z.optional(z.array(z.unknown())),
  phase: text,
  skillName: text,
  skillArgs: text,
  pluginId: text,
  commandName: text,
  commandArgs: text,
});

const Message = z.object({
  role: z.string(),
  id: text,
  content: Content,
  origin: z.optional(Origin),
  toolCalls: loose(z.array(z.object({ id: z.string(), name: z.string(), arguments: text }))),
  toolCallId: text,
  isError: flag,
});

const Result = z.object({ output: z.optional(Content), isError: flag, durationMs: number });
/** The tokens of one request. */
export const Usage = z.object({
  inputOther: tokens,
  output: tokens,
  inputCacheRead: tokens,
  inputCacheCreation: tokens,
});

/** The same under our names. */
export const usageOf = (usage: z.infer<typeof Usage>) => ({
  input: usage.inputOther,
  output: usage.output,
  cacheRead: usage.inputCacheRead,
  cacheWrite: usage.inputCacheCreation,
});

const Failure = z.object({ code: text, message: text, details: loose(z.object({ statusCode: number })) });

const LoopEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('step.begin'), uuid: z.string() }),
  z.object({ type: z.literal('content.part'), stepUuid: z.string(), part: Part }),
  z.object({
    type: z.literal('tool.call'),
    stepUuid: z.string(),
    toolCallId: z.string(),
    name: z.string(),
    args: z.optional(z.unknown()),
  }),
  z.object({ type: z.literal('tool.result'), toolCallId: z.string(), result: Result }),
  z.object({ type: z.literal('step.end'), uuid: z.string(), finishReason: text, usage: loose(Usage) }),
]);

const TopLevel = z.discriminatedUnion('type', [
  z.object({ type: z.literal('metadata'), protocol_version: z.string(), created_at: number }),
  z.object({ type: z.literal('context.append_message'), message: Message }),
  z.object({ type: z.literal(['context.apply_compaction', 'context.clear']) }),
  z.object({
    type: z.literal('agent.switched'),
    turns,
    base: z.object({ line: z.int().check(z.nonnegative()) }),
    legacyUndoLine: z.optional(z.int()),
  }),
  z.object({ type: z.literal('context.undo'), count: turns }),
  z.object({ type: z.literal('context.undone'), turns }),
  z.object({ type: z.literal('llm.request'), model: text }),
  z.object({ type: z.literal('subagent.spawned'), subagentId: text, parentToolCallId: text }),
  z.object({
    type: z.literal(['task.started', 'task.terminated']),
    info: loose(
      z.object({
        taskId: z.string(),
        kind: text,
        status: text,
        timeoutMs: number,
        terminalNotificationSuppressed: flag,
      }),
    ),
  }),
  z.object({
    type: z.literal('interaction.request'),
    id: text,
    kind: text,
    toolCallId: text,
    request: loose(z.object({ action: text, display: loose(z.object({ kind: text, plan: text })) })),
  }),
  z.object({ type: z.literal('interaction.resolved'), id: text }),
  z.object({ type: z.literal('turn.prompt'), origin: loose(z.object({ kind: text })) }),
  z.object({ type: z.literal('turn.cancel'), target: text }),
  z.object({ type: z.literal('turn.ended'), reason: text, error: loose(Failure) }),
]);

const Envelope = z.object({
  type: z.string(),
  time: number,
  agentId: text,
  reason: text,
  protocol_version: text,
  event: loose(z.looseObject({ type: z.string() })),
});

const [TOP_LEVEL, LOOP_EVENTS] = [typesOf(TopLevel), typesOf(LoopEvent)];

/** What a message or a result holds. */
export type Content = z.infer<typeof Content>;
/** A message in the model's context. */
export type Message = z.infer<typeof Message>;
/** What a call gave back. */
export type Result = z.infer<typeof Result>;

/** Why a turn failed. */
export type Failure = z.infer<typeof Failure>;

/** One line of a journal. A loop event stands for the record around it, and `copy` for the engine's own messages. */
export type KimiRecord = (z.infer<typeof TopLevel | typeof LoopEvent> | { type: 'copy' | 'bookkeeping' }) & {
  time?: number;
  /** On a loop event, from 2.1 on. */
  agentId?: string;
};

/** Reads a line's object, and throws unless it is either understood or safe to pass over. */
export function decode(value: object, scan: Scan): KimiRecord {
  function required<T>(schema: z.ZodMiniType<T>, part: unknown, fault: string): T {
    const data = parseNoting(schema, part, scan);
    if (data === undefined) throw damaged(fault);
    return data;
  }

  const { type, time, agentId, reason, event } = required(Envelope, value, 'a record with no type');
  if (type === 'agent.switched' && reason !== 'undo') throw unknown('a branch switch that is not an undo');
  if (TOP_LEVEL.has(type)) return { ...required(TopLevel, value, `a malformed ${type} record`), time };
  if (type === 'context.append_loop_event') {
    if (event && !LOOP_EVENTS.has(event.type)) return { type: 'bookkeeping' };
    return { ...required(LoopEvent, event, `a malformed ${type} record`), time, agentId };
  }
  if (type.startsWith('context.') && type !== 'context.update_token_count') throw unknown('a new context.* record');
  return { type: type === 'agent.message.appended' || type.startsWith('human.') ? 'copy' : 'bookkeeping' };
}

/** A record's type and protocol, for a survey of the store. */
export function label(value: object): Sighting {
  const { type, event, protocol_version } = Envelope.safeParse(value).data ?? {};
  return { type: event?.type ?? type, version: protocol_version };
}

const Questions = z.object({
  questions: z.array(z.object({ question: z.string(), options, multi_select: flag })),
});
const Answers = z.object({ answers: z.record(z.string(), text) });
const Todos = z.object({ todos: z.array(z.object({ title: z.string(), status: text })) });
const FileInput = z.object({ path: z.string(), old_string: text, new_string: text, content: text, mode: text });

/** The input of `Edit` or `Write`. */
export const fileInputIn = (input: unknown) => FileInput.safeParse(input).data;

/** The questions in the input of `AskUserQuestion`. */
export const questionsIn = (input: unknown) => Questions.safeParse(input).data?.questions;

/** The answers in its output, by question. */
export const answersIn = (output: unknown) => new Map(Object.entries(Answers.safeParse(output).data?.answers ?? {}));

/** The list in the input of `TodoList`. A call without one only reads the list. */
export const todosIn = (input: unknown) => Todos.safeParse(input).data?.todos;
