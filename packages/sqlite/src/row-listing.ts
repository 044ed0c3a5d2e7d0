import { isDeepStrictEqual } from 'node:util';
import { HistoryError } from '@turntail/core';
import type { StatSnapshot } from '@turntail/core/jsonl';
import { type Description, inDirectory, type Listing, type ListQuery, type Scan } from '@turntail/core/provider';
import type { Database } from './databases.ts';
import type { SqliteSession } from './provider.ts';
import { type Context, describe } from './transcript.ts';

/** What the sessions that one listing found in one database have in common. */
interface ListedDatabase<S extends SqliteSession> {
  context: Context<S>;
  database: Database;
  query: ListQuery;
  /** Its files before it was listed, unless a commit may have been under way. */
  write?: StatSnapshot;
}

/** A session in a database that holds many. It is a class so that the thousands in a kept listing share their methods. */
export class RowListing<S extends SqliteSession> implements Listing {
  readonly key: string;
  readonly path: string;
  readonly updatedAt: number;
  readonly #source: ListedDatabase<S>;
  readonly #session: S;

  constructor(source: ListedDatabase<S>, session: S) {
    this.key = session.id;
    this.path = source.database.path;
    this.updatedAt = session.updatedAt;
    this.#source = source;
    this.#session = session;
  }

  /** A session that fails the filter still claims its id, so that an older copy of it is not shown instead. */
  describe(scan: Scan): Description | Promise<Description> | undefined {
    const { context, database, query } = this.#source;
    return mayPass(this.#session, query) ? describe(context, database, this.#session, scan) : undefined;
  }

  /** A commit to another session leaves this one current, so a store that is in use is not listed again for each page. */
  async isCurrent(scan: Scan): Promise<boolean> {
    const { context, database, write } = this.#source;
    if (write?.hasChanged() === false) return true;
    try {
      const now = await database.read(scan, (snapshot) => context.provider.find(snapshot, this.key));
      return now !== undefined && isDeepStrictEqual({ ...now, unlisted: false }, { ...this.#session, unlisted: false });
    } catch (error) {
      if (error instanceof HistoryError) return false;
      throw error;
    }
  }
}

function mayPass({ id, resumeId = id, parent, cwd }: SqliteSession, query: ListQuery): boolean {
  const { idPrefix = '' } = query;
  if ((parent && !query.subagents) || !(id.startsWith(idPrefix) || resumeId.startsWith(idPrefix))) return false;
  return !query.cwd || !cwd || inDirectory(cwd, query.cwd, query.descendants);
}
