// Cline has two stores: a folder for each session, and the older folder for each task. A person can have both.
import { basename, dirname, join } from 'node:path';
import type { Folders, Query } from '@turntail/core/json';
import { isPlainName, mayExist } from '@turntail/core/jsonl';
import { appDataFolders, type Place } from '@turntail/core/provider';

const EDITORS = ['Code', 'Code - Insiders', 'VSCodium', 'Cursor', 'Windsurf'];
const EXTENSION_STORAGE = join('User', 'globalStorage', 'saoudrizwan.claude-dev');
const MESSAGES = '.messages.json';
const TASK_ROWS = 'ui_messages.json';
/** A subagent's id is its parent's, this, and the stem of its file. */
const JOINER = '__';

/** A file that holds a conversation. */
export interface ClineFile {
  type: 'session' | 'subagent' | 'task';
  /** Undefined for a file that has neither of Cline's names. */
  id?: string;
  parent?: string;
  folder: string;
}

/** Sessions come first, since one that was made from a task has the task's id. */
export function roots(place: Place): string[] {
  const { home, env } = place;
  const editors = appDataFolders(place).flatMap((folder) => EDITORS.map((editor) => join(folder, editor)));
  return [
    ...(env.CLINE_SESSION_DATA_DIR ? [env.CLINE_SESSION_DATA_DIR] : []),
    env.CLINE_DATA_DIR || join(env.CLINE_DIR || join(home, '.cline'), 'data'),
    ...[...editors, join(home, '.vscode-server', 'data')].map((editor) => join(editor, EXTENSION_STORAGE)),
  ];
}

/** What a path says about its file. */
export function fileAt(path: string): ClineFile {
  const [folder, name] = [dirname(path), basename(path)];
  const owner = basename(folder);
  if (name === TASK_ROWS) return { type: 'task', id: owner, folder };
  if (!name.endsWith(MESSAGES)) return { type: 'session', folder };
  const stem = basename(name, MESSAGES);
  const isSubagent = stem !== owner && (stem.startsWith('agent_') || stem.includes(JOINER));
  if (isSubagent) return { type: 'subagent', id: owner + JOINER + stem, parent: owner, folder };
  return { type: 'session', id: stem, folder };
}

/** Implements `identify`. */
export function identify(path: string): Pick<ClineFile, 'id' | 'parent'> {
  const { id, parent } = fileAt(path);
  return { id, parent };
}

/** Implements `createdAt`. A session's id starts with that time, in milliseconds. */
export const createdAt = (path: string): number | undefined =>
  Number(/^(\d{13})_/.exec(basename(path))?.[1]) || undefined;

/** The conversation of the session in a folder. */
export const messagesIn = (folder: string): string => join(folder, basename(folder) + MESSAGES);
/** The manifest of the session in a folder. */
export const manifestIn = (folder: string): string => join(folder, `${basename(folder)}.json`);
/** The last compaction of the session in a folder. */
export const compactionIn = (folder: string): string => join(folder, `${basename(folder)}.compaction.json`);
/** The list of tasks that names the one in a folder. */
export const historyOf = (folder: string): string => join(folder, '..', '..', 'state', 'taskHistory.json');
/** Where a task would lie under a root. */
export const taskUnder = (root: string, id: string): string => join(root, 'tasks', id, TASK_ROWS);

/** The conversations of the subagents of the session in a folder. */
export const subagentsIn = (folder: string, folders: Folders): string[] =>
  folders(folder)
    .map(({ name }) => join(folder, name))
    .filter((path) => fileAt(path).type === 'subagent');

/** Implements `sidecars`. */
export function sidecars(path: string): string[] {
  const { type, folder } = fileAt(path);
  return [type === 'task' ? historyOf(folder) : manifestIn(folder)];
}

/** Implements `locate`. A root is Cline's data folder, the extension's storage, or the folder of sessions itself. */
export function* locate(root: string, query: Query, folders: Folders): Generator<string> {
  if (!mayExist(root)) return;
  const [sessions, tasks] = [join(root, 'sessions'), join(root, 'tasks')];
  const base = mayExist(sessions) || mayExist(tasks) ? sessions : root;
  const wanted = query.id ?? query.parent;
  const namesIn = (folder: string) => folders(folder).flatMap(({ name, isFolder }) => (isFolder ? name : []));

  const ids = wanted === undefined ? namesIn(base) : wanted.split(JOINER, 1).filter(isPlainName);
  const hasSubagents = query.id === undefined ? query.subagents : query.id.includes(JOINER);
  for (const id of ids) {
    yield messagesIn(join(base, id));
    if (hasSubagents) yield* subagentsIn(join(base, id), folders);
  }
  for (const id of wanted === undefined ? namesIn(tasks) : ids) {
    if (!mayExist(messagesIn(join(base, id)))) yield taskUnder(root, id);
  }
}
