import type { Journal } from '@turntail/core/jsonl';
import type { Approval, Scan } from '@turntail/core/provider';
import type { KimiRecord } from './records.ts';

/** How far from the end a request is looked for. */
const MAX_DISTANCE = 1024 * 1024;
/** No request outlives its step. */
const STEP_BOUNDARIES = new Set(['step.begin', 'step.end', 'turn.prompt', 'turn.ended', 'context.append_message']);

/** The first unanswered request of the step under way. Kimi writes the call itself only once it is approved. */
export async function approval(journal: Journal<KimiRecord>, scan: Scan): Promise<Approval | undefined> {
  const resolved = new Set<string | undefined>();
  let first: Approval | undefined;
  for await (const { record } of journal.backward(scan, { start: Math.max(0, journal.size - MAX_DISTANCE) })) {
    if (STEP_BOUNDARIES.has(record.type)) break;
    if (record.type === 'interaction.resolved') resolved.add(record.id);
    if (record.type === 'interaction.request' && record.kind === 'approval' && record.id && !resolved.has(record.id)) {
      first = { id: record.id, at: record.time, title: record.request?.action };
    }
  }
  return first;
}
