import { parseJson } from '../../encoding/json.ts';
import { StatSnapshot } from '../../files/stat-snapshot.ts';
import type { Scan } from '../../provider/scan.ts';
import type { Change, Sieve, Sifted } from '../../provider/transcript.ts';
import type { AnyJournal, Located, Range } from './any-journal.ts';
import { endsInBrace, NEWLINE, parseLine, textOf } from './line.ts';
import { OpenFile } from './open-file.ts';
import { TrackedFile, type TrackingOptions } from './tracked-file.ts';

/** How much of a followed file's end stays decoded from one change to the next. */
const KEPT_BYTES = 4 * 1024 * 1024;
/** A backward read offers to pause once for this many bytes, because reading the clock for every line is slow. */
const PAUSE_BYTES = 16 * 1024;
/** How much raw text one call of `sift` tests. */
const SIFT_BYTES = 8 * 1024 * 1024;
/** How much of the head is searched for the end of a first record. */
const UNWRITTEN_BYTES = 1024 * 1024;

/** What a journal needs to know. */
export interface JournalOptions<R> extends TrackingOptions {
  recordBytes: number;
  /** Picks the fields that we read from a line's object. Undefined skips it. It may `note` why, or throw. */
  decode(value: object, scan: Scan): R | undefined;
  /** For a file of plain text: makes the record of a line, which is given without its ending. */
  decodeText?(line: string): R;
  /** A shortcut past `decode`, as in `JsonlFormat`. */
  skim?(line: Buffer, linksOnly: boolean): R | undefined;
}

/**
 * A file of JSON lines that another process is appending to, as of when it was opened or last refreshed.
 * Damage costs only the record that it hits, and is noted on the scan.
 */
export class Journal<R> extends TrackedFile implements AnyJournal<R> {
  readonly #options: JournalOptions<R>;
  /** The records of the lines decoded since the last append, and of those before it. A feed reads these repeatedly. */
  #recent?: [now: Map<string, Located<R>[]>, before?: Map<string, Located<R>[]>];
  /** The other paths that walks have depended on since the last change. */
  #watched?: StatSnapshot;

  constructor(path: string, options: JournalOptions<R>) {
    super(path, options);
    this.#options = options;
  }

