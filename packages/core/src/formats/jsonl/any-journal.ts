import type { Stats } from 'node:fs';
import type { Scan } from '../../provider/scan.ts';
import type { Change, Position, Sieve, Sifted } from '../../provider/transcript.ts';

/** A record, and the offsets at which it starts and ends. */
export interface Located<R> {
  record: R;
  start: number;
  end: number;
  /** Where records share their offsets, as those of one compressed frame do: this one's offset among them. */
  within?: number;
}

/** A range of a journal, from one record's boundary to another's. By default, all of it. */
export interface Range {
  start?: number;
  end?: number;
}

/** A range to read backwards. With `within`, it also takes the records at `end` whose own `within` is lower. */
export type BackwardRange = Range & Pick<Located<unknown>, 'within'>;

/**
 * The records of a file, however it stores them, as of when it was opened or last refreshed.
 * It holds no descriptor between calls.
 */
export interface AnyJournal<R> {
  readonly path: string;
  readonly stats: Stats;
  /** The offset at which the records end, or `Infinity` where only reading them all would tell. */
  readonly size: number;
  /** Set if its last records can be had only by loading all of the file. */
  readonly readsWhole?: boolean;
  /** Whether the file is so new that its first record is not whole yet. */
  isUnwritten(): boolean;
  /** Catches up with the file, and says how it changed. While it is unchanged, this is one `stat`. */
  refresh(scan: Scan): Change | undefined | Promise<Change | undefined>;
  /** Implements `Transcript.seal`. */
  seal(position: Position): string;
  /** Implements `Transcript.sift`. A journal whose raw text cannot be tested says that all of it may match. */
  sift(scan: Scan, sieve: Sieve, below: number): Promise<Sifted>;
  /** The records of a range, newest first. With `containing`, only those that hold that text are parsed. */
  backward(scan: Scan, range?: BackwardRange, containing?: string): AsyncIterable<Located<R>>;
  /** The records of a range, oldest first. */
  forward(scan: Scan, range?: Range): AsyncIterable<Located<R>>;
}
