import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Disk } from '@turntail/testing/script';
import Sqlite from 'better-sqlite3';

/** Runs one statement, and gives its first row if it has any. */
export type Run = (sql: string, ...values: unknown[]) => Record<string, unknown> | undefined;

/** A writer's database. */
export interface StoreDatabase {
  /** Queues one transaction on the disk. */
  commit(change: (run: Run) => void): void;
  close(): void;
}

/** A database in WAL mode, which is made at its first commit. `schema` lists what follows each `CREATE`. */
export function storeDatabase(disk: Disk, path: string, schema: readonly string[]): StoreDatabase {
  const statements = new Map<string, Sqlite.Statement>();
  let database: Sqlite.Database | undefined;

  function open(): Sqlite.Database {
    mkdirSync(dirname(path), { recursive: true });
    const creations = schema.map((item) => `CREATE ${item.replace(/TABLE|INDEX/, '$& IF NOT EXISTS')}`);
    return new Sqlite(path).exec(
      `PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; BEGIN; ${creations.join(';')}; COMMIT`,
    );
  }

  const run: Run = (sql, ...values) => {
    database ??= open();
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    if (statement.reader) return statement.get(...values) as Record<string, unknown> | undefined;
    statement.run(...values);
    return undefined;
  };

  return {
    commit: (change) =>
      disk.run(() => {
        run('BEGIN IMMEDIATE');
        change(run);
        run('COMMIT');
      }),
    close: () => void database?.close(),
  };
}
