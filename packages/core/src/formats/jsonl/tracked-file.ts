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

  constructor(path: string, options: TrackingOptions) {
    this.path = path;
    this.#options = options;
    this.#stats = options.files.inspect(path);
    if (options.once) return;
    this.#ending = this.#endingOf(this.#stats, this.size);
    this.#lastLine = this.#lastLineOf(this.#stats);
  }

  /** The file's status when it was opened or last refreshed. */
  get stats(): Stats {
    return this.#stats;
  }

  get size(): number {
    return this.#stats.size;
  }

  /** Catches up with the file. While it is unchanged, this is one `stat`. */
  refresh(): Change | undefined {
    const before = this.#stats;
    const seen = statOf(this.path);
    if (isUnchanged(before, seen)) return undefined;
    const now = seen && isSameFile(before, seen) ? seen : this.#options.files.inspect(this.path);
    const keeps = (at: number, ending?: string) => now === seen && now.size >= at && this.#endingOf(now, at) === ending;
    const isWhole = keeps(before.size, this.#ending);
    const appended = isWhole && now.size > before.size;
    const edit = !isWhole && this.#lastLine && keeps(this.#lastLine.at, this.#lastLine.ending) && this.#lastLine;
    this.#lastLine = this.#lastLineOf(now);
    this.#ending = this.#endingOf(now, now.size);
    this.#stats = now;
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
    return readRange(this.path, this.#stats, start, end);
  }

  #lastLineOf(stats: Stats): { at: number; ending: string } | undefined {
    if (!this.#options.overwritesLastLine) return undefined;
    const start = Math.max(0, stats.size - LAST_LINE_BYTES);
    const found = readRange(this.path, stats, start, stats.size).subarray(0, -1).lastIndexOf(NEWLINE);
    return found < 0 ? undefined : { at: start + found + 1, ending: this.#endingOf(stats, start + found + 1) };
  }

  #endingOf(stats: Stats, size: number): string {
    return readRange(this.path, stats, Math.max(0, size - SEAL_BYTES), size).toString('latin1');
  }
}
