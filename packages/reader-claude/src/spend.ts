// What was billed: the responses on every branch, and the requests that Claude Code keeps in files beside the transcript.
import { join } from 'node:path';
import type { SpendFile } from '@turntail/core/jsonl';
import type { BilledRequest, BilledRequests, BilledUsage, Scan } from '@turntail/core/provider';
import { loose, number, parseNoting, text, tokens } from '@turntail/fields';
import * as z from 'zod/mini';
import { isInternalAgent, isSubagent } from './locate.ts';
import { responseSkimmer, SkimmedResponse } from './skim-response.ts';

const Tokens = z.object({
  input_tokens: tokens,
  output_tokens: tokens,
  cache_read_input_tokens: tokens,
  cache_creation_input_tokens: tokens,
  cache_creation: loose(z.object({ ephemeral_1h_input_tokens: tokens })),
});
/** Each time that a model ran for one response. */
const Iteration = z.extend(Tokens, { type: text, model: text });
const Usage = z.extend(Tokens, { iterations: loose(z.array(Iteration)) });

const Response = z.object({
  type: z.literal('assistant'),
  uuid: text,
  timestamp: text,
  sessionId: text,
  /** The session that sent the request. A copy keeps it. */
  requestSessionId: text,
  forkedFrom: loose(z.object({ sessionId: text })),
  /** Only the first releases record a cost. */
  costUSD: number,
  message: z.object({ id: text, model: text, usage: loose(Usage) }),
});

/** One side of a request that Claude Code made for itself, such as a compaction. */
const ModelCall = z.object({
  uuid: z.string(),
  timestamp: text,
  attachment: z.object({
    sent: loose(z.object({ model: text })),
    came: loose(z.object({ requestId: text, usage: loose(Usage) })),
  }),
});

/** Implements `spend` for Claude Code, which gives every response its counts. */
export const spend = (file: SpendFile, scan: Scan) => requestsIn(file, scan, true);

/** Implements `spend` for Qoder, which may leave them out. Such a request is reported as uncounted. */
export const qoderSpend = (file: SpendFile, scan: Scan) => requestsIn(file, scan, false);

async function* requestsIn(file: SpendFile, scan: Scan, needsCounts: boolean): BilledRequests {
  const folder = join(file.path.replace(/\.jsonl$/, ''), 'subagents');
  const names = isSubagent(file.path) ? [] : file.sidecars.folders(folder).map(({ name }) => name);
  // An internal agent's file starts with a copy of the conversation, whose keys are the transcript's.
  const transcripts = [file.path, ...names.filter(isInternalAgent).map((name) => join(folder, name))];

  for (const path of transcripts) {
    const filter = needsCounts ? { markers: ['_tokens'], skim: responseSkimmer() } : { markers: ['"assistant"'] };
    for await (const values of file.batches(filter, path)) {
      yield values.flatMap((value) =>
        value instanceof SkimmedResponse ? value : requestsOf(value, scan, needsCounts),
      );
    }
  }
  if (names.includes('model-calls')) yield* modelCalls(file, join(folder, 'model-calls', 'calls.jsonl.record'), scan);
}

function requestsOf(value: object, scan: Scan, needsCounts: boolean): BilledRequest[] {
  const record = 'type' in value && value.type === 'assistant' ? parseNoting(Response, value, scan) : undefined;
  const key = record?.message.id ?? record?.uuid;
  if (!record || !key) return [];
  const { timestamp: at, sessionId, requestSessionId, forkedFrom, costUSD: usd, message } = record;
  const { model, usage } = message;
  const counts = usage && usageOf(usage);
  if (model === '<synthetic>' || (needsCounts && (counts?.input ?? counts?.output) === undefined)) return [];

  const copiedFrom = forkedFrom?.sessionId ?? (requestSessionId === sessionId ? undefined : requestSessionId);
  const response = { key, at, model, copiedFrom };
  return [{ ...response, usage: counts, usd }, ...extraRuns(response, usage?.iterations ?? [])];
}

/** A response's own counts leave out an advisor, a compaction by the provider, and any run of another model. */
function extraRuns(response: BilledRequest, iterations: z.infer<typeof Iteration>[]): BilledRequest[] {
  return iterations.flatMap(({ type, model = response.model, ...counts }, index) => {
    const isExtra = type === 'advisor_message' || type === 'compaction' || model !== response.model;
    return isExtra ? { ...response, key: `${response.key} ${index}`, model, usage: usageOf(counts) } : [];
  });
}

async function* modelCalls(file: SpendFile, path: string, scan: Scan): AsyncGenerator<BilledRequest> {
  let model: string | undefined;
  for await (const value of file.records({ markers: ['_call"'] }, path)) {
    const record = parseNoting(ModelCall, value, scan);
    const { sent, came } = record?.attachment ?? {};
    model = sent?.model ?? model;
    if (!record || !came?.usage) continue;
    yield { key: came.requestId ?? record.uuid, at: record.timestamp, model, usage: usageOf(came.usage) };
  }
}

const usageOf = (counts: z.infer<typeof Tokens>): BilledUsage => ({
  input: counts.input_tokens,
  output: counts.output_tokens,
  cacheRead: counts.cache_read_input_tokens,
  cacheWrite: counts.cache_creation_input_tokens,
  cacheWrite1h: counts.cache_creation?.ephemeral_1h_input_tokens,
});
