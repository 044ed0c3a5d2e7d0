// Hermes adds columns as it opens a database, and its version number is no guide, so each query is made to fit.
import { HistoryError } from '@turntail/core';
import { type Snapshot, stampOf } from '@turntail/sqlite';
import { STEER_OPENING } from './prompts.ts';
import { SessionRow } from './records.ts';
import { REASON_MARKER } from './tools.ts';

const REQUIRED = {
  sessions: ['id', 'source', 'parent_session_id', 'started_at'],
  messages: ['id', 'session_id', 'role', 'content', 'timestamp'],
};

/** A live check knows a larger value, such as an image, by its size alone. */
const MAX_COMPARED_BYTES = 256 * 1024;

/** No index covers a row's tool, so the current plan is looked for only among so many rows. */
export const PLAN_REACH = 1024;
/** How many responses before a subagent's start may hold its call. */
const LAUNCH_REACH = 8;

/** The fields of `SessionRow` that decide which sessions make one conversation, and how it is related to others. */
const LINKS = 'id source parent key branchedFrom resetFrom delegateFrom cwd startedAt endedAt endReason'.split(' ');

/** The SQL of every read, for one schema. */
export type Queries = ReturnType<typeof writeQueries>;

/** By the set of columns, which is one object for as long as the schema stays the same. */
const written = new WeakMap<object, Queries>();

/** The queries that fit a snapshot's schema. */
export function queriesFor(snapshot: Snapshot): Queries {
  const schema = snapshot.columns('messages');
  const queries = written.get(schema) ?? writeQueries(snapshot);
  written.set(schema, queries);
  return queries;
}

function columnsOf(snapshot: Snapshot, table: keyof typeof REQUIRED): (name: string, otherwise?: string) => string {
  const columns = snapshot.columns(table);
  const missing = REQUIRED[table].find((name) => !columns.has(name));
  if (missing) {
    throw new HistoryError(
      'unsupported_format',
      `This state.db has no ${table}.${missing}, so it is not a Hermes store that we know. Check the path, or upgrade @turntail/reader-hermes.`,
    );
  }
  return (name, otherwise = 'NULL') => (columns.has(name) ? name : otherwise);
}

