import { type Stats, statSync } from 'node:fs';
import { withDependencies } from '@turntail/core/internal';
import { COMMIT_DELAY_MS, mayHavePendingCommit, StatSnapshot } from '@turntail/core/jsonl';
import type { FeedLimits } from '../limits.ts';
import type { WatchedPaths } from './watcher.ts';

/** A larger set of paths is checked over several ticks, so that no tick is long. */
const MAX_STATS_PER_CHECK = 512;
/** How often a look-up is repeated for the sake of the files that its provider finds too many to watch. */
export const UNSEEN_WRITES_MS = 60_000;

/** The statuses that have been taken during the current tick. Undefined between ticks. */
let tickStats: Map<string, Stats | undefined> | undefined;

/** Runs a tick. During it, a path costs one `stat` however many sessions and lists depend on it. */
export function withSharedStats(tick: () => void): void {
  tickStats = new Map();
  try {
    tick();
  } finally {
    tickStats = undefined;
  }
}

/** A path's status. Core's `statOf` will not do here: it would report the path as a dependency of the running look-up. */
export function sharedStat(path: string): Stats | undefined {
  if (tickStats?.has(path)) return tickStats.get(path);
  let stats: Stats | undefined;
  try {
    stats = statSync(path, { throwIfNoEntry: false });
  } catch {
    // A path that cannot be examined counts as absent. The look-up itself reports why.
  }
  tickStats?.set(path, stats);
  return stats;
}

/** The paths that one look-up read, with their statuses at the time. It tells by `stat` alone when to look again. */
export class Dependencies {
  readonly #limits: FeedLimits;
  #snapshot = new StatSnapshot({ stat: sharedStat, maxChecks: MAX_STATS_PER_CHECK, waitsForTimeStep: true });
  /** The paths whose writes, their provider says, become readable only after a delay. */
  readonly #delayedPaths = new Set<string>();
  #expiresAt = Infinity;

  constructor(limits: FeedLimits) {
    this.#limits = limits;
  }

  /** Its paths, as a watch takes them. */
  get watchedPaths(): WatchedPaths {
    const watched = { files: [] as string[], folders: [] as string[] };
    for (const [path, { stats }] of this.#snapshot.statuses) {
      watched[stats?.isDirectory() ? 'folders' : 'files'].push(path);
    }
    return watched;
  }

  /** Whether only a change to one of its paths can make it stale, and one `isStale` checks them all. */
  get isComplete(): boolean {
    return this.#expiresAt === Infinity && this.#size <= MAX_STATS_PER_CHECK;
  }

  get #size(): number {
    return this.#snapshot.statuses.size;
  }

  /** Runs a look-up and records the paths that it reports. If there are none, it records `roots` and sets an expiry. */
  async record<T>(lookup: () => Promise<T>, roots: readonly string[]): Promise<T> {
    try {
      return await withDependencies(lookup, (path, visibility) => {
        this.add(path);
        if (visibility === 'unseen') this.expire(UNSEEN_WRITES_MS);
        if (visibility === 'delayed' && this.#snapshot.statuses.has(path)) this.#delayedPaths.add(path);
      });
    } finally {
      if (this.#size === 0) {
        this.expire();
        for (const root of roots) this.add(root);
      }
    }
  }

  /**
   * Records a path, unless it is already known. A path that has only just been written soon counts as changed, since a
   * second write might not show in its status. `isTrusted` turns that off.
   */
  add(path: string, { isTrusted = false } = {}): void {
    if (this.#snapshot.statuses.has(path)) return;
    if (this.#size >= this.#limits.paths) this.expire();
    else if (isTrusted) this.#snapshot.set(path, sharedStat(path));
    else this.#snapshot.add(path);
  }

  /** Forgets some paths. If none is left, only time can show a change, so it sets an expiry. */
  remove(paths: readonly string[]): void {
    this.#snapshot.extract(paths);
    if (this.#size === 0) this.expire();
  }

  /** Moves some paths, with their recorded statuses, to a set of their own. */
  extract(paths: readonly string[]): Dependencies {
    const part = new Dependencies(this.#limits);
    part.#snapshot = this.#snapshot.extract(paths);
    return part;
  }

  /** Makes it stale after a time, even if no path changes. */
  expire(ms = this.#limits.retryMs): void {
    this.#expiresAt = Math.min(this.#expiresAt, performance.now() + ms);
  }

  /** Sets an expiry if the look-up read a database so soon after a commit that it may not have seen that commit. */
  expireIfCommitPending(): void {
    const { statuses } = this.#snapshot;
    const isPending = (path: string) => mayHavePendingCommit(statuses.get(path)?.stats);
    if ([...this.#delayedPaths].some(isPending)) this.expire(COMMIT_DELAY_MS);
  }

  /**
   * Whether the look-up should be repeated. Once that is true, it stays true. `isWatched` says that a reliable watch has
   * seen no event, which saves the `stat` calls for a set that is small enough to be watched whole.
   */
  isStale(now = performance.now(), isWatched = false): boolean {
    if (!(isWatched && this.#size <= MAX_STATS_PER_CHECK) && this.#snapshot.hasChanged()) this.#expiresAt = -Infinity;
    return now >= this.#expiresAt;
  }
}
