// The fields that we read.
import type { Scan, Sighting } from '@turntail/core/provider';
import { flag, genaiParts, loose, number, options, parseNoting, reading, text, tokens, valued } from '@turntail/fields';
import * as z from 'zod/mini';

/** The counts of one request, as a response has them. */
export const UsageMetadata = z.object({
  promptTokenCount: tokens,
  candidatesTokenCount: tokens,
  cachedContentTokenCount: tokens,
  totalTokenCount: tokens,
});

/** What is logged of each request and call. It also holds the reply or the arguments, which we leave. */
const Telemetry = z.object({
  'event.name': text,
  prompt_id: text,
  subagent_id: text,
  subagent_name: text,
  call_id: text,
  duration_ms: number,
  status_code: number,
  error_type: text,
  error_message: text,
  model: text,
  input_token_count: tokens,
  output_token_count: tokens,
  cached_content_token_count: tokens,
  total_token_count: tokens,
});

const Line = z.object({
  uuid: z.string(),
  parentUuid: loose(z.nullable(z.string())),
  type: z.string(),
  subtype: text,
  sessionId: text,
  timestamp: text,
  provenance: text,
  cwd: text,
  gitBranch: text,
  forkedFrom: loose(z.object({ sessionId: z.string() })),
  isSidechain: flag,
  agentRound: number,
  externalInputKind: text,
  message: valued(z.object({ parts: genaiParts })),
  model: text,
  usageMetadata: loose(UsageMetadata),
  contextWindowSize: number,
  toolCallResult: loose(
    z.object({
      callId: text,
      status: text,
      errorType: text,
      executionStatus: text,
      durationMs: number,
      resultDisplay: z.optional(z.unknown()),
    }),
  ),
  systemPayload: loose(
    z.object({
      displayText: text,
      customTitle: text,
      phase: text,
      rawCommand: text,
      sentToModel: flag,
      hiddenInvocation: flag,
      uiEvent: loose(Telemetry),
    }),
  ),
});

/** A message in a document of 0.1. */
const OldMessage = z.object({
  id: z.string(),
  type: z.enum(['user', 'qwen']),
  timestamp: text,
  content: z.string(),
  model: text,
  tokens: loose(z.object({ input: tokens, output: tokens, cached: tokens, total: tokens })),
});

/** The fields beside a document's messages. */
export const DocumentHeader = z.object({ sessionId: z.string(), startTime: text, lastUpdated: text });

/** One line of a session, or one message of a document in the same shape. */
export type QwenRecord = z.infer<typeof Line>;
/** One part of a message. */
export type MessagePart = z.infer<typeof genaiParts>[number];

/** Picks the fields that we read from a line or a message. */
export function decode(value: object, scan: Scan): QwenRecord | undefined {
  if ('uuid' in value) return parseNoting(Line, value, scan);
  const old = parseNoting(OldMessage, value, scan);
  if (!old) return undefined;
  const { id: uuid, type, timestamp, content, model, tokens } = old;
  const usageMetadata = tokens && {
    promptTokenCount: tokens.input,
    candidatesTokenCount: tokens.output,
    cachedContentTokenCount: tokens.cached,
    totalTokenCount: tokens.total,
  };
  const message = { parts: [{ text: content }] };
  return { uuid, type: type === 'user' ? type : 'assistant', timestamp, message, model, usageMetadata };
}

/** A record's type, for a survey of the store. Most are `system` ones, which their subtype tells apart. */
export function label(value: object): Sighting {
  const { type, subtype, version }: Sighting & { subtype?: unknown } = value;
  return { type: subtype ?? type, version };
}

/** The arguments of the calls that we look into. */
export const argumentsIn = reading(
  z.object({
    file_path: text,
    notebook_path: text,
    content: text,
    old_string: text,
    new_string: text,
    subagent_type: text,
    todos: loose(z.array(z.object({ content: z.string(), status: text }))),
    questions: loose(z.array(z.object({ question: z.string(), header: text, options, multiSelect: flag }))),
  }),
);
/** The real call inside a `tool_call`. */
export const bridgedCallIn = reading(z.object({ name: z.string(), arguments: z.optional(z.unknown()) }));
/** What a result keeps for the screen. Its shape depends on the tool. */
export const displayIn = reading(
  z.object({
    exitCode: number,
    subagentName: text,
    executionMode: text,
    answers: loose(z.array(z.object({ question: z.string(), answer: z.string() }))),
    filePath: text,
    fileDiff: text,
    originalContent: text,
    newContent: text,
    truncatedForSession: flag,
    fileDiffTruncated: flag,
  }),
);
/** The file beside a subagent's. */
export const metaIn = reading(z.object({ agentType: text, description: text, toolUseId: text, parentAgentId: text }));
