// Pi has no record that closes a turn. A response's `stopReason` says whether the model goes on, and the hidden records
// after it can overrule that. A walk meets those records first.
import { followsPrompt, type Journal, type Marked } from '@turntail/core/jsonl';
import { awaitsSubagent, type Leaf, quietScan, type Scan } from '@turntail/core/provider';
import { activeBranch } from './branch.ts';
import type { PiRecord } from './records.ts';

/** How far back in the newest turn the launch of a background subagent is looked for. */
const MAX_LAUNCH_DISTANCE = 1024 * 1024;

/** What the records since the next entry say about the entry that a walk will meet next. */
export interface Sequel {
  /** No entry follows in the session. */
  isNewest: boolean;
  /** Overrules the entry's own mark. */
  endsTurn?: boolean;
  /** The ids of the records that Pi has taken out of the model's context in order to try again. */
  retried?: Set<string>;
  /** The next response was stopped before it began, so the stop fell on the calls before it. */
  wasStopped?: boolean;
  /** Oh My Pi has left or entered a mode, as it does when a plan is approved. */
  hasModeChanged?: boolean;
}

/** Adds what a record says about the turn. Of two marks, the newer holds. */
export function noteRecord(sequel: Sequel, { type, targetId, signal }: PiRecord): void {
  if (type === 'context_edit' && targetId) sequel.retried = (sequel.retried ?? new Set()).add(targetId);
  if (type === 'mode_change') sequel.hasModeChanged = true;
  if (signal === 'continues') sequel.endsTurn ??= false;
  if (signal === 'stops' || (signal === 'proposes' && sequel.hasModeChanged)) sequel.endsTurn ??= true;
}

/** Whether a record offers a plan that the person has neither approved nor answered. */
export const awaitsApproval = (sequel: Sequel, { signal }: PiRecord): boolean =>
  signal === 'proposes' && sequel.isNewest && sequel.endsTurn === undefined;

/** Whether a sequel says nothing, so that a walk which is resumed here loses nothing. */
export const isEmpty = ({ endsTurn, retried, wasStopped, hasModeChanged }: Sequel): boolean =>
  endsTurn === undefined && !retried && !wasStopped && !hasModeChanged;

const PROMPT: Marked<PiRecord> = { marker: ':{"role":"user"', is: ({ message }) => message?.role === 'user' };
/** The result of a launch has `asyncId` in Pi, and `async` in Oh My Pi. */
const LAUNCH: Marked<PiRecord> = { marker: '"async', is: ({ launched }) => launched !== undefined };

/** Whether the newest turn has launched a subagent in the background that has not reported back. `at` lies in that turn. */
export async function hasRunningSubagent(
  journal: Journal<PiRecord>,
  scan: Scan,
  at: number,
  leaf?: Leaf,
): Promise<boolean> {
  const range = { start: journal.size - MAX_LAUNCH_DISTANCE, end: at };
  if (!(await followsPrompt(journal, scan, range, { prompt: PROMPT, wanted: LAUNCH }))) return false;
  return awaitsSubagent(activeBranch(journal, quietScan(scan), undefined, leaf), ({ record, start }) => {
    const { launched, settled, message } = record;
    if (settled === 'all' || message?.role === 'user' || journal.size - start > MAX_LAUNCH_DISTANCE) {
      return { isTurnStart: true };
    }
    return { launched, reported: settled };
  });
}
