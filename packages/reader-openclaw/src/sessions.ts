// A key names a conversation and points at its current transcript. A rewind copies the transcript to a new id, so a session
// is a chain of transcripts that start with the same entry. It goes by the first id, and is read from the last.
import { HistoryError } from '@turntail/core';
import { quote } from '@turntail/core/provider';
import { number, text } from '@turntail/fields';
import { type Snapshot, type SqliteSession, stampOf } from '@turntail/sqlite';
import * as z from 'zod/mini';

/** A session, and where its entries are now. */
export interface ClawSession extends SqliteSession {
  key: string;
  transcript: string;
}

const Window = z.object({
  session_id: z.string(),
  session_key: z.string(),
  previous_session_id: text,
  created_at: number,
});
type Window = z.infer<typeof Window>;
const Node = z.object({
  current_session_id: text,
  spawned_by: text,
  fork_source_session_id: text,
  label: text,
  display_name: text,
  archived_at: number,
});
const Ends = z.object({ cwd: text, last: number });

const WINDOWS = 'SELECT session_id, session_key, previous_session_id, created_at FROM session_windows';
/** A damaged chain may be a circle. */
const MAX_REWINDS = 10_000;

/** Whether a database holds sessions. The file existed before sessions were moved into it. */
function hasSessions(snapshot: Snapshot): boolean {
  if (snapshot.columns('transcript_events').size === 0) return false;
  if (snapshot.columns('session_windows').size > 0) return true;
  const cause = 'has a schema from before version 14. Run `openclaw doctor --fix` to bring it up to date.';
  throw new HistoryError('unsupported_format', `${quote(snapshot.path)} ${cause}`);
}

/** SQL for the compressed form of an entry, which schemas before 23 lack. */
export const compressedColumn = (snapshot: Snapshot): string =>
  snapshot.columns('transcript_events').has('event_zstd') ? 'event_zstd' : 'NULL';

const windowOf = (snapshot: Snapshot, id: string | undefined): Window | undefined =>
  id === undefined ? undefined : Window.safeParse(snapshot.row(`${WINDOWS} WHERE session_id = ?`, id)).data;

/** Whether a transcript is a copy of the one before it. After a daily or idle reset it is a new conversation instead. */
function isRewind(snapshot: Snapshot, { session_id: id, previous_session_id: previous }: Window): boolean {
  if (previous === undefined) return false;
  const start = `SELECT coalesce(iif(json_valid(event_json), event_json ->> 'id', NULL), ${compressedColumn(snapshot)})
    FROM transcript_events WHERE session_id = ? AND seq = 1`;
  return snapshot.row(`SELECT (${start}) = (${start}) AS same`, id, previous)?.same === 1;
}

function firstOfChain(snapshot: Snapshot, id: string | undefined): Window | undefined {
  let window = windowOf(snapshot, id);
  for (let count = 0; window && count < MAX_REWINDS && isRewind(snapshot, window); count++) {
    const previous = windowOf(snapshot, window.previous_session_id);
    if (!previous) break;
    window = previous;
  }
  return window;
}

function lastOfChain(snapshot: Snapshot, first: Window, current: string | undefined): string {
  const successor = `${WINDOWS} WHERE session_key = ? AND previous_session_id = ? ORDER BY updated_at DESC LIMIT 1`;
  let last = first.session_id;
  for (let count = 0; last !== current && count < MAX_REWINDS; count++) {
    const next = Window.safeParse(snapshot.row(successor, first.session_key, last)).data;
    if (!next || !isRewind(snapshot, next)) break;
    last = next.session_id;
  }
  return last;
}

const nodeColumns = (snapshot: Snapshot): string[] =>
  Object.keys(Node.shape).filter((name) => snapshot.columns('session_nodes').has(name));

function nodeOf(snapshot: Snapshot, key: string): z.infer<typeof Node> {
  const sql = `SELECT ${nodeColumns(snapshot)} FROM session_nodes WHERE session_key = ?`;
  return Node.safeParse(snapshot.row(sql, key)).data ?? {};
}

/** The id of a key's current session. */
export const idOfKey = (snapshot: Snapshot, key: string): string | undefined =>
  firstOfChain(snapshot, nodeOf(snapshot, key).current_session_id)?.session_id;

/** The session that a key had at some time. A subagent names only the key that launched it. */
function idOfKeyAt(snapshot: Snapshot, key: string, time = Infinity): string | undefined {
  const row = snapshot.row(
    `${WINDOWS} WHERE session_key = ? AND created_at <= ? ORDER BY created_at DESC LIMIT 1`,
    key,
    time,
  );
  return firstOfChain(snapshot, Window.safeParse(row).data?.session_id)?.session_id;
}

