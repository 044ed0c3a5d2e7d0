import type { Change, OpenSession, SessionRef, Source } from '@turntail/core';
import { Dependencies } from './dependencies.ts';
import type { FeedLimits } from './limits.ts';
import type { Watch } from './watches.ts';

/** What a tracker works with. */
export interface TrackerOptions {
  source: Source;
  ref: SessionRef;
  limits: FeedLimits;
  watch: Watch;
  /** Called when a running agent has news, or a poll has found some. */
  wake(): void;
}

type Refreshed = Change | undefined | Promise<Change | undefined>;

/** Keeps hold of the session that a reference names, and notices when it changes or another takes its place. */
export class Tracker {
  readonly #options: TrackerOptions;
  readonly #followsDirectory: boolean;
  #open?: OpenSession;
  #attachment?: AbortController;
  /** What the last look-up depended on. Once a session is open, only a directory's choice can change. */
  #dependencies?: Dependencies;
  #watchedPaths?: string;
  /** What a poll has found, until it is acted on. */
  #polled?: Promise<Change | undefined>;

  constructor(options: TrackerOptions) {
    const { ref } = options;
    this.#options = options;
    this.#followsDirectory = typeof ref === 'object' && !('id' in ref) && 'cwd' in ref;
  }

  /** The session, once it has been found. */
  get open(): OpenSession | undefined {
    return this.#open;
  }

  /** Whether the look-up is due. It also checks the session, which calls `wake` if it has changed. */
  poll(floor: number, signal: AbortSignal): boolean {
    if (!this.#open) return this.#dependencies?.isStale() ?? true;
    if (this.#dependencies?.isStale()) return true;
    if (this.#polled) return false;
    let refreshed: Refreshed;
    try {
      refreshed = this.#open.refresh({ floor, signal });
    } catch (error) {
      refreshed = Promise.reject(error);
    }
    if (refreshed) this.#await(Promise.resolve(refreshed));
    return false;
  }

  /** Catches up with the store. `opened` says that `open` has been found afresh, and may be another session. */
  async refresh(floor: number, signal: AbortSignal): Promise<Change | 'opened' | undefined> {
    const open = this.#open;
    if (!open) return this.#adopt(await this.#lookUp(signal), signal);

    const polled = this.#polled;
    this.#polled = undefined;
    const change = (await polled) ?? (await open.refresh({ floor, signal }));
    signal.throwIfAborted();
    if (this.#followsDirectory) {
      const mayHaveLeft = change && (change.type === 'rewritten' || (await open.describe({ signal })).archived);
      if (mayHaveLeft || this.#dependencies?.isStale()) {
        const current = await this.#lookUp(signal);
        if (current.id !== open.id) return this.#adopt(current, signal);
        await this.#settle(open, signal);
      }
    }
    if (change && open.paths.join() !== this.#watchedPaths) this.#watch();
    return change;
  }

  /** Lets go of the session until a path of the last look-up changes, or some time has passed. */
  fail(retryMs?: number): void {
    const dependencies = this.#dependencies ?? new Dependencies(this.#options.limits);
    for (const path of this.#open?.paths ?? []) dependencies.add(path);
    dependencies.expire(retryMs);
    this.#detach();
    this.#dependencies = dependencies;
    this.#watch();
  }

  /** Lets go of the session and its watches. The next `refresh` finds it afresh. */
  release(): void {
    this.#detach();
    this.#dependencies = undefined;
    this.#options.watch.set();
  }

  /** A change or an error is kept for `refresh`, since the session will not tell of it again. */
  #await(polled: Promise<Change | undefined>): void {
    const settle = (isNews: unknown): void => {
      if (this.#polled !== polled) return;
      if (isNews) this.#options.wake();
      else this.#polled = undefined;
    };
    this.#polled = polled;
    polled.then(settle, () => settle(true));
  }

  async #lookUp(signal: AbortSignal): Promise<OpenSession> {
    const { source, ref, limits } = this.#options;
    this.#dependencies = new Dependencies(limits);
    const found = await this.#dependencies.record(() => source.open(ref, { signal }), source.roots);
    signal.throwIfAborted();
    return found;
  }

  async #adopt(open: OpenSession, signal: AbortSignal): Promise<'opened'> {
    this.#detach();
    this.#open = open;
    if (open.attach) {
      this.#attachment = new AbortController();
      await open.attach(this.#options.wake, this.#attachment.signal);
      await open.refresh({ signal });
    }
    await this.#settle(open, signal);
    return 'opened';
  }

  /** Narrows the dependencies to those that can put another session in this one's place. */
  async #settle(open: OpenSession, signal: AbortSignal): Promise<void> {
    const { id, resumeId = id } = await open.describe({ signal });
    signal.throwIfAborted();
    if (!this.#followsDirectory) this.#dependencies = undefined;
    // A file that is not named after the session, such as a database, may hold its rivals too.
    for (const path of open.paths) this.#dependencies?.add(path);
    this.#dependencies?.ignore(open.paths.filter((path) => path.includes(id) || path.includes(resumeId)));
    this.#watch();
  }

  #detach(): void {
    this.#attachment?.abort();
    this.#open = this.#attachment = this.#polled = undefined;
  }

  #watch(): void {
    const { folders, files = [] } = this.#dependencies?.watchable ?? {};
    this.#watchedPaths = this.#open?.paths.join();
    this.#options.watch.set({ files: [...(this.#open?.paths ?? []), ...files], folders });
  }
}
