import { HistoryError } from '@turntail/core';
import { parseJson, quote, type Scan } from '@turntail/core/provider';
import { type Database, type Row, readBatches, type SessionState, type Snapshot } from '@turntail/sqlite';
import { type Layout, layoutsIn } from './layouts.ts';
import { Revert, SessionRow } from './records.ts';

/** A session's own row, and the tables that hold the rest. */
export interface StoredSession extends SessionRow {
  layout: Layout;
  /** A staged undo: this message and all later ones are still stored, and no longer shown. */
  undo?: Revert;
}

// `revert` also holds the diff that was undone, which can be large.
const COLUMNS = `id, parent_id, directory, substr(title, 1, 1000) AS title, time_created, time_updated, time_archived,
  iif(json_valid(revert), json_object('messageID', revert ->> 'messageID', 'partID', revert ->> 'partID'), NULL) AS revert`;

function toSession(row: Row | undefined, layout: Layout): StoredSession | undefined {
  const session = SessionRow.safeParse(row).data;
  return session && { ...session, layout, undo: Revert.safeParse(parseJson(row?.revert)).data };
}

/** The layouts of a store that must be OpenCode's, or so new that it has no tables yet. */
export function checkLayouts(snapshot: Snapshot, path: string): Layout[] {
  const layouts = layoutsIn(snapshot);
  if (layouts.length || !snapshot.row('SELECT 1 FROM sqlite_schema')) return layouts;
  throw new HistoryError(
    'unsupported_format',
    `${quote(path)} has the tables of neither OpenCode 1.x nor 2.x. Check the path, or upgrade Turntail.`,
  );
}

/** The session with this id, from the newest layout that has it. */
export function findSession(snapshot: Snapshot, id: string): StoredSession | undefined {
  for (const layout of layoutsIn(snapshot)) {
    const row = snapshot.row(`SELECT ${COLUMNS} FROM ${layout.sessions} WHERE id = ?`, id);
    if (row) return toSession(row, layout);
  }
  return undefined;
}

/** A session that was there a moment ago. */
export function requireSession(snapshot: Snapshot, id: string): StoredSession {
  const session = findSession(snapshot, id);
  if (session) return session;
  throw new HistoryError('not_found', `OpenCode session ${quote(id)} is gone. It was deleted.`);
}

/** Every session of every layout, so an imported one comes twice. */
export async function* listSessions(database: Database, scan: Scan): AsyncGenerator<StoredSession> {
  for (const layout of await database.read(scan, (snapshot) => checkLayouts(snapshot, database.path))) {
    const sql = `SELECT rowid, ${COLUMNS} FROM ${layout.sessions} WHERE rowid > ? ORDER BY rowid`;
    for await (const row of readBatches<Row>(database, scan, (snapshot, last) =>
      snapshot.rows(sql, last?.rowid ?? 0),
    )) {
      const session = toSession(row, layout);
      if (session) yield session;
    }
  }
}

/** Both versions number each session's events, in the commit that applies them. Older stores may not. */
export function stateOf(snapshot: Snapshot, { layout, ...session }: StoredSession): SessionState {
  const events = snapshot.columns('event_sequence').has('seq')
    ? snapshot.row('SELECT seq FROM event_sequence WHERE aggregate_id = ?', session.id)
    : undefined;
  return { token: events && JSON.stringify([events.seq, session]), epoch: layout.sessions };
}

/** The release of OpenCode that began a session. */
export function releaseOf(snapshot: Snapshot, { id, layout }: StoredSession): unknown {
  if (!snapshot.columns(layout.sessions).has('version')) return undefined;
  return snapshot.row(`SELECT version FROM ${layout.sessions} WHERE id = ?`, id)?.version;
}
