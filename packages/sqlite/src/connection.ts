// Nothing here opens a database through fs: closing such a descriptor drops every lock that the process has on it.
import { realpathSync, type Stats } from 'node:fs';
import { fileIdentity, statOf } from '@turntail/core/jsonl';
import type Sqlite from 'better-sqlite3';
import { loadDriver } from './driver.ts';
import { checkSideFiles } from './side-files.ts';

/** SQLite blocks the event loop while it waits for a lock, so it waits only briefly, and the caller tries again. */
const BUSY_TIMEOUT_MS = 10;
const CACHE_KIB = 2048;

let opened = 0;

const identityOf = (stats: Stats | undefined): string => (stats ? fileIdentity(stats) : 'absent');
const lastWriteOf = (stats: Stats | undefined): string => `${stats?.size} ${stats?.mtimeMs}`;

/** One held, read-only connection, with what it has learnt about the current schema. */
export class Connection {
  readonly path: string;
  readonly realPath: string;
  /** Tells it from every other connection of this process. */
  readonly serial = ++opened;
  readonly #sqlite: Sqlite.Database;
  readonly #identity: string;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #probes = new Map<string, unknown>();
  #walIdentity?: string;
  #written: string;
  #schema?: unknown;
  #versioned?: { written: string; commits: unknown };
  #overwrites = 0;

  constructor(path: string, stats: Stats) {
    this.path = path;
    this.#identity = identityOf(stats);
    this.#written = lastWriteOf(stats);
    this.realPath = realpathSync.native(path);
    checkSideFiles(this.realPath, stats);
    this.#sqlite = new (loadDriver())(this.realPath, { readonly: true, fileMustExist: true, timeout: BUSY_TIMEOUT_MS });
    this.#sqlite.exec('PRAGMA query_only = ON; PRAGMA trusted_schema = OFF');
  }

  /** Changes with the file and its schema. A vacuum counts as a change of schema. */
  get generation(): string {
    return `${this.#identity} ${this.#schema}`;
  }

  /** Read it inside a transaction. Two transactions have the same value only if they see the same rows. */
  get moment(): string {
    return `${this.serial} ${this.prepare('PRAGMA data_version').pluck().get()}`;
  }

  /** Whether the files that it has open are still the ones on disk. Call it before each use. */
  revalidate(): boolean {
    const stats = statOf(this.path);
    if (identityOf(stats) !== this.#identity) return false;
    // A writer that believes it is alone deletes the WAL as it exits, and later commits go to a new one.
    if (this.#walIdentity && this.#walIdentity !== identityOf(statOf(`${this.realPath}-wal`))) return false;
    // SQLite does not notice a backup that is copied over the file, and would go on serving cached pages.
    const written = lastWriteOf(stats);
    if (written !== this.#written) this.#sqlite.exec('PRAGMA shrink_memory');
    this.#written = written;
    return true;
  }

  /** Changes with every commit, and reads no table. */
  version(): string {
    const before = this.#versioned;
    const now = { written: this.#written, commits: this.prepare('PRAGMA data_version').pluck().get() };
    const isWrittenWithoutCommit = before && before.written !== now.written && before.commits === now.commits;
    // A checkpoint writes without a commit too, but only from a log that holds something.
    if (isWrittenWithoutCommit && !statOf(`${this.realPath}-wal`)?.size) this.#overwrites++;
    this.#versioned = now;
    return `${this.serial} ${now.written} ${now.commits}`;
  }

  /** How often `version` has found the file written by something other than SQLite. */
  get overwrites(): number {
    return this.#overwrites;
  }

  /**
   * Runs `work` in the read transaction that a page is holding, or else in a new one. With `held`, a new one stays open
   * afterwards, but only in WAL mode: in any other, an open transaction blocks the writer.
   */
  transact<T>(work: () => T, held = false): T {
    if (this.#sqlite.inTransaction) return work();
    this.prepare('BEGIN').run();
    let staysOpen = false;
    try {
      const schema = this.prepare('PRAGMA schema_version').pluck().get();
      if (schema !== this.#schema) this.#loadSchema(schema);
      const result = work();
      staysOpen = held && this.#walIdentity !== undefined;
      return result;
    } finally {
      if (!staysOpen) this.endTransaction();
    }
  }

  endTransaction(): void {
    if (this.#sqlite.open && this.#sqlite.inTransaction) this.prepare('ROLLBACK').run();
  }

  /** A statement, prepared once per schema. */
  prepare(sql: string): Sqlite.Statement {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  /** A fact about the schema, worked out once. */
  probe<T>(key: string, find: () => T): T {
    if (!this.#probes.has(key)) this.#probes.set(key, find());
    return this.#probes.get(key) as T;
  }

  close(): void {
    this.#sqlite.close();
  }

  #loadSchema(schema: unknown): void {
    this.#statements.clear();
    this.#probes.clear();
    // Only running a query makes SQLite load a changed schema: preparing or explaining one does not.
    this.#sqlite.exec(`SELECT 1 FROM sqlite_schema LIMIT 1; PRAGMA cache_size = -${CACHE_KIB}`);
    const wal = statOf(`${this.realPath}-wal`);
    this.#walIdentity = wal && identityOf(wal);
    this.#schema = schema;
  }
}
