// A subagent's header names its parent, but only the parent's rollout says which call launched it.
import { HistoryError } from '@turntail/core';
import { Journal } from '@turntail/core/jsonl';
import { type DraftCall, quietScan, rangeAround, type Scan, type TimedLog } from '@turntail/core/provider';
import { findRow, type History, LOOK_BACK_BYTES, type Row, rowsOf } from './history.ts';
import type { Catalog } from './locate.ts';
import { type FileAccess, parentOf, type Rollout } from './rollout.ts';
import { currentHistory } from './thread.ts';
import { spawnedBy, startCall } from './tools.ts';

/** The call that launched a subagent. */
export type Launch = Pick<DraftCall, 'id'> & { title?: string };

/** Whether a model's call launched a thread. Codex itself starts the other subagents, such as reviews. */
export function isSpawned({ meta }: Rollout): boolean {
  const subagent = meta?.source?.subagent;
  return typeof subagent === 'object' && subagent.thread_spawn !== undefined;
}

/** Finds the launch of a subagent, among its parent's records from about the time of its creation. */
export async function findLaunch(
  child: Rollout,
  catalog: Catalog,
  access: FileAccess,
  scan: Scan,
): Promise<Launch | undefined> {
  const files = catalog.byThread.get(parentOf(child.meta) ?? '');
  if (!files || !isSpawned(child)) return undefined;
  try {
    return await launchIn(await currentHistory(files, catalog, access, scan), child, quietScan(scan));
  } catch (error) {
    // A subagent can be read even if its parent cannot.
    if (!(error instanceof HistoryError) || error.code === 'busy') throw error;
    return undefined;
  }
}

async function launchIn(parent: History, { thread, meta }: Rollout, scan: Scan): Promise<Launch | undefined> {
  // A compressed file would have to be expanded in full.
  if (!parent.segments.every(({ rollout }) => rollout.journal instanceof Journal)) return undefined;
  const [{ rollout, start }] = parent.segments;
  const log: TimedLog<Row> = {
    size: start + rollout.journal.size,
    before: (end) => rowsOf(parent, scan, { end }),
    timeOf: ({ record }) => Date.parse(record.timestamp ?? ''),
  };
  const range = await rangeAround(log, Date.parse(meta?.timestamp ?? ''), LOOK_BACK_BYTES);

  for await (const { record, at } of rowsOf(parent, scan, range, thread)) {
    if (record.type !== 'ending' && record.type !== 'output') continue;
    if ((record.type === 'ending' ? record.subagent : spawnedBy(record)) !== thread) continue;
    const { id } = record;
    if (record.type === 'ending' && record.call) return startCall(id, record.call.name, record.call.input);
    const block = (await findRow(parent, scan, { start: range.start, end: at }, 'block', id))?.record.block;
    return { id, title: block && 'call' in block ? block.call.title : undefined };
  }
  return undefined;
}
