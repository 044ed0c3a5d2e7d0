import { setTimeout as sleep } from 'node:timers/promises';
import { HistoryError } from '@turntail/core';
import { type Files, filesUnder, type StatSnapshot } from '@turntail/core/jsonl';
import { dependOn, type PageRead, quote, type Scan, type Settings } from '@turntail/core/provider';
import { LRUCache } from 'lru-cache';
import { Connection } from './connection.ts';
import { explain } from './errors.ts';
import { settledWrite } from './last-write.ts';
import { PageLock } from './page-lock.ts';
import { type Snapshot, withSnapshot } from './snapshot.ts';

const MAX_CONNECTIONS = 32;
/** On Windows, an agent cannot delete or rename a database while anyone has it open. */
const IDLE_MS = process.platform === 'win32' ? 2000 : 30_000;
const BUSY_ATTEMPTS = 20;
const BUSY_PAUSE_MS = 25;

/** Another program's database. It holds nothing open: a connection is made when needed, and closed when idle. */
export interface Database {
  readonly path: string;
  /** The files that a commit changes, for `Transcript.paths`. */
  readonly paths: readonly string[];
  /**
   * Runs `read` on one consistent snapshot, which all the reads of a page share. It must be synchronous, and is run
   * again if the database was locked. A page that loses its snapshot to a commit is `busy`, and core reads it again.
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
export function openDatabases({
  roots,
  confinedTo = roots,
  bounds,
}: Pick<Settings, 'roots' | 'bounds'> & Partial<Pick<Settings, 'confinedTo'>>): Databases {
  const confined = filesUnder(confinedTo);
  const unconfined = filesUnder();
  const pageLock = new PageLock();
  const held = new LRUCache<string, { connection: Connection; idle: NodeJS.Timeout }>({
    max: MAX_CONNECTIONS,
    dispose({ connection, idle }) {
      clearTimeout(idle);
      connection.close();
    },
  });

  function acquire(key: string, connect: () => Connection): Connection {
    if (held.peek(key)?.connection.revalidate() === false) held.delete(key);
    const holding = held.get(key) ?? {
      connection: connect(),
      idle: setTimeout(() => held.delete(key), IDLE_MS).unref(),
    };
    holding.idle.refresh();
    held.set(key, holding);
    return holding.connection;
  }

  function database(path: string, files: Files): Database {
    const key = `${files === confined} ${path}`;
    let realPath = path;
    let settled: { version: string; serial: number; write: StatSnapshot } | undefined;

    async function use<T>(scan: Scan, work: (connection: Connection) => T, recall?: () => T | undefined): Promise<T> {
      for (let attempt = 1; ; attempt++) {
        await scan.pause();
        const known = recall?.();
        if (known !== undefined) return known;
        try {
          const connection = acquire(key, () => new Connection(path, files.inspect(path)));
          realPath = connection.realPath;
          // A commit may change the log alone, and there may be no log yet.
          dependOn(`${realPath}-wal`, 'delayed');
          return work(connection);
        } catch (cause) {
          const error = explain(cause, path);
          const isLocked = error !== cause && error instanceof HistoryError && error.code === 'busy';
          if (!isLocked || attempt === BUSY_ATTEMPTS) throw error;
          await sleep(BUSY_PAUSE_MS);
        }
      }
    }

    /** The last version, if its connection was closed and the files are unchanged. Connecting would evict another. */
    function recallVersion(): string | undefined {
      if (!settled || held.peek(key)?.connection.serial === settled.serial) return undefined;
      return settled.write.hasChanged() ? undefined : settled.version;
    }

    function askVersion(connection: Connection): string {
      const version = connection.version();
      if (version === settled?.version) return version;
      const write = settledWrite(path, `${realPath}-wal`);
      settled = write === undefined ? undefined : { version, serial: connection.serial, write };
      return version;
    }

    const version = (scan: Scan) => use(scan, askVersion, recallVersion);
    /** What each page's first read saw. Without a WAL no transaction is held, so later reads are compared with it. */
    const moments = new WeakMap<PageRead, string>();

    async function readForPage<T>(page: PageRead, scan: Scan, read: (snapshot: Snapshot) => T): Promise<T> {
      await pageLock.acquire(key, page, () => held.peek(key)?.connection.endTransaction());
      const outcome = await use(scan, (connection) =>
        withSnapshot(connection, bounds, scan, (snapshot) => {
          const { moment } = snapshot;
          if (!moments.has(page)) moments.set(page, moment);
          return moments.get(page) === moment ? { value: read(snapshot) } : undefined;
        }),
      );
      if (outcome) return outcome.value;
      await waitForQuiet(() => version(scan));
      throw new HistoryError('busy', `${quote(path)} was written to while a page of it was being read. Try again.`);
    }

    return {
      path,
      get paths() {
        return [realPath, `${realPath}-wal`];
      },
      read: (scan, read) =>
        scan.page
          ? readForPage(scan.page, scan, read)
          : use(scan, (connection) => withSnapshot(connection, bounds, scan, read)),
      version,
    };
  }

  return {
    at: (path) => database(path, confined),
    anywhere: (path) => database(path, unconfined),
    files: confined,
    close: () => held.clear(),
  };
}

/** Waits a little for a burst of commits to end, since it would spoil an immediate second attempt too. */
async function waitForQuiet(version: () => Promise<string>): Promise<void> {
  for (let attempt = 1; attempt <= BUSY_ATTEMPTS; attempt++) {
    const before = await version();
    await sleep(BUSY_PAUSE_MS);
    if (before === (await version())) return;
  }
}
