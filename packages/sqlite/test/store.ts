import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DEFAULT_BOUNDS } from '@turntail/core';
import Sqlite from 'better-sqlite3';
import { onTestFinished } from 'vitest';
import { openDatabases, selectStamps } from '../src/index.ts';

export function newScan() {
  const notes = [];
  return { bytes: 0, unverified: false, notes, note: (code) => notes.push(code), report() {}, pause: () => undefined };
}

/** A folder with a small chat database in it, its writer, and a reader's view of it. */
export function newStore(bounds = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'turntail-sqlite-')));
  const path = join(root, 'chat.db');
  const writer = new Sqlite(path);
  writer.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE sessions (id TEXT PRIMARY KEY, revision INTEGER);
    CREATE TABLE messages (session TEXT, seq INTEGER, body TEXT);
    CREATE INDEX messages_seq ON messages (session, seq);
    INSERT INTO sessions VALUES ('a', 0), ('b', 0)`);
  const databases = openDatabases({ roots: [root], bounds: { ...DEFAULT_BOUNDS, ...bounds } });
  onTestFinished(() => {
    databases.close();
    writer.close();
    rmSync(root, { recursive: true });
  });
  const commit = (sql, session = 'a') =>
    writer.exec(`BEGIN; ${sql}; UPDATE sessions SET revision = revision + 1 WHERE id = '${session}'; COMMIT`);
  const append = (from, to, session = 'a', body = "'text'") =>
    commit(
      `WITH RECURSIVE n(i) AS (SELECT ${from} UNION ALL SELECT i + 1 FROM n WHERE i < ${to})
       INSERT INTO messages SELECT '${session}', i, ${body} FROM n`,
      session,
    );
  return { root, path, writer, databases, database: databases.at(path), commit, append };
}

export const STAMPS =
  "SELECT seq AS at, body FROM messages WHERE session = 'a' AND seq BETWEEN ? AND ? ORDER BY seq DESC";

export const watched = {
  state(snapshot) {
    const row = snapshot.row("SELECT revision FROM sessions WHERE id = 'a'");
    return row && { token: String(row.revision) };
  },
  stamps: (snapshot, floor, ceiling) => selectStamps(snapshot, STAMPS, floor, ceiling),
};
