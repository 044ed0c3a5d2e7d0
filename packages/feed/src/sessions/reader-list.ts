import { isDeepStrictEqual } from 'node:util';
import { HistoryError, type Reader, type Session, type SessionPage } from '@turntail/core';
import { cardsOf, createScan, type Listed, type ListOptions, type ReaderSet } from '@turntail/core/internal';
import { isAtOrBelow } from '@turntail/core/jsonl';
import type { ListQuery } from '@turntail/core/provider';
import { UNSEEN_WRITES_MS } from '../detect/dependencies.ts';
import { ACTIVE_MS, type ChangedPath, PathMonitor } from '../detect/path-monitor.ts';
import type { FolderWatchers } from '../detect/watcher.ts';
import type { FeedLimits } from '../limits.ts';
import { bySessionOrder, sessionKey } from '../protocol/sessions-update.ts';

/** After a whole listing, the next one waits this many times as long as that took. */
const COOLDOWN_FACTOR = 80;
/** Past so many changed paths, or so many sessions in one, a whole listing costs less. */
const MAX_CHANGED_PATHS = 64;
const MAX_SESSIONS_IN_PATH = 16;
/** While a whole listing waits, the cards of up to so many sessions that are in use are kept current. */
const MAX_IN_USE = 16;
/** A whole listing reads so many rows more than are shown, so that a few changes take no further page. */
const SPARE_ROWS = 8;
/** The sizes of a further page. */
const MIN_PAGE = 50;
const MAX_PAGE = 1000;

type Found = Pick<Listed, 'session' | 'ref' | 'path'>;

/** One session of a list. The object lasts for as long as the list holds the session, and its fields are replaced. */
export interface Row extends Found {
  /** See `sessionKey`. */
  readonly key: string;
  /** The session with its card, once that has been read. */
  carded?: Session;
}

/** A session that may have changed. */
export interface RowChange {
  row: Row;
  /** Set if its own path changed: the size that it had before. */
  sizeBefore?: number;
}

/** What the lists of one source's readers have in common. */
export interface ListContext {
  readers: ReaderSet;
  query: ListQuery;
  limits: FeedLimits;
  watchers?: FolderWatchers;
  signal: AbortSignal;
  onFileEvent(): void;
}

/**
 * One reader's newest sessions, as many as have been asked for, kept current. When a path changes, only the sessions at
 * that path are described again. Where the reader cannot say which those are, it is listed again. One call runs at a time.
 */
export class ReaderList {
  readonly reader: Reader;
  problems: SessionPage['problems'] = [];
  readonly #context: ListContext;
  readonly #monitor: PathMonitor;
  #byId = new Map<string, Row>();
  #sorted?: readonly Row[];
  /** Where the pages that have been read end. Undefined once they hold every session. */
  #rest?: { cursor: string; last?: Session };
  /** The paths that were there at the last whole listing, or have been looked at since. */
  #accounted = new Set<string>();
  /** The paths that hold too many sessions, as a database does. */
  readonly #crowded = new Set<string>();
  /** The changed paths that are left to the next whole listing, each with the size that it had before. */
  readonly #unfollowed = new Map<string, number>();
  /** How many rows its lists have reached since the last whole listing. */
  #depth?: number;
  #relistAt = 0;
  #cooldownUntil = 0;
  #hasListed = false;

  constructor(reader: Reader, context: ListContext) {
    this.reader = reader;
    this.#context = context;
    this.#monitor = new PathMonitor(context.watchers, context.onFileEvent);
  }

  /** The newest sessions, in order and with none missing between them. */
  get rows(): readonly Row[] {
    const last = this.#rest?.last;
    this.#sorted ??= [...this.#byId.values()]
      .filter(({ session }) => !last || bySessionOrder(session, last) <= 0)
      .sort((a, b) => bySessionOrder(a.session, b.session));
    return this.#sorted;
  }

  /** Whether there may be sessions after `rows`. */
  get hasMore(): boolean {
    return this.#rest !== undefined;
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
    return this.#monitor.hasChanges || now >= Math.max(this.#relistAt, this.#cooldownUntil);
  }

  /** Checks every path, and lets the next `update` list the reader without waiting. */
  async pollAll(): Promise<void> {
    this.#cooldownUntil = 0;
    await this.#monitor.pollAll(this.#context.signal);
  }

