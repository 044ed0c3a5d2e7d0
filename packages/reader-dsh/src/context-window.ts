// dsh records a model's context window at a session's first request, and again only when the model changes.
import { quietScan, type Scan } from '@turntail/core/provider';
import { windowBytes } from './facts.ts';
import type { Log } from './log.ts';
import type { DshRecord } from './records.ts';

/** The context window of the model whose response starts at `end`, if the log's first request or a recent change gives it. */
export async function contextWindowOf(
  model: string,
  log: Log<DshRecord>,
  end: number,
  scan: Scan,
): Promise<number | undefined> {
  const reach = windowBytes(log.path);
  const quiet = quietScan(scan);
  for await (const { record } of log.forward(quiet, { end: Math.min(reach, end) })) {
    if (record.type === 'assistant/message') return undefined;
    if (record.type !== 'request/context') continue;
    if (record.data.model === model) return record.data.contextWindow;
    break;
  }
  for await (const { record } of log.backward(quiet, { start: Math.max(0, log.size - reach) }, '"request/context"')) {
    if (record.type === 'request/context' && record.data.model === model) return record.data.contextWindow;
  }
  return undefined;
}
