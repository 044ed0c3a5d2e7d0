// What was billed: responses on every branch, and the entries that have counts of their own, such as a compaction.
import { join } from 'node:path';
import type { SpendFile } from '@turntail/core/jsonl';
import type { BilledRequest, Scan } from '@turntail/core/provider';
import { loose, number, parseNoting, text, tokens } from '@turntail/fields';
import * as z from 'zod/mini';

const Usage = z.object({
  input: tokens,
  output: tokens,
  cacheRead: tokens,
  cacheWrite: tokens,
  cost: loose(z.object({ total: number })),
});
const billed = { model: text, usage: loose(Usage) };
const Entry = z.object({ id: text, timestamp: text, ...billed, message: loose(z.object({ role: text, ...billed })) });

/** Implements `spend` for Pi and Oh My OpenCode. A tool's result has counts if the tool ran a model. */
export const spend = (file: SpendFile, scan: Scan) => requestsIn(file, [file.path], true, scan);

/** Implements `spend` for Oh My Pi. Its subagents are sessions with counts of their own, but its advisors are not. */
export function ohMyPiSpend(file: SpendFile, scan: Scan): AsyncIterable<BilledRequest> {
  const folder = file.path.replace(/\.jsonl$/, '');
  const advisors = file.sidecars.folders(folder).filter(({ name }) => /^__advisor\.(.*\.)?jsonl$/.test(name));
  return requestsIn(file, [file.path, ...advisors.map(({ name }) => join(folder, name))], false, scan);
}

async function* requestsIn(file: SpendFile, paths: string[], countsTools: boolean, scan: Scan) {
  for (const path of paths) {
    let currentModel: string | undefined;
    for await (const value of file.records({ markers: ['"usage"'] }, path)) {
      const entry = parseNoting(Entry, value, scan);
      const { model, usage } = entry?.message ?? entry ?? {};
      const role = entry?.message?.role;
      if (!entry || !usage || (role === 'toolResult' && !countsTools)) continue;
      if (role === 'assistant') currentModel = model;
      yield {
        // A fork keeps both. An id has only 32 bits, and the first format has none.
        key: `${entry.id} ${entry.timestamp}`,
        at: entry.timestamp,
        // A compaction names no model, and is made with the session's.
        model: model ?? (role ? undefined : currentModel),
        usage,
        usd: usage.cost?.total,
      } satisfies BilledRequest;
    }
  }
}
