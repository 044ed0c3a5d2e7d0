import { basename, join, win32 } from 'node:path';
import { HistoryError, type SessionFilter } from '@turntail/core';
import { type Folders, filesUnder, SideFiles } from '@turntail/core/jsonl';
import { expandHome, folderMayHold, type Place, quote, type Scan } from '@turntail/core/provider';
import { sessionFolderIn } from './records.ts';

/** The creation time, then the id, which may itself hold underscores. */
const FILE_NAME = /^\d{4}-\d\d-\d\dT[^_]*_(.+)\.jsonl$/;
const NAMED_TIME = /^(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d)-(\d{3})Z_/;
/** A folder that Pi has named after a directory. One that a setting or a variable names may hold any directory's sessions. */
const PROJECT_FOLDER = /^--.*--$/s;
const SETTINGS = 'settings.json';

/** See `Provider.roots`. */
export type Report = Scan['report'];

/** The folder that an agent is set to use, if any, then its default one, which holds what came before. */
export function sessionFolders(home: string, agentFolder: string, override?: string, report?: Report): string[] {
  const agent = expandHome(agentFolder, home);
  const chosen = override || folderInSettings(join(agent, SETTINGS), report);
  return [...(chosen ? [chosen] : []), join(agent, 'sessions')];
}

function folderInSettings(path: string, report?: Report): string | undefined {
  const files = new SideFiles(filesUnder());
  // Damage to settings that name no folder hides no session.
  const parse = (text: string): unknown => (text.includes('sessionDir') ? JSON.parse(text) : {});
  const folder = files.read(path, (settings) => sessionFolderIn(settings) ?? '', { parse });
  const code = files.errors.get(path)?.code;
  if (!code) return folder;
  const message =
    `${quote(path)} cannot be read, so the sessions in any folder that it names are missing. ` +
    'Repair it and make the reader again, or give that folder in roots.';
  report?.(Object.assign(new HistoryError(code, message), { sideFile: SETTINGS }));
  return undefined;
}

/** Where Pi keeps its sessions. */
export function roots({ home, env }: Place, report?: Report): string[] {
  const agent = env.PI_CODING_AGENT_DIR || join(home, '.pi', 'agent');
  return sessionFolders(home, agent, env.PI_CODING_AGENT_SESSION_DIR, report);
}

/** The session files under a root: an agent folder, a folder with one for each project, or a flat one. */
export function* locate(root: string, query: SessionFilter & { id?: string }, folders: Folders): Generator<string> {
  const ending = `${query.id ?? ''}.jsonl`;
  const inRoot = folders(root);
  const isAbove = inRoot.some(({ name, isFolder }) => isFolder && name === 'sessions');
  const sessions = isAbove ? join(root, 'sessions') : root;

  for (const { name, isFolder } of isAbove ? folders(sessions) : inRoot) {
    const path = join(sessions, name);
    if (name.endsWith(ending)) yield path;
    if (!isFolder || (query.cwd && PROJECT_FOLDER.test(name) && !folderMayHold(name, query.cwd))) continue;
    for (const file of folders(path)) if (file.name.endsWith(ending)) yield join(path, file.name);
  }
}

/** A session's id is in its file's name, unless the person chose the path. */
export const identify = (path: string): { id?: string } => ({ id: FILE_NAME.exec(basename(path))?.[1] });

/** Implements `createdAt`. A name has hyphens in place of a time's colons and point. */
export function createdAt(path: string): string | undefined {
  const [, hour, minute, second, millisecond] = NAMED_TIME.exec(basename(path)) ?? [];
  return hour && `${hour}:${minute}:${second}.${millisecond}Z`;
}

/** The id of the session that a header names by its path, on any system. Oh My Pi sometimes gives the id itself. */
export const sessionNamedBy = (reference: string): string | undefined =>
  /[\\/]|\.jsonl$/.test(reference) ? FILE_NAME.exec(win32.basename(reference))?.[1] : reference;

/** Makes a provider's `resume`. It names the file, since an id is looked for only in the folders that the agent is set to use. */
export const resumeBy =
  (...command: string[]) =>
  (_id: string, [path]: readonly string[]): string[] | undefined =>
    path ? [...command, path] : undefined;
