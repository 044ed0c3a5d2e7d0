import { Journal } from '@turntail/core/jsonl';
import { quietScan, type Scan } from '@turntail/core/provider';
import { type History, type Row, rowsOf } from './history.ts';
import { UUID_V7 } from './locate.ts';
import { parentOf, type Rollout } from './rollout.ts';

/** The end of `thread_rolled_back`. A search is fastest for a text that starts with a rare byte. */
const ROLLBACK_MARKER = '_back"';

/** The thread's own records that no rollback has taken back, newest first. */
export async function* activeBranch(history: History, scan: Scan, end?: number): AsyncGenerator<Row> {
  const [{ rollout, start }] = history.segments;
  const firstOrdinal = rollout.meta?.subagent_history_start_ordinal;
  const replayed = firstOrdinal === undefined ? await replayedBytes(rollout, scan) : 0;
  const isUndone = trackRollbacks();
  for (const code of history.diagnostics) {
    scan.note(code);
    scan.unverified = true;
  }
  for await (const row of rowsOf(history, scan, { start: replayed && start + replayed, end })) {
    // A subagent's file opens with a copy of its parent's history.
    if ((row.record.ordinal ?? Infinity) < (firstOrdinal ?? 0)) return;
    if (!isUndone(row)) yield row;
  }
}

/** The start of the first record after the last rollback in a range. A compressed file cannot be searched, and gives `end`. */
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
  /** Whether the record after this one was dropped. */
  let wasUndone = false;

  function leaveTurn(): void {
    if (turn?.hasPrompt) turnsLeft--;
    turn = undefined;
  }

  return ({ record }) => {
    if (record.type === 'end' || record.type === 'rollback') leaveTurn();
    if (record.type === 'rollback') turnsLeft += record.turns;
    // `/review` is written before the start of its turn.
    const opensUndoneTurn = wasUndone && record.type === 'review';
    wasUndone = turnsLeft > 0;
    if (turnsLeft === 0) return opensUndoneTurn;
    if (record.type === 'end' && record.turn) turn = { hasPrompt: false };
    if (record.type === 'start') leaveTurn();
    if (record.type === 'prompt' && turn) turn.hasPrompt = true;
    else if (record.type === 'prompt') turnsLeft--;
    return true;
  };
}

/**
 * How many bytes of a legacy subagent's file are a copy of its parent's. Nothing marks the end of the copy, but ids sort
 * by time, so the first turn whose id is greater than the subagent's is its own.
 */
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
