import { createScan } from '@turntail/core/internal';
import type { SessionTracker } from '@turntail/core/provider';
import { Cooldown } from './cooldown.ts';
import type { ListContext } from './list-page.ts';

/** Decides when to ask a reader which sessions the commits to its databases were for. It lasts from one whole listing to the next. */
export class Commits {
  readonly #tracker: SessionTracker;
  readonly #signal: AbortSignal;
  readonly #cooldown: Cooldown;
  #isPending = false;
  /** The sessions that are to be read again even if no commit is for them. */
  #retried = new Set<string>();

  constructor(tracker: SessionTracker, { signal, limits }: ListContext) {
    this.#tracker = tracker;
    this.#signal = signal;
    this.#cooldown = new Cooldown(limits.retryMs);
  }

  /** When `take` is worth calling. */
  get dueAt(): number {
    return this.#isPending ? this.#cooldown.until : Infinity;
  }

  /** Whether a path is one of the databases' files. */
  covers(path: string): boolean {
    return this.#tracker.paths.includes(path);
  }

  /** Notes that one of those files has changed. */
  noteWrite(): void {
    this.#isPending = true;
  }

  /** Makes a session count as changed at the next `take`. */
  retry(id: string): void {
    this.#retried.add(id);
  }

  /** Lets the next `take` come without waiting. */
  hurry(): void {
    this.#cooldown.until = 0;
  }

  /** The sessions that have changed since the last call. Undefined if the reader cannot tell. */
  async take(): Promise<Set<string> | undefined> {
    const start = performance.now();
    const retried = this.#retried;
    this.#retried = new Set();
    this.#isPending = false;
    const keys = await this.#tracker.changedKeys(createScan(this.#signal));
    this.#cooldown.charge(start);
    return keys && new Set([...keys, ...retried]);
  }
}
