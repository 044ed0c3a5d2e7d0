// A store can have far more files than are worth a `stat` at every tick. Nearly every write is to a path that was written
// a moment ago, so those are checked at every tick, and the others in turn.
import { dirname } from 'node:path';
import { isFreshlyWritten, pause, withDependencies } from '@turntail/core/internal';
import { COMMIT_DELAY_MS, type FileVersion, isUnchanged, mayHavePendingCommit, versionOf } from '@turntail/core/jsonl';
import { sharedStat } from './dependencies.ts';
import { FolderWatches } from './folder-watches.ts';
import type { FolderWatchers } from './watcher.ts';

/** How many files a tick checks in turn, over all the monitors that share it. As many folders and missing paths take turns too. */
const IN_TURN_PER_TICK = 64;
/** How many of the most recently written paths it checks besides, and the fewest of them that one monitor gets. */
const RECENT_PER_TICK = 64;
const FEWEST_RECENT = 12;
/** For this long after a write, another is expected. A recent path is then checked at every tick, whatever its monitor's share. */
export const ACTIVE_MS = 15 * 60_000;
/** While a reliable watch has missed nothing, one tick in so many checks the paths that it covers. */
const TICKS_PER_WATCHED_POLL = 4;

interface Status {
  /** Undefined while nothing is there. */
  version?: FileVersion;
  isFolder: boolean;
  /** Whether a write to it becomes readable only after a delay. */
  isDelayed: boolean;
}

/** A path that may have changed. */
export interface ChangedPath {
  path: string;
  /** Whether it is a folder, or was one. */
  isFolder: boolean;
  /** Its size before, which is 0 if it was not there. */
  sizeBefore: number;
}

/** What a look-up gave, and what it said that it read. */
export interface Recorded<T> {
  result: T;
  paths: Set<string>;
  /** Whether it left out some files that its result depends on. */
  hasUnseen: boolean;
}

/** Some paths, of which each call takes the next few. */
class Rotation {
  readonly paths: string[] = [];
  #next = 0;

