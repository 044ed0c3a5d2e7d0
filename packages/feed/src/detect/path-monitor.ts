// A store can have far more files than are worth a `stat` at every tick. Nearly every write is to a path that was written
// a moment ago, so those are checked at every tick, and the others in turn.
import { dirname } from 'node:path';
import { isFreshlyWritten, pause, withDependencies } from '@turntail/core/internal';
import { COMMIT_DELAY_MS, type FileVersion, isUnchanged, mayHavePendingCommit, versionOf } from '@turntail/core/jsonl';
import { sharedStat } from './dependencies.ts';
import { FolderWatches } from './folder-watches.ts';
import type { FolderWatchers } from './watcher.ts';

/** How many files, and how many folders and missing paths, a tick checks in turn, over all the monitors that share it. */
const FILES_PER_TICK = 64;
const FOLDERS_PER_TICK = 32;
/** Every second tick also checks this many of the most recently written paths, over all the monitors. */
const MAX_RECENT = 64;
/** The fewest of those that one monitor gets. */
const FEWEST_RECENT = 12;
/** For this long after a write, another is expected. A recent path is then checked at every tick, whatever its monitor's share. */
export const ACTIVE_MS = 15 * 60_000;
/** While a reliable watch has missed nothing, one tick in so many checks the paths that it covers. */
const TICKS_PER_WATCHED_POLL = 4;

/** A path as it last was. The object lasts for as long as the path is monitored, so a tick need not look it up. */
interface Status {
  readonly path: string;
  /** Undefined while nothing is there. */
  version?: FileVersion;
  isFolder: boolean;
  /** Whether a write to it becomes readable only after a delay. */
  isDelayed: boolean;
  /** While nothing is there: the highest missing path at or above it. Many share one, as the roots of an absent agent do. */
  missingFrom?: string;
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
  readonly statuses: Status[] = [];
  #next = 0;

