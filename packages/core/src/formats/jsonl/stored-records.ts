// A file's objects as they are stored. Where few of its lines are wanted, those are found in the raw bytes.
import type { Scan } from '../../provider/scan.ts';
import type { AnyJournal } from './any-journal.ts';
import { Journal, type JournalOptions } from './journal.ts';
import { NEWLINE } from './line.ts';
import type { OpenFile } from './open-file.ts';

/** How much is searched at a time. It fits the processor's cache, so a second marker costs little. */
const WINDOW_BYTES = 256 * 1024;
/** The first lines may show that fewer markers will do. */
const FIRST_WINDOW_BYTES = 32 * 1024;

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
  try {
    for (let start = 0; start < journal.size; ) {
      await scan.pause();
      const { lines, next } = await markedLines(file, filter.markers, start, journal.size);
      if (lines.length > 0) yield recordsOf(journal, file, lines, filter, scan);
      scan.bytes += next - start;
      start = next;
    }
  } finally {
    file.close();
  }
}

function recordsOf(
  journal: Journal<object>,
  file: OpenFile,
  lines: readonly (readonly [start: number, end: number])[],
  { skim }: RecordFilter,
  scan: Scan,
): object[] {
  const records: object[] = [];
  for (const line of lines) {
    const skimmed = skim && line[1] - line[0] <= WINDOW_BYTES ? skim(file.latin1(line[0], line[1])) : undefined;
    if (skimmed) records.push(skimmed);
    if (skimmed === undefined) for (const { record } of journal.decode(file, scan, ...line)) records.push(record);
  }
  return records;
}

/** The lines with a marker in one window from a line's start, and where the next window starts. */
async function markedLines(file: OpenFile, markers: readonly string[], start: number, size: number) {
  const end = Math.min(size, start + (start === 0 ? FIRST_WINDOW_BYTES : WINDOW_BYTES));
  const { lines, next } = file.linesWith(markers, start, end);
  if (end === size) return { lines, next: size };
  if (next > start) return { lines, next };

  // The line is longer than a window.
  const lineEnd = (await file.indexOf(NEWLINE, end, size)) + 1 || size;
  for (const marker of markers) {
    if ((await file.indexOf(Buffer.from(marker), start, lineEnd)) < 0) continue;
    return { lines: [[start, lineEnd] as const], next: lineEnd };
  }
  return { lines: [], next: lineEnd };
}
