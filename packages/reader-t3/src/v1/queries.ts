import type { PlanItem } from '@turntail/core';
import { isoTime } from '@turntail/core/provider';
import { type Row, type Snapshot, type Stamp, selectStamps } from '@turntail/sqlite';
import { parse, readPlan, Steps } from '../fields.ts';
import { field, kept, slimmed } from '../layout.ts';

export const MESSAGES = 'projection_thread_messages';
export const ACTIVITIES = 'projection_thread_activities';
export const PROPOSALS = 'projection_thread_proposed_plans';

/** No index covers `kind`, so an activity of one kind is looked for only among so many. */
const PLAN_REACH = 1024;
const DENIAL_REACH = 64;
const ERROR_REACH = 64;

/** The activity for a prompt that the agent could not be started for. */
export const FAILED_START = 'provider.turn.start.failed';
const KINDS = `'tool.started', 'tool.updated', 'tool.denied', 'tool.completed',
  'user-input.requested', 'user-input.resolved', 'context-compaction', '${FAILED_START}'`;
/** Within a millisecond: messages first, and a completion after the other rows of its call. */
const RANK = "CASE r.kind WHEN 'tool.completed' THEN 3 WHEN 'tool.denied' THEN 2 ELSE 1 END";

const of = (path: string) => `payload_json ->> '$.${path}'`;
const CALL_ID = `coalesce(${['toolCallId', 'toolUseId', 'data.toolCallId', 'data.item.id', 'data.result.tool_use_id'].map(of).join(', ')})`;
/** What tells the rows of one call from another's. With it, the body of an update never has to leave SQLite. */
const LABEL = `json_object('itemType', ${of('itemType')}, 'detail', substr(${of('detail')}, 1, 256), 'id', ${CALL_ID},
  'toolName', ${of('data.toolName')}, 'codexType', ${of('data.item.type')},
  'subagent', coalesce(${of('agentId')}, ${of('parentToolUseId')}))`;

/** A call's payload with only what names its tool, in each agent's shape. */
export const BARE_CALL = slimmed(
  'payload_json',
  `json_object(${kept('payload_json', '$', 'itemType', 'toolName')},
    'data', json_object(${kept('payload_json', '$.data', 'toolName', 'tool', 'kind')}, 'state', json_object(),
      'item', json_object(${kept('payload_json', '$.data.item', 'type', 'tool')})))`,
);

/** A crash leaves a turn `running`, so only the thread's latest can be. */
const TURN_STATE = `(SELECT CASE WHEN u.state NOT IN ('pending', 'running') THEN u.state
    WHEN u.turn_id = coalesce(t.latest_turn_id, u.turn_id) THEN 'running' ELSE 'abandoned' END
  FROM projection_turns u JOIN projection_threads t USING (thread_id)
  WHERE u.thread_id = r.thread_id AND u.turn_id = r.turn_id)`;

const hasRowsOfTurn = (table: string, condition = '1') => `EXISTS (SELECT 1 FROM ${table} o
  WHERE o.thread_id = r.thread_id AND o.created_at BETWEEN r.created_at AND coalesce(u.completed_at, '~')
    AND o.turn_id = u.turn_id AND ${condition})`;

/** A prompt has no `turn_id`. If its turn failed or was stopped before any other row, the prompt has to show that. */
const UNANSWERED_STATE = `(SELECT u.state FROM projection_turns u
  WHERE u.thread_id = r.thread_id AND u.requested_at = r.created_at AND u.pending_message_id = r.message_id
    AND u.state IN ('error', 'interrupted')
    AND NOT ${hasRowsOfTurn(MESSAGES)} AND NOT ${hasRowsOfTurn(ACTIVITIES, `o.kind IN (${KINDS})`)})`;

/** SQL for the state of the turn of a row `r` in this table. */
function turnStateIn(snapshot: Snapshot, table: string): string {
  const mayBePrompt = table === MESSAGES && snapshot.columns('projection_turns').has('pending_message_id');
  return mayBePrompt ? `iif(r.turn_id IS NULL, ${UNANSWERED_STATE}, ${TURN_STATE})` : TURN_STATE;
}

/** One query over the tables of a thread's timeline. Proposed plans came with a later migration. */
function merged(
  snapshot: Snapshot,
  columns: Record<string, string>,
  select: (columns: string, table: string) => string,
) {
  const present = Object.entries(columns).filter(([table]) => table !== PROPOSALS || snapshot.columns(table).size > 0);
  return present.map(([table, own]) => select(own, table)).join(' UNION ALL ');
}

/** The rows of a thread without their bodies, newest first: those after `last`, or else from the time `at` down. */
export function headers(snapshot: Snapshot, thread: string, recordBytes: number, at?: number, last?: Row) {
  const label = `iif(r.kind LIKE 'tool.%' AND octet_length(payload_json) <= :recordBytes,
    iif(json_valid(payload_json), ${LABEL}, NULL), NULL)`;
  const columns = {
    [MESSAGES]: 'message_id AS id, role AS kind, 0 AS rank, NULL AS label',
    [ACTIVITIES]: `activity_id, r.kind, ${RANK} AS rank, ${label}`,
    [PROPOSALS]: "plan_id, 'proposal', 4 AS rank, NULL",
  };
  const sql = merged(
    snapshot,
    columns,
    (
      own,
      table,
    ) => `SELECT ${own}, created_at AS time, r.rowid AS place, turn_id AS turn, ${turnStateIn(snapshot, table)} AS turnState
      FROM ${table} r WHERE thread_id = :thread AND created_at <= :time
        AND (created_at < :time OR (rank, r.rowid) < (:rank, :place))
        ${table === ACTIVITIES ? `AND r.kind IN (${KINDS})` : ''}`,
  );
  const { time = isoTime(at) ?? '~', rank = Infinity, place = 0 } = last ?? {};
  return snapshot.rows(`${sql} ORDER BY time DESC, rank DESC, place DESC`, { thread, recordBytes, time, rank, place });
}

