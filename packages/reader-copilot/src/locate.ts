import { dirname, join } from 'node:path';
import { type Candidate, type Folders, isPlainName, type Lookup, mayExist, type Query } from '@turntail/core/jsonl';
import type { Place } from '@turntail/core/provider';
import { DOCUMENT, EVENTS, sessionAt, workspaceOf } from './layout.ts';
import { subagentsIn } from './subagents.ts';

/** Early releases went by `XDG_STATE_HOME`. A later one moves such a store home when it starts. */
export const roots = ({ home, env }: Place): string[] => [
  env.COPILOT_HOME || join(home, '.copilot'),
  ...(env.XDG_STATE_HOME ? [join(env.XDG_STATE_HOME, '.copilot')] : []),
];

/** What a path alone says. */
export const identify = (path: string): { id?: string } => ({ id: sessionAt(path) });

/** A session's title, or for a bare file the folder's events that take its place after a resume. */
export function sidecars(path: string): string[] {
  const id = sessionAt(path);
  if (id === undefined || path.endsWith('.json')) return [];
  return [workspaceOf(path) ?? join(dirname(path), id, EVENTS)];
}

/** The files under a root that may be sessions, and the subagents that lie in them. */
export async function locate(root: string, query: Query, folders: Folders, lookup: Lookup) {
  const [session, call] = (query.id ?? query.parent)?.split(':') ?? [];
  if (session !== undefined && !isPlainName(session)) return [];
  const paths = filesOf(root, session, folders);
  const found: (string | Candidate)[] = call === undefined && query.parent === undefined ? [...paths] : [];
  const wantsSubagents = query.subagents && (query.id === undefined || call !== undefined);
  for (const path of wantsSubagents ? paths : []) found.push(...(await subagentsIn(path, lookup)));
  return found;
}

/** The file of each session, or of the one that is wanted. Of several for an id, that of the newest layout counts. */
function filesOf(root: string, wanted: string | undefined, folders: Folders): string[] {
  const [state, history] = [join(root, 'session-state'), join(root, 'history-session-state')];
  const paths = new Map<string | undefined, string>();
  const items =
    wanted === undefined
      ? folders(state)
      : [
          { name: wanted, isFolder: true },
          { name: `${wanted}.jsonl`, isFolder: false },
        ];
  for (const { name, isFolder } of items) {
    if (isFolder) paths.set(name, join(state, name, EVENTS));
  }
  /** A folder is made at start-up, and its events only with the first prompt. */
  function isTaken(id: string | undefined): boolean {
    const path = paths.get(id);
    return id === undefined || (path !== undefined && mayExist(path));
  }
  for (const { name, isFolder } of items) {
    if (!isFolder && !isTaken(sessionAt(name))) paths.set(sessionAt(name), join(state, name));
  }
  if (wanted !== undefined && isTaken(wanted)) return [...paths.values()];

  const savedAt = (name: string) => Number(DOCUMENT.exec(name)?.[2]);
  const documents = folders(history).flatMap(({ name }) => (DOCUMENT.test(name) ? name : []));
  for (const name of documents.sort((a, b) => savedAt(b) - savedAt(a))) {
    const id = sessionAt(name);
    if ((wanted ?? id) === id && !isTaken(id)) paths.set(id, join(history, name));
  }
  return [...paths.values()];
}
