// A fork copies nothing: it shows its source's items up to a run, and then its own.
import type { PlanItem } from '@turntail/core';
import type { Scan } from '@turntail/core/provider';
import { type Row, type Snapshot, type Stamp, selectStamps } from '@turntail/sqlite';
import { parse, readPlan, Steps } from '../fields.ts';
import { field, kept, slimmed } from '../layout.ts';

export const THREADS = 'orchestration_v2_projection_threads';
const RUNS = 'orchestration_v2_projection_runs';
export const ITEMS = 'orchestration_v2_projection_turn_items';

const MAX_FORKS = 64;
/** No index covers `type`, so a todo list is looked for only among so many items of a thread. */
const PLAN_REACH = 1024;
/** An item's place is its ordinal, less this for each fork between its thread and the one that is read. */
const FORK_SPAN = 2 ** 44;

/** The part of one thread that a timeline shows. Its fields are the parameters of the queries below. */
export type Segment = {
  thread: string;
  /** What to add to an ordinal to get a place. */
  shift: number;
  /** In a source: the last run that the fork took, and when it did. */
  lastRun: number | null;
  forkedAt: string | null;
  /** Items of no run are inherited only from an imported thread. */
  keepsRunless: number;
};

const FORK = `SELECT created_at AS forkedAt, ${field('payload_json', 'forkedFrom.runId')} AS run FROM ${THREADS}
  WHERE thread_id = ?`;
const SOURCE = `SELECT thread_id AS thread, ordinal AS lastRun,
    ${field('t.payload_json', 'historyOrigin')} IS 'v1_import' AS keepsRunless
  FROM ${RUNS} JOIN ${THREADS} t USING (thread_id) WHERE run_id = ?`;

/** A thread and the threads that it was forked from, newest first. */
export function segmentsOf(snapshot: Snapshot, id: string, scan?: Scan): Segment[] {
  const segments: Segment[] = [{ thread: id, shift: 0, lastRun: null, forkedAt: null, keepsRunless: 1 }];
  for (let fork = snapshot.row(FORK, id); fork?.run; ) {
    const { thread, lastRun, keepsRunless } = snapshot.row(SOURCE, fork.run) ?? {};
    const isNew = segments.length <= MAX_FORKS && segments.every((segment) => segment.thread !== thread);
    if (typeof thread !== 'string' || !isNew) {
      if (scan) scan.unverified = true;
      scan?.note('missing_parent');
      break;
    }
    const shift = -segments.length * FORK_SPAN;
    const forkedAt = String(fork.forkedAt);
    segments.push({ thread, shift, lastRun: Number(lastRun), forkedAt, keepsRunless: Number(keepsRunless) });
    fork = snapshot.row(FORK, thread);
  }
  return segments;
}

/** A rollback stamps its run's `completed_at`. One that came after a fork takes nothing from the fork. */
const SHOWN = `FROM ${ITEMS} i LEFT JOIN ${RUNS} r USING (run_id) WHERE i.thread_id = :thread
  AND iif(i.run_id IS NULL, :keepsRunless, :lastRun IS NULL OR r.ordinal <= :lastRun)
  AND (r.status IS NOT 'rolled_back' OR r.completed_at > :forkedAt)`;

const BARE_CALL = slimmed('i.payload_json', `json_object(${kept('i.payload_json', '$', 'startedAt', 'toolName')})`);

/** The types of item to read, and those of them whose inputs and outputs are to stay in the database. */
export interface Selection {
  types: string[];
  bare?: string[];
}

const listOf = (types: string[]): string => types.map((type) => `'${type}'`).join(', ');

/** A segment's selected items, newest first: those below the place `at`, and those at it with a lower id. */
export function items(
  snapshot: Snapshot,
  segment: Segment,
  { types, bare }: Selection,
  at: number,
  id: string | Uint8Array,
): Iterable<Row> {
  const payload = bare ? `iif(i.type IN (${listOf(bare)}), ${BARE_CALL}, i.payload_json)` : 'i.payload_json';
  return snapshot.rows(
    `SELECT turn_item_id AS id, i.ordinal + :shift AS at, i.type, i.status, parent_item_id AS parent,
        run_id AS run, r.status AS runStatus, ${snapshot.bounded(['i.payload_json', payload])}
      ${SHOWN} AND (i.ordinal, turn_item_id) < (:ordinal, :id) AND i.type IN (${listOf(types)})
      ORDER BY i.ordinal DESC, turn_item_id DESC`,
    { ...segment, ordinal: at - segment.shift, id },
  );
}

