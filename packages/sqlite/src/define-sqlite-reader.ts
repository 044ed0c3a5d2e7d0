import { join } from 'node:path';
import { HistoryError, type Reader, type ReaderOptions } from '@turntail/core';
import { isAtOrBelow, isCopy, isPlainName, mayExist, statOf } from '@turntail/core/jsonl';
import { defineReader, type ListQuery, quote, type Scan, type Settings, type Store } from '@turntail/core/provider';
import { readBatches } from './batches.ts';
import { type Database, openDatabases } from './databases.ts';
import { reportProblem } from './errors.ts';
import { settledWrite } from './last-write.ts';
import type { DatabasePerSession, SharedDatabase, SqliteProvider, SqliteSession } from './provider.ts';
import { RowListing } from './row-listing.ts';
import { trackSessions } from './session-tracker.ts';
import { type Context, describe, openTranscript } from './transcript.ts';

/** Makes the reader factory of an agent that keeps its sessions in SQLite. */
export function defineSqliteReader<S extends SqliteSession>(
  provider: SqliteProvider<S>,
): (options?: ReaderOptions) => Reader {
  return defineReader({ ...provider, connect: (settings) => sqliteStore(provider, settings) });
}

/** The store behind `defineSqliteReader`, for a reader that joins it with sessions of another kind. */
export function sqliteStore<S extends SqliteSession>(provider: SqliteProvider<S>, settings: Settings): Store {
  const context = { provider, settings, databases: openDatabases(settings) };
  const store = 'list' in provider ? sharedStore(context, provider) : perSessionStore(context, provider);
  return { ...store, close: context.databases.close };
}

function locate<S extends SqliteSession>({ provider, settings, databases }: Context<S>, scan: Scan, id?: string) {
  const folders = (folder: string) =>
    databases.files.list(folder, scan).filter(({ name }) => !isCopy(join(folder, name)));
  const search = { id, folders, report: scan.report };
  return [...new Set(settings.roots.flatMap((root) => [...provider.locate(root, search)]))];
}

/** A database that cannot be read is reported, and does not hide the others. */
function sharedStore<S extends SqliteSession>(context: Context<S>, provider: SharedDatabase<S>): Store {
  const databases = (scan: Scan) => locate(context, scan).filter(mayExist).map(context.databases.at);

  async function sessionsIn(database: Database, { keys, parent }: ListQuery, scan: Scan) {
    const { list, children } = provider;
    if (keys) return database.read(scan, (snapshot) => keys.flatMap((id) => context.provider.find(snapshot, id) ?? []));
    if (parent === undefined || !children) return readBatches(database, scan, list);
    return database.read(scan, (snapshot) => [...children(snapshot, parent)]);
  }

  return {
    async *list(query, scan) {
      for (const database of databases(scan)) {
        const source = { context, database, query, write: settledWrite(database.path, `${database.path}-wal`) };
        try {
          for await (const session of await sessionsIn(database, query, scan)) {
            if (!session.unlisted) yield new RowListing(source, session);
          }
        } catch (error) {
          reportProblem(error, scan);
        }
      }
    },
    async track(scan) {
      const { sessionStamps } = provider;
      return sessionStamps && trackSessions(databases(scan), { sessionStamps, find: context.provider.find }, scan);
    },
    async open(target, scan) {
      if ('path' in target) {
        throw new HistoryError(
          'invalid_argument',
          `${context.provider.name} keeps many sessions in one database, so ${quote(target.path)} names none. Pass a session's id, and the store's folder in roots.`,
        );
      }
      for (const database of databases(scan)) {
        const opening = openTranscript(context, database, target.id, scan);
        const transcript = await opening.catch((error) => reportProblem(error, scan));
        if (transcript) return transcript;
      }
      return undefined;
    },
  };
}

function perSessionStore<S extends SqliteSession>(context: Context<S>, provider: DatabasePerSession): Store {
  const { at, anywhere } = context.databases;

  /** Readable files come first, since the first with an id wins. */
  function paths(scan: Scan, id?: string): string[] {
    const found = locate(context, scan, id);
    const isReadable = (path: string) => !provider.unsupported?.(path);
    return [...found.filter(isReadable), ...found.filter((path) => !isReadable(path))];
  }

  function checked(database: Database): Database {
    const reason = provider.unsupported?.(database.path);
    if (reason) throw new HistoryError('unsupported_format', `${quote(database.path)} ${reason}`);
    return database;
  }

  async function sessionIn(path: string, id: string, scan: Scan): Promise<S | undefined> {
    const session = await checked(at(path)).read(scan, (snapshot) => context.provider.find(snapshot, id));
    return session?.unlisted ? undefined : session;
  }

  async function describeFile(path: string, id: string, scan: Scan) {
    const session = await sessionIn(path, id, scan);
    return session && describe(context, at(path), session, scan);
  }

  return {
    *list({ cwd, idPrefix = '', path: within }, scan) {
      for (const path of paths(scan)) {
        const key = provider.identify(path);
        if (!key.startsWith(idPrefix) || (within && !isAtOrBelow(path, within) && within !== `${path}-wal`)) continue;
        // An agent has left files of an older kind behind, so none is the latest session of a directory.
        if (cwd && provider.unsupported?.(path)) continue;
        const updatedAt = lastWrittenAt(path);
        yield {
          key,
          path,
          updatedAt,
          activity: async (each) => (await sessionIn(path, key, each))?.updatedAt,
          describe: (each) => describeFile(path, key, each),
          isCurrent: () => lastWrittenAt(path) === updatedAt,
        };
      }
    },
    async open(target, scan) {
      const byId = (id: string) =>
        isPlainName(id) ? paths(scan, id).filter((path) => provider.identify(path) === id) : [];
      const candidates = 'path' in target ? [anywhere(target.path)] : byId(target.id).map(at);
      const database = candidates.find(({ path }) => mayExist(path));
      return database && openTranscript(context, checked(database), provider.identify(database.path), scan);
    },
  };
}

/** When a database was last written, in epoch milliseconds. A running agent writes only the WAL. */
export function lastWrittenAt(path: string): number {
  // An empty WAL does not count, since a reader creates one as it connects.
  const wal = statOf(`${path}-wal`);
  return Math.floor(Math.max(statOf(path)?.mtimeMs ?? 0, wal?.size ? wal.mtimeMs : 0));
}
