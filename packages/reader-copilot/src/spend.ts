// 1.0.102 records each request. Earlier releases have only a response's output tokens, and totals when they exit.
import type { Usage } from '@turntail/core';
import type { SpendFile } from '@turntail/core/jsonl';
import type { BilledRequest, Scan } from '@turntail/core/provider';
import { loose, number, parseNoting, reported, text, tokens } from '@turntail/fields';
import * as z from 'zod/mini';
import { Counts } from './records.ts';

const Totals = z.record(z.string(), z.object({ requests: z.object({ count: z.number() }), usage: Counts }));
type Totals = z.infer<typeof Totals>;

const Billed = z.object({
  type: z.string(),
  id: z.string(),
  timestamp: text,
  data: z.object({
    model: text,
    outputTokens: tokens,
    usage: loose(z.extend(Counts, { model: text, accounting: loose(z.object({ sourceSessionId: text })) })),
    compactionTokensUsed: loose(z.extend(Counts, { model: text, input: number, output: number, cachedInput: number })),
    modelMetrics: loose(Totals),
  }),
});

const MARKERS = ['"outputTokens"', '"assistant.message"', '"compactionTokensUsed"', '"session.resume"'];

/** Copilot's `inputTokens` includes the cached ones, and its `outputTokens` includes reasoning. */
export function usageOf(counts: z.infer<typeof Counts>): Usage | undefined {
  const { inputTokens, outputTokens: output, cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite } = counts;
  const input = inputTokens && Math.max(0, inputTokens - (cacheRead ?? 0) - (cacheWrite ?? 0));
  return reported({ input, output, cacheRead, cacheWrite });
}

/** The requests of a session and of its subagents. A fork keeps the ids of the events that it copies. */
export async function* spend(file: SpendFile, scan: Scan): AsyncGenerator<BilledRequest> {
  /** The responses since the last exit, in a release that records no requests. Its next totals take their place. */
  let responses: BilledRequest[] = [];
  /** Once requests are recorded, the totals only repeat them. */
  let hasRequests = false;
  let earlier: Totals = {};
  let copiedFrom: string | undefined;

  for await (const value of file.records({ markers: MARKERS })) {
    // An item of the first store has no `data`, and no counts.
    const event = parseNoting(Billed, { data: {}, ...value }, scan);
    if (!event) continue;
    const { type, id: key, timestamp: at, data } = event;
    if (type === 'session.usage_record' && data.usage) {
      // Only the main conversation's requests name their session.
      const source = data.usage.accounting?.sourceSessionId;
      if (source !== undefined) copiedFrom = source === file.session ? undefined : source;
      hasRequests = true;
      yield { key, at, model: data.usage.model, usage: usageOf(data.usage), copiedFrom };
    } else if (type === 'session.compaction_complete' && data.compactionTokensUsed) {
      const { model, input, output, cachedInput, ...counts } = data.compactionTokensUsed;
      const usage = usageOf({ inputTokens: input, outputTokens: output, cacheReadTokens: cachedInput, ...counts });
      yield { key, at, model, usage, copiedFrom };
    } else if ((type === 'assistant.message' || type === 'copilot') && !hasRequests) {
      responses.push({ key, at, model: data.model, usage: usageOf(data) });
    } else if (type === 'session.shutdown' || type === 'session.resume') {
      const totals = data.modelMetrics;
      if (!hasRequests) yield* totals ? totalsOf(totals, earlier, responses.length, { key, at }) : responses;
      earlier = totals ?? earlier;
      responses = [];
    }
  }
  yield* responses;
}

const countOf = (totals: Totals): number =>
  Object.values(totals).reduce((sum, { requests }) => sum + requests.count, 0);

/** What one run was billed. Some releases go on from the totals of the run before, which the number of its responses shows. */
function totalsOf(totals: Totals, earlier: Totals, responses: number, { key, at }: BilledRequest): BilledRequest[] {
  const [count, added] = [countOf(totals), countOf(totals) - countOf(earlier)];
  const goesOn = added >= 0 && Math.abs(added - responses) < Math.abs(count - responses);
  return Object.entries(totals).flatMap(([model, { requests, usage }]) => {
    const before = goesOn ? earlier[model] : undefined;
    const less = (field: keyof typeof usage) => usage[field] && usage[field] - (before?.usage?.[field] ?? 0);
    const own = usageOf({
      inputTokens: less('inputTokens'),
      outputTokens: less('outputTokens'),
      cacheReadTokens: less('cacheReadTokens'),
      cacheWriteTokens: less('cacheWriteTokens'),
    });
    const count = requests.count - (before?.requests?.count ?? 0);
    return count > 0 ? { key: `${key} ${model}`, at, model, usage: own, isTotal: true, count } : [];
  });
}