function writeQueries(snapshot: Snapshot) {
  const [s, m] = [columnsOf(snapshot, 'sessions'), columnsOf(snapshot, 'messages')];
  const marker = (name: string) => `iif(json_valid(${s('model_config')}), ${s('model_config')} ->> '$.${name}', NULL)`;
  const sessions = `SELECT rowid, id, source, parent_session_id AS parent, ${s('session_key')} AS key,
    ${marker('_branched_from')} AS branchedFrom, ${marker('_reset_from')} AS resetFrom,
    ${marker('_delegate_from')} AS delegateFrom, ${s('cwd')} AS cwd, substr(${s('title')}, 1, 1024) AS title,
    ${s('git_branch')} AS branch, started_at AS startedAt, ${s('ended_at')} AS endedAt, ${s('end_reason')} AS endReason,
    ${s('last_activity_at')} AS activeAt, ${s('archived')} AS isArchived, ${s('hidden')} AS isHidden,
    (SELECT max(timestamp) FROM messages WHERE session_id = sessions.id) AS lastMessageAt,
    ${s('input_tokens')} AS input, ${s('output_tokens')} AS output,
    ${s('cache_read_tokens')} AS cacheRead, ${s('cache_write_tokens')} AS cacheWrite,
    ${s('message_count')} AS messages, ${s('rewind_count')} AS rewinds, ${s('transcript_revision')} AS revision
    FROM sessions`;

  // An upgrade can leave `active` NULL, which Hermes later repairs to 1.
  const isShown = `(${m('active')} IS NOT 0 OR ${m('compacted')} IS 1)`;
  const calls = m('tool_calls');
  const common = `id, role, timestamp AS time, ${m('display_kind')} AS kind, ${m('_compressed_summary')} AS isFlaggedSummary`;
  const bodies = ['content', 'tool_calls', 'display_metadata'].filter((name) => m(name) === name);
  const message = (...columns: Parameters<Snapshot['bounded']>) => `SELECT ${common}, ${m('tool_call_id')} AS callId,
    ${m('finish_reason')} AS finishReason, ${snapshot.bounded(...columns.filter((name) => name !== 'NULL'))} FROM messages`;
  // Only late builds count their edits. In the others, an edit that keeps a row's size shows only in its text.
  const traceOf = (name: string) =>
    s('transcript_revision') === 'NULL'
      ? `iif(octet_length(${name}) > ${MAX_COMPARED_BYTES}, octet_length(${name}), ${name})`
      : `octet_length(${name})`;
  const stamps = `SELECT id AS at, ${isShown} AS isShown, role, timestamp, ${m('display_kind')} AS kind,
    ${m('finish_reason')} AS finishReason, octet_length(${m('reasoning')}), ${bodies.map(traceOf).join(', ')} FROM messages`;
  const isPlainResult = `role = 'tool' AND ${m('tool_name')} <> 'clarify'
    AND NOT instr(content, '${STEER_OPENING}') AND NOT instr(content, '${REASON_MARKER}')`;
  const ids = (where: string) => `SELECT json_group_array(id) AS ids FROM (SELECT id FROM messages ${where} LIMIT ?)`;

  // Old builds do not record a result's tool.
  const todoResults = (ids: string) => `SELECT id FROM messages WHERE id IN (${ids}) AND role = 'tool'
    AND coalesce(${m('tool_name')} = 'todo', content GLOB '{"todos": *') ORDER BY id DESC`;

  const idsBelow = 'SELECT id FROM messages WHERE session_id = ? AND id < ? ORDER BY id DESC';
  // Before 0.20 no index has a session's rows in the order of their ids.
  const isOrdered = snapshot.isIndexed(idsBelow, '', 0) && /session_id=/.test(snapshot.plan(idsBelow, '', 0).join());

  return {
    isOrdered,
    /** A change to any link makes a whole listing, since it may join or part two conversations. */
    sessionStamps: `SELECT id, ${stampOf(...Object.keys(SessionRow.shape))} AS stamp FROM (${sessions})
      UNION ALL SELECT NULL, ${stampOf(...LINKS)} FROM (${sessions})
        WHERE parent IS NOT NULL OR id IN (SELECT parent_session_id FROM sessions)`,
    session: `${sessions} WHERE id = ?`,
    children: `${sessions} WHERE parent_session_id = ?`,
    childCount: `SELECT count(*) AS count FROM sessions WHERE parent_session_id = ?
      AND EXISTS (SELECT 1 FROM messages WHERE session_id = sessions.id)`,
    sessionsAfter: `${sessions} WHERE rowid > ? ORDER BY rowid`,
    compacted: `SELECT 1 FROM messages WHERE session_id = ? AND ${m('active', '1')} = 0 AND ${m('compacted', '0')} = 1`,
    highestId: 'SELECT max(id) AS id FROM messages',
    idsBelow,
    allIds: ids('WHERE session_id = ?'),
    /** Above one id and up to another. Without the index, it reads the rows of every session that lie there. */
    idsBetween: ids(`${isOrdered ? '' : 'NOT INDEXED'} WHERE session_id = ? AND id > ? AND id <= ?`),
    message: `${message(...bodies)} WHERE id = ? AND ${isShown}`,
    /** For a plain search. It looks only at the results that hold the person's words. */
    textMessage: `${message(['content', `iif(${isPlainResult}, '', content)`], ...bodies.slice(1))}
      WHERE id = ? AND ${isShown}`,
    reasonedMessage: `${message(...bodies, m('reasoning'))} WHERE id = ? AND ${isShown}`,
    prompts: `${message(...bodies)} WHERE session_id = ? AND role = 'user' AND ${isShown}
      ORDER BY ${isOrdered ? 'id' : 'timestamp'}`,
    responsesBy: `${message(...bodies)} WHERE session_id = ? AND timestamp <= ? AND role = 'assistant'
      ORDER BY timestamp DESC LIMIT ${LAUNCH_REACH}`,
    todoResultsOf: todoResults(`SELECT id FROM messages WHERE session_id = ? ORDER BY id DESC LIMIT ${PLAN_REACH}`),
    /** Among the ids in a JSON array. */
    todoResultsAmong: todoResults('SELECT value FROM json_each(?)'),
    stamp: `${stamps} WHERE id = ?`,
    stampsBetween: `${stamps} WHERE session_id = ? AND id BETWEEN ? AND ? ORDER BY id DESC`,
    // Only a summary, a wrapped prompt and JSON are read whole: they start with a bracket or a NUL.
    key: `SELECT ${common}, ${isShown} AS isShown, ${m('display_order')} AS displayOrder,
      CASE WHEN role = 'tool' OR octet_length(content) > :maxBytes THEN NULL
        WHEN substr(CAST(content AS BLOB), 1, 1) IN (x'5b', x'00') THEN content
        ELSE substr(content, 1, 400) END AS content,
      CASE WHEN octet_length(${calls}) > :maxBytes THEN NULL
        WHEN json_valid(${calls}) THEN coalesce(${calls} ->> '$[0].id', ${calls} ->> '$[0].name') END AS firstCall
      FROM messages WHERE id = :id`,
  };
}

/** The number that Hermes gives its schema. It is only for reports. */
export function schemaVersionOf(snapshot: Snapshot): unknown {
  if (!snapshot.columns('schema_version').has('version')) return undefined;
  return snapshot.row('SELECT max(version) AS version FROM schema_version')?.version;
}
