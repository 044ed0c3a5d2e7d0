import type { Stats } from 'node:fs';
import { isUnchanged, statOf } from './confined.ts';
import { isFreshlyWritten, TIME_STEP_MS } from './time-step.ts';

/** How long after its log was written a database commit may become readable. No file's status changes when it does. */
export const COMMIT_DELAY_MS = 2000;

/** Whether a database file was written so recently that the commit may not be readable yet. */
export const mayHavePendingCommit = (stats: Pick<Stats, 'size' | 'mtimeMs'> | undefined): boolean =>
  !!stats?.size && Math.abs(Date.now() - stats.mtimeMs) < COMMIT_DELAY_MS;

/** How a `StatSnapshot` looks at its paths. The defaults suit a reader. */
export interface StatSnapshotOptions {
  /** Takes a path's status. Default `statOf`, which also tells a feed that the result depends on the path. */
  stat?(path: string): Stats | undefined;
  /** How many paths one check looks at. The next check goes on with the others. Default all. */
  maxChecks?: number;
  /** Counts a freshly written path as changed only once its time step is over, so that it is read again just once. */
  waitsForTimeStep?: boolean;
}

/** A path's status, and the time from which the path counts as changed even if the status is the same. */
type Recorded = [path: string, { stats?: Stats; expiresAt?: number }];

/** The statuses of some files and folders. It tells whether any has changed since, at the cost of one `stat` each. */
export class StatSnapshot {
  readonly #options: Required<StatSnapshotOptions>;
  readonly #recorded = new Map<Recorded[0], Recorded[1]>();
  #unchecked: Iterator<Recorded, undefined> = this.#recorded.entries();
  #hasChanged = false;

  constructor({ stat = statOf, maxChecks = Infinity, waitsForTimeStep = false }: StatSnapshotOptions = {}) {
    this.#options = { stat, maxChecks, waitsForTimeStep };
  }

  /** The recorded status of each path, which is undefined where nothing was there. */
  get statuses(): ReadonlyMap<string, { stats?: Stats }> {
    return this.#recorded;
  }

  /**
   * Records a path, which need not exist. Call it before reading the path. One that has only just been written
   * counts as changed, because a second write might not show.
   */
  add(path: string): void {
    const stats = this.#options.stat(path);
    if (!stats || !isFreshlyWritten(stats)) this.set(path, stats);
    else
      this.#recorded.set(path, { stats, expiresAt: this.#options.waitsForTimeStep ? stats.ctimeMs + TIME_STEP_MS : 0 });
  }

  /** Records a status that the caller took, and trusts it however recent. That suits a file that only grows. */
  set(path: string, stats: Stats | undefined): void {
    this.#recorded.set(path, { stats });
  }

  /** Forgets all but these paths. */
  keep(paths: readonly string[]): void {
    this.extract([...this.#recorded.keys()].filter((path) => !paths.includes(path)));
  }

  /** Moves some paths, with their recorded statuses, to a snapshot of their own. */
  extract(paths: readonly string[]): StatSnapshot {
    const part = this.copy(paths);
    for (const path of paths) this.#recorded.delete(path);
    return part;
  }

  /** A snapshot of some of its paths, with their recorded statuses. */
  copy(paths: readonly string[]): StatSnapshot {
    const part = new StatSnapshot(this.#options);
    for (const path of paths) {
      const recorded = this.#recorded.get(path);
      if (recorded) part.#recorded.set(path, recorded);
    }
    return part;
  }

  /** Makes it report a change whatever the statuses show, as when a file was found half written. */
  invalidate(): void {
    this.#hasChanged = true;
  }

  /** Whether any path may have changed since it was recorded. Once that is true, it stays true. */
  hasChanged(): boolean {
    const { stat, maxChecks } = this.#options;
    for (let left = Math.min(this.#recorded.size, maxChecks); left > 0 && !this.#hasChanged; left--) {
      const [path, { stats, expiresAt }] = this.#nextToCheck();
      this.#hasChanged = (expiresAt !== undefined && Date.now() >= expiresAt) || !isUnchanged(stats, stat(path));
    }
    return this.#hasChanged;
  }

  #nextToCheck(): Recorded {
    const { value } = this.#unchecked.next();
    if (value) return value;
    this.#unchecked = this.#recorded.entries();
    return this.#nextToCheck();
  }
}

/** @deprecated Use `StatSnapshot`, where `doubt` is `invalidate` and `hasNews` is `hasChanged()`. */
export class Lookout extends StatSnapshot {
  doubt(): void {
    this.invalidate();
  }

  get hasNews(): boolean {
    return this.hasChanged();
  }
}
