// Only `task_complete` or `turn_aborted` ends a turn. Even after a `final_answer`, a hook or a steering prompt can go on.
import { awaitsSubagent, quietScan, type Scan } from '@turntail/core/provider';
import { readOpening } from './description.ts';
import { findRow, type History, LOOK_BACK_BYTES, rowsOf } from './history.ts';
import type { Group } from './responses.ts';

/** How a subagent's path starts. It is in the records of its launch and its end, and in its messages to its parent. */
const AGENT_PATH = '"/root/';

/**
 * Makes a test, for one walk, of whether a turn is known to go on after a response that no end follows. Releases before
 * 2026 do not store the ends of turns, so there a missing end shows nothing.
 */
export function continuationFinder(history: History, scan: Scan): (group: Group, turn?: string) => Promise<boolean> {
  let opensWithMark: boolean | undefined;

  return async (group, turn) => {
    if (group.some(({ record }) => record.type === 'block' && record.isCommentary)) return true;
    // A release that numbers its records, or gives its turns ids, also stores their ends.
    if (group[0].record.ordinal !== undefined || turn !== undefined) return true;
    opensWithMark ??= (await readOpening(history, scan)).marksTurns;
    return opensWithMark;
  };
}

/** The start of the turn that an offset lies in, if that is near. */
export const findTurnStart = (history: History, scan: Scan, at: number) =>
  findRow(history, scan, { start: at - LOOK_BACK_BYTES, end: at }, 'start', '"task_started"');

/** Whether a subagent that the newest turn launched has not reported back. `at` is an offset inside that turn. */
export async function hasRunningSubagent(history: History, scan: Scan, at: number): Promise<boolean> {
  const start = (await findTurnStart(history, scan, at))?.at ?? at - LOOK_BACK_BYTES;
  return awaitsSubagent(rowsOf(history, quietScan(scan), { start }, AGENT_PATH), ({ record }) => ({
    launched: record.type === 'ending' && record.launched ? [record.launched] : [],
    reported: record.type === 'report' ? [record.agent] : [],
  }));
}
