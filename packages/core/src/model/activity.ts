import type { Entry, ToolCall } from './entry.ts';

/** What an agent is doing. */
export type Activity = 'working' | 'waiting' | 'idle';

/**
 * What the newest entries of the full view show the agent to be doing. `waiting` means an unanswered question, or a plan
 * that awaits approval. A transcript cannot show that a process has died, or that a call awaits permission, so both read
 * as `working`.
 */
export function activityOf(entries: readonly Entry[]): Activity {
  const last = entries.findLast((entry) => activityAfter(entry) !== undefined);
  return (last && activityAfter(last)) ?? 'idle';
}

/**
 * What the agent is doing while this is the newest entry, or undefined if the entry does not tell. This is the one rule
 * behind `activityOf`, `Turn.complete` and the check before a fork. The store's own mark wins, and without one it infers.
 */
export function activityAfter(entry: Entry): Activity | undefined {
  if (entry.role === 'assistant' && entry.provisional) return 'working';
  if (entry.endsTurn) return 'idle';
  if (entry.role === 'assistant' && entry.tools.some(awaitsPerson)) return 'waiting';
  if (entry.endsTurn === false || entry.role === 'user') return 'working';
  if (entry.role === 'assistant') return entry.tools.every(isInterrupted) ? 'idle' : 'working';
  // A command runs beside the model, and a compaction can fall inside a turn.
  return entry.kind === 'command' || entry.kind === 'compaction' ? undefined : 'idle';
}

/** Whether a call is a question or a plan that the person has yet to answer. */
export const awaitsPerson = ({ kind, proposal, status }: ToolCall): boolean =>
  status === 'pending' && (kind === 'question' || proposal === true);

const isInterrupted = ({ status }: ToolCall): boolean => status === 'interrupted';
