import { basename, dirname, join } from 'node:path';
import { type Candidate, type Folders, mayExist, type Query, type Sidecars } from '@turntail/core/jsonl';
import { folderMayHold, type Place } from '@turntail/core/provider';
import { reading } from '@turntail/fields';
import { Workspace } from './records.ts';

const LOG_NAME = /^session(?:\.v(\d+))?\.jsonl(?:\.zstd)?$/;
/** dsh cuts a longer name of a project's folder, perhaps inside an escape. */
const PROJECT_NAME_LENGTH = 251;
const WORKSPACE_BYTES = 4 * 1024 * 1024;

/** dsh's home. */
export const roots = ({ home, env }: Place): string[] => [env.DSH_HOME || join(home, '.dsh')];

const unescapeName = (name: string): string =>
  name.replace(/~([\dA-F]{4})/g, (_, unit: string) => String.fromCharCode(Number.parseInt(unit, 16)));

/** The name of a session's folder. It has no separator, whatever the id holds. */
const folderName = (id: string): string =>
  id.replace(/[^\w.-]|^\.(?=\.?$)/g, (unit) => `~${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`);

/** The id that a log's folder gives its session. */
export const sessionIdOf = (log: string): string => unescapeName(basename(dirname(log)));

/** The logs under a root that is dsh's home or the folder of its projects. */
export function* locate(
  root: string,
  { id, idPrefix = '', cwd, parent }: Query,
  folders: Folders,
): Generator<Candidate> {
  const subfolders = (folder: string) => folders(folder).flatMap(({ name, isFolder }) => (isFolder ? [name] : []));
  const sessions = mayExist(join(root, 'sessions')) ? join(root, 'sessions') : root;
  for (const project of subfolders(sessions)) {
    if (!/^--.*--$|^_no-cwd$/.test(project)) continue;
    if (cwd && project.length < PROJECT_NAME_LENGTH && !folderMayHold(unescapeName(project), cwd)) continue;
    for (const name of id === undefined ? subfolders(join(sessions, project)) : [folderName(id)]) {
      // dsh names a subagent by a bare UUID.
      if (parent !== undefined && name.startsWith('session-')) continue;
      const path = unescapeName(name).startsWith(idPrefix) && logIn(join(sessions, project, name), folders);
      if (path) yield { path, id: unescapeName(name) };
    }
  }
}

/** The format that a file's name gives, if it is named as a log. */
export function versionOf(name: string): number | undefined {
  const match = LOG_NAME.exec(name);
  return match ? Number(match[1] ?? 0) : undefined;
}

/** A session's log. An upgrade writes a new file beside the old one, which then goes stale. */
function logIn(folder: string, folders: Folders): string | undefined {
  const logs = folders(folder).flatMap(({ name }) => {
    const version = versionOf(name);
    return version === undefined ? [] : [{ name, version }];
  });
  const [newest] = logs.sort((a, b) => b.version - a.version || b.name.length - a.name.length);
  return newest && join(folder, newest.name);
}

/** The newest log of the session that has a log at a path. A file under another name is a copy, and has no newer one. */
export const newestFile = (path: string, folders: Folders): string =>
  versionOf(basename(path)) === undefined ? path : (logIn(dirname(path), folders) ?? path);

/** The log of another session of the same project. */
export const logBeside = (log: string, id: string, folders: Folders): string | undefined =>
  logIn(join(dirname(dirname(log)), folderName(id)), folders);

/** The home of the dsh that wrote a log. */
export const homeOf = (log: string): string => join(dirname(log), '..', '..', '..');

/** The file that says which of a store's sessions are archived. */
export const workspaceOf = (log: string): string => join(homeOf(log), 'storages', 'workspace.json');

/** The ids of the archived sessions. */
export const archivedIds = ({ path, read, shared }: Sidecars): ReadonlySet<string> =>
  shared(workspaceOf(path), () => {
    const workspace = read(workspaceOf(path), reading(Workspace), { maxBytes: WORKSPACE_BYTES });
    return new Set(workspace?.global.archivedSessionIds);
  });
