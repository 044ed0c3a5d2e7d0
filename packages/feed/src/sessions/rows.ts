import { isDeepStrictEqual } from 'node:util';
import type { Session } from '@turntail/core';
import { bySessionOrder, sessionKey } from '../protocol/sessions-update.ts';
import type { Found, ListPage } from './list-page.ts';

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

/** The sessions of one reader that a list holds: those of the pages that it has read, and others that have changed since. */
export class Rows {
  readonly #onProblem: (row: Row) => void;
  readonly #byId = new Map<string, Row>();
  #sorted?: readonly Row[];
  /** Where the pages that have been read end. Undefined once they hold every session. */
  #rest?: { cursor: string; last?: Session };

  /** `onProblem` hears of each session that is put here and could not be read. */
  constructor(onProblem: (row: Row) => void) {
    this.#onProblem = onProblem;
  }

  /** The newest sessions, in order and with none missing between them. It is the same array until one changes. */
  get newest(): readonly Row[] {
    const last = this.#rest?.last;
    this.#sorted ??= this.all
      .filter(({ session }) => !last || bySessionOrder(session, last) <= 0)
      .sort((a, b) => bySessionOrder(a.session, b.session));
    return this.#sorted;
  }

  /** Every row, in no order. */
  get all(): Row[] {
    return [...this.#byId.values()];
  }

  /** The cursor of the next page, if there may be sessions after `newest`. */
  get cursor(): string | undefined {
    return this.#rest?.cursor;
  }

  get(id: string): Row | undefined {
    return this.#byId.get(id);
  }

  /** A session that is as it was keeps its identity. */
  put({ session, ref, path }: Found): Row {
    const row = this.#byId.get(session.id) ?? { key: sessionKey(session), session };
    if (!this.#byId.has(session.id) || !isDeepStrictEqual(row.session, session)) {
      row.session = session;
      row.carded &&= { ...session, ...(row.carded.latest && !session.problem && { latest: row.carded.latest }) };
      this.#sorted = undefined;
    }
    this.#byId.set(session.id, Object.assign(row, { ref, path }));
    if (session.problem) this.#onProblem(row);
    return row;
  }

  delete(id: string): void {
    if (this.#byId.delete(id)) this.#sorted = undefined;
  }

  /** Holds only the sessions of a first page. */
  replace(page: ListPage): void {
    const kept = new Set(page.found.map(({ session }) => session.id));
    for (const id of this.#byId.keys()) if (!kept.has(id)) this.#byId.delete(id);
    this.#rest = undefined;
    this.append(page);
  }

  /** Adds the next page. */
  append({ found, hasMore, cursor }: ListPage): void {
    for (const each of found) this.put(each);
    const before = this.#rest?.last;
    const last = found
      .map(({ session }) => session)
      .sort(bySessionOrder)
      .at(-1);
    // A host's wrapper that ignores the cursor would give its first page for ever.
    const isRepeated = before && last && bySessionOrder(last, before) <= 0;
    this.#rest = hasMore && cursor && !isRepeated ? { cursor, last: last ?? before } : undefined;
    this.#sorted = undefined;
  }
}
