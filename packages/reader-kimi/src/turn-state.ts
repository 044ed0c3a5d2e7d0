// Whether the agent is still at work when a step or a turn has ended.
import { followsPrompt, type Journal, type Marked } from '@turntail/core/jsonl';
import { awaitsSubagent, quietScan, type Scan } from '@turntail/core/provider';
import { activeBranch } from './branch.ts';
import { isAnchor } from './messages.ts';
import type { KimiRecord } from './records.ts';

/** How far back in the newest turn the launch of a background task is looked for. */
const MAX_LAUNCH_DISTANCE = 1024 * 1024;

/** The model goes on after these: with its calls' results, or with a retry. */
const CONTINUING = new Set<string | undefined>(['tool_use', 'error']);
const FINAL = new Set<string | undefined>(['end_turn', 'max_tokens', 'filtered']);

/** Whether a step ends its turn, when no `turn.ended` follows it. */
export function stepEndsTurn({
  finishReason,
  agentId,
}: Extract<KimiRecord, { type: 'step.end' }>): boolean | undefined {
  // A release that names the agent always writes `turn.ended`. Until then, a Stop hook can keep the turn going.
  if (agentId !== undefined || CONTINUING.has(finishReason)) return false;
  return FINAL.has(finishReason) || undefined;
}

const PROMPT: Marked<KimiRecord> = {
  marker: '.append_message"',
  is: (record) => record.type === 'context.append_message' && isAnchor(record.message),
};
const LAUNCH: Marked<KimiRecord> = { marker: 'k.started"', is: ({ type }) => type === 'task.started' };

/**
 * Whether the newest turn has started a background task whose end will wake the model. A command with no time limit does not
 * count, since it may be a server that never ends. `at` lies in that turn.
 */
export async function awaitsTask(journal: Journal<KimiRecord>, scan: Scan, at: number): Promise<boolean> {
  const range = { start: journal.size - MAX_LAUNCH_DISTANCE, end: at };
  if (!(await followsPrompt(journal, scan, range, { prompt: PROMPT, wanted: LAUNCH }))) return false;
  let hasLaterStep = false;
  return awaitsSubagent(activeBranch(journal, quietScan(scan)), ({ record, start }) => {
    if (PROMPT.is(record) || journal.size - start > MAX_LAUNCH_DISTANCE) return { isTurnStart: true };
    hasLaterStep ||= record.type === 'step.begin';
    if ((record.type !== 'task.started' && record.type !== 'task.terminated') || !record.info) return undefined;

    const { taskId, kind, status, timeoutMs, terminalNotificationSuppressed } = record.info;
    if (record.type === 'task.started') return kind === 'agent' || timeoutMs ? { launched: [taskId] } : undefined;
    // The model is about to be told of a task that ended by itself after the last step.
    const isOver = hasLaterStep || terminalNotificationSuppressed || status === 'killed' || status === 'lost';
    return isOver ? { reported: [taskId] } : undefined;
  });
}
