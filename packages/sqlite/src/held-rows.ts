import { hash } from 'node:crypto';
import type { Snapshot } from './snapshot.ts';
import type { Stamp } from './stamps.ts';

const MAX_APPENDED = 512;
/** A batch takes a few milliseconds, and the event loop may turn between batches. */
const BATCH_ROWS = 1024;
const BATCH_BYTES = 2 * 1024 * 1024;
/** A longer stamp is kept as its hash. */
const MAX_STAMP_LENGTH = 200;

/** The stamps of the rows that viewers hold and of those added since, read in batches, newest first. */
export class HeldRows {
  /** Each row's `at`, by its stamp. Undefined if the query has no index, or there are too many rows. */
  rows: Map<string, number> | undefined = new Map();
  /** Where the next batch starts. Undefined when there is none. */
  ceiling: number | undefined = Infinity;
  readonly #watermark: number;
  #roomForAppended = MAX_APPENDED;
  #roomForLoaded: number;

  constructor(watermark: number, maxLoaded: number) {
    this.#watermark = watermark;
    this.#roomForLoaded = maxLoaded;
  }

  /** Reads the next batch of stamps. `select` gives the rows from a ceiling down. */
  readBatch(snapshot: Snapshot, select: (ceiling: number) => Iterable<Stamp> | undefined): void {
    const { rows, ceiling } = this;
    if (!rows || ceiling === undefined) return;
    const stamps = select(ceiling);
    this.ceiling = undefined;
    if (!stamps) this.rows = undefined;

    let count = 0;
    let lowest = ceiling;
    for (const { at, stamp } of stamps ?? []) {
      // Rows with the same `at` stay in one batch, since the next batch can only start from an `at`.
      if (count > 0 && at < lowest && (count >= BATCH_ROWS || snapshot.bytes >= BATCH_BYTES)) {
        this.ceiling = at;
        return;
      }
      if ((at > this.#watermark ? --this.#roomForAppended : --this.#roomForLoaded) < 0) {
        this.rows = undefined;
        return;
      }
      rows.set(`${at} ${stamp.length > MAX_STAMP_LENGTH ? hash('sha1', stamp) : stamp}`, at);
      count++;
      lowest = Math.min(lowest, at);
    }
  }
}