/** Some columns of a row that a header named. */
export const bodyOf = (
  snapshot: Snapshot,
  table: string,
  place: number,
  ...columns: Parameters<Snapshot['bounded']>
): Row | undefined => snapshot.row(`SELECT ${snapshot.bounded(...columns)} FROM ${table} WHERE rowid = ?`, place);

const recent = (reach: number) => `SELECT rowid FROM ${ACTIVITIES}
  WHERE thread_id = :thread AND created_at <= :time ORDER BY created_at DESC, rowid DESC LIMIT ${reach}`;

/** Whether a call has an activity of this kind at a time or shortly before it. */
export function hasRecent(
  snapshot: Snapshot,
  query: { thread: string; time: string; kind: string; id: string },
): boolean {
  const sql = `SELECT 1 FROM ${ACTIVITIES} WHERE rowid IN (${recent(DENIAL_REACH)})
    AND CASE WHEN kind = :kind AND json_valid(payload_json) THEN ${CALL_ID} END = :id`;
  return snapshot.row(sql, query) !== undefined;
}

/** The message of a turn's error, which follows the turn's last row. That row is of the `turn`, or else is its `prompt`. */
export function errorAfter(
  snapshot: Snapshot,
  { turn, ...query }: { thread: string; time: string; turn?: string; prompt: string },
): string | undefined {
  const promptsTurn = `(SELECT turn_id FROM projection_turns
    WHERE thread_id = :thread AND requested_at = :time AND pending_message_id = :prompt)`;
  const sql = `SELECT substr(${field('payload_json', 'message')}, 1, 1024) AS message FROM ${ACTIVITIES}
    WHERE rowid IN (SELECT rowid FROM ${ACTIVITIES} WHERE thread_id = :thread AND created_at >= :time
      ORDER BY created_at LIMIT ${ERROR_REACH})
    AND kind = 'runtime.error' AND turn_id = ${turn === undefined ? promptsTurn : ':turn'} ORDER BY created_at DESC LIMIT 1`;
  return snapshot.row(sql, { ...query, turn: turn ?? null })?.message?.toString();
}

/** The thread's latest todo list. */
export function plan(snapshot: Snapshot, thread: string): PlanItem[] | undefined {
  const sql = `SELECT ${field('payload_json', 'plan')} AS steps FROM ${ACTIVITIES}
    WHERE rowid IN (${recent(PLAN_REACH)}) AND kind = 'turn.plan.updated' ORDER BY created_at DESC, rowid DESC LIMIT 1`;
  return readPlan(parse(Steps, snapshot.row(sql, { thread, time: '~' })?.steps));
}

/** The first request since the last prompt that no activity resolves. */
export function approval(snapshot: Snapshot, thread: string): Row | undefined {
  const sql = `SELECT ${field('payload_json', 'requestId')} AS id, min(created_at) AS at FROM ${ACTIVITIES} r
    WHERE rowid IN (${recent(DENIAL_REACH)}) AND kind IN ('approval.requested', 'approval.resolved')
      AND NOT EXISTS (SELECT 1 FROM ${MESSAGES} WHERE thread_id = :thread AND created_at > r.created_at AND role = 'user')
    GROUP BY 1 HAVING max(kind = 'approval.resolved') = 0 ORDER BY at LIMIT 1`;
  return snapshot.row(sql, { thread, time: '~' });
}

/** An event and its rows commit together, so a thread's last event shows any change. Its text is never read. */
const lastEventOf = (thread: string): string =>
  `SELECT max(sequence) AS last FROM orchestration_events WHERE aggregate_kind = 'thread' AND stream_id = ${thread}`;

const hasEvents = (snapshot: Snapshot): boolean =>
  snapshot.columns('orchestration_events').size > 0 && snapshot.isIndexed(lastEventOf('?'), '');

/** Implements `token`. */
export const token = (snapshot: Snapshot, thread: string): string | undefined =>
  hasEvents(snapshot) ? snapshot.row(lastEventOf('?'), thread)?.last?.toString() : undefined;

/** Implements `commitMarks`. */
export const commitMarks = (snapshot: Snapshot): string[] | undefined =>
  hasEvents(snapshot) ? [`(${lastEventOf('t.thread_id')})`] : undefined;

/** A reply grows in place, a revert gives the rows that it keeps new rowids, and a turn's end stops its calls. */
export function stamps(
  snapshot: Snapshot,
  thread: string,
  floor: number,
  ceiling: number,
): Iterable<Stamp> | undefined {
  const columns = {
    [MESSAGES]: 'message_id, updated_at, octet_length(text)',
    [ACTIVITIES]: 'activity_id, kind, octet_length(payload_json)',
    [PROPOSALS]: 'plan_id, updated_at, octet_length(plan_markdown)',
  };
  const sql = merged(
    snapshot,
    columns,
    (own, table) => `SELECT created_at AS time, round(unixepoch(created_at, 'subsec') * 1000) AS at, r.rowid, ${own},
      ${turnStateIn(snapshot, table)} AS turnState FROM ${table} r WHERE thread_id = :thread AND created_at BETWEEN :low AND :high`,
  );
  return selectStamps(snapshot, `${sql} ORDER BY time DESC`, {
    thread,
    low: isoTime(floor) ?? '',
    high: isoTime(ceiling) ?? '~',
  });
}