  /** Catches up with the paths that have changed. A whole listing reads up to `count` sessions, and all that are newer than `since`. */
  async update(count: number, since: number): Promise<RowChange[]> {
    const paths = this.#monitor.takeChanges();
    const changes: RowChange[] = [];
    const isDue = () => performance.now() >= this.#relistAt;
    if (paths.length > MAX_CHANGED_PATHS) this.#relistAt = 0;
    for (const changed of paths) {
      const isListedAnyway = isDue() && (performance.now() >= this.#cooldownUntil || paths.length > MAX_CHANGED_PATHS);
      if (!isListedAnyway && (await this.#follow(changed, changes))) continue;
      this.#relistAt = 0;
      if (!this.#unfollowed.has(changed.path)) this.#unfollowed.set(changed.path, changed.sizeBefore);
    }
    if (!isDue()) return changes;

    const isCooling = performance.now() < this.#cooldownUntil;
    const accounted = this.#hasListed ? this.#accounted : undefined;
    if (!isCooling) await this.#relist(Math.min(count, (this.#depth ?? Infinity) + SPARE_ROWS), since);
    const followed = new Set(changes.map(({ row }) => row));
    for (const row of isCooling ? this.#inUse() : this.rows) {
      if (followed.has(row)) continue;
      const { path = '' } = row;
      const isNewFile = accounted?.has(path) === false && this.#accounted.has(path);
      changes.push({ row, sizeBefore: isNewFile ? 0 : this.#unfollowed.get(path) });
    }
    if (!isCooling) this.#unfollowed.clear();
    return changes;
  }

  /** Notes that a list has needed so many of its rows. The next whole listing reads few more than that. */
  keep(depth: number): void {
    this.#depth = Math.max(this.#depth ?? 0, depth);
  }

  /** Reads a further page. */
  async extend(): Promise<void> {
    if (!this.#rest) return;
    const start = performance.now();
    const { cursor } = this.#rest;
    const limit = Math.min(Math.max(this.rows.length, MIN_PAGE), MAX_PAGE);
    const { result: page } = await this.#monitor.record(() => this.#page({ limit, cursor }));
    // A cursor expires. The first page is then read again, and further.
    if (page.problems.some(({ code }) => code.startsWith('cursor_'))) {
      const { result } = await this.#monitor.record(() => this.#page({ limit: this.rows.length + limit }));
      this.#takePage(result);
    } else this.#takePage(page);
    // A whole listing makes these pages be read again, so they count towards its cost.
    this.#coolDown(start, Math.max(this.#cooldownUntil, performance.now()));
  }

  /** Has a session described again after a time, though its files may stay as they are. */
  retry({ path }: Row, ms: number): void {
    if (path !== undefined && this.#accounted.has(path)) this.#monitor.expire(path, ms);
    else this.#relistAfter(ms);
  }

  /** Releases its watches, until `pollAll`. */
  stop(): void {
    this.#monitor.stop();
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
    const { result, paths, hasUnseen } = await this.#monitor.replace(async () => {
      const first = await this.#page({ limit: count });
      const isBurst = first.hasMore && Date.parse(first.found.at(-1)?.session.updatedAt ?? '') > since;
      if (!isBurst) return first;
      const { found } = await this.#page({ limit: MAX_PAGE, updatedAfter: new Date(Math.max(since, 0)).toISOString() });
      return this.#page({ limit: Math.max(found.length, count) });
    }, this.reader.source.roots);

    const before = this.#byId;
    this.#byId = new Map(
      result.found.flatMap(({ session: { id } }) => (before.has(id) ? [[id, before.get(id) as Row]] : [])),
    );
    this.#accounted = paths;
    this.#depth = undefined;
    this.#relistAt = Infinity;
    this.#rest = undefined;
    this.problems = [];
    this.#takePage(result);
    if (paths.size === 0) this.#relistAfter(this.#context.limits.retryMs);
    if (hasUnseen) this.#relistAfter(UNSEEN_WRITES_MS);
    // The first listing also pays for loading code, so its duration says nothing about the next.
    if (this.#hasListed) this.#coolDown(start, performance.now());
    this.#hasListed = true;
  }

  #takePage({ found, hasMore, cursor, problems }: Page): void {
    for (const each of found) this.#put(each);
    const before = this.#rest?.last;
    const last = found
      .map(({ session }) => session)
      .sort(bySessionOrder)
      .at(-1);
    // A host's wrapper that ignores the cursor would give its first page for ever.
    const isRepeated = before && last && bySessionOrder(last, before) <= 0;
    this.#rest = hasMore && cursor && !isRepeated ? { cursor, last: last ?? before } : undefined;
    this.#sorted = undefined;
    if (problems.length === 0) return;
    this.problems = [...new Map([...this.problems, ...problems].map((each) => [each.message, each])).values()];
    this.#relistAfter(this.#context.limits.retryMs);
  }

  /** Brings the sessions at a changed path up to date. False if that takes a whole listing. */
  async #follow({ path, isFolder, sizeBefore }: ChangedPath, changes: RowChange[]): Promise<boolean> {
    const advanced = isFolder ? undefined : await this.#advance(path);
    if (advanced) {
      changes.push({ row: advanced, sizeBefore });
      return true;
    }
    const files = this.#crowded.has(path) ? undefined : await this.#filesAt(path);
    if (!files) return false;
    const distinct = new Set(files);
    if (files.length - (isFolder ? distinct.size : 0) > MAX_SESSIONS_IN_PATH) {
      this.#crowded.add(path);
      return false;
    }
    const known = [...this.#byId.values()];
    if (!isFolder) {
      const expected = known.filter((row) => row.path === path || (row.path && distinct.has(row.path)));
      this.#accounted.add(path);
      // A path that holds no session, such as an index, may bear on any of them.
      return files.length + expected.length > 0 && this.#describe(path, expected, sizeBefore, changes);
    }

    if (!this.reader.source.roots.some((root) => isAtOrBelow(path, root))) return false;
    const added = [...distinct].filter((file) => !this.#accounted.has(file));
    const gone = known.flatMap(({ path: file }) =>
      file && isAtOrBelow(file, path) && !distinct.has(file) ? file : [],
    );
    if (added.length + gone.length > MAX_CHANGED_PATHS) return false;
    for (const file of added) this.#monitor.promote(file);
    for (const file of new Set([...added, ...gone])) {
      if (!(await this.#follow({ path: file, isFolder: false, sizeBefore: 0 }, changes))) return false;
    }
    return true;
  }

  /** Nearly every write only makes its session newer, which takes no listing. Gives the row, if that is all that it did. */
  async #advance(path: string): Promise<Row | undefined> {
    const { query, signal } = this.#context;
    // Some agents write a new subagent into its parent's file.
    const row = query.subagents ? undefined : [...this.#byId.values()].find((each) => each.path === path);
    const session = row && (await cardsOf(this.reader.source).describeIfOpen(row, signal));
    if (!row || !session || !isDeepStrictEqual(session, { ...row.session, updatedAt: session.updatedAt }))
      return undefined;
    return this.#put({ ...row, session });
  }

  /** The file of each session at a path. Undefined if the reader cannot say, or could not look everywhere. */
  async #filesAt(path: string): Promise<string[] | undefined> {
    const { query, signal } = this.#context;
    const scan = createScan(signal);
    const { result } = await this.#monitor.record(async () => this.reader.source.files?.({ ...query, path }, scan));
    return scan.problems.length === 0 ? result : undefined;
  }

  /** Describes the sessions at a file. `expected` are those that were there before. False if something could not be read. */
  async #describe(path: string, expected: Row[], sizeBefore: number, changes: RowChange[]): Promise<boolean> {
    const list = async (options: ListOptions) => {
      const { result } = await this.#monitor.record(() => this.#page({ ...options, limit: Infinity }));
      return result.problems.length === 0 && result.found.every((each) => each.path) ? result.found : undefined;
    };
    const found = await list({ path });
    if (!found) return false;
    for (const id of new Set([...found, ...expected].map(({ session }) => session.id))) {
      const row = this.#byId.get(id);
      let now = found.find(({ session }) => session.id === id);
      if (row && now?.session.problem === 'busy') {
        this.retry(row, 0);
        continue;
      }
      if (now?.path !== row?.path) {
        // It is new, gone or moved. Another file may have its id, and only a look-up by that id says which one counts.
        const rivals = await list({ idPrefix: id });
        if (!rivals) return false;
        const winner = rivals.find(({ session }) => session.id === id);
        if (!isDeepStrictEqual(winner?.session, now?.session)) now = winner;
      }
      if (now) changes.push({ row: this.#put(now), sizeBefore });
      else if (this.#byId.delete(id)) this.#sorted = undefined;
    }
    return true;
  }

  /** A session that is as it was keeps its identity. */
  #put({ session, ref, path }: Found): Row {
    const row = this.#byId.get(session.id) ?? { key: sessionKey(session), session };
    if (!this.#byId.has(session.id) || !isDeepStrictEqual(row.session, session)) {
      row.session = session;
      row.carded &&= { ...session, ...(row.carded.latest && !session.problem && { latest: row.carded.latest }) };
      this.#sorted = undefined;
    }
    this.#byId.set(session.id, Object.assign(row, { ref, path }));
    if (session.problem) this.retry(row, this.#context.limits.retryMs);
    return row;
  }

  /** A failure is one of the page's `problems`. */
  async #page(options: ListOptions): Promise<Page> {
    const { readers, query, signal } = this.#context;
    const { provider } = this.reader;
    const places = new Map<string, Listed>();
    const onListed = (listed: Listed) => void places.set(listed.session.id, listed);
    try {
      const { sessions, ...page } = await readers.sessionsOf(this.reader, { ...query, ...options, onListed, signal });
      return { ...page, found: sessions.map((session) => ({ ...places.get(session.id), session })) };
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      return {
        found: [],
        hasMore: false,
        cursor: null,
        problems: [{ provider, code: error.code, message: error.message }],
      };
    }
  }

  #relistAfter(ms: number): void {
    this.#relistAt = Math.min(this.#relistAt, performance.now() + ms);
  }

  #coolDown(start: number, from: number): void {
    const now = performance.now();
    this.#cooldownUntil = Math.min(from + COOLDOWN_FACTOR * (now - start), now + this.#context.limits.retryMs);
  }
}

type Page = Omit<SessionPage, 'sessions'> & { found: Found[] };
