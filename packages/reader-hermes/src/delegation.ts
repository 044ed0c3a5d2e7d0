// Hermes stores no link between a `delegate_task` call and its subagent. But the call's goal is the subagent's first
// prompt, and the subagent starts as the call runs.
import type { DraftCall } from '@turntail/core/provider';
import { goalsIn } from './records.ts';

/** How long after its call was stored, or the calls beside it ended, a subagent may start. */
const START_SECONDS = 60;

/** The name of the tool. */
export const DELEGATE = 'delegate_task';

/** A subagent's session, with its first prompt. */
export interface Delegate {
  id: string;
  goal: string | undefined;
}

/** The times between which the subagents of a response start, from the times of its row and of its results. */
export function startWindow(time: number, results: readonly { time?: number }[]): [from: number, to: number] {
  return [time, Math.max(time, ...results.map((result) => result.time ?? 0)) + START_SECONDS];
}

/** The call that launched a subagent. Of two calls with its goal, neither can be known to have. */
export function launchOf({ goal }: Delegate, calls: readonly DraftCall[]): DraftCall | undefined {
  const hasGoal = ({ name, input }: DraftCall) =>
    name === DELEGATE && goalsIn(input).some((each) => each.trim() === goal?.trim());
  const [call, rival] = calls.filter(hasGoal);
  return rival ? undefined : call;
}

/** Calls, each with the first of these subagents that it launched. */
export const withSubagents = (calls: DraftCall[], delegates: readonly Delegate[]): DraftCall[] =>
  calls.map((call) => ({ ...call, subagent: delegates.find((each) => launchOf(each, calls) === call)?.id }));
