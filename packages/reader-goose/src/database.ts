// The database that Goose has kept since 1.10. Rows are read in the order in which they were inserted.
import { join } from 'node:path';
import type { Scan } from '@turntail/core/provider';
import {
  readBelow,
  type SessionQueries,
  type SessionSource,
  type Snapshot,
  type SqliteProvider,
  selectStamps,
} from '@turntail/sqlite';
import { partsOf, type Stored } from './entries.ts';
import { agent, sessionsUnder } from './locate.ts';
import { messageColumns, messageIn, optional } from './rows.ts';
import { children, describe, find, type GooseSession, list, sessionStamps } from './sessions.ts';
import { ledgerRequests } from './spend.ts';

/** How the database is found and read. */
export const database: SqliteProvider<GooseSession> = {
  ...agent,
  locate: (root) => [join(sessionsUnder(root), 'sessions.db')],
  list,
  children,
  find,
  sessionStamps,
  describe,
  open,
};

function open(source: SessionSource<GooseSession>): SessionQueries<GooseSession> {
  const { id, database } = source;

  async function* messagesBelow(scan: Scan, below: number): AsyncGenerator<Stored> {
    const rows = readBelow(database, scan, below, (snapshot, limit) =>
      snapshot.rows(
        `SELECT ${messageColumns(snapshot)} FROM messages WHERE session_id = ? AND id < ? ORDER BY id DESC`,
        id,
        limit,
      ),
    );
    for await (const row of rows) {
      const message = messageIn(row, scan);
      if (message) yield { message, at: row.at, bytes: String(row.content_json).length };
    }
  }

  return {
    // A compaction deletes the session's rows and inserts them again, under new numbers.
    state: (snapshot) => ({
      epoch: String(snapshot.row('SELECT min(id) AS first FROM messages WHERE session_id = ?', id)?.first),
    }),
    stamps(snapshot, floor, ceiling) {
      const sql = `SELECT id AS at, octet_length(content_json) AS size, ${optional(snapshot, 'messages', 'metadata_json')} AS metadata
        FROM messages WHERE session_id = ? AND id BETWEEN ? AND ? ORDER BY id DESC`;
      return selectStamps(snapshot, sql, id, floor, ceiling);
    },
    async *parts(scan, from) {
      if (scan.observe) scan.observe({ version: await database.read(scan, schemaVersion) });
      const { contextWindow } = await database.read(scan, source.session);
      yield* partsOf(messagesBelow(scan, from.at), contextWindow);
    },
    planRows: {
      below(snapshot, at, test) {
        const sql = `SELECT id AS at, ${test('content_json')} FROM messages WHERE session_id = ? AND id < ? ORDER BY id DESC`;
        return snapshot.rows(sql, id, at);
      },
      above(snapshot, at, count) {
        const sql = 'SELECT id FROM messages WHERE session_id = ? AND id >= ? ORDER BY id LIMIT 1 OFFSET ?';
        return snapshot.row(sql, id, at, count)?.id;
      },
    },
    spend: (scan) => ledgerRequests(source, scan),
  };
}

const schemaVersion = (snapshot: Snapshot) =>
  snapshot.columns('schema_version').size > 0
    ? snapshot.row('SELECT max(version) AS version FROM schema_version')?.version
    : undefined;
