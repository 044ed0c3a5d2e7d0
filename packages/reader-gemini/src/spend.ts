import type { Usage } from '@turntail/core';
import type { SpendFile } from '@turntail/core/jsonl';
import type { BilledRequest, Scan } from '@turntail/core/provider';
import { parseNoting, reported } from '@turntail/fields';
import { Billed, type Tokens } from './records.ts';

/** Gemini's `input` includes the cached tokens and leaves out those of its own tools. Its `output` leaves out reasoning. */
export const usageOf = ({ input, output, cached, thoughts = 0, tool = 0 }: Tokens): Usage | undefined =>
  reported({
    input: input && Math.max(0, input + tool - (cached ?? 0)),
    output: output === undefined ? undefined : output + thoughts,
    cacheRead: cached,
  });

/** Each response that has counts, rewound or not. A compaction's copies have none, and neither has its own request. */
export async function* spend(file: SpendFile, scan: Scan): AsyncGenerator<BilledRequest> {
  for await (const value of file.records({ markers: ['"tokens"'] })) {
    const response = parseNoting(Billed, value, scan);
    if (response)
      yield { key: response.id, at: response.timestamp, model: response.model, usage: usageOf(response.tokens) };
  }
}
