// A file's objects as they are stored. Where few of its lines are wanted, those are found in the raw bytes.
import type { Scan } from '../../provider/scan.ts';
import type { AnyJournal } from './any-journal.ts';
import { Journal, type JournalOptions } from './journal.ts';
import { NEWLINE } from './line.ts';
import type { OpenFile } from './open-file.ts';

/** How much is searched at a time. Few windows cost less than many, but one must fit in the buffer of `takeVectorBuffer`. */
const WINDOW_BYTES = 512 * 1024;
/** Skimming the first lines may show that fewer markers will do. */
const FIRST_WINDOW_BYTES = 32 * 1024;
/** A batch ends with the window that passes either of these. Each one passes through several generators, so few are best. */
const BATCH_BYTES = 2 * 1024 * 1024;
const BATCH_RECORDS = 128;

/** Which of a file's records are wanted. Both members are shortcuts, and must change no result. */
export interface RecordFilter {
  /**
   * Texts of which every wanted record holds at least one. Others may be given too. A search is fastest for a text of
   * up to seven characters that starts with a rare one. They may be replaced while the records are being read.
   */
  markers?: readonly string[];
  /**
   * Stands in for parsing a marked line, which is given with its ending and with each byte as one character. It gives an
   * object to yield, null to pass the line over, or undefined when in any doubt.
   */
  skim?(line: string): object | null | undefined;
}

/** The options of a journal whose records are the stored objects themselves. */
export type RawOptions = Pick<JournalOptions<object>, 'decode' | 'once'>;

/**
 * Implements `SpendFile.batches`, for a reader that uses no kit. `open` makes a journal of the file with the options that
 * it is given.
 */
export async function* storedBatches(
  open: (options: RawOptions) => AnyJournal<object> | Promise<AnyJournal<object>>,
  filter: RecordFilter,
  scan: Scan,
): AsyncGenerator<object[]> {
  const journal = await open({ decode: (value) => value, once: true });
  if (!filter.markers || scan.observe || !(journal instanceof Journal)) {
    for await (const { record } of journal.forward(scan)) yield [record];
    return;
  }
  const file = journal.open(scan);
  const reading = { journal, file, filter, scan };
  try {
    for (let start = 0; start < journal.size; ) {
      await scan.pause();
      const { records, next } = readBatch(reading, start);
      const end = next > start ? next : await readLongLine(reading, start, records);
      if (records.length > 0) yield records;
      scan.bytes += end - start;
      start = end;
    }
  } finally {
    file.close();
  }
}

/** One pass over a file's marked lines. */
interface Reading {
  journal: Journal<object>;
  file: OpenFile;
  filter: RecordFilter;
  scan: Scan;
}

/** The marked records from a line's start on, and where the next batch starts. It stops at a line that is longer than a window. */
function readBatch(reading: Reading, from: number): { records: object[]; next: number } {
  const { journal, file, filter } = reading;
  const records: object[] = [];
  for (let start = from; ; ) {
    const end = Math.min(journal.size, start + (start === 0 ? FIRST_WINDOW_BYTES : WINDOW_BYTES));
    const { lines, next } = file.linesWith(filter.markers ?? [], start, end);
    addRecords(reading, lines, records);
    if (end === journal.size) return { records, next: end };
    const isFull = next - from >= BATCH_BYTES || records.length >= BATCH_RECORDS;
    if (isFull || next === start) return { records, next };
    start = next;
  }
}

/** Adds the records of a line that is longer than a window, if it has a marker, and says where it ends. */
async function readLongLine(reading: Reading, start: number, records: object[]): Promise<number> {
  const { journal, file, filter } = reading;
  const end = (await file.indexOf(NEWLINE, start, journal.size)) + 1 || journal.size;
  for (const marker of filter.markers ?? []) {
    if ((await file.indexOf(Buffer.from(marker), start, end)) < 0) continue;
    addRecords(reading, [[start, end]], records);
    break;
  }
  return end;
}

function addRecords(
  { journal, file, filter: { skim }, scan }: Reading,
  lines: readonly (readonly [start: number, end: number])[],
  records: object[],
): void {
  for (const line of lines) {
    const skimmed = skim && line[1] - line[0] <= WINDOW_BYTES ? skim(file.latin1(line[0], line[1])) : undefined;
    if (skimmed) records.push(skimmed);
    if (skimmed === undefined) for (const { record } of journal.decode(file, scan, ...line)) records.push(record);
  }
}
