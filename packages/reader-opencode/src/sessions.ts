import { parseJson } from '@turntail/core/provider';
import type { Row, SessionState, Snapshot, SqliteSession } from '@turntail/sqlite';
import { type Layout, layoutsIn } from './layouts.ts';
import { Revert, SessionRow } from './records.ts';

/** A session's own row, and the tables that hold the rest. */
export interface StoredSession extends SqliteSession {
  rowid: number;
  layout: Layout;
  /** A staged undo: this message and all later ones are still stored, and no longer shown. */
  undo?: Revert;
}

// `revert` also holds the diff that was undone, which can be large.
const COLUMNS = `rowid, id, parent_id, directory, substr(title, 1, 1000) AS title, time_created, time_archived,
  iif(json_valid(revert), json_object('messageID', revert ->> 'messageID', 'partID', revert ->> 'partID'), NULL) AS revert`;

const LATER_COLUMNS = ['agent', 'fork_session_id'];

function selectSessions(snapshot: Snapshot, { sessions, lastMessageTime }: Layout): string {
  const later = LATER_COLUMNS.filter((name) => snapshot.columns(sessions).has(name));
  // The row's own `time_updated` moves with a new title, and in 2.x not with every message.
  const updated = `max(coalesce((${lastMessageTime}), 0), coalesce(time_created, 0)) AS time_updated`;
  return `SELECT ${[COLUMNS, updated, ...later].join(', ')} FROM ${sessions}`;
}

function toSession(row: Row, layout: Layout): StoredSession | undefined {
  // A value that does not fit its schema costs many times one that does, and a listing reads every row.
  const session = SessionRow.safeParse(
    Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)),
  ).data;
  if (!session) return undefined;
  const { id, title, directory: cwd, parent_id: parent, time_created, time_updated = 0, time_archived } = session;
  const times = { createdAt: time_created, updatedAt: time_updated, archived: Boolean(time_archived) };
  const undo = row.revert === null ? undefined : Revert.safeParse(parseJson(row.revert)).data;
  const links = { parent, agent: parent && session.agent, forkedFrom: session.fork_session_id };
  return { id, title, cwd, ...links, ...times, rowid: Number(row.rowid), layout, undo };
}

/** The session with this id, from the newest layout that has it. */
export function findSession(snapshot: Snapshot, id: string): StoredSession | undefined {
  for (const layout of layoutsIn(snapshot)) {
    const row = snapshot.row(`${selectSessions(snapshot, layout)} WHERE id = ?`, id);
    if (row) return toSession(row, layout);
  }
  return undefined;
}

/** The sessions that follow `last`, one layout after another. One that 2.x has imported comes twice. */
export function* listSessions(snapshot: Snapshot, last: StoredSession | undefined): Generator<StoredSession> {
  const layouts = layoutsIn(snapshot);
  for (const layout of layouts.slice(last ? layouts.indexOf(last.layout) : 0)) {
    const sql = `${selectSessions(snapshot, layout)} WHERE rowid > ? ORDER BY rowid`;
    for (const row of snapshot.rows(sql, layout === last?.layout ? last.rowid : 0)) {
      const session = toSession(row, layout);
      if (session) yield session;
    }
  }
}

/** The subagents of a session. One that 2.x has imported comes twice. */
export function* childrenOf(snapshot: Snapshot, parent: string): Generator<StoredSession> {
  for (const layout of layoutsIn(snapshot)) {
    for (const row of snapshot.rows(`${selectSessions(snapshot, layout)} WHERE parent_id = ?`, parent)) {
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
  // A call is linked to its subagent as soon as that exists, which is no event of this session's.
  const children = snapshot.row(`SELECT count(*) AS count FROM ${layout.sessions} WHERE parent_id = ?`, session.id);
  return { token: events && JSON.stringify([events.seq, children?.count, session]), epoch: layout.sessions };
}

/** Selects each session's count of events, with what its own row may change without one. */
export function sessionStamps(snapshot: Snapshot): string | undefined {
  if (!snapshot.columns('event_sequence').has('seq') || !snapshot.row('SELECT 1 FROM event_sequence')) return undefined;
  const selects = layoutsIn(snapshot).map(
    ({ major, sessions }) =>
      `SELECT id, concat_ws(' ', ${major}, seq, time_updated, time_archived, octet_length(revert)) AS stamp
      FROM ${sessions} LEFT JOIN event_sequence ON aggregate_id = id`,
  );
  return selects.join(' UNION ALL ');
}

/** The release of OpenCode that began a session. */
export function releaseOf(snapshot: Snapshot, { id, layout }: StoredSession): unknown {
  if (!snapshot.columns(layout.sessions).has('version')) return undefined;
  return snapshot.row(`SELECT version FROM ${layout.sessions} WHERE id = ?`, id)?.version;
}
