/** Work that has just been done waits this many times as long as it took. */
const FACTOR = 80;

/** Holds work that grows with a store to a small share of a core, however often the store is written. */
export class Cooldown {
  /** When the work may next be done, by `performance.now`. */
  until = 0;
  readonly #maxMs: number;

  constructor(maxMs: number) {
    this.#maxMs = maxMs;
  }

  get isOver(): boolean {
    return performance.now() >= this.until;
  }

  /** Adds the wait for work that began at a time and has just ended. */
  charge(start: number): void {
    const now = performance.now();
    this.until = Math.min(Math.max(this.until, now) + FACTOR * (now - start), now + this.#maxMs);
  }
}