const own = (path: string) => field('i.payload_json', path);

/** The latest todo list that a thread shows. */
export function plan(snapshot: Snapshot, thread: string): PlanItem[] | undefined {
  const sql = `SELECT ${own('steps')} AS steps ${SHOWN} AND i.type = 'todo_list' AND i.ordinal >= ifnull(
      (SELECT ordinal FROM ${ITEMS} WHERE thread_id = :thread ORDER BY ordinal DESC LIMIT 1 OFFSET ${PLAN_REACH - 1}), 0)
    ORDER BY i.ordinal DESC LIMIT 1`;
  for (const segment of segmentsOf(snapshot, thread)) {
    const found = snapshot.row(sql, segment);
    if (found) return readPlan(parse(Steps, found.steps));
  }
  return undefined;
}

/** The code, class and message of a run's last error. */
export function failureOf(snapshot: Snapshot, run: string): (string | undefined)[] {
  const sql = `SELECT ${own('failure.code')} AS code, ${own('failure.class')} AS class,
      substr(${own('failure.message')}, 1, 1024) AS message
    FROM ${ITEMS} i WHERE run_id = ? AND type = 'error' ORDER BY ordinal DESC LIMIT 1`;
  return Object.values(snapshot.row(sql, run) ?? {}).map((value) => value?.toString());
}

/** The item of a thread that launched another. */
export function launchOf(snapshot: Snapshot, parent: string, child: string): string | undefined {
  const sql = `SELECT turn_item_id AS id FROM ${ITEMS} i
    WHERE thread_id = ? AND iif(type = 'subagent', ${own('childThreadId')}, NULL) = ? ORDER BY ordinal LIMIT 1`;
  return snapshot.row(sql, parent, child)?.id?.toString();
}

/** How many of a thread's last items a request for permission is looked for among. */
const APPROVAL_REACH = 64;

/** The first request that is still waiting, in a run that is not over. */
export function approval(snapshot: Snapshot, thread: string): Row | undefined {
  const sql = `WITH last AS (SELECT turn_item_id, run_id, ordinal, type, status, updated_at FROM ${ITEMS}
      WHERE thread_id = ? ORDER BY ordinal DESC LIMIT ${APPROVAL_REACH})
    SELECT turn_item_id AS id, updated_at AS at FROM last LEFT JOIN ${RUNS} r USING (run_id)
    WHERE type = 'approval_request' AND last.status = 'waiting' AND r.completed_at IS NULL ORDER BY last.ordinal LIMIT 1`;
  return snapshot.row(sql, thread);
}

/** Each of a thread's events moves its `updated_at`. Its newest item and run tell apart two events in one millisecond. */
export function commitMarks(snapshot: Snapshot): string[] | undefined {
  const ofNewest = (thread: string) =>
    [ITEMS, RUNS].map(
      (table) => `SELECT concat_ws(' ', ordinal, status) FROM ${table}
        WHERE thread_id = ${thread} ORDER BY ordinal DESC LIMIT 1`,
    );
  if (!ofNewest('?').every((sql) => snapshot.isIndexed(sql, ''))) return undefined;
  return ['t.updated_at', ...ofNewest('t.thread_id').map((sql) => `(${sql})`)];
}

/** An item changes in place, and its run's status can hide it or stop it. */
export function stamps(
  snapshot: Snapshot,
  thread: string,
  floor: number,
  ceiling: number,
): Iterable<Stamp> | undefined {
  const sql = `SELECT i.ordinal + :shift AS at, turn_item_id, i.status, i.updated_at, octet_length(i.payload_json),
      r.status AS runStatus ${SHOWN} AND i.ordinal BETWEEN :low AND :high ORDER BY i.ordinal DESC`;
  const parts = segmentsOf(snapshot, thread).map((segment) =>
    selectStamps(snapshot, sql, { ...segment, low: floor - segment.shift, high: ceiling - segment.shift }),
  );
  return parts.every((part) => part !== undefined) ? concatenate(parts) : undefined;
}

function* concatenate<T>(parts: Iterable<T>[]): Generator<T> {
  for (const part of parts) yield* part;
}
