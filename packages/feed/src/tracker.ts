import type { SessionRef } from '@turntail/core';
import type { OpenSession, Source } from '@turntail/core/internal';
import type { Change } from '@turntail/core/provider';
import type { Dependencies } from './dependencies.ts';
import { Discovery } from './discovery.ts';
import type { FeedLimits } from './limits.ts';
import { Rest } from './rest.ts';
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
  readonly #rest: Rest;
  #open?: OpenSession;
  #attachment?: AbortController;
  /** What the last look-up depended on. Once a session is open, only a directory's choice can change. */
  #discovery?: Discovery;
  #watchedPaths?: string;
  /** What a poll has found, until it is acted on. */
  #polled?: Promise<Change | undefined>;

  constructor(options: TrackerOptions) {
    const { ref } = options;
    this.#options = options;
    this.#rest = new Rest(options.limits, options.watch);
    this.#followsDirectory = typeof ref === 'object' && !('id' in ref) && 'cwd' in ref;
  }

  /** The session, once it has been found. */
  get open(): OpenSession | undefined {
    return this.#open;
  }

  /** Whether a tick may go without a `poll`. */
  rests(now: number): boolean {
    return this.#rest.holds(now) && !this.#discovery?.isDue(now, this.#options.watch.isSound);
  }

  /** Ends its rest. */
  stir(): void {
    this.#rest.stir();
  }

  /** Whether the look-up is due. It also checks the session, which calls `wake` if it has changed. */
  poll(floor: number, signal: AbortSignal): boolean {
    const open = this.#open;
    if (!open) return this.#discovery?.isDue() ?? true;
    if (this.#discovery?.isDue()) return true;
    if (this.#polled) return false;
    const refresh = () => open.refresh({ floor, signal });
    let refreshed: Refreshed;
    try {
      refreshed = this.#rest.wantsSurvey ? this.#rest.survey(refresh, open.paths, this.#watch) : refresh();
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
      if (change) this.#discovery?.excuse();
      if (mayHaveLeft || this.#discovery?.isDue()) {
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
    this.#discovery ??= new Discovery(this.#options.limits);
    const { dependencies } = this.#discovery;
    for (const path of this.#open?.paths ?? []) dependencies.add(path);
    dependencies.expire(retryMs);
    this.#detach();
    this.#watch();
  }

  /** Lets go of the session and its watches. The next `refresh` finds it afresh. */
  release(): void {
    this.#detach();
    this.#discovery = undefined;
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
    this.#discovery = new Discovery(limits);
    const found = await this.#discovery.dependencies.record(() => source.open(ref, { signal }), source.roots);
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
    if (!this.#followsDirectory) this.#discovery = undefined;
    this.#discovery?.narrow(open.paths, [id, resumeId]);
    this.#watch();
  }

  #detach(): void {
    this.#rest.stir();
    this.#attachment?.abort();
    this.#open = this.#attachment = this.#polled = undefined;
  }

  readonly #watch = (footing?: Dependencies): void => {
    const sets = [footing, this.#discovery?.dependencies].flatMap((each) => each?.watchable ?? []);
    this.#watchedPaths = this.#open?.paths.join();
    this.#options.watch.set({
      files: [...(this.#open?.paths ?? []), ...sets.flatMap(({ files }) => files)],
      folders: sets.flatMap(({ folders }) => folders),
    });
  };
}
