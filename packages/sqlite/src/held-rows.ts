import { hash } from 'node:crypto';
import type { Snapshot } from './snapshot.ts';
import type { Stamp } from './stamps.ts';

const MOST_APPENDED = 512;
/** A stretch takes a few milliseconds, and the event loop may turn between two. */
const STRETCH_ROWS = 1024;
const STRETCH_BYTES = 2 * 1024 * 1024;
/** A longer stamp is kept as its hash. */
const LONGEST_STAMP = 200;

/** The stamps of the rows that viewers hold and of those added since, taken a stretch at a time, newest first. */
export class HeldRows {
  /** Each row's place, by its stamp. Undefined once there proves to be no index, or a budget is passed. */
  rows: Map<string, number> | undefined = new Map();
  /** Where the next stretch starts. Undefined when there is none. */
  ceiling: number | undefined = Infinity;
  readonly #watermark: number;
  #roomForAppended = MOST_APPENDED;
  #roomForLoaded: number;

  constructor(watermark: number, mostLoaded: number) {
    this.#watermark = watermark;
    this.#roomForLoaded = mostLoaded;
  }

  /** Takes the next stretch, of the rows that `select` gives from a ceiling down. */
  take(snapshot: Snapshot, select: (ceiling: number) => Iterable<Stamp> | undefined): void {
    const { rows, ceiling } = this;
    if (!rows || ceiling === undefined) return;
    const stamps = select(ceiling);
    this.ceiling = undefined;
    if (!stamps) this.rows = undefined;

    let [count, lowest] = [0, ceiling];
    for (const { at, stamp } of stamps ?? []) {
      // Rows that share a place go in one stretch, since the next can only start at a place.
      if (count > 0 && at < lowest && (count >= STRETCH_ROWS || snapshot.bytes >= STRETCH_BYTES)) {
        this.ceiling = at;
        return;
      }
      if ((at > this.#watermark ? --this.#roomForAppended : --this.#roomForLoaded) < 0) {
        this.rows = undefined;
        return;
      }
      rows.set(`${at} ${stamp.length > LONGEST_STAMP ? hash('sha1', stamp) : stamp}`, at);
      [count, lowest] = [count + 1, Math.min(lowest, at)];
    }
  }
}
