import type { Entry } from './model.ts';

/** What an agent is doing. */
export type Activity = 'working' | 'waiting' | 'idle';

/**
 * What the newest entries of the full view show the agent to be doing: `waiting` means an unanswered question.
 * A store cannot show that a process has died, or that a call awaits approval, so both read as `working`.
 */
export function activityOf(entries: readonly Entry[]): Activity {
  // A command runs beside the model, and a compaction can fall inside a turn, so neither says anything.
  const last = entries.findLast((entry) => entry.role !== 'notice' || !['command', 'compaction'].includes(entry.kind));
  if (!last || last.role === 'notice') return 'idle';
  if (last.role === 'user' || last.provisional) return 'working';
  if (last.tools.some((call) => call.kind === 'question' && call.status === 'pending')) return 'waiting';
  if (last.tools.length === 0) return 'idle';
  return last.tools.every((call) => call.status === 'interrupted') ? 'idle' : 'working';
}