  take(count: number): string[] {
    if (this.#next >= this.paths.length) this.#next = 0;
    this.#next += count;
    return this.paths.slice(this.#next - count, this.#next);
  }
}

/** Tells which of the paths that some look-ups read have changed since. A tick's cost does not grow with their number. */
export class PathMonitor {
  readonly #statuses = new Map<string, Status>();
  readonly #watches?: FolderWatches;
  /** Least recently written first. */
  readonly #recent = new Set<string>();
  #folders = new Rotation();
  #files = new Rotation();
  /** Each with whether an event told of it. */
  readonly #changed = new Map<string, boolean>();
  /** The paths that are to count as changed at a later time. */
  readonly #due = new Map<string, number>();
  #hasMissedEvent = false;
  #ticks = 0;

  constructor(watchers: FolderWatchers | undefined, onEvent: () => void) {
    const onPath = (path: string) => {
      if (!this.#statuses.has(path)) return;
      this.#changed.set(path, true);
      this.#hasMissedEvent = false;
      onEvent();
    };
    this.#watches = watchers && new FolderWatches(watchers, onPath);
  }

  get hasChanges(): boolean {
    return this.#changed.size > 0;
  }

  /** How many paths it monitors. */
  get size(): number {
    return this.#statuses.size;
  }

  /** Runs a look-up, and monitors the paths that it reads as well. */
  async record<T>(lookup: () => Promise<T>): Promise<Recorded<T>> {
    const added: string[] = [];
    const recorded = await this.#run(lookup, (path) => added.push(path));
    for (const path of added) {
      this.#rotationOf(path).paths.push(path);
      this.#watch(path);
    }
    return recorded;
  }

  /** Runs a look-up, and from then on monitors only the paths that it read, or else `fallback`. */
  async replace<T>(lookup: () => Promise<T>, fallback: readonly string[] = []): Promise<Recorded<T>> {
    let hasOtherPaths = false;
    const recorded = await this.#run(lookup, () => (hasOtherPaths = true));
    const kept = recorded.paths.size > 0 ? recorded.paths : new Set(fallback);
    for (const path of kept) hasOtherPaths = this.#add(path, false) || hasOtherPaths;
    if (!hasOtherPaths && kept.size === this.#statuses.size) return recorded;
    for (const path of this.#statuses.keys()) if (!kept.has(path)) this.#statuses.delete(path);
    this.#arrange();
    return recorded;
  }

  /** Checks some of the paths. `share` is the part of a tick's checks that this monitor gets. */
  poll(now: number, share: number): void {
    for (const [path, time] of this.#due) {
      if (now < time) continue;
      this.#due.delete(path);
      this.#changed.set(path, false);
    }
    const isWatched =
      ++this.#ticks % TICKS_PER_WATCHED_POLL !== 0 && !this.#hasMissedEvent && this.#watches?.isReliable;
    if (isWatched && this.#watches?.coversAll) return;
    const count = Math.ceil(share * IN_TURN_PER_TICK);
    const paths = [...(isWatched ? [] : this.#newest(share)), ...this.#folders.take(count), ...this.#files.take(count)];
    for (const path of paths) if (this.#check(path)) this.#hasMissedEvent = true;
  }

  /** Watches again after `stop`, and checks every path. */
  async pollAll(signal: AbortSignal): Promise<void> {
    this.#arrange();
    for (const path of this.#statuses.keys()) {
      this.#check(path);
      const turn = pause(signal);
      if (turn) await turn;
    }
  }

  /** Makes a path count as changed after a time, whatever its status. */
  expire(path: string, ms: number): void {
    this.#due.set(path, Math.min(this.#due.get(path) ?? Infinity, performance.now() + ms));
  }

  /** The paths that may have changed since the last call. Their statuses are taken now, so read them afterwards. */
  takeChanges(): ChangedPath[] {
    const changes: ChangedPath[] = [];
    for (const [path, isFromEvent] of this.#changed) {
      const before = this.#statuses.get(path);
      if (!before) continue;
      this.#due.delete(path);
      const { isFolder, version } = this.#takeStatus(path, before.isDelayed, isFromEvent);
      changes.push({ path, isFolder: isFolder || before.isFolder, sizeBefore: before.version?.size ?? 0 });
      if (before.isFolder && !isFolder) this.#watches?.remove(path);
      if (version) this.promote(path);
    }
    this.#changed.clear();
    return changes;
  }

  /** Takes a path to be one that will soon be written again. */
  promote(path: string): void {
    this.#watch(path);
    this.#recent.delete(path);
    this.#recent.add(path);
    const [oldest = ''] = this.#recent;
    if (this.#recent.size > RECENT_PER_TICK) this.#recent.delete(oldest);
  }

  /** Releases its watches. */
  stop(): void {
    this.#watches?.set();
  }

  async #run<T>(lookup: () => Promise<T>, onAdded: (path: string) => void): Promise<Recorded<T>> {
    const paths = new Set<string>();
    let hasUnseen = false;
    const result = await withDependencies(lookup, (path, visibility) => {
      paths.add(path);
      hasUnseen ||= visibility === 'unseen';
      if (this.#add(path, visibility === 'delayed')) onAdded(path);
    });
    return { result, paths, hasUnseen };
  }

  #newest(share: number): string[] {
    const activeSince = Date.now() - ACTIVE_MS;
    const firstInShare = this.#recent.size - Math.max(share * RECENT_PER_TICK, FEWEST_RECENT);
    const isActive = (path: string) => Number(this.#statuses.get(path)?.version?.mtimeMs) > activeSince;
    return [...this.#recent].filter((path, index) => index >= firstInShare || isActive(path));
  }

  /** Says whether the path is new. */
  #add(path: string, isDelayed: boolean): boolean {
    const known = this.#statuses.get(path);
    if (!known) this.#takeStatus(path, isDelayed, false);
    else if (isDelayed && !known.isDelayed) {
      known.isDelayed = true;
      if (mayHavePendingCommit(known.version)) this.expire(path, COMMIT_DELAY_MS);
    }
    return !known;
  }

  #takeStatus(path: string, isDelayed: boolean, isFromEvent: boolean): Status {
    const stats = sharedStat(path);
    const status = { version: stats && versionOf(stats), isFolder: stats?.isDirectory() === true, isDelayed };
    this.#statuses.set(path, status);
    // A second write so soon might not show in the status. A watch that told of the first will tell of that one.
    if (stats && !isFromEvent && isFreshlyWritten(stats)) this.expire(path, 0);
    else if (isDelayed && mayHavePendingCommit(stats)) this.expire(path, COMMIT_DELAY_MS);
    return status;
  }

  /** Says whether it has found a change that was not known. */
  #check(path: string): boolean {
    const status = this.#statuses.get(path);
    if (!status || this.#changed.has(path) || isUnchanged(status.version, sharedStat(path))) return false;
    this.#changed.set(path, false);
    return true;
  }

  /** Sorts the paths into those that every tick checks and those that take turns, and watches their folders. */
  #arrange(): void {
    const writtenAt = ([, { version }]: [string, Status]) => version?.mtimeMs ?? 0;
    const paths = [...this.#statuses].sort((a, b) => writtenAt(b) - writtenAt(a)).map(([path]) => path);
    this.#folders = new Rotation();
    this.#files = new Rotation();
    for (const path of paths) this.#rotationOf(path).paths.push(path);
    this.#recent.clear();
    for (const path of paths.slice(0, RECENT_PER_TICK).reverse()) this.#recent.add(path);
    this.#watches?.set([...new Set(paths.flatMap((path) => this.#folderToWatch(path) ?? []))]);
  }

  #rotationOf(path: string): Rotation {
    const status = this.#statuses.get(path);
    return status?.version && !status.isFolder ? this.#files : this.#folders;
  }

  #watch(path: string): void {
    const folder = this.#watches && this.#folderToWatch(path);
    if (folder) this.#watches?.add(folder);
  }

  /** The folder whose events tell of a path. One that is missing together with its folder is left to the ticks. */
  #folderToWatch(path: string): string | undefined {
    const { version, isFolder } = this.#statuses.get(path) ?? {};
    if (isFolder) return path;
    const folder = dirname(path);
    return version || (this.#statuses.get(folder)?.isFolder ?? sharedStat(folder)?.isDirectory()) ? folder : undefined;
  }
}
