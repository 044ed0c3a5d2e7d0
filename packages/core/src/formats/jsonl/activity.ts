// When a conversation last went on. A file's modification time does not say: a copy, a sync or a new title changes it too.
import { HistoryError } from '../../model/errors.ts';
import type { Part } from '../../provider/assemble.ts';
import type { Time } from '../../provider/draft.ts';
import { quietScan, type Scan } from '../../provider/scan.ts';
import type { AnyJournal } from './any-journal.ts';

/** How much of a file's end is searched. */
const TAIL_BYTES = 8 * 1024 * 1024;
/** The largest file that is loaded whole for its time alone. */
const WHOLE_FILE_BYTES = 1024 * 1024;
/** No turn goes on for so long after its last dated record. */
const LONGEST_TURN_MS = 24 * 60 * 60_000;
/** Some agents cut a time down to the minute. */
const MINUTE_MS = 60_000;

/** A time in epoch milliseconds, or undefined if it is not one. Some agents write 0 for none. */
export const epochOf = (time: Time | undefined): number | undefined =>
  (time !== undefined && new Date(time).getTime()) || undefined;

const isTooCostly = ({ readsWhole, stats }: AnyJournal<unknown>) => readsWhole && stats.size > WHOLE_FILE_BYTES;

/** The time of the last record to which `timeOf` gives one, if there is any near the end of the file. */
export async function lastRecordTime<R>(
  journal: AnyJournal<R>,
  scan: Scan,
  timeOf: (record: R) => Time | undefined,
): Promise<number | undefined> {
  if (isTooCostly(journal)) return undefined;
  const start = journal.readsWhole ? 0 : Math.max(0, journal.size - TAIL_BYTES);
  try {
    for await (const { record } of journal.backward(quietScan(scan), { start })) {
      const time = epochOf(timeOf(record));
      if (time !== undefined) return time;
    }
  } catch (error) {
    // A file whose end is damaged, or expands past the bounds, can still be listed.
    if (!(error instanceof HistoryError) || error.code === 'busy') throw error;
  }
  return undefined;
}

/**
 * The last time in the newest turn, for a format that has no `timeOf`. If undated parts follow that, the
 * file's modification time is nearer the truth, unless it is too late to be of the same turn.
 */
export async function lastPartTime(
  journal: AnyJournal<unknown>,
  scan: Scan,
  parts: (scan: Scan) => AsyncIterable<Part>,
): Promise<number | undefined> {
  if (isTooCostly(journal)) return undefined;
  const { mtimeMs } = journal.stats;
  const limit = scan.bytes + TAIL_BYTES;
  let isFollowed = false;
  for await (const part of parts(quietScan(scan, 'text'))) {
    if ('role' in part && part.role !== 'notice') {
      const time = part.role === 'result' ? undefined : epochOf(part.timestamp);
      if (time !== undefined) return mtimeMs - time < (isFollowed ? LONGEST_TURN_MS : MINUTE_MS) ? mtimeMs : time;
      if (part.role === 'user') break;
      isFollowed = true;
    }
    if (scan.bytes > limit) break;
  }
  return undefined;
}
