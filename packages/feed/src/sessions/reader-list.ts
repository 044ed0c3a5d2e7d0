import type { Reader, SessionPage } from '@turntail/core';
import { createScan, type ListOptions } from '@turntail/core/internal';
import { UNSEEN_WRITES_MS } from '../detect/dependencies.ts';
import { ACTIVE_MS, type ChangedPath, PathMonitor } from '../detect/path-monitor.ts';
import { ChangeFollower, MAX_CHANGES } from './change-follower.ts';
import { Commits } from './commits.ts';
import { Cooldown } from './cooldown.ts';
import { type ListContext, type ListPage, readListPage } from './list-page.ts';
import { type Row, type RowChange, Rows } from './rows.ts';

/** While a look at the whole store waits, the cards of up to so many sessions that are in use are kept current. */
const MAX_IN_USE = 16;
/** A whole listing reads so many rows more than are shown, so that a few changes take no further page. */
const SPARE_ROWS = 8;
/** The sizes of a further page. */
const MIN_PAGE = 50;
const MAX_PAGE = 1000;

/**
 * One reader's newest sessions, as many as have been asked for, kept current. When a path changes, only the sessions that
 * changed are described again. Where the reader cannot say which those are, it is listed again. One call runs at a time.
 */
export class ReaderList {
  readonly reader: Reader;
  problems: SessionPage['problems'] = [];
  readonly #context: ListContext;
  readonly #monitor: PathMonitor;
  readonly #rows: Rows;
  readonly #follower: ChangeFollower;
  readonly #cooldown: Cooldown;
  #commits?: Commits;
  /** The changed paths that are left to the next whole listing, each with the size that it had before. */
  readonly #unfollowed = new Map<string, number>();
  /** How many rows its lists have reached since the last whole listing. */
  #depth?: number;
  #relistAt = 0;
  #hasListed = false;

  constructor(reader: Reader, context: ListContext) {
    const { retryMs } = context.limits;
    const monitor = new PathMonitor(context.watchers, context.onFileEvent);
    const rows = new Rows((row) => this.retry(row, retryMs));
    this.reader = reader;
    this.#context = context;
    this.#monitor = monitor;
    this.#rows = rows;
    this.#follower = new ChangeFollower({ reader, context, monitor, rows, onBusy: (row) => this.retry(row, 0) });
    this.#cooldown = new Cooldown(retryMs);
  }

  /** See `Rows.newest`. */
  get rows(): readonly Row[] {
    return this.#rows.newest;
  }

  /** Whether there may be sessions after `rows`. */
  get hasMore(): boolean {
    return this.#rows.cursor !== undefined;
  }

  /** How many paths it depends on. */
  get pathCount(): number {
    return this.#monitor.size;
  }

  /** Checks some of its paths. See `PathMonitor.poll`. */
  poll(now: number, share: number): void {
    this.#monitor.poll(now, share);
  }

