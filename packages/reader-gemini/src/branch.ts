// Replaying a log gives what the model will see, which lacks all before a compaction and each prompt that failed. This gives
// what the person saw: every message that was recorded as it happened, less those that they rewound.
import type { AnyJournal, Located } from '@turntail/core/jsonl';
import { type Lookback, type Position, type Scan, withLookback } from '@turntail/core/provider';
import { type Origin, Origins } from './copies.ts';
import { type GeminiRecord, isMessage, type Message } from './records.ts';
import { Rewinds } from './rewinds.ts';

/** The records before one, newest first. */
export type Older = Lookback<Located<GeminiRecord>>['older'];

/** A message in its final state, at the place of its first line. */
export interface Placed {
  message: Message;
  origin: Origin;
  /** Where a walk can be resumed below it. Undefined among copies, and while a later line of an earlier message is held. */
  at?: number;
  isStamped: boolean;
  /** Whether the agent took back the end of the turn after it, as it does when a request fails. */
  isWithdrawnAfter: boolean;
  /** Whether the whole list was set just before it. */
  followsList: boolean;
  older: Older;
}

/** The messages that were not rewound, newest first. */
export async function* activeBranch(
  journal: AnyJournal<GeminiRecord>,
  scan: Scan,
  from?: Position,
): AsyncGenerator<Placed> {
  const origins = new Origins(journal, scan);
  const rewinds = new Rewinds(journal, scan);
  /** The last lines of the responses whose first lines are still ahead, by where the next earlier line starts. */
  const rewrites = new Map<number, Message>();
  let isBeforeStamp = false;
  let isWithdrawnAfter = false;

  const records = withLookback(journal.backward(scan, { end: from?.at }), ({ start, end }) => end - start);
  for await (const { record: located, previous, older } of records) {
    const { record, start } = located;
    const isStamped = isBeforeStamp;
    isBeforeStamp = record.type === 'stamp';
    const last = rewrites.get(start);
    rewrites.delete(start);
    if (record.type === 'stamp') continue;

    if (record.type === 'patch' && record.removeIds) await origins.notePatch(start, record.removeIds);
    const origin = isMessage(record) ? await origins.of(record, start, isStamped) : undefined;
    if (rewinds.isRewinding) {
      rewinds.pass(record, start, origin);
      if (record.type === 'rewind' && !isStamped) await rewinds.add(record.to, start);
    } else if (record.type === 'rewind') {
      // The agent's own rewinds have a stamp. What they take back was on the screen, and stays there.
      if (isStamped) isWithdrawnAfter = true;
      else await rewinds.add(record.to, start);
    } else if (origin && isMessage(record)) {
      const isNew = origin === 'converted' || record.type !== 'gemini' || (isStamped && !record.toolCalls);
      const earlier = isNew ? undefined : await earlierLine(record, older);
      if (earlier !== undefined) {
        rewrites.set(earlier, last ?? record);
        continue;
      }
      // A patch may have turned the text of the later line into parts.
      const message = last ? { ...last, content: record.content } : record;
      const followsList = previous?.record.type === 'set' && previous.record.messages !== undefined;
      const at = rewrites.size > 0 || origin === 'copy' ? undefined : start;
      yield { message, origin, at, isStamped, isWithdrawnAfter, followsList, older };
      isWithdrawnAfter = false;
    }
  }
  if (rewinds.isRewinding) rewinds.noteLoss();
}

/** Where the line before starts that a response's line replaces. A response is only written again until the next one. */
async function earlierLine({ id }: Message, older: Older): Promise<number | undefined> {
  for await (const { record, start } of older()) {
    if (record.type !== 'gemini') continue;
    if (record.id === id) return start;
    if (typeof record.content === 'string') break;
  }
  return undefined;
}
