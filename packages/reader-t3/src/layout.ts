import type { PlanItem } from '@turntail/core';
import type { Position, Scan, Step } from '@turntail/core/provider';
import type { Row, SessionSource, Snapshot, Stamp } from '@turntail/sqlite';

/** One thread, as a walk needs it. */
export type Thread = SessionSource<unknown>;

/** One generation of T3 Code's tables. Credentials lie in the same file, so every query names what it reads. */
export interface Layout {
  /** The table of threads, which has a `thread_id`, `project_id`, `title` and times in both generations. */
  threads: string;
  /** SQL for a thread's `worktree`, `branch`, `parent` and `forkedFrom`, where that table is `t`. */
  threadColumns(snapshot: Snapshot): string;
  /** SQL for the times of a thread's newest records, each of which may be NULL. */
  lastTimes: string[];
  /** A value that differs after every commit to a thread, if the tables have one. */
  token?(snapshot: Snapshot, id: string): string | undefined;
  /** SQL for some values of the thread `t`, of which one differs after every commit to it. Undefined if there are none. */
  commitMarks(snapshot: Snapshot): string[] | undefined;
  stamps(snapshot: Snapshot, id: string, floor: number, ceiling: number): Iterable<Stamp> | undefined;
  /** The `id` and the time `at` of the first request for permission that awaits an answer, if there is one. */
  approval(snapshot: Snapshot, id: string): Row | undefined;
  walk(thread: Thread, scan: Scan, from?: Position): AsyncIterable<Step>;
  plan(snapshot: Snapshot, id: string): PlanItem[] | undefined;
  /** The id of the call in a thread that launched another. */
  launchOf?(snapshot: Snapshot, parent: string, child: string): string | undefined;
}

/** SQL for a field of a JSON column. It is NULL where the JSON is malformed, which would otherwise fail the query. */
export const field = (column: string, path: string): string =>
  `iif(json_valid(${column}), ${column} ->> '$.${path}', NULL)`;

/** SQL for a JSON column, with `slim` in the place of an object. Anything else is as malformed as it was. */
export const slimmed = (column: string, slim: string): string =>
  `iif(json_valid(${column}), iif(json_type(${column}) = 'object', ${slim}, NULL), NULL)`;

/** SQL for the arguments of a `json_object` that keeps only these fields of the object at a path. */
export const kept = (column: string, path: string, ...names: string[]): string =>
  names.map((name) => `'${name}', ${column} -> '${path}.${name}'`).join(', ');
