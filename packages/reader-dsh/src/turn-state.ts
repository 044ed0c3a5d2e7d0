// dsh brackets each turn with `turn/start` and `turn/end`. A walk meets the end first, so the rest takes a look back.

import { type BackwardRange, followsPrompt, type Marked } from '@turntail/core/jsonl';
import { type Approval, awaitsSubagent, quietScan, type Scan } from '@turntail/core/provider';
import type { Log } from './log.ts';
import { promptOf, readResult } from './prompts.ts';
import type { DshRecord } from './records.ts';
import { launchedBy } from './tools.ts';

/** How many bytes of the file a look back covers. */
const MAX_DISTANCE = 256 * 1024;

const rowsBefore = (log: Log<DshRecord>, scan: Scan, { end = log.size, within }: BackwardRange, containing?: string) =>
  log.backward(quietScan(scan), { start: Math.max(0, end - MAX_DISTANCE), end, within }, containing);

/** Whether a place in a log lies inside a turn. With no bracket in reach, it lies inside a long one. */
export async function isInTurn(log: Log<DshRecord>, scan: Scan, place: BackwardRange): Promise<boolean> {
  for await (const { record } of rowsBefore(log, scan, place, '"turn/')) {
    if (record.type === 'turn/start' || record.type === 'turn/end') return record.type === 'turn/start';
  }
  return true;
}

const launchIn = (record: DshRecord) =>
  record.type === 'tool/result' ? launchedBy(readResult(record.data).text) : undefined;

const PROMPT: Marked<DshRecord> = { marker: 'user/message"', is: (record) => Boolean(promptOf(record)) };
const LAUNCH: Marked<DshRecord> = { marker: 'started subagent ', is: (record) => launchIn(record) !== undefined };

/** Whether the newest turn has launched a subagent in the background that has not reported back. */
export async function hasRunningSubagent(log: Log<DshRecord>, scan: Scan): Promise<boolean> {
  if (!(await followsPrompt(log, scan, { start: log.size - MAX_DISTANCE }, { prompt: PROMPT, wanted: LAUNCH })))
    return false;
  return awaitsSubagent(rowsBefore(log, scan, {}), ({ record }) => {
    // No subagent outlives its process.
    if (record.type === 'session/end-seed' || promptOf(record)) return { isTurnStart: true };
    if (record.type === 'user/message') {
      const { kind, senderSessionId } = record.data.source;
      return kind === 'subagent-settled' && senderSessionId ? { reported: [senderSessionId] } : undefined;
    }
    const id = launchIn(record);
    return id ? { launched: [id] } : undefined;
  });
}

/** The first undecided request for permission since the model's last response. */
export async function approval(log: Log<DshRecord>, scan: Scan): Promise<Approval | undefined> {
  const decided = new Set<string>();
  let first: Approval | undefined;
  for await (const { record } of rowsBefore(log, scan, {})) {
    if (record.type === 'assistant/message' || record.type === 'turn/start' || record.type === 'turn/end') break;
    if (record.type === 'approval/decided') decided.add(record.data.id);
    if (record.type === 'approval/asked' && !decided.has(record.data.id))
      first = { id: record.data.id, at: record.time };
  }
  return first;
}
