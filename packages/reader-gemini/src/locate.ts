// A session is `<root>/tmp/<project>/chats/session-<minute>-<start of its id>.jsonl`, and its subagents lie in `chats/<id>`.
import { basename, dirname, join, parse } from 'node:path';
import { type Candidate, type Folders, type Lookup, type Query, recordedId } from '@turntail/core/jsonl';
import { inDirectory, type Place } from '@turntail/core/provider';

const SESSION_FILE = /^session-.*\.jsonl?$/;
/** How much of an id is in the name of its file. */
const NAMED_LENGTH = 8;

/** The file in a project's folder that holds its directory. */
export const PROJECT_ROOT = '.project_root';

/** Whether a project's folder is named by the SHA-256 of its directory, as in 0.22. */
export const isHashed = (project: string): boolean => /^[0-9a-f]{64}$/.test(basename(project));

/** `GEMINI_CLI_HOME` stands for the home folder. The second root is that of a run in the macOS sandbox. */
export function roots({ home, env }: Place): string[] {
  const base = env.GEMINI_CLI_HOME || home;
  return [join(base, '.gemini'), join(base, '.cache', '.gemini')];
}

const isSubagent = (path: string): boolean => basename(dirname(dirname(path))) === 'chats';

/** The folder of the project that a session's file belongs to. */
export const projectOf = (path: string): string => dirname(dirname(isSubagent(path) ? dirname(path) : path));

/** Only a subagent's path has its whole id. */
export const identify = (path: string): { id?: string; parent?: string } =>
  isSubagent(path) ? { id: parse(path).name, parent: basename(dirname(path)) } : {};

/** A resume copies a document to a log beside it, and goes on there. */
export const sidecars = (path: string): string[] => (path.endsWith('.json') ? [`${path}l`] : []);

/** The files under a root that may be sessions. */
export async function locate(root: string, query: Query, folders: Folders, lookup: Lookup): Promise<Candidate[]> {
  const found: Candidate[] = [];
  /** The sessions that were met, by their files' stems. An upgrade leaves the hashed folder and the document behind. */
  const stems = new Set<string>();
  const projects = folders(join(root, 'tmp')).flatMap(({ name, isFolder }) =>
    isFolder ? join(root, 'tmp', name) : [],
  );
  for (const project of projects.sort((a, b) => Number(isHashed(a)) - Number(isHashed(b)))) {
    const cwd = query.cwd && lookup.files.readText(join(project, PROJECT_ROOT))?.trim();
    if (query.cwd && cwd && !inDirectory(cwd, query.cwd, query.descendants)) continue;

    const chats = join(project, 'chats');
    const items = folders(chats);
    const names = items.map(({ name }) => name).filter((name) => SESSION_FILE.test(name));
    const sessions: string[] = [];
    for (const name of names.sort().reverse()) {
      const stem = parse(name).name;
      if (!stems.has(stem)) sessions.push(join(chats, name));
      stems.add(stem);
    }
    for (const path of query.parent === undefined ? sessions : []) {
      await lookup.scan.pause();
      const id = idAt(path, query, lookup);
      if (id !== undefined) found.push({ path, id });
    }
    for (const { name: parent, isFolder } of query.subagents ? items : []) {
      if (!isFolder || (query.parent ?? parent) !== parent) continue;
      for (const { name } of folders(join(chats, parent))) {
        if (name.endsWith('.jsonl')) found.push({ path: join(chats, parent, name) });
      }
    }
  }
  return found;
}

/** Whether a file's name allows that it is the session with this id. */
export const mayHoldId = (path: string, id: string): boolean =>
  parse(path).name.endsWith(`-${id.slice(0, NAMED_LENGTH)}`);

/** The id of a session's file, which is in its header, unless its name shows that it is not the one wanted. */
function idAt(path: string, { id: wanted }: Query, { files }: Lookup): string | undefined {
  const stem = parse(path).name;
  if (wanted !== undefined && wanted !== stem && !mayHoldId(path, wanted)) return undefined;
  return recordedId(files, path, 'sessionId', wanted);
}