  /** Whether the file is empty, or holds only the start of its first record. */
  isUnwritten(): boolean {
    const head = this.bytes(0, Math.min(this.size, UNWRITTEN_BYTES))
      .toString('latin1')
      .replace(/^\xef(\xbb\xbf?)?/, '')
      .trimStart();
    return head === '' || (/^\{\s*("|$)/.test(head) && !/[\r\n]/.test(head) && parseJson(head) === undefined);
  }

  /**
   * Call this before a walk reads another file or folder for its newest entries. The next `refresh` then reports a change
   * of that path as an append, so that a feed walks again.
   */
  watch(path: string): void {
    this.#watched ??= new StatSnapshot();
    if (!this.#watched.statuses.has(path)) this.#watched.add(path);
  }

  override refresh(): Change | undefined {
    const change = super.refresh() ?? (this.#watched?.hasChanged() ? { type: 'appended' } : undefined);
    if (!change) return undefined;
    this.#recent = change.type === 'appended' ? [new Map(), this.#recent?.[0]] : undefined;
    this.#watched = undefined;
    return change;
  }

  /**
   * The records of a range, newest first. With `containing`, only the lines that hold that text are parsed.
   * A record for which `passOver` is true is not yielded. That is cheaper than filtering the generator.
   */
  async *backward(
    scan: Scan,
    { start = 0, end = this.size, passOver }: Range & { passOver?(located: Located<R>): boolean } = {},
    containing?: string,
  ): AsyncGenerator<Located<R>> {
    const needle = containing ? Buffer.from(containing) : undefined;
    const file = this.open(scan);
    try {
      for (let top = Math.min(end, this.size), pausedAt = top; top > start; ) {
        const inside = needle ? await file.lastIndexOf(needle, start, top) : top - 1;
        if (inside < 0) {
          scan.bytes += top - start;
          return;
        }
        const lineEnd = needle ? (await file.indexOf(NEWLINE, inside, top)) + 1 || top : top;
        if (pausedAt - top >= PAUSE_BYTES) {
          pausedAt = top;
          await scan.pause();
        }
        const lineStart =
          (file.lastBuffered(NEWLINE, start, inside) ?? (await file.lastIndexOf(NEWLINE, start, inside))) + 1 || start;
        scan.bytes += top - lineStart;
        top = lineStart;
        for (const located of this.decode(file, scan, lineStart, lineEnd).toReversed())
          if (!passOver?.(located)) yield located;
      }
    } finally {
      file.close();
    }
  }

  /** The records of a range, oldest first. With `enough`, it ends before the first line at which that is true. */
  async *forward(
    scan: Scan,
    { start = 0, end = this.size }: Range = {},
    enough?: (offset: number, lines: number) => boolean,
  ): AsyncGenerator<Located<R>> {
    const top = Math.min(end, this.size);
    const file = this.open(scan);
    try {
      for (let [lineStart, lines] = [start, 0]; lineStart < top && !enough?.(lineStart, lines); lines++) {
        const lineEnd = (await file.indexOf(NEWLINE, lineStart, top)) + 1 || top;
        scan.bytes += lineEnd - lineStart;
        for (const located of this.decode(file, scan, lineStart, lineEnd)) yield located;
        lineStart = lineEnd;
      }
    } finally {
      file.close();
    }
  }

  /** Tests a few MiB of raw text below an offset with a sieve, newest first, as `Transcript.sift` does. */
  async sift(scan: Scan, sieve: Sieve, below: number): Promise<Sifted> {
    const file = this.open(scan);
    try {
      const top = Math.min(below, this.size);
      const sifted = await file.sift(sieve, Math.max(0, top - SIFT_BYTES), top);
      scan.bytes += top - sifted.clear;
      return sifted;
    } finally {
      file.close();
    }
  }

  /** The start of the line after the last one in a range that holds `text`. Without any, of the range's first whole line. */
  async past(scan: Scan, text: string, start: number, end: number): Promise<number> {
    const file = this.open(scan);
    try {
      const last = Math.max(start, await file.lastIndexOf(Buffer.from(text), start, end));
      scan.bytes += end - last;
      return (await file.indexOf(NEWLINE, last, end)) + 1 || end;
    } finally {
      file.close();
    }
  }

  /** Opens the file, to read or search its bytes. The caller closes it. */
  open(scan: Scan): OpenFile {
    return new OpenFile(this.path, this.stats, scan, this.#options.once, this.tail);
  }

  /** The records of one line. */
  decode(file: OpenFile, scan: Scan, start: number, end: number): Located<R>[] {
    const key = this.#recent && this.size - start <= KEPT_BYTES ? `${start}-${end}` : undefined;
    let records = key ? (this.#recent?.[0].get(key) ?? this.#recent?.[1]?.get(key)) : undefined;
    if (!records) {
      const terminated = end < this.size || file.slice(end - 1, end)[0] === NEWLINE[0];
      if (end - start > this.#options.recordBytes + NEWLINE.length) {
        if (terminated) scan.note('oversized_record');
        return [];
      }
      const { decodeText } = this.#options;
      if (decodeText) return [{ record: decodeText(textOf(file.slice(start, end))), start, end }];
      const line = file.slice(start, end);
      const skimmed =
        endsInBrace(line) && !scan.observe
          ? this.#options.skim?.(line, scan.wants === 'links' || scan.wants === 'positions')
          : undefined;
      if (skimmed !== undefined) return [{ record: skimmed, start, end: end - NEWLINE.length }];
      const { pieces, fault } = parseLine(line, terminated);
      if (fault) scan.note(fault);
      records = [];
      for (const piece of pieces) {
        const record = this.#options.decode(piece.value, scan);
        if (record !== undefined) records.push({ record, start: start + piece.start, end: start + piece.end });
      }
      if (fault || !terminated) return records;
    }
    if (key) this.#recent?.[0].set(key, records);
    return records;
  }
}