  /** Whether `update` has anything to do. */
  isDue(now: number): boolean {
    const listingAt = Math.max(this.#relistAt, this.#cooldown.until);
    return this.#monitor.hasChanges || now >= Math.min(listingAt, this.#commits?.dueAt ?? Infinity);
  }

  /** Checks every path, and lets the next `update` catch up without waiting. */
  async pollAll(): Promise<void> {
    this.#cooldown.until = 0;
    this.#commits?.hurry();
    await this.#monitor.pollAll(this.#context.signal);
  }

  /** Catches up with the paths that have changed. A whole listing reads up to `count` sessions, and all that are newer than `since`. */
  async update(count: number, since: number): Promise<RowChange[]> {
    const changes: RowChange[] = [];
    await this.#follow(this.#monitor.takeChanges(), changes);
    const isCurrent = performance.now() < this.#relistAt && (this.#commits?.dueAt ?? Infinity) === Infinity;
    if (isCurrent) return changes;

    const relists = this.#isListingNext();
    const accounted = this.#hasListed ? this.#follower.accounted : undefined;
    if (relists) await this.#relist(Math.min(count, (this.#depth ?? Infinity) + SPARE_ROWS), since);
    const followed = new Set(changes.map(({ row }) => row));
    for (const row of relists ? this.rows : this.#inUse()) {
      if (followed.has(row)) continue;
      const { path = '' } = row;
      const isNewFile = accounted?.has(path) === false && this.#follower.accounted.has(path);
      changes.push({ row, sizeBefore: isNewFile ? 0 : this.#unfollowed.get(path) });
    }
    if (relists) this.#unfollowed.clear();
    return changes;
  }

  /** Notes that a list has needed so many of its rows. The next whole listing reads few more than that. */
  keep(depth: number): void {
    this.#depth = Math.max(this.#depth ?? 0, depth);
  }

  /** Reads a further page. */
  async extend(): Promise<void> {
    const { cursor } = this.#rows;
    if (cursor === undefined) return;
    const start = performance.now();
    const limit = Math.min(Math.max(this.rows.length, MIN_PAGE), MAX_PAGE);
    const read = async (options: ListOptions) => (await this.#monitor.record(() => this.#page(options))).result;
    const next = await read({ limit, cursor });
    // A cursor expires. The first page is then read again, and further.
    const hasExpired = next.problems.some(({ code }) => code.startsWith('cursor_'));
    const page = hasExpired ? await read({ limit: this.rows.length + limit }) : next;
    this.#rows.append(page);
    this.#addProblems(page);
    // A whole listing makes these pages be read again, so they count towards its cost.
    this.#cooldown.charge(start);
  }

  /** Has a session described again after a time, though its files may stay as they are. */
  retry({ path, session }: Row, ms: number): void {
    if (path === undefined || !this.#follower.accounted.has(path)) {
      this.#relistAfter(ms);
      return;
    }
    this.#monitor.expire(path, ms);
    if (this.#commits?.covers(path)) this.#commits.retry(session.id);
  }

  /** Releases its watches, until `pollAll`. */
  stop(): void {
    this.#monitor.stop();
  }

  /** Reads the sessions that some changed paths are for, or else makes a whole listing due. */
  async #follow(paths: readonly ChangedPath[], changes: RowChange[]): Promise<void> {
    const isTooMany = paths.length > MAX_CHANGES;
    for (const changed of paths) {
      if (this.#commits?.covers(changed.path)) this.#commits.noteWrite();
      else if (isTooMany || this.#isListingNext() || !(await this.#follower.followPath(changed, changes))) {
        this.#relistAt = 0;
        if (!this.#unfollowed.has(changed.path)) this.#unfollowed.set(changed.path, changed.sizeBefore);
      }
    }
    if (!this.#commits || performance.now() < this.#commits.dueAt || this.#isListingNext()) return;
    const keys = await this.#commits.take();
    if (keys && (await this.#follower.followKeys(keys, changes))) return;
    this.#commits = undefined;
    this.#relistAt = 0;
  }

  /** Whether a whole listing is due, and need not wait. */
  #isListingNext(): boolean {
    return performance.now() >= this.#relistAt && this.#cooldown.isOver;
  }

  /** The sessions that a write is most likely for: the newest, and others that were active of late or are in a turn. */
  #inUse(): Row[] {
    const activeSince = Date.now() - ACTIVE_MS;
    const isInUse = ({ session, carded }: Row, index: number) =>
      index === 0 || Date.parse(session.updatedAt) > activeSince || (carded?.latest?.activity ?? 'idle') !== 'idle';
    return this.rows.slice(0, MAX_IN_USE).filter(isInUse);
  }

  async #relist(count: number, since: number): Promise<void> {
    const start = performance.now();
    const { source } = this.reader;
    const { result, paths, hasUnseen } = await this.#monitor.replace(async () => {
      // The tracker is made first, so that it reports any commit that the listing misses.
      const tracker = await source.track?.(createScan(this.#context.signal));
      return { tracker, page: await this.#firstPage(count, since) };
    }, source.roots);

    this.#commits = result.tracker && new Commits(result.tracker, this.#context);
    this.#follower.accounted = paths;
    this.#depth = undefined;
    this.#relistAt = Infinity;
    this.problems = [];
    this.#rows.replace(result.page);
    this.#addProblems(result.page);
    if (paths.size === 0) this.#relistAfter(this.#context.limits.retryMs);
    if (hasUnseen) this.#relistAfter(UNSEEN_WRITES_MS);
    // The first listing also pays for loading code, so its duration says nothing about the next.
    if (this.#hasListed) this.#cooldown.charge(start);
    this.#hasListed = true;
  }

  async #firstPage(count: number, since: number): Promise<ListPage> {
    const first = await this.#page({ limit: count });
    const isBurst = first.hasMore && Date.parse(first.found.at(-1)?.session.updatedAt ?? '') > since;
    if (!isBurst) return first;
    const { found } = await this.#page({ limit: MAX_PAGE, updatedAfter: new Date(Math.max(since, 0)).toISOString() });
    return this.#page({ limit: Math.max(found.length, count) });
  }

  #page(options: ListOptions): Promise<ListPage> {
    return readListPage(this.reader, this.#context, options);
  }

  #addProblems({ problems }: ListPage): void {
    if (problems.length === 0) return;
    this.problems = [...new Map([...this.problems, ...problems].map((each) => [each.message, each])).values()];
    this.#relistAfter(this.#context.limits.retryMs);
  }

  #relistAfter(ms: number): void {
    this.#relistAt = Math.min(this.#relistAt, performance.now() + ms);
  }
}