  take(count: number): Status[] {
    if (this.#next >= this.statuses.length) this.#next = 0;
    this.#next += count;
    return this.statuses.slice(this.#next - count, this.#next);
  }
}

/** Tells which of the paths that some look-ups read have changed since. A tick's cost does not grow with their number. */
export class PathMonitor {
  readonly #statuses = new Map<string, Status>();
  readonly #watches?: FolderWatches;
  /** Least recently written first. */
  readonly #recent = new Set<Status>();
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
    const added: Status[] = [];
    const recorded = await this.#run(lookup, (status) => added.push(status));
    for (const status of added) {
      this.#rotationOf(status).statuses.push(status);
      this.#watch(status);
    }
    return recorded;
  }

  /** Runs a look-up, and from then on monitors only the paths that it read, or else `fallback`. */
  async replace<T>(lookup: () => Promise<T>, fallback: readonly string[] = []): Promise<Recorded<T>> {
    let hasOtherPaths = false;
    const recorded = await this.#run(lookup, () => (hasOtherPaths = true));
    const kept = recorded.paths.size > 0 ? recorded.paths : new Set(fallback);
    for (const path of kept) if (this.#add(path, false)) hasOtherPaths = true;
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
    const folders = this.#folders.take(Math.ceil(share * FOLDERS_PER_TICK));
    const files = this.#files.take(Math.ceil(share * FILES_PER_TICK));
    for (const statuses of [isWatched ? [] : this.#newest(share), folders, files]) {
      for (const status of statuses) if (this.#check(status)) this.#hasMissedEvent = true;
    }
  }

  /** Watches again after `stop`, and checks every path. */
  async pollAll(signal: AbortSignal): Promise<void> {
    this.#arrange();
    for (const status of this.#statuses.values()) {
      this.#check(status);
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
      const status = this.#statuses.get(path);
      if (!status) continue;
      this.#due.delete(path);
      const { isFolder: wasFolder, version: before } = status;
      this.#renew(status, isFromEvent);
      changes.push({ path, isFolder: status.isFolder || wasFolder, sizeBefore: before?.size ?? 0 });
      if (wasFolder && !status.isFolder) this.#watches?.remove(path);
      if (status.version) this.promote(path);
    }
    this.#changed.clear();
    return changes;
  }

  /** Takes a monitored path to be one that will soon be written again. */
  promote(path: string): void {
    const status = this.#statuses.get(path);
    if (!status) return;
    this.#watch(status);
    this.#recent.delete(status);
    this.#recent.add(status);
    const [oldest = status] = this.#recent;
    if (this.#recent.size > MAX_RECENT) this.#recent.delete(oldest);
  }

  /** Releases its watches. */
  stop(): void {
    this.#watches?.set();
  }

  async #run<T>(lookup: () => Promise<T>, onAdded: (status: Status) => void): Promise<Recorded<T>> {
    const paths = new Set<string>();
    let hasUnseen = false;
    const result = await withDependencies(lookup, (path, visibility) => {
      paths.add(path);
      hasUnseen ||= visibility === 'unseen';
      const added = this.#add(path, visibility === 'delayed');
      if (added) onAdded(added);
    });
    return { result, paths, hasUnseen };
  }

  /** The recent paths that this tick checks: the active ones, and at every other tick its share of the newest too. */
  #newest(share: number): Status[] {
    const activeSince = Date.now() - ACTIVE_MS;
    const inShare = this.#ticks % 2 === 0 ? Math.max(share * MAX_RECENT, FEWEST_RECENT) : 0;
    const firstInShare = this.#recent.size - inShare;
    return [...this.#recent].filter(
      ({ version }, index) => index >= firstInShare || Number(version?.mtimeMs) > activeSince,
    );
  }

  /** Gives the path's status if the path is new. */
  #add(path: string, isDelayed: boolean): Status | undefined {
    const known = this.#statuses.get(path);
    if (!known) {
      const status: Status = { path, version: undefined, isFolder: false, isDelayed, missingFrom: undefined };
      this.#statuses.set(path, status);
      this.#renew(status, false);
      return status;
    }
    if (isDelayed && !known.isDelayed) {
      known.isDelayed = true;
      if (mayHavePendingCommit(known.version)) this.expire(path, COMMIT_DELAY_MS);
    }
    return undefined;
  }

  #renew(status: Status, isFromEvent: boolean): void {
    const { path, isDelayed } = status;
    const stats = sharedStat(path);
    status.version = stats && versionOf(stats);
    status.isFolder = stats?.isDirectory() === true;
    status.missingFrom = undefined;
    // A second write so soon might not show in the status. A watch that told of the first will tell of that one.
    if (stats && !isFromEvent && isFreshlyWritten(stats)) this.expire(path, 0);
    else if (isDelayed && mayHavePendingCommit(stats)) this.expire(path, COMMIT_DELAY_MS);
  }

  /** Says whether it has found a change that was not known. */
  #check(status: Status): boolean {
    const { path, version, missingFrom } = status;
    if (missingFrom !== undefined && !sharedStat(missingFrom)) return false;
    const stats = sharedStat(path);
    if (!stats && !version) status.missingFrom = highestMissing(path);
    if (isUnchanged(version, stats) || this.#changed.has(path)) return false;
    this.#changed.set(path, false);
    return true;
  }

  /** Sorts the paths into the recent ones and those that take turns, and watches their folders. */
  #arrange(): void {
    const writtenAt = ({ version }: Status) => version?.mtimeMs ?? 0;
    const statuses = [...this.#statuses.values()].sort((a, b) => writtenAt(b) - writtenAt(a));
    this.#folders = new Rotation();
    this.#files = new Rotation();
    for (const status of statuses) this.#rotationOf(status).statuses.push(status);
    this.#recent.clear();
    for (const status of statuses.slice(0, MAX_RECENT).reverse()) this.#recent.add(status);
    this.#watches?.set([...new Set(statuses.flatMap((status) => this.#folderToWatch(status) ?? []))]);
  }

  #rotationOf({ version, isFolder }: Status): Rotation {
    return version && !isFolder ? this.#files : this.#folders;
  }

  #watch(status: Status): void {
    const folder = this.#watches && this.#folderToWatch(status);
    if (folder) this.#watches?.add(folder);
  }

  /** The folder whose events tell of a path. One that is missing together with its folder is left to the ticks. */
  #folderToWatch({ path, version, isFolder }: Status): string | undefined {
    if (isFolder) return path;
    const folder = dirname(path);
    return version || (this.#statuses.get(folder)?.isFolder ?? sharedStat(folder)?.isDirectory()) ? folder : undefined;
  }
}

function highestMissing(path: string): string {
  const folder = dirname(path);
  return folder === path || sharedStat(folder) ? path : highestMissing(folder);
}
