// A paginated undo or fork copies nothing. It starts a file whose header says how much of an older one precedes it.
import { HistoryError } from '@turntail/core';
import { isSameFile, Journal } from '@turntail/core/jsonl';
import { digest, type Position, quietScan, quote, type Scan, type Sieve, type Sifted } from '@turntail/core/provider';
import { type Catalog, mayHideUndo } from './locate.ts';
import type { CodexRecord } from './records.ts';
import { type FileAccess, openRollout, type Rollout } from './rollout.ts';

/** How far back a related record is looked for, so that a page costs the same in a session of any size. */
export const LOOK_BACK_BYTES = 1024 * 1024;

/** The part of a rollout that belongs to a history. */
export interface Segment {
  rollout: Rollout;
  /** Where it starts in the joined history, and how many of the file's bytes count. */
  start: number;
  length: number;
}

/** A thread's records, as one run of bytes. */
export interface History {
  /** Newest first. The first has no end. */
  segments: [Segment, ...Segment[]];
  /** Why it may not be what the person saw: its start is in a file that is gone, or an undo may be out of reach. */
  diagnostics: ('missing_base' | 'unreadable_folder')[];
}

/** A record and its place. */
export interface Row {
  record: CodexRecord;
  /** The offset in the joined history. */
  at: number;
  bytes: number;
  /** The file and the offset in it. `at` would not be unique: the files of two undos can start at the same offset. */
  id: string;
}

/** Follows a rollout's bases back to the start of the conversation. */
export async function historyOf(current: Rollout, catalog: Catalog, access: FileAccess, scan: Scan): Promise<History> {
  const segments: History['segments'] = [{ rollout: current, start: 0, length: Infinity }];
  const seen = new Set([current.id]);
  let base = current.meta?.history_base;
  while (base) {
    // Despite its name, `thread_id` is the id of a file.
    const file = catalog.byId.get(base.thread_id);
    if (!file) break;
    if (seen.has(file.id)) {
      throw new HistoryError(
        'corrupt',
        `The history of ${quote(file.path)} leads back to itself. Restore it from a backup.`,
      );
    }
    const rollout = await openRollout(file, access, scan);
    segments.push({ rollout, start: 0, length: base.end_byte_offset });
    seen.add(file.id);
    base = rollout.meta?.history_base;
  }

  let start = 0;
  for (const segment of segments.toReversed()) {
    segment.start = start;
    start += segment.length;
  }
  const diagnostics: History['diagnostics'] = base ? ['missing_base'] : [];
  if (mayHideUndo(catalog, current) || (base && catalog.unreadable.size > 0)) diagnostics.push('unreadable_folder');
  return { segments, diagnostics };
}

/** The records of a range, newest first. With `containing`, only the lines that hold that text are parsed. */
export async function* rowsOf(
  { segments }: History,
  scan: Scan,
  { start: lowest = 0, end = Infinity }: { start?: number; end?: number },
  containing?: string,
): AsyncGenerator<Row> {
  for (const { rollout, start, length } of segments) {
    const range = { start: Math.max(0, lowest - start), end: Math.min(length, end - start) };
    if (range.start >= range.end) continue;
    const name = rollout.id.slice(-12);
    for await (const { record, start: offset, end: after } of rollout.journal.backward(scan, range, containing)) {
      // In a file of envelopes, an item without one is a fragment of a torn line.
      if (record.isBare && !rollout.isBare) continue;
      yield { record, at: start + offset, bytes: after - offset, id: `${name}@${offset}` };
    }
  }
}

/** The newest record of a type in a range. Only the lines that hold a marker are parsed. */
export async function findRow<T extends CodexRecord['type']>(
  history: History,
  scan: Scan,
  range: { start?: number; end: number },
  type: T,
  marker: string,
): Promise<(Row & { record: { type: T } }) | undefined> {
  const isWanted = (row: Row): row is Row & { record: { type: T } } => row.record.type === type;
  for await (const row of rowsOf(history, quietScan(scan), range, marker)) if (isWanted(row)) return row;
  return undefined;
}

/** Tests raw text below an offset, as `Transcript.sift` does. A compressed file has to be read. */
export async function sift({ segments }: History, scan: Scan, sieve: Sieve, below: number): Promise<Sifted> {
  const segment = segments.find(({ start }) => start < below);
  if (!segment) return { clear: 0 };
  const { rollout, start } = segment;
  if (!(rollout.journal instanceof Journal)) return { clear: below, suspect: start };
  const { clear, suspect } = await rollout.journal.sift(scan, sieve, below - start);
  return { clear: start + clear, suspect: suspect === undefined ? undefined : start + suspect };
}

/** A digest of a position and of the file that it lies in. */
export function sealOf({ segments }: History, { at, state }: Position): string {
  const segment = segments.find(({ start }) => start <= at);
  if (!segment) return 'outside';
  return digest(`${at} ${segment.rollout.id} ${segment.rollout.journal.seal({ at: at - segment.start, state })}`);
}

/** How many bytes two histories share from their start, counting only files that have not been moved or replaced. */
export function sharedLength(before: History, after: History): number {
  const older = before.segments.toReversed();
  let shared = 0;
  for (const [index, { rollout, start, length }] of after.segments.toReversed().entries()) {
    const old = older[index];
    if (old?.start !== start || old.rollout.path !== rollout.path) break;
    if (!isSameFile(old.rollout.journal.stats, rollout.journal.stats)) break;
    shared = start + Math.min(old.length, length);
  }
  return shared;
}
