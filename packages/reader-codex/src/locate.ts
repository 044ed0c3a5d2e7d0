import { basename, dirname, join } from 'node:path';
import { type Files, Lookout } from '@turntail/core/jsonl';
import type { Place, Scan } from '@turntail/core/provider';

/** The creation time, the thread's id and, after an undo, an id for this file. */
const FILE_NAME = /^rollout-(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d)-([\da-f-]{36})(?:_([\da-f-]{36}))?\.jsonl(\.zst)?$/i;
const ARCHIVE = 'archived_sessions';
const FOLDER_NAME = /^(sessions|archived_sessions|\d{2}|\d{4})$/;
/** `sessions`, then the year, the month and the day. */
const DEPTH = 4;

/** One file of a thread. */
export interface RolloutFile {
  path: string;
  /** The root that it was found under. */
  root: string;
  thread: string;
  /** What a later file calls it by. For a thread's first file, the thread's id. */
  id: string;
  /** Later files have greater ones. */
  order: string;
}

/** The rollouts under some roots. */
export interface Catalog {
  byId: Map<string, RolloutFile>;
  /** Each thread's files, newest first. */
  byThread: Map<string, RolloutFile[]>;
  /** Watches the folders in which the next file can appear. */
  lookout: Lookout;
}

/** Codex's home. */
export const roots = ({ home, env }: Place): string[] => [env.CODEX_HOME || join(home, '.codex')];

/** What a file's name says, if it is named as a rollout. */
export function identify(path: string, root: string, name = basename(path)): RolloutFile | undefined {
  const [, time, thread, id = thread] = FILE_NAME.exec(name) ?? [];
  return thread && id ? { path, root, thread, id, order: `${time} ${id}` } : undefined;
}

/** The Codex home that a file lies in, or else its folder. */
export const rootOf = (path: string): string =>
  dirname(path).replace(/(?<=.)[\\/](sessions[\\/]\d+[\\/]\d+[\\/]\d+|archived_sessions)$/, '');

/** Whether `codex archive` has put a file away. */
export const isArchived = (path: string): boolean => basename(dirname(path)) === ARCHIVE;

/** Lists every rollout. A name does not say which files an undo or a fork has added, so no folder can be left out. */
export async function catalogOf(under: readonly string[], files: Files, scan: Scan): Promise<Catalog> {
  const catalog: Catalog = { byId: new Map(), byThread: new Map(), lookout: new Lookout() };
  const days: string[] = [];

  async function visit(folder: string, root: string, depth: number): Promise<void> {
    await scan.pause();
    catalog.lookout.add(folder);
    if (depth === DEPTH || /\d{4}[\\/]\d\d[\\/]\d\d$/.test(folder)) days.push(folder);
    for (const { name, isFolder } of files.list(folder, scan)) {
      const path = join(folder, name);
      if (isFolder && depth < DEPTH && FOLDER_NAME.test(name)) await visit(path, root, depth + 1);
      const file = isFolder ? undefined : identify(path, root, name);
      // Both copies exist while a file is being compressed or resumed, and the plain one is never behind.
      const known = file && catalog.byId.get(file.id);
      if (file && (!known || known.path === `${path}.zst`)) catalog.byId.set(file.id, file);
    }
  }

  for (const root of under) await visit(root, root, 0);
  for (const file of [...catalog.byId.values()].sort((a, b) => (a.order < b.order ? 1 : -1))) {
    const thread = catalog.byThread.get(file.thread) ?? [];
    thread.push(file);
    catalog.byThread.set(file.thread, thread);
  }
  catalog.lookout.keep(under.flatMap((root) => growingEdge(root, days)));
  return catalog;
}

/**
 * An undo writes its file in the folder of that day, and a new folder changes the one above it. Codex's clock may
 * differ from ours, so this takes the latest day that exists, and the latest that is not in our future.
 */
function growingEdge(root: string, days: string[]): string[] {
  const now = new Date();
  const today = now.getFullYear() * 10_000 + (now.getMonth() + 1) * 100 + now.getDate();
  const own = days.filter((day) => day.startsWith(root)).sort();
  const latest = [own.at(-1), own.findLast((day) => Number(day.slice(-10).replace(/\D/g, '')) <= today)];
  const above = (day: string) => [day, dirname(day), dirname(dirname(day)), dirname(dirname(dirname(day)))];
  return own.length > 0 ? latest.flatMap((day) => (day ? above(day) : [])) : [root, join(root, 'sessions')];
}
