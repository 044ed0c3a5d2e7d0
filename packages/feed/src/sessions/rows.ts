import { isDeepStrictEqual } from 'node:util';
import type { Session } from '@turntail/core';
import { withCard } from '@turntail/core/internal';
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
  /** In the order that they had when they were last sorted. Few have moved since, so sorting them again costs little. */
  #all: Row[] = [];
  #sorted?: readonly Row[];
  /** Where the pages that have been read end. Undefined once they hold every session. */
  #rest?: { cursor: string; last?: Session };

  /** `onProblem` hears of each session that is put here and could not be read. */
  constructor(onProblem: (row: Row) => void) {
    this.#onProblem = onProblem;
  }

  /** The newest sessions, in order and with none missing between them. It is the same array until one changes. */
  get newest(): readonly Row[] {
    if (!this.#sorted) {
      const last = this.#rest?.last;
      const all = this.#all.sort((a, b) => bySessionOrder(a.session, b.session));
      this.#sorted = all.slice(0, all.findLastIndex(({ session }) => !last || bySessionOrder(session, last) <= 0) + 1);
    }
    return this.#sorted;
  }

  /** Every row, in no order. */
  get all(): readonly Row[] {
    return this.#all;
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
    const row = this.#byId.get(session.id) ?? this.#add(session);
    if (!isDeepStrictEqual(row.session, session)) {
      row.session = session;
      row.carded &&= row.carded.latest && !session.problem ? withCard(session, row.carded.latest) : session;
      this.#sorted = undefined;
    }
    row.ref = ref;
    row.path = path;
    if (session.problem) this.#onProblem(row);
    return row;
  }

  delete(id: string): void {
    if (this.#byId.has(id)) this.#keep((each) => each !== id);
  }

  /** Holds only the sessions of a first page. */
  replace(page: ListPage): void {
    const kept = new Set(page.found.map(({ session }) => session.id));
    this.#keep((id) => kept.has(id));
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

  #add(session: Session): Row {
    const row = { key: sessionKey(session), session, ref: undefined, path: undefined, carded: undefined };
    this.#byId.set(session.id, row);
    this.#all.push(row);
    this.#sorted = undefined;
    return row;
  }

  #keep(isKept: (id: string) => boolean): void {
    for (const id of this.#byId.keys()) if (!isKept(id)) this.#byId.delete(id);
    this.#all = this.#all.filter(({ session }) => this.#byId.has(session.id));
    this.#sorted = undefined;
  }
}
