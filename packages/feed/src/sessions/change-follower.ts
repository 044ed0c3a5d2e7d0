import { isDeepStrictEqual } from 'node:util';
import type { Reader } from '@turntail/core';
import { cardsOf, createScan, type ListOptions } from '@turntail/core/internal';
import { isAtOrBelow } from '@turntail/core/jsonl';
import type { ChangedPath, PathMonitor } from '../detect/path-monitor.ts';
import { type Found, type ListContext, readListPage } from './list-page.ts';
import type { Row, RowChange, Rows } from './rows.ts';

/** Past so many changed paths or sessions, or so many sessions in one path, a whole listing costs less. */
export const MAX_CHANGES = 64;
const MAX_SESSIONS_IN_PATH = 16;

/** The parts of a reader's list that its follower works on. */
export interface FollowedList {
  reader: Reader;
  context: ListContext;
  monitor: PathMonitor;
  rows: Rows;
  /** Called for a session that was being written, and is to be described again soon. */
  onBusy(row: Row): void;
}

/**
 * Brings a list's rows up to date without listing its reader. Each method adds the sessions that it has read to `changes`,
 * and gives false if it takes a whole listing after all.
 */
export class ChangeFollower {
  /** The paths that were there at the last whole listing, or have been looked at since. */
  accounted = new Set<string>();
  readonly #list: FollowedList;
  /** The paths that hold too many sessions, as a database does. */
  readonly #crowded = new Set<string>();

  constructor(list: FollowedList) {
    this.#list = list;
  }

  /** Describes the sessions at a changed path. */
  async followPath({ path, isFolder, sizeBefore }: ChangedPath, changes: RowChange[]): Promise<boolean> {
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
    if (isFolder) return this.#followFolder(path, distinct, changes);

    const expected = this.#list.rows.all.filter((row) => row.path === path || (row.path && distinct.has(row.path)));
    this.accounted.add(path);
    // A path that holds no session, such as an index, may bear on any of them.
    return files.length + expected.length > 0 && this.#describe(path, expected, sizeBefore, changes);
  }

  /** Describes some sessions of a database. A subagent's description depends on its parent, so those are read too. */
  async followKeys(changed: ReadonlySet<string>, changes: RowChange[]): Promise<boolean> {
    if (changed.size === 0) return true;
    const { rows } = this.#list;
    const children = rows.all.flatMap(({ session: { id, parent } }) => (parent && changed.has(parent) ? id : []));
    const keys = [...new Set([...changed, ...children])];
    const found = keys.length <= MAX_CHANGES ? await this.#find({ keys }) : undefined;
    if (!found) return false;
    for (const key of keys) if (!found.some(({ session }) => session.id === key)) rows.delete(key);
    for (const each of found) changes.push({ row: rows.put(each) });
    return true;
  }

  /** Follows the files that have appeared in a folder or left it. `files` are those that it holds now. */
  async #followFolder(folder: string, files: Set<string>, changes: RowChange[]): Promise<boolean> {
    const { reader, rows, monitor } = this.#list;
    if (!reader.source.roots.some((root) => isAtOrBelow(folder, root))) return false;
    const added = [...files].filter((file) => !this.accounted.has(file));
    const gone = rows.all.flatMap(({ path }) => (path && isAtOrBelow(path, folder) && !files.has(path) ? path : []));
    if (added.length + gone.length > MAX_CHANGES) return false;
    for (const path of new Set([...added, ...gone])) {
      if (!(await this.followPath({ path, isFolder: false, sizeBefore: 0 }, changes))) return false;
    }
    // Only now that they have been read are they sure to be monitored.
    for (const path of added) monitor.promote(path);
    return true;
  }

  /** Nearly every write only makes its session newer, which takes no listing. Gives the row, if that is all that it did. */
  async #advance(path: string): Promise<Row | undefined> {
    const { reader, rows, context } = this.#list;
    // Some agents write a new subagent into its parent's file.
    const row = context.query.subagents ? undefined : rows.all.find((each) => each.path === path);
    const session = row && (await cardsOf(reader.source).describeIfOpen(row, context.signal));
    if (!row || !session || !isDeepStrictEqual(session, { ...row.session, updatedAt: session.updatedAt }))
      return undefined;
    return rows.put({ session, ref: row.ref, path });
  }

  /** The file of each session at a path. Undefined if the reader cannot say, or could not look everywhere. */
  async #filesAt(path: string): Promise<string[] | undefined> {
    const { reader, monitor, context } = this.#list;
    const scan = createScan(context.signal);
    const { result } = await monitor.record(async () => reader.source.files?.({ ...context.query, path }, scan));
    return scan.problems.length === 0 ? result : undefined;
  }

  /** Describes the sessions at a file. `expected` are those that were there before. */
  async #describe(path: string, expected: Row[], sizeBefore: number, changes: RowChange[]): Promise<boolean> {
    const { rows, onBusy } = this.#list;
    const found = await this.#find({ path });
    if (!found) return false;
    for (const id of new Set([...found, ...expected].map(({ session }) => session.id))) {
      const row = rows.get(id);
      let now = found.find(({ session }) => session.id === id);
      if (row && now?.session.problem === 'busy') {
        onBusy(row);
        continue;
      }
      if (now?.path !== row?.path) {
        // It is new, gone or moved. Another file may have its id, and only a look-up by that id says which one counts.
        const rivals = await this.#find({ idPrefix: id });
        if (!rivals) return false;
        const winner = rivals.find(({ session }) => session.id === id);
        if (!isDeepStrictEqual(winner?.session, now?.session)) now = winner;
      }
      if (now) changes.push({ row: rows.put(now), sizeBefore });
      else rows.delete(id);
    }
    return true;
  }

  /** All the sessions that a narrow query gives. Undefined if something could not be read. */
  async #find(options: ListOptions): Promise<Found[] | undefined> {
    const { reader, monitor, context } = this.#list;
    const { result } = await monitor.record(() => readListPage(reader, context, { ...options, limit: Infinity }));
    return result.problems.length === 0 && result.found.every((each) => each.path) ? result.found : undefined;
  }
}
