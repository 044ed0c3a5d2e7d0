import { Journal } from '@turntail/core/jsonl';
import { quietScan, type Scan } from '@turntail/core/provider';
import { type History, type Row, rowsOf } from './history.ts';
import { parentOf, type Rollout } from './rollout.ts';

const UUID_V7 = /^[\da-f]{8}-[\da-f]{4}-7/;
/** The end of `thread_rolled_back`. A search is fastest for a text that starts with a rare byte. */
const ROLLBACK_MARKER = '_back"';

/** The thread's own records that no rollback has taken back, newest first. */
export async function* activeBranch(history: History, scan: Scan, end?: number): AsyncGenerator<Row> {
  const [{ rollout, start }] = history.segments;
  const firstOrdinal = rollout.meta?.subagent_history_start_ordinal;
  const replayed = firstOrdinal === undefined ? await replayedBytes(rollout, scan) : 0;
  const isUndone = trackRollbacks();
  if (history.isCut) {
    scan.note('missing_base');
    scan.unverified = true;
  }
  for await (const row of rowsOf(history, scan, { start: replayed && start + replayed, end })) {
    // A subagent's file opens with a copy of its parent's history.
    if ((row.record.ordinal ?? Infinity) < (firstOrdinal ?? 0)) return;
    if (!isUndone(row)) yield row;
  }
}

/** The start of the first record in a range that no rollback in the range follows. A compressed file has to be read. */
export async function pastRollbacks({ segments }: History, scan: Scan, start: number, end: number): Promise<number> {
  const segment = segments.find((each) => each.start < end);
  const journal = segment?.rollout.journal;
  if (!segment || !(journal instanceof Journal)) return end;
  const base = segment.start;
  return base + (await journal.past(scan, ROLLBACK_MARKER, Math.max(0, start - base), end - base));
}

/** Makes a test, for records met newest first, of whether a legacy `thread_rolled_back` drops them. */
function trackRollbacks(): (row: Row) => boolean {
  let turnsLeft = 0;
  /** The turn being dropped, where its start is marked. It counts once, however many prompts steered it. */
  let turn: { hasPrompt: boolean } | undefined;

  function leaveTurn(): void {
    if (turn?.hasPrompt) turnsLeft--;
    turn = undefined;
  }

  return ({ record }) => {
    if (record.type === 'end' || record.type === 'rollback') leaveTurn();
    if (record.type === 'rollback') turnsLeft += record.turns;
    if (turnsLeft === 0) return false;
    if (record.type === 'end' && record.turn) turn = { hasPrompt: false };
    if (record.type === 'start') leaveTurn();
    if (record.type === 'prompt' && turn) turn.hasPrompt = true;
    else if (record.type === 'prompt') turnsLeft--;
    return true;
  };
}

/** A legacy subagent does not mark where the copy ends. Ids sort by time, and its own turns are younger than it is. */
async function replayedBytes({ journal, meta }: Rollout, scan: Scan): Promise<number> {
  if (!meta?.forked_from_id || !parentOf(meta) || !UUID_V7.test(meta.id)) return 0;
  let replayed = 0;
  for await (const { record, start } of journal.forward(quietScan(scan))) {
    if (record.type !== 'start' || !UUID_V7.test(record.turn ?? '')) continue;
    if ((record.turn ?? '') > meta.id) return start;
    replayed = Infinity;
  }
  return replayed;
}
