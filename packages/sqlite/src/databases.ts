import { setTimeout as sleep } from 'node:timers/promises';
import { dependOn, HistoryError, type Scan, type Settings } from '@turntail/core';
import { type Files, filesUnder } from '@turntail/core/jsonl';
import { Connection } from './connection.ts';
import { explain } from './errors.ts';
import { PageTurns } from './page-turns.ts';
import { type Snapshot, withSnapshot } from './snapshot.ts';

const MOST_CONNECTIONS = 32;
const IDLE_MS = 30_000;
const BUSY_ATTEMPTS = 20;
const BUSY_PAUSE_MS = 25;

/** Another program's database. This is only its name: the connection comes and goes behind it. */
export interface Database {
  readonly path: string;
  /** The files that a commit changes, for `Transcript.paths`. */
  readonly paths: readonly string[];
  /**
   * Runs `read` on one consistent snapshot, which all the reads of a page share. It must be synchronous, and is run
   * again if the database was locked.
   */
  read<T>(scan: Scan, read: (snapshot: Snapshot) => T): Promise<T>;
  /** A value that differs after any commit, and now and then without one. It reads no table. */
  version(scan: Scan): Promise<string>;
}

/** The databases of one reader. */
export interface Databases {
  /** The database at a path under the roots. If its real path is outside them, reading it is `access_denied`. */
  at(path: string): Database;
  /** The database at a path that the host itself named, wherever that is. */
  anywhere(path: string): Database;
  /** Lists the folders under the roots. Never read a database through it. */
  readonly files: Files;
  /** Closes every connection. A later read opens its own again. */
  close(): void;
}

/**
 * Holds a connection to each database in use, since one that is opened for every read can stop an agent from starting.
 * It touches nothing until the first read.
 */
export function openDatabases({ roots, bounds }: Pick<Settings, 'roots' | 'bounds'>): Databases {
  const [confined, unconfined] = [filesUnder(roots), filesUnder()];
  /** The least recently used comes first. */
  const held = new Map<string, { connection: Connection; idle: NodeJS.Timeout }>();
  const turns = new PageTurns();

  function release(key: string): void {
    clearTimeout(held.get(key)?.idle);
    held.get(key)?.connection.close();
    held.delete(key);
  }

  function acquire(key: string, connect: () => Connection): Connection {
    if (held.get(key)?.connection.revalidate() === false) release(key);
    const holding = held.get(key) ?? { connection: connect(), idle: setTimeout(release, IDLE_MS, key).unref() };
    holding.idle.refresh();
    held.delete(key);
    held.set(key, holding);
    for (const oldest of held.keys()) {
      if (held.size <= MOST_CONNECTIONS) break;
      release(oldest);
    }
    return holding.connection;
  }

  function database(path: string, files: Files): Database {
    const key = `${files === confined} ${path}`;
    let realPath = path;

    async function use<T>(scan: Scan, work: (connection: Connection) => T): Promise<T> {
      for (let attempt = 1; ; attempt++) {
        await scan.pause();
        try {
          const connection = acquire(key, () => new Connection(path, files.inspect(path)));
          realPath = connection.realPath;
          // A commit may change the log alone, and there may be no log yet.
          dependOn(`${realPath}-wal`);
          return work(connection);
        } catch (cause) {
          const error = explain(cause, path);
          const isLocked = error !== cause && error instanceof HistoryError && error.code === 'busy';
          if (!isLocked || attempt === BUSY_ATTEMPTS) throw error;
          await sleep(BUSY_PAUSE_MS);
        }
      }
    }

    return {
      path,
      get paths() {
        return [realPath, `${realPath}-wal`];
      },
      async read(scan, read) {
        if (scan.page) await turns.take(key, scan.page, () => held.get(key)?.connection.endTransaction());
        return use(scan, (connection) => withSnapshot(connection, bounds, scan, read));
      },
      version: (scan) => use(scan, (connection) => connection.version()),
    };
  }

  return {
    at: (path) => database(path, confined),
    anywhere: (path) => database(path, unconfined),
    files: confined,
    close() {
      for (const key of held.keys()) release(key);
    },
  };
}
