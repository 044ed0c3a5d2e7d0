// A file's objects as they are stored. Where few of its lines are wanted, those are found in the raw bytes.
import type { Scan } from '../../provider/contract.ts';
import type { AnyJournal } from './any-journal.ts';
import { Journal, type JournalOptions } from './journal.ts';
import { NEWLINE } from './line.ts';
import type { OpenFile } from './open-file.ts';

/** How much is searched at a time. It fits the processor's cache, so a second marker costs little. */
const WINDOW_BYTES = 256 * 1024;

/** Which of a file's records are wanted. Both members are shortcuts, and must change no result. */
export interface RecordFilter {
  /**
   * Texts of which every wanted record holds at least one. Others may be given too. A search is fastest for a text of
   * up to seven characters that starts with a rare one.
   */
  markers?: readonly string[];
  /** An object with the same wanted fields as a whole line has, at less cost than parsing it. Undefined when in any doubt. */
  skim?(line: Buffer): object | undefined;
}

/** The options of a journal whose records are the stored objects themselves. */
export type RawOptions = Pick<JournalOptions<object>, 'decode' | 'skim' | 'once'>;

/**
 * Implements `SpendFile.records`, for a reader that uses no kit. `open` makes a journal of the file with the options that
 * it is given.
 */
export async function* storedRecords(
  open: (options: RawOptions) => AnyJournal<object> | Promise<AnyJournal<object>>,
  { markers, skim }: RecordFilter,
  scan: Scan,
): AsyncGenerator<object> {
  const journal = await open({ decode: (value) => value, skim, once: true });
  if (!markers || scan.observe || !(journal instanceof Journal)) {
    for await (const { record } of journal.forward(scan)) yield record;
    return;
  }
  const file = journal.open(scan);
  try {
    for (let start = 0; start < journal.size; ) {
      await scan.pause();
      const { lines, next } = await markedLines(file, markers, start, journal.size);
      for (const [from, to] of lines) for (const { record } of journal.decode(file, scan, from, to)) yield record;
      scan.bytes += next - start;
      start = next;
    }
  } finally {
    file.close();
  }
}

/** The lines with a marker in one window from a line's start, and where the next window starts. */
async function markedLines(file: OpenFile, markers: readonly string[], start: number, size: number) {
  const end = Math.min(size, start + WINDOW_BYTES);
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
