import { dirname, join } from 'node:path';
import { type Files, statOf } from '@turntail/core/jsonl';
import { folderMayHold, type Place, type Scan } from '@turntail/core/provider';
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

/** The folders that may be sessions, under a root that is dsh's home or the folder of its projects. */
export function* sessionFolders(
  root: string,
  query: { id?: string; cwd?: string },
  files: Files,
  scan: Scan,
): Generator<{ id: string; folder: string }> {
  const sessions = statOf(join(root, 'sessions')) ? join(root, 'sessions') : root;
  for (const { name, isFolder } of files.list(sessions, scan)) {
    if (!isFolder || !/^--.*--$|^_no-cwd$/.test(name)) continue;
    if (query.cwd && name.length < PROJECT_NAME_LENGTH && !folderMayHold(unescapeName(name), query.cwd)) continue;
    const project = join(sessions, name);
    if (query.id !== undefined) yield { id: query.id, folder: join(project, folderName(query.id)) };
    else {
      for (const session of files.list(project, scan)) {
        if (session.isFolder) yield { id: unescapeName(session.name), folder: join(project, session.name) };
      }
    }
  }
}

/** The format that a file's name gives, if it is named as a log. */
export function versionOf(name: string): number | undefined {
  const match = LOG_NAME.exec(name);
  return match ? Number(match[1] ?? 0) : undefined;
}

/** A session's log. An upgrade writes a new file beside the old one, which then goes stale. */
export function logIn(folder: string, files: Files, scan: Scan): string | undefined {
  const logs = files.list(folder, scan).flatMap(({ name }) => {
    const version = versionOf(name);
    return version === undefined ? [] : [{ name, version }];
  });
  const [newest] = logs.sort((a, b) => b.version - a.version || b.name.length - a.name.length);
  return newest && join(folder, newest.name);
}

/** The file that says which of a store's sessions are archived. */
export const workspaceOf = (log: string): string => join(dirname(log), '..', '..', '..', 'storages', 'workspace.json');

/** The ids of the archived sessions. */
export const archivedIn = (workspace: string, files: Files): string[] =>
  Workspace.safeParse(files.readJson(workspace, WORKSPACE_BYTES)).data?.global.archivedSessionIds ?? [];
