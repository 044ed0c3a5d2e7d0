// What was billed. The copies that `/undo` and `/fork` make keep their messages' ids and times.
import type { SpendFile } from '@turntail/core/jsonl';
import { type BilledRequest, parseJson, type Scan } from '@turntail/core/provider';
import { type Facts, historyRowOf, manifestOf } from './facts.ts';
import { endsLegacyHistory } from './injected.ts';
import { fileAt } from './locate.ts';
import { decode, Request, requestUsage, usageOf } from './records.ts';
import { taskOfSession } from './related.ts';

/** The rows that sum up the requests of restored turns, and those of subagents. */
const TOTALS = new Set(['deleted_api_reqs', 'subagent_usage']);

/** Implements `spend`. */
export async function* spend(file: SpendFile<Facts>, scan: Scan): AsyncGenerator<BilledRequest> {
  if (fileAt(file.path).type === 'task') return yield* taskRequests(file, file.path, scan);
  const task = manifestOf(file.sidecars).metadata?.legacyTask && taskOfSession(file.sidecars.roots, file.session);
  if (task) yield* taskRequests(file, task, scan);

  // The history that a session takes over from its task repeats the task's totals.
  let isOwn = !task;
  let index = 0;
  for await (const value of file.records()) {
    const message = isOwn && !('metrics' in value) ? undefined : decode(value, scan);
    if (!message || 'kind' in message) continue;
    const { id = `${file.session} ${index++}`, ts: at, modelInfo, metrics } = message;
    if (isOwn) yield { key: `${id} ${at}`, at, model: modelInfo?.id, usage: usageOf(message), usd: metrics?.cost };
    else isOwn = endsLegacyHistory(message);
  }
}

async function* taskRequests(file: SpendFile<Facts>, path: string, scan: Scan): AsyncGenerator<BilledRequest> {
  const lastModel = historyRowOf({ ...file.sidecars, path })?.modelId;
  for await (const value of file.records({}, path)) {
    const row = decode(value, scan);
    if (!row || !('kind' in row) || (row.kind !== 'api_req_started' && !TOTALS.has(row.kind))) continue;
    const request = Request.safeParse(parseJson(row.text)).data;
    yield {
      key: `${file.session} ${row.ts} ${row.kind}`,
      at: row.ts,
      model: row.modelInfo?.modelId ?? lastModel,
      usage: requestUsage(request),
      usd: request?.cost,
      isTotal: TOTALS.has(row.kind) || undefined,
    };
  }
}
