import { countLeading } from '../provider/binary-search.ts';
import type { Scan } from '../provider/scan.ts';
import type { Listing } from '../provider/store.ts';
import type { ListingKey } from '../walk/source.ts';

/** Orders sessions, most recently updated first. */
export function compareKeys(a: ListingKey, b: ListingKey): number {
  return b[0] - a[0] || descending(a[1], b[1]) || descending(a[2], b[2]);
}

const descending = (a: string, b: string): number => Number(a < b) - Number(a > b);

/** A session that has been found, at its place in the order. */
export interface Placed {
  key: ListingKey;
  listing: Listing;
}

/** Gives a session's true place, which is never before the one that it has. Undefined leaves it out. */
export type Placer = (provisional: Placed, scan: Scan) => Promise<Placed | undefined>;

/**
 * Puts sessions in order, and reads no more of them than it must. A file's modification time gives the earliest place
 * that its session can have. So a session is next once no unread file can come before it. Callers may share an order.
 */
export class ListingOrder {
  readonly size: number;
  readonly #place: Placer;
  /** The start of the order. */
  readonly #settled: Placed[] = [];
  /** The sessions that have their true places, and those that do not yet. In both, the next one is last. */
  readonly #waiting: Placed[] = [];
  readonly #unread: Placed[];

  constructor(provisional: Placed[], place: Placer) {
    this.size = provisional.length;
    this.#place = place;
    this.#unread = provisional.sort((a, b) => compareKeys(b.key, a.key));
  }

  /** The sessions that follow a place. */
  async *after(place: ListingKey | undefined, scan: Scan): AsyncGenerator<Placed> {
    const isPassed = ({ key }: Placed) => place !== undefined && compareKeys(key, place) <= 0;
    for (let index = countLeading(this.#settled, isPassed); ; index++) {
      while (index >= this.#settled.length && this.#settled.length + this.#left > index) await this.#advance(scan);
      const next = this.#settled[index];
      if (!next) return;
      if (!isPassed(next)) yield next;
    }
  }

  get #left(): number {
    return this.#waiting.length + this.#unread.length;
  }

  /** Settles the next session, or reads one that may come before it. */
  async #advance(scan: Scan): Promise<void> {
    const waiting = this.#waiting.at(-1);
    const unread = this.#unread.at(-1);
    if (!unread || (waiting && compareKeys(waiting.key, unread.key) < 0)) {
      this.#settled.push(...this.#waiting.splice(-1));
      return;
    }
    await scan.pause();
    const placed = await this.#place(unread, scan);
    // Another caller has placed it meanwhile.
    if (this.#unread.at(-1) !== unread) return;
    this.#unread.pop();
    if (!placed) return;
    const index = countLeading(this.#waiting, ({ key }) => compareKeys(key, placed.key) > 0);
    this.#waiting.splice(index, 0, placed);
  }
}
