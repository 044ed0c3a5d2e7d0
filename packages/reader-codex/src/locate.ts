import { basename, dirname, join, sep } from 'node:path';
import type { HistoryError } from '@turntail/core';
import { type Files, StatSnapshot } from '@turntail/core/jsonl';
import type { Place, Scan } from '@turntail/core/provider';

/** The creation time, the thread's id and, after an undo, an id for this file. A sync tool's conflict copy does not match. */
const FILE_NAME = /^rollout-(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d)-([\da-f-]{36})(?:_([\da-f-]{36}))?\.jsonl(\.zst)?$/i;
/** An id that starts with the time, in UTC, at which it was made. */
export const UUID_V7 = /^[\da-f]{8}-[\da-f]{4}-7/i;
/** The folder to which `codex archive` moves a file. */
export const ARCHIVE = 'archived_sessions';
const FOLDER_NAME = /^(sessions|archived_sessions|\d{2}|\d{4})$/;
/** `sessions`, then the year, the month and the day. */
const MAX_DEPTH = 4;

/** One file of a thread. */
export interface RolloutFile {
  path: string;
  /** The root that it was found under. */
  root: string;
  thread: string;
  /** The id by which a later file names it as its base. For a thread's first file, the thread's id. */
  id: string;
  /** Sorts a thread's files from oldest to newest. */
  order: string;
}

/** A thread's files, newest first. */
export type ThreadFiles = [RolloutFile, ...RolloutFile[]];

/** The rollouts under some roots. */
export interface Catalog {
  byId: Map<string, RolloutFile>;
  byThread: Map<string, ThreadFiles>;
  /** The folders that could not be listed, and why. */
  unreadable: Map<string, HistoryError>;
  /** Every folder, as it was before it was listed. */
  folders: StatSnapshot;
  /** The folders in which Codex's next file can appear. */
  growing: string[];
}

/** Codex's home. */
export const roots = ({ home, env }: Place): string[] => [env.CODEX_HOME || join(home, '.codex')];

/** What a file's name says, if it is named as a rollout. */
export function identify(path: string, root: string, name = basename(path)): RolloutFile | undefined {
  const [, time, thread, id = thread] = FILE_NAME.exec(name) ?? [];
  return time && thread && id ? { path, root, thread, id, order: orderOf(time, thread, id) } : undefined;
}

/** The time in a name is local, so it goes back when the clock or the time zone changes. It is the last resort. */
function orderOf(time: string, thread: string, id: string): string {
  if (id === thread) return '0';
  return UUID_V7.test(id) ? `2 ${id.toLowerCase()}` : `1 ${time} ${id}`;
}

/** The Codex home that a file lies in. Outside one, as in the target of a linked `sessions`, the folder above its year. */
export const rootOf = (path: string): string =>
  dirname(path).replace(/(?<=.)[\\/]((sessions[\\/])?\d{4}[\\/]\d\d[\\/]\d\d|archived_sessions)$/, '');

/** Whether `codex archive` has put a file away. */
export const isArchived = (path: string): boolean => basename(dirname(path)) === ARCHIVE;

/** Lists every rollout. An undo or a fork can put a thread's files in the folder of any day, so all are read. */
export async function catalogOf(under: readonly string[], files: Files, scan: Scan): Promise<Catalog> {
  const catalog: Catalog = {
    byId: new Map(),
    byThread: new Map(),
    unreadable: new Map(),
    folders: new StatSnapshot(),
    growing: [],
  };
  const days: string[] = [];

  async function visit(folder: string, root: string, depth: number): Promise<void> {
    await scan.pause();
    catalog.folders.add(folder);
    if (depth === MAX_DEPTH || /\d{4}[\\/]\d\d[\\/]\d\d$/.test(folder)) days.push(folder);
    const report = (problem: HistoryError): void => {
      catalog.unreadable.set(folder, problem);
      scan.report(problem);
    };
    for (const { name, isFolder } of files.list(folder, { report })) {
      const path = folder + sep + name;
      if (isFolder && depth < MAX_DEPTH && FOLDER_NAME.test(name)) await visit(path, root, depth + 1);
      const file = isFolder ? undefined : identify(path, root, name);
      // Both copies exist while a file is being compressed or resumed, and the plain one is never behind.
      const known = file && catalog.byId.get(file.id);
      if (file && (!known || known.path === `${path}.zst`)) catalog.byId.set(file.id, file);
    }
  }

  for (const root of under) await visit(root, root, 0);
  for (const file of [...catalog.byId.values()].sort((a, b) => (a.order < b.order ? 1 : -1))) {
    const newer = catalog.byThread.get(file.thread);
    if (newer) newer.push(file);
    else catalog.byThread.set(file.thread, [file]);
  }
  catalog.growing = [...new Set(under.flatMap((root) => foldersToWatch(root, days)))];
  return catalog;
}

/** Whether a folder that could not be listed is of a file's day or later, and so may hold an undo of it. */
export function mayHideUndo({ unreadable }: Catalog, { path }: RolloutFile): boolean {
  const day = unreadable.size > 0 && dateOf(dirname(path));
  if (!day) return false;
  return [...unreadable.keys()].map(dateOf).some((date) => date !== undefined && date >= day.slice(0, date.length));
}

/** The digits of the year, month or day that a folder stands for, such as `202601`. */
const dateOf = (folder: string): string | undefined =>
  /[\\/]\d{4}(?:[\\/]\d\d){0,2}$/.exec(folder)?.[0].replace(/\D/g, '');

/**
 * The folders in which an undo's file or its new folder can appear: a day's folder and those above it. Codex's clock may
 * differ from ours, so two days are watched: the latest that exists, and the latest that is not after today.
 */
function foldersToWatch(root: string, days: string[]): string[] {
  const now = new Date();
  const today = now.getFullYear() * 10_000 + (now.getMonth() + 1) * 100 + now.getDate();
  const own = days.filter((day) => day.startsWith(root)).sort();
  const latest = [own.at(-1), own.findLast((day) => Number(dateOf(day)) <= today)];
  const above = (day: string) => [day, dirname(day), dirname(dirname(day)), dirname(dirname(dirname(day)))];
  return own.length > 0 ? latest.flatMap((day) => (day ? above(day) : [])) : [root, join(root, 'sessions')];
}
