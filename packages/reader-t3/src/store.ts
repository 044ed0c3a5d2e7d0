import { join } from 'node:path';
import { HistoryError } from '@turntail/core';
import { mayExist } from '@turntail/core/jsonl';
import {
  type Description,
  quote,
  type Scan,
  type Settings,
  type Store,
  type Transcript,
} from '@turntail/core/provider';
import { text } from '@turntail/fields';
import {
  type Database,
  openDatabases,
  type Row,
  readBatches,
  report,
  type Snapshot,
  watchSession,
} from '@turntail/sqlite';
import * as z from 'zod/mini';
import type { Layout, Thread } from './layout.ts';
import { v1 } from './v1/index.ts';
import { v2 } from './v2/index.ts';

/** The upgrade copies `state.sqlite` once and leaves it behind, frozen, so the first that exists is the only one read. */
const FILES = ['statev2.sqlite', 'state.sqlite'];

const ThreadRow = z.object({
  id: z.string(),
  title: text,
  worktree: text,
  workspace: text,
  parent: text,
  created: text,
  updated: text,
  archived: text,
});

/** The threads under a reader's roots. */
export function connect(settings: Settings): Store {
  const databases = openDatabases(settings);
  const fileIn = (root: string) => FILES.map((name) => join(root, name)).find(mayExist);

  async function openIn(root: string, id: string, scan: Scan): Promise<Transcript | undefined> {
    const path = fileIn(root);
    return path ? openThread({ id, database: databases.at(path), settings }, scan) : undefined;
  }

  /** A transcript that moves to the new database when T3 Code is upgraded under it. */
  function acrossUpgrade(root: string, path: string | undefined, first: Transcript): Transcript {
    let current = first;
    let file = path;
    return {
      id: first.id,
      get paths() {
        return current.paths;
      },
      describe: (scan) => current.describe(scan),
      walk: (scan, from) => current.walk(scan, from),
      seal: (position) => current.seal(position),
      plan: async (scan) => current.plan?.(scan),
      async refresh(scan, floor) {
        const now = fileIn(root);
        if (now === file) return current.refresh(scan, floor);
        [current, file] = [(await openIn(root, first.id, scan)) ?? gone(first.id), now];
        return { type: 'rewritten' };
      },
    };
  }

  return {
    async *list(_filter, scan) {
      for (const path of settings.roots.flatMap((root) => fileIn(root) ?? [])) {
        try {
          for await (const row of allThreads(databases.at(path), scan)) {
            const found = describe(row);
            if (found) yield { key: found.id, updatedAt: found.updatedAt, describe: () => found };
          }
        } catch (error) {
          report(error, scan);
        }
      }
    },
    async open(target, scan) {
      if ('path' in target) {
        throw new HistoryError(
          'invalid_argument',
          "T3 Code keeps all threads in one database. Give a thread's id, and the database's folder in roots.",
        );
      }
      for (const root of settings.roots) {
        const path = fileIn(root);
        const transcript = await openIn(root, target.id, scan);
        if (transcript) return acrossUpgrade(root, path, transcript);
      }
      return undefined;
    },
    close: databases.close,
  };
}

async function openThread(thread: Thread, scan: Scan): Promise<Transcript | undefined> {
  const { id, database } = thread;
  const layout = (snapshot: Snapshot) => layoutOf(snapshot, database);
  const rowOf = (snapshot: Snapshot) => snapshot.row(`${selectThreads(snapshot, database)} AND t.thread_id = ?`, id);
  const watch = await watchSession(
    database,
    {
      state(snapshot) {
        const row = rowOf(snapshot);
        const token = layout(snapshot).token?.(snapshot, id);
        return row && { token: token && JSON.stringify([token, row]) };
      },
      stamps: (snapshot, floor, ceiling) => layout(snapshot).stamps(snapshot, id, floor, ceiling),
    },
    scan,
  );
  if (!watch) return undefined;
  return {
    ...watch,
    id,
    describe: async (again) => describe(await database.read(again, rowOf)) ?? gone(id),
    plan: (again) => database.read(again, (snapshot) => layout(snapshot).plan?.(snapshot, id)),
    async *walk(again, from) {
      yield* (await database.read(again, layout)).walk(thread, again, from);
    },
  };
}

/** Forks number their migrations differently, so the tables themselves tell the generation. */
function layoutOf(snapshot: Snapshot, { path }: Database): Layout {
  const layout = [v2, v1].find(({ threads }) => snapshot.columns(threads).size > 0);
  if (layout) return layout;
  throw new HistoryError(
    'unsupported_format',
    `${quote(path)} has no table of threads that we know. If T3 Code wrote it, upgrade @turntail/reader-t3.`,
  );
}

/** A deleted thread keeps its rows. */
function selectThreads(snapshot: Snapshot, database: Database): string {
  const { threads, threadColumns } = layoutOf(snapshot, database);
  return `SELECT t.rowid AS place, t.thread_id AS id, substr(t.title, 1, 1024) AS title, ${threadColumns},
      p.workspace_root AS workspace, t.created_at AS created, t.updated_at AS updated,
      ${snapshot.columns(threads).has('archived_at') ? 't.archived_at' : 'NULL'} AS archived
    FROM ${threads} t LEFT JOIN projection_projects p USING (project_id) WHERE +t.deleted_at IS NULL`;
}

const allThreads = (database: Database, scan: Scan) =>
  readBatches<Row>(database, scan, (snapshot, last) =>
    snapshot.rows(`${selectThreads(snapshot, database)} AND t.rowid > ? ORDER BY t.rowid`, last?.place ?? -Infinity),
  );

function describe(row: Row | undefined): (Description & { updatedAt: number }) | undefined {
  const thread = ThreadRow.safeParse(row).data;
  if (!thread) return undefined;
  const { id, title, parent, worktree, workspace, created, updated = '', archived } = thread;
  const times = { createdAt: created, updatedAt: Date.parse(updated) || 0 };
  return { id, title, parent, cwd: worktree || workspace, archived: archived !== undefined, ...times };
}

function gone(id: string): never {
  throw new HistoryError('not_found', `T3 Code thread ${quote(id)} has been deleted.`);
}
