import type { Update } from './client/update.ts';
import { Follower, type Subject } from './follower.ts';
import { Queue } from './queue.ts';
import type { Watches } from './watches.ts';

/** A stream of one session's updates. Leaving a `for await` over it closes it. */
export interface Subscription extends AsyncIterable<Update> {
  /** Asks for the page before the oldest entry delivered so far. Later edits to its entries arrive as changes. */
  older(): Promise<void>;
  close(): void;
}

/** Past this many waiting updates, a viewer is not checked for until it has caught up. */
const MOST_WAITING = 8;

/** One viewer: its follower, the updates that it has not taken, and the watches on its files. */
export class Viewer implements Subscription {
  readonly #lifetime = new AbortController();
  readonly #updates = new Queue<Update>();
  readonly #follower: Follower;
  readonly #watches?: Watches;
  readonly #watched = new Map<string, () => void>();
  /** The end of the work in hand. The follower does one thing at a time. */
  #work: Promise<unknown> = Promise.resolve();
  #checkIsQueued = false;
  #wokenThisTick = false;

  constructor(subject: Subject, watches: Watches | undefined) {
    this.#follower = new Follower(subject, this.#lifetime.signal, () => this.#check());
    this.#watches = watches;
  }

  /** Aborted once it is closed. */
  get closed(): AbortSignal {
    return this.#lifetime.signal;
  }

  /** The feed's timer has fired. */
  tick(): void {
    this.#wokenThisTick = false;
    this.#check();
  }

  older(): Promise<void> {
    return this.#run(async () => {
      // Catching up first means that the page joins what the viewer holds.
      this.#deliver(await this.#follower.check());
      this.#deliver(await this.#follower.older());
    });
  }

  /** With an error, iteration rejects with it. */
  close(error?: unknown): void {
    this.#lifetime.abort();
    this.#updates.end(error);
    this.#watch([]);
  }

  [Symbol.asyncIterator](): AsyncIterator<Update, undefined> {
    return {
      next: () => this.#updates.next(),
      return: async () => {
        this.close();
        return { done: true, value: undefined };
      },
    };
  }

  /** The first event in a tick is acted on at once, and what follows it goes out together at the next tick. */
  readonly #wake = (): void => {
    if (this.#wokenThisTick) return;
    this.#wokenThisTick = true;
    this.#check();
  };

  #check(): void {
    if (this.#checkIsQueued || this.#updates.length >= MOST_WAITING) return;
    this.#checkIsQueued = true;
    this.#run(async () => {
      this.#checkIsQueued = false;
      this.#deliver(await this.#follower.check());
    }).catch((error: unknown) => this.close(error));
  }

  #run(task: () => Promise<void>): Promise<void> {
    const done = this.#work
      .then(() => (this.closed.aborted ? undefined : task()))
      .catch((error: unknown) => {
        if (!this.closed.aborted) throw error;
      });
    this.#work = done.catch(() => undefined);
    return done;
  }

  #deliver(update: Update | undefined): void {
    if (this.closed.aborted) return;
    this.#watch(this.#follower.paths);
    if (update) this.#updates.push(update);
  }

  #watch(paths: readonly string[]): void {
    for (const [path, stop] of this.#watched) {
      if (paths.includes(path)) continue;
      stop();
      this.#watched.delete(path);
    }
    for (const path of paths) {
      if (this.#watches && !this.#watched.has(path)) this.#watched.set(path, this.#watches.add(path, this.#wake));
    }
  }
}