/** Whether an idle transcript's entries have been moved to a compressed file. */
const isCold = (snapshot: Snapshot, id: string): boolean =>
  snapshot.columns('session_transcript_cold_archives').has('session_id') &&
  snapshot.row('SELECT 1 FROM session_transcript_cold_archives WHERE session_id = ?', id) !== undefined;

function sessionFrom(snapshot: Snapshot, first: Window): ClawSession {
  const { session_id: id, session_key: key, created_at: createdAt } = first;
  const node = nodeOf(snapshot, key);
  const transcript = lastOfChain(snapshot, first, node.current_session_id);
  const ends = snapshot.row(
    `SELECT (SELECT iif(json_valid(event_json), event_json ->> 'cwd', NULL) FROM transcript_events WHERE session_id = :transcript AND seq = 0) AS cwd,
      (SELECT created_at FROM transcript_events WHERE session_id = :transcript AND seq > 0 ORDER BY seq DESC LIMIT 1) AS last`,
    { transcript },
  );
  const { cwd, last } = Ends.safeParse(ends).data ?? {};
  const isCurrent = transcript === node.current_session_id;
  const problem = last === undefined && isCold(snapshot, transcript) ? 'unsupported_format' : undefined;
  // `parent_session_key` is no mark of a subagent, since ordinary chats and forks have it too.
  const spawner = key.includes(':subagent:') ? node.spawned_by : undefined;
  const source = node.fork_source_session_id;
  return {
    id,
    key,
    transcript,
    cwd,
    createdAt,
    problem,
    resumeId: isCurrent ? key : undefined,
    title: isCurrent ? node.label || node.display_name : undefined,
    updatedAt: last ?? createdAt ?? 0,
    archived: !isCurrent || node.archived_at !== undefined,
    parent: spawner && (idOfKeyAt(snapshot, spawner, createdAt) ?? spawner),
    forkedFrom: firstOfChain(snapshot, source)?.session_id ?? source,
    unlisted: last === undefined && !problem,
  };
}

/** Implements `list`. */
export function* list(snapshot: Snapshot, last?: ClawSession): Generator<ClawSession> {
  if (!hasSessions(snapshot)) return;
  for (const row of snapshot.rows(`${WINDOWS} WHERE session_id > ? ORDER BY session_id`, last?.id ?? '')) {
    const window = Window.safeParse(row).data;
    if (window && !isRewind(snapshot, window)) yield sessionFrom(snapshot, window);
  }
}

/** Implements `find`, for any id of a chain and for a key. */
export function find(snapshot: Snapshot, id: string): ClawSession | undefined {
  if (!hasSessions(snapshot)) return undefined;
  const first = firstOfChain(snapshot, id) ?? firstOfChain(snapshot, nodeOf(snapshot, id).current_session_id);
  return first && sessionFrom(snapshot, first);
}

/** Implements `children`. */
export function* children(snapshot: Snapshot, parent: string): Generator<ClawSession> {
  const key = find(snapshot, parent)?.key;
  if (key === undefined) return;
  for (const { session_key: child } of snapshot.rows(
    'SELECT session_key FROM session_nodes WHERE spawned_by = ?',
    key,
  )) {
    const session = find(snapshot, String(child));
    if (session) yield session;
  }
}

/** Implements `sessionStamps`. */
export function sessionStamps(snapshot: Snapshot): string | undefined {
  if (!hasSessions(snapshot)) return undefined;
  const lastSeq = '(SELECT max(seq) FROM transcript_events WHERE session_id = w.session_id)';
  const selects = [
    `SELECT session_id AS id, ${stampOf('created_at', lastSeq)} AS stamp FROM session_windows w`,
    `SELECT current_session_id, ${stampOf(...nodeColumns(snapshot))} FROM session_nodes`,
    `SELECT parent.current_session_id, child.session_key FROM session_nodes child
      JOIN session_nodes parent ON parent.session_key = child.spawned_by WHERE child.status = 'running'`,
    // A link between two transcripts may change which sessions there are.
    `SELECT NULL, ${stampOf('w.session_id', 'previous.session_id')} FROM session_windows w
      JOIN session_windows previous ON previous.session_id = w.previous_session_id`,
  ];
  if (snapshot.columns('transcript_rewrite_watermarks').size > 0)
    selects.push('SELECT session_id, generation FROM transcript_rewrite_watermarks');
  return selects.join(' UNION ALL ');
}

/** Whether a subagent of a session is running. Its report is not stored in the parent, so only its own row tells. */
export const hasRunningSubagent = (snapshot: Snapshot, { key, resumeId }: ClawSession): boolean =>
  resumeId !== undefined &&
  snapshot.row("SELECT 1 FROM session_nodes WHERE spawned_by = ? AND status = 'running' LIMIT 1", key) !== undefined;
