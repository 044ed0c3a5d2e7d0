// Qwen Code marks no end of a turn. It stores a response whole, so one without calls is the last unless something wakes the model.
import { type AnyJournal, followsPrompt, type Marked } from '@turntail/core/jsonl';
import { awaitsSubagent, type Position, quietScan, type Scan } from '@turntail/core/provider';
import { activeBranch } from './branch.ts';
import { promptOf } from './prompts.ts';
import { displayIn, type QwenRecord } from './records.ts';

const REPORTED_CALL = /<tool-use-id>([^<\n]{1,200})<\/tool-use-id>/g;
/** How far before the end of the file the launch of a subagent is looked for. */
const MAX_LAUNCH_DISTANCE = 1024 * 1024;

/** What comes after a record: more of the model's `work`, the `end` of the turn, or a command's `expansion`. */
export type Later = 'work' | 'end' | 'expansion' | undefined;

/** What a walk knows of the records after its place. */
export interface Sequel {
  later: Later;
  /** The place is in the newest turn, and that has a subagent running in the background. */
  isAwaiting: boolean;
}

/** The position at an offset. A sequel that says nothing adds no state, so that a new turn leaves the position as it was. */
export const positionAt = (at: number, { later, isAwaiting }: Sequel): Position =>
  later || isAwaiting ? { at, state: [later ?? null, isAwaiting] } : { at };

/** The sequel of a position, or of the file's end. */
export async function sequelAt(journal: AnyJournal<QwenRecord>, scan: Scan, from?: Position): Promise<Sequel> {
  if (!from) return { later: undefined, isAwaiting: await awaitsBackground(journal, scan) };
  const [later, isAwaiting] = Array.isArray(from.state) ? from.state : [];
  const isLater = later === 'work' || later === 'end' || later === 'expansion';
  return { later: isLater ? later : undefined, isAwaiting: isAwaiting === true };
}

const isPrompt = (record: QwenRecord): boolean =>
  record.type === 'user' && record.subtype === undefined && promptOf(record) !== undefined;

/** The call whose result says that it has launched a subagent in the background. */
const launchIn = ({ toolCallResult: result }: QwenRecord): string | undefined =>
  result?.status === 'success' && displayIn(result.resultDisplay)?.executionMode === 'background'
    ? result.callId
    : undefined;

const PROMPT: Marked<QwenRecord> = { marker: '"type":"user"', is: isPrompt };
const LAUNCH: Marked<QwenRecord> = { marker: 'background"', is: (record) => launchIn(record) !== undefined };

/** Whether the newest turn has launched a subagent in the background that has not reported. */
async function awaitsBackground(journal: AnyJournal<QwenRecord>, scan: Scan): Promise<boolean> {
  const range = { start: journal.size - MAX_LAUNCH_DISTANCE };
  if (!(await followsPrompt(journal, scan, range, { prompt: PROMPT, wanted: LAUNCH }))) return false;
  return awaitsSubagent(activeBranch(journal, quietScan(scan)), ({ record, start }) => {
    if (start < range.start || isPrompt(record)) return { isTurnStart: true };
    if (record.subtype === 'notification') {
      const reports = (record.message?.parts ?? []).flatMap(({ text = '' }) => [...text.matchAll(REPORTED_CALL)]);
      return { reported: reports.flatMap(([, call]) => call ?? []) };
    }
    const launched = launchIn(record);
    return launched ? { launched: [launched] } : undefined;
  });
}
