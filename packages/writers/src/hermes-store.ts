import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { type Layout, schemaOf } from './hermes-schema.ts';

/** A row by column name. */
export type Fields = Record<string, string | number | null | undefined>;

/** A `state.db`, open for writing. Columns that its layout lacks are left out of what is written. */
export interface State {
  db: Sqlite.Database;
  session(fields: Fields): void;
  /** Adds a row and counts it, as Hermes does, in the caller's transaction. Gives its id. */
  message(fields: Fields): number;
}

/** Opens or makes the database in one of Hermes's folders. */
export function openState(folder: string, layout: Layout): State {
  mkdirSync(folder, { recursive: true });
  const db = new Sqlite(join(folder, 'state.db'));
  db.pragma('synchronous = OFF');
  db.pragma('journal_mode = WAL');
  const columnsOf = (table: string) =>
    db.prepare('SELECT name FROM pragma_table_info(?)').pluck().all(table) as string[];
  if (columnsOf('sessions').length === 0) db.exec(`BEGIN; ${schemaOf(layout)} COMMIT;`);

  function inserter(table: string): (fields: Fields) => number {
    const columns = new Set(columnsOf(table));
    const statements = new Map<string, Sqlite.Statement>();
    return (fields) => {
      const names = Object.keys(fields).filter((name) => columns.has(name) && fields[name] !== undefined);
      const key = names.join();
      const statement =
        statements.get(key) ?? db.prepare(`INSERT INTO ${table} (${key}) VALUES (${names.map(() => '?')})`);
      statements.set(key, statement);
      return Number(statement.run(names.map((name) => fields[name])).lastInsertRowid);
    };
  }

  const [session, message] = [inserter('sessions'), inserter('messages')];
  const count = db.prepare('UPDATE sessions SET message_count = message_count + 1 WHERE id = ?');
  return {
    db,
    session: (fields) => void session({ source: 'cli', started_at: 1, ...fields }),
    message(fields) {
      count.run(fields.session_id);
      return message(fields);
    },
  };
}
