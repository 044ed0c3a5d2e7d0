// Whether a turn is over. A response says how it stopped, and the hidden records after it can say more.
import type { Journal, Range } from '@turntail/core/jsonl';
import { quietScan, type Scan } from '@turntail/core/provider';
import { textOf } from './content.ts';
import { injected } from './injected.ts';
import { actOf, isHuman } from './prompts.ts';
import { type ClaudeRecord, isFiller, nth, resultsIn } from './records.ts';

/** After any other reason, such as `tool_use` or `max_tokens`, the agent asks the model again. */
const FINAL_STOPS = new Set(['end_turn', 'stop_sequence', 'refusal']);

/** How the hidden messages open with which the agent makes the model go on. */
const CONTINUES = /^(?:\w+ hook feedback:|Output token limit hit\.)/;

/** How far before the newest reply the launch of a background subagent is looked for. */
const LAUNCH_REACH_BYTES = 256 * 1024;

/** Whether the newest record of a response ends the turn. Older releases leave the reason out of most. */
export function stopOf({ body }: ClaudeRecord): boolean | undefined {
  if (body?.type !== 'assistant') return undefined;
  const { content, stop_reason: reason } = body.message;
  // A stream that is cut after a call leaves an error, and the turn goes on.
  if (body.isApiErrorMessage) return reason !== 'tool_use';
  const last = typeof content === 'string' || content.length === 0 ? 'text' : content.at(-1)?.type;
  // Every record carries the reason of the whole response, so one that ends in reasoning has more to come.
  if (last !== 'text') return last === 'tool_use' && !reason ? undefined : false;
  return reason ? FINAL_STOPS.has(reason) : undefined;
}

/** Whether a record that the person does not see ends the turn, or shows that it goes on. Most tell neither. */
export function markOf(record: ClaudeRecord): boolean | undefined {
  const { body } = record;
  if (body?.type === 'system') {
    if (body.subtype === 'turn_duration') return !body.pendingBackgroundAgentCount && !body.pendingWorkflowCount;
    // A hook's error may have made the model go on, and then its feedback says so.
    const isClosed = body.subtype === 'stop_hook_summary' && (body.preventedContinuation || !body.hookErrors?.length);
    return isClosed || undefined;
  }
  if (isFiller(record)) return true;
  if (body?.type !== 'user' || resultsIn(record).length > 0) return undefined;
  const text = textOf(body.message.content);
  if (text.startsWith('Operation stopped by hook')) return true;
  return isEvent(record) || CONTINUES.test(text) ? false : undefined;
}

/** Whether a record is a message that wakes the model with no prompt, such as a task's end or a teammate's message. */
export function isEvent({ body }: ClaudeRecord): boolean {
  if (body?.type === 'system') return body.subtype === 'scheduled_task_fire';
  return body?.type === 'user' && (!isHuman(body.origin) || injected.events.isAll(textOf(body.message.content)));
}

/**
 * Whether a subagent or workflow that was sent to the background in the last turn has not been heard of since.
 * Newer releases count these when a turn closes, but older ones and print mode do not.
 */
export async function hasRunningAgent(journal: Journal<ClaudeRecord>, scan: Scan, end: number): Promise<boolean> {
  const quiet = quietScan(scan);
  const before = { start: Math.max(0, end - LAUNCH_REACH_BYTES), end };
  for await (const launch of journal.backward(quiet, before, 'async_launched')) {
    const details = launch.record.body?.type === 'user' ? nth(launch.record.body.toolUseResult, 0) : undefined;
    const id = details?.status === 'async_launched' ? (details.agentId ?? details.taskId) : undefined;
    if (id && (await isAwaited(journal, quiet, id, { start: launch.end, end }))) return true;
  }
  return false;
}

/** Whether a range has neither a prompt nor news of a task. A notification, its output and its stop all name it. */
async function isAwaited(journal: Journal<ClaudeRecord>, scan: Scan, id: string, range: Required<Range>) {
  for await (const { record } of journal.backward(scan, range, id)) {
    if (record.type === 'user' || record.type === 'attachment') return false;
  }
  for await (const { record } of journal.forward(scan, range)) {
    if (!record.isSidechain && actOf(record)?.kind === 'prompt') return false;
  }
  return true;
}
