import type { Stats } from 'node:fs';
import { digest } from '../../encoding/digest.ts';
import { type Files, isUnchanged, readRange, statOf } from '../../files/confined.ts';
import { isSameFile } from '../../files/identity.ts';
import type { Change, Position } from '../../provider/transcript.ts';

const NEWLINE = 0x0a;
/** How many bytes next to an offset are compared to tell whether the file is still the same there. */
const SEAL_BYTES = 256;
/** How long a last line may be for its overwriting to count as an edit. */
const LAST_LINE_BYTES = 16 * 1024;
/** How much of a file's end is read when it has changed. */
const TAIL_BYTES = 32 * 1024;

/** Some bytes of a file, and the offset at which they start. */
export interface Chunk {
  start: number;
  bytes: Buffer;
}

/** What it takes to follow a file. */
export interface TrackingOptions {
  files: Files;
  /** Whether the writer takes back its last line in ordinary use. That is then an edit, not a rewrite. */
  overwritesLastLine?: boolean;
  /** For a file that is looked at once. That saves a read, and any change then counts as a rewrite. */
  once?: boolean;
}

/** A file of lines as of when it was opened or last refreshed, which can tell an append from a rewrite. */
export class TrackedFile {
  readonly path: string;
  readonly #options: TrackingOptions;
  #stats: Stats;
  /** The file's last bytes. If they are still in place after it has grown, it was appended to. */
  #ending?: string;
  /** Where the last line starts, and the bytes just before it. */
  #lastLine?: { at: number; ending: string };
  /** The file's end, once it has changed. Up to a dozen short looks at it follow each change, and they share this one read. */
  #tail?: Chunk;

  constructor(path: string, options: TrackingOptions) {
    this.path = path;
    this.#options = options;
    this.#stats = options.files.inspect(path);
    if (options.once) return;
    this.#ending = endingOf(this, this.size);
    this.#lastLine = this.#lastLineOf(this);
  }

  /** The file's status when it was opened or last refreshed. */
  get stats(): Stats {
    return this.#stats;
  }

  get size(): number {
    return this.#stats.size;
  }

  /** Whether it is known to end with a line feed. That takes no read, and is never known of a file that is read `once`. */
  get endsWithLineFeed(): boolean {
    return this.#ending?.endsWith('\n') === true;
  }

  /** The end of the file, if that has been kept. */
  protected get tail(): Chunk | undefined {
    return this.#tail;
  }

  /** Catches up with the file. While it is unchanged, this is one `stat`. */
  refresh(): Change | undefined {
    const before = this.#stats;
    const seen = statOf(this.path);
    if (isUnchanged(before, seen)) return undefined;
    const stats = seen && isSameFile(before, seen) ? seen : this.#options.files.inspect(this.path);
    const start = Math.max(0, stats.size - TAIL_BYTES);
    const tail = { start, bytes: readRange(this.path, stats, start, stats.size) };
    const now: Bytes = { size: stats.size, bytes: (from, to) => bytesOf(this.path, stats, tail, from, to) };
    const keeps = (at: number, ending?: string) => stats === seen && now.size >= at && endingOf(now, at) === ending;
    const isWhole = keeps(before.size, this.#ending);
    const appended = isWhole && now.size > before.size;
    const edit = !isWhole && this.#lastLine && keeps(this.#lastLine.at, this.#lastLine.ending) && this.#lastLine;
    this.#lastLine = this.#lastLineOf(now);
    this.#ending = endingOf(now, now.size);
    this.#stats = stats;
    this.#tail = tail;
    return edit ? { type: 'edited', at: edit.at } : { type: appended ? 'appended' : 'rewritten' };
  }

  /** A digest of a position at a record's start and of the bytes around it. Appends leave it the same. */
  seal({ at, state }: Position): string {
    if (!Number.isSafeInteger(at) || at < 0 || at > this.size) return 'outside';
    const start = Math.max(0, at - SEAL_BYTES);
    const bytes = this.bytes(start, Math.min(this.size, at + SEAL_BYTES));
    // What follows the record's last brace may not have been written yet.
    const lineEnd = bytes.indexOf(NEWLINE, at - start);
    const text = bytes.toString('latin1', 0, lineEnd < 0 ? bytes.length : lineEnd).trimEnd();
    return digest(`${at} ${JSON.stringify(state)} ${text}`);
  }

  /** Raw bytes, for a bounded look at the head or the tail. */
  bytes(start: number, end: number): Buffer {
    return bytesOf(this.path, this.#stats, this.#tail, start, end);
  }

  #lastLineOf(file: Bytes): { at: number; ending: string } | undefined {
    if (!this.#options.overwritesLastLine) return undefined;
    const start = Math.max(0, file.size - LAST_LINE_BYTES);
    const found = file.bytes(start, file.size).subarray(0, -1).lastIndexOf(NEWLINE);
    return found < 0 ? undefined : { at: start + found + 1, ending: endingOf(file, start + found + 1) };
  }
}

/** A file as of one status. */
type Bytes = Pick<TrackedFile, 'size' | 'bytes'>;

const endingOf = (file: Bytes, at: number): string => file.bytes(Math.max(0, at - SEAL_BYTES), at).toString('latin1');

const bytesOf = (path: string, stats: Stats, tail: Chunk | undefined, start: number, end: number): Buffer =>
  tail && start >= tail.start && end <= stats.size
    ? tail.bytes.subarray(start - tail.start, end - tail.start)
    : readRange(path, stats, start, end);
