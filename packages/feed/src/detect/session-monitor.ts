import type { SessionRef } from '@turntail/core';
import type { OpenSession, Source } from '@turntail/core/internal';
import type { Change } from '@turntail/core/provider';
import type { FeedLimits } from '../limits.ts';
import type { Dependencies } from './dependencies.ts';
import { IdleBackoff } from './idle-backoff.ts';
import { LookupSchedule } from './lookup-schedule.ts';
import type { PathWatch } from './watcher.ts';

/** What a `SessionMonitor` needs. */
export interface MonitorOptions {
  source: Source;
  ref: SessionRef;
  limits: FeedLimits;
  watch: PathWatch;
  /** Called when a poll has found a change, or a running agent has announced one. */
  onChange(): void;
}

type Refreshed = Change | undefined | Promise<Change | undefined>;

/** Finds the session that a reference names, and notices when it changes or another takes its place. */
export class SessionMonitor {
  readonly #options: MonitorOptions;
  readonly #followsDirectory: boolean;
  readonly #backoff: IdleBackoff;
  #open?: OpenSession;
  #attachment?: AbortController;
  /** When to repeat the last look-up. Once a session is open, this is needed only to follow a directory. */
  #lookups?: LookupSchedule;
  /** The session's paths when the watch was last set, joined for comparison. */
  #watchedPaths?: string;
  /** The result of a poll, until `refresh` takes it. */
  #polled?: Promise<Change | undefined>;

  constructor(options: MonitorOptions) {
    const { ref } = options;
    this.#options = options;
    this.#backoff = new IdleBackoff(options.limits, options.watch);
    this.#followsDirectory = typeof ref === 'object' && !('id' in ref) && 'cwd' in ref;
  }

  /** The session, once it has been found. */
  get open(): OpenSession | undefined {
    return this.#open;
  }

  /** Whether this tick needs no `poll`. */
  canSkipPoll(now: number): boolean {
    return this.#backoff.canSkipPoll(now) && !this.#lookups?.isDue(now, this.#options.watch.isReliable);
  }

  /** Goes back to polling at every tick. */
  resetBackoff(): void {
    this.#backoff.reset();
  }

  /** Returns whether a look-up is due. If not, it asks the session for changes, and calls `onChange` if there are any. */
  poll(floor: number, signal: AbortSignal): boolean {
    const open = this.#open;
    if (!open) return this.#lookups?.isDue() ?? true;
    if (this.#lookups?.isDue()) return true;
    if (this.#polled) return false;
    const refresh = () => open.refresh({ floor, signal });
    let refreshed: Refreshed;
    try {
      refreshed = this.#backoff.needsRecording ? this.#backoff.record(refresh, open.paths, this.#setWatch) : refresh();
    } catch (error) {
      refreshed = Promise.reject(error);
    }
    if (refreshed) this.#keepPolled(Promise.resolve(refreshed));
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
      const mayBeReplaced = change && (change.type === 'rewritten' || (await open.describe({ signal })).archived);
      if (change) this.#lookups?.noteSessionChange();
      if (mayBeReplaced || this.#lookups?.isDue()) {
        const current = await this.#lookUp(signal);
        if (current.id !== open.id) return this.#adopt(current, signal);
        await this.#startWatching(open, signal);
      }
    }
    if (change && open.paths.join() !== this.#watchedPaths) this.#setWatch();
    return change;
  }

  /** Lets go of a session that cannot be read. A look-up is due once one of its paths changes, or after `retryMs`. */
  retryLater(retryMs?: number): void {
    this.#lookups ??= new LookupSchedule(this.#options.limits);
    const { dependencies } = this.#lookups;
    for (const path of this.#open?.paths ?? []) dependencies.add(path);
    dependencies.expire(retryMs);
    this.#detach();
    this.#setWatch();
  }

  /** Lets go of the session and its watches. The next `refresh` finds it afresh. */
  release(): void {
    this.#detach();
    this.#lookups = undefined;
    this.#options.watch.set();
  }

  /** A session reports each change or error only once, so the poll's result is kept for `refresh`. */
  #keepPolled(polled: Promise<Change | undefined>): void {
    const settle = (hasChanged: unknown): void => {
      if (this.#polled !== polled) return;
      if (hasChanged) this.#options.onChange();
      else this.#polled = undefined;
    };
    this.#polled = polled;
    polled.then(settle, () => settle(true));
  }

  async #lookUp(signal: AbortSignal): Promise<OpenSession> {
    const { source, ref, limits } = this.#options;
    this.#lookups = new LookupSchedule(limits);
    const found = await this.#lookups.dependencies.record(() => source.open(ref, { signal }), source.roots);
    signal.throwIfAborted();
    return found;
  }

  async #adopt(open: OpenSession, signal: AbortSignal): Promise<'opened'> {
    this.#detach();
    this.#open = open;
    if (open.attach) {
      this.#attachment = new AbortController();
      await open.attach(this.#options.onChange, this.#attachment.signal);
      await open.refresh({ signal });
    }
    await this.#startWatching(open, signal);
    return 'opened';
  }

  /** Watches a session that has been found, and the paths whose change could put another session in its place. */
  async #startWatching(open: OpenSession, signal: AbortSignal): Promise<void> {
    const { id, resumeId = id } = await open.describe({ signal });
    signal.throwIfAborted();
    if (!this.#followsDirectory) this.#lookups = undefined;
    this.#lookups?.excludeSession(open.paths, [id, resumeId]);
    this.#setWatch();
  }

  #detach(): void {
    this.#backoff.reset();
    this.#attachment?.abort();
    this.#open = this.#attachment = this.#polled = undefined;
  }

  readonly #setWatch = (polledPaths?: Dependencies): void => {
    const sets = [polledPaths, this.#lookups?.dependencies].flatMap((each) => each?.watchedPaths ?? []);
    this.#watchedPaths = this.#open?.paths.join();
    this.#options.watch.set({
      files: [...(this.#open?.paths ?? []), ...sets.flatMap(({ files }) => files)],
      folders: sets.flatMap(({ folders }) => folders),
    });
  };
}
