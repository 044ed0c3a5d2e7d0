import { type Stats, statSync } from 'node:fs';
import { withDependencies } from '@turntail/core/internal';
import { isUnchanged } from '@turntail/core/jsonl';
import type { FeedLimits } from './limits.ts';

/** A larger set is checked in turns, so that no tick is long. */
const STATS_PER_CHECK = 512;
/** File times move in steps, so a write this soon after another may leave no trace. */
const TIME_STEP_MS = 25;
/** A database shows a commit only some time after it has written its log, and that changes no file's status. */
export const COMMIT_MS = 2000;

interface Stamp {
  path: string;
  stats?: Stats;
  /** When to count it as changed in any case, if it was stamped too soon after a write. */
  doubtAt?: number;
}

// Core's `statOf` would report each of these as a dependency in turn.
function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The statuses that have been taken during this tick. */
let taken: Map<string, Stats | undefined> | undefined;

/** Runs a tick, in which a path costs one `stat` however many sources depend on it. */
export function sharingStatuses(tick: () => void): void {
  taken = new Map();
  try {
    tick();
  } finally {
    taken = undefined;
  }
}

function sharedStatOf(path: string): Stats | undefined {
  if (taken?.has(path)) return taken.get(path);
  const stats = statOf(path);
  taken?.set(path, stats);
  return stats;
}

/** The paths on which one look-up depended, as they were then. It tells with `stat` alone when to look again. */
export class Dependencies {
  readonly #limits: FeedLimits;
  readonly #seen = new Set<string>();
  #stamps: Stamp[] = [];
  #turn = 0;
  #expiresAt = Infinity;

  constructor(limits: FeedLimits) {
    this.#limits = limits;
  }

  /** The folders in which a new name may matter, and the other paths. */
  get watchable(): { folders: string[]; files: string[] } {
    const paths = (wanted: (stats?: Stats) => unknown) =>
      this.#stamps.filter(({ stats }) => wanted(stats)).map(({ path }) => path);
    return { folders: paths((stats) => stats?.isDirectory()), files: paths((stats) => !stats?.isDirectory()) };
  }

  /** Whether its paths tell the whole story, and one check covers them all. */
  get isComplete(): boolean {
    return this.#expiresAt === Infinity && this.#stamps.length <= STATS_PER_CHECK;
  }

  /** Runs the look-up. If it reports no path, `roots` stand in, and it is also repeated from time to time. */
  async record<T>(lookup: () => Promise<T>, roots: readonly string[]): Promise<T> {
    try {
      return await withDependencies(lookup, (path) => this.add(path));
    } finally {
      if (this.#seen.size === 0) {
        this.expire();
        for (const root of roots) this.add(root);
      }
    }
  }

  /** Takes in a path as it is now, unless it is known. Unless it `isTrusted`, a very recent write is held in doubt. */
  add(path: string, { isTrusted = false } = {}): void {
    if (this.#seen.has(path)) return;
    if (this.#seen.size >= this.#limits.paths) return void this.expire();
    const stats = statOf(path);
    const isFresh = stats && !isTrusted && Math.abs(Date.now() - stats.ctimeMs) < TIME_STEP_MS;
    this.#seen.add(path);
    this.#stamps.push({ path, stats, doubtAt: isFresh ? stats.ctimeMs + TIME_STEP_MS : undefined });
  }

  /** Stops heeding some paths. */
  ignore(paths: readonly string[]): void {
    for (const path of paths) this.#seen.delete(path);
    this.#stamps = this.#stamps.filter(({ path }) => this.#seen.has(path));
    if (this.#stamps.length === 0) this.expire();
  }

  /** Moves some paths, as they were, to a set of their own. */
  split(paths: readonly string[]): Dependencies {
    const part = new Dependencies(this.#limits);
    part.#stamps = this.#stamps.filter(({ path }) => paths.includes(path));
    this.#stamps = this.#stamps.filter(({ path }) => !paths.includes(path));
    for (const path of paths) if (this.#seen.delete(path)) part.#seen.add(path);
    return part;
  }

  /** Makes the look-up due after a time, whatever the paths show. */
  expire(ms = this.#limits.retryMs): void {
    this.#expiresAt = Math.min(this.#expiresAt, performance.now() + ms);
  }

  /** Makes the look-up due once more if it read a database whose last commit may not have been visible yet. */
  awaitCommits(): void {
    const isPending = ({ path, stats }: Stamp) =>
      path.endsWith('-wal') && stats?.size && Math.abs(Date.now() - stats.mtimeMs) < COMMIT_MS;
    if (this.#stamps.some(isPending)) this.expire(COMMIT_MS);
  }

  /** Whether the look-up should be repeated. Once it says so, it goes on saying so. */
  isStale(now = performance.now()): boolean {
    for (let count = 0; count < Math.min(this.#stamps.length, STATS_PER_CHECK); count++) {
      this.#turn = (this.#turn + 1) % this.#stamps.length;
      const { path, stats, doubtAt } = this.#stamps[this.#turn] as Stamp;
      if ((doubtAt === undefined || Date.now() < doubtAt) && isUnchanged(stats, sharedStatOf(path))) continue;
      this.#stamps = [];
      this.#expiresAt = -Infinity;
    }
    return now >= this.#expiresAt;
  }
}
