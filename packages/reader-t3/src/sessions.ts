import { HistoryError } from '@turntail/core';
import { type Description, quote, type Scan } from '@turntail/core/provider';
import { text } from '@turntail/fields';
import { type Row, type SessionQueries, type Snapshot, type SqliteSession, stampOf } from '@turntail/sqlite';
import * as z from 'zod/mini';
import type { Layout, Thread } from './layout.ts';
import { v1 } from './v1/index.ts';
import { v2 } from './v2/index.ts';

const ThreadRow = z.object({
  rowid: z.number(),
  id: z.string(),
  title: text,
  worktree: text,
  workspace: text,
  parent: text,
  forkedFrom: text,
  branch: text,
  created: text,
  updated: text,
  archived: text,
});

/** A thread's own row. */
export interface StoredThread extends SqliteSession {
  rowid: number;
}

/** Forks number their migrations differently, so the tables themselves tell the generation. */
function layoutOf(snapshot: Snapshot): Layout {
  const layout = [v2, v1].find(({ threads }) => snapshot.columns(threads).size > 0);
  if (layout) return layout;
  throw new HistoryError(
    'unsupported_format',
    `${quote(snapshot.path)} has no table of threads that we know. If T3 Code wrote it, upgrade @turntail/reader-t3.`,
  );
}

/** A deleted thread keeps its rows. */
const fromThreads = (table: string): string =>
  `FROM ${table} t LEFT JOIN projection_projects p USING (project_id) WHERE +t.deleted_at IS NULL`;

const archivedAt = (snapshot: Snapshot): string =>
  snapshot.columns(layoutOf(snapshot).threads).has('archived_at') ? 't.archived_at' : 'NULL';

function selectThreads(snapshot: Snapshot): string {
  const { threads, threadColumns, lastTimes } = layoutOf(snapshot);
  // The row's own `updated_at` moves when the thread is renamed or archived.
  const times = ['t.created_at', ...lastTimes].map((time) => `coalesce((${time}), '')`);
  return `SELECT t.rowid AS rowid, t.thread_id AS id, substr(t.title, 1, 1024) AS title, ${threadColumns(snapshot)},
      p.workspace_root AS workspace, t.created_at AS created, max(${times.join(', ')}) AS updated,
      ${archivedAt(snapshot)} AS archived ${fromThreads(threads)}`;
}

function toThread(row: Row | undefined): StoredThread | undefined {
  const thread = ThreadRow.safeParse(row).data;
  if (!thread) return undefined;
  const { worktree, workspace, branch, created, updated = '', archived, ...names } = thread;
  const times = { createdAt: created, updatedAt: Date.parse(updated) || 0 };
  return { ...names, cwd: worktree || workspace, git: { branch }, archived: archived !== undefined, ...times };
}

/** The thread with this id. */
export const findThread = (snapshot: Snapshot, id: string): StoredThread | undefined =>
  toThread(snapshot.row(`${selectThreads(snapshot)} AND t.thread_id = ?`, id));

/** The threads that follow `last`. */
export function* listThreads(snapshot: Snapshot, last: StoredThread | undefined): Generator<StoredThread> {
  const sql = `${selectThreads(snapshot)} AND t.rowid > ? ORDER BY t.rowid`;
  for (const row of snapshot.rows(sql, last?.rowid ?? -Infinity)) {
    const thread = toThread(row);
    if (thread) yield thread;
  }
}

/** The threads that one has launched. */
export const listSubagents = (snapshot: Snapshot, parent: string): StoredThread[] =>
  [...snapshot.rows(`${selectThreads(snapshot)} AND parent = ?`, parent)].flatMap((row) => toThread(row) ?? []);

/** Implements `sessionStamps`. A project can move with no event of its threads. */
export function threadStamps(snapshot: Snapshot): string | undefined {
  const { threads, commitMarks } = layoutOf(snapshot);
  const marks = commitMarks(snapshot);
  if (!marks) return undefined;
  const stamp = stampOf(...marks, 't.title', archivedAt(snapshot), 'p.workspace_root');
  return `SELECT t.thread_id AS id, ${stamp} AS stamp ${fromThreads(threads)}`;
}

/** A thread with the call that launched it, if it is a subagent's. */
export async function describe(thread: StoredThread, { id, database }: Thread, scan: Scan): Promise<Description> {
  const { parent } = thread;
  if (!parent) return thread;
  const parentCall = await database.read(scan, (snapshot) => layoutOf(snapshot).launchOf?.(snapshot, parent, id));
  return { ...thread, parentCall };
}

/** A thread's queries, each in the generation of tables that the database has when it runs. */
export function threadQueries(thread: Thread): SessionQueries<StoredThread> {
  const { id, database } = thread;
  return {
    state(snapshot, stored) {
      const token = layoutOf(snapshot).token?.(snapshot, id);
      return { token: token && JSON.stringify([token, stored]) };
    },
    stamps: (snapshot, floor, ceiling) => layoutOf(snapshot).stamps(snapshot, id, floor, ceiling),
    plan: (snapshot) => layoutOf(snapshot).plan(snapshot, id),
    async approval(scan) {
      const request = await database.read(scan, (snapshot) => layoutOf(snapshot).approval(snapshot, id));
      return request && { id: String(request.id), at: String(request.at) };
    },
    async *walk(scan, from) {
      yield* (await database.read(scan, layoutOf)).walk(thread, scan, from);
    },
  };
}
