// A session is `<root>/projects/<directory>/chats/<id>.jsonl`, and its subagents lie in `subagents/<id>` beside `chats`.
import { basename, dirname, join, parse } from 'node:path';
import { type Candidate, type Folders, isPlainName, type Lookup, type Query, recordedId } from '@turntail/core/jsonl';
import { expandHome, folderMayHold, type Place } from '@turntail/core/provider';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const SUBAGENT = 'agent-';
const ARCHIVE = 'archive';
const DOCUMENT = /^session-.*\.json$/;
/** How much of an id is in the name of a document. */
const NAMED_LENGTH = 8;

/** Sessions go to the runtime folder while that is set. Those from before it was stay in the other. */
export const roots = ({ home, env }: Place): string[] =>
  [env.QWEN_RUNTIME_DIR || [], env.QWEN_HOME || join(home, '.qwen')].flat().map((root) => expandHome(root, home));

/** The id of a subagent's session. Its own id repeats the id of its call, which some models use again in each session. */
export const subagentId = (session: string, agent: string): string => `${session}:${agent.replace(/[^\w-]/g, '_')}`;

/** Whether a file is a subagent's. */
export const isSubagent = (path: string): boolean =>
  basename(path).startsWith(SUBAGENT) && basename(dirname(dirname(path))) === 'subagents';

/** Whether a session has been archived. */
export const isArchived = (path: string): boolean => basename(dirname(path)) === ARCHIVE;

/** The file that says what a subagent is, and which call launched it. */
export const metaFileOf = (path: string): string => path.replace(/\.jsonl$/, '.meta.json');

/** Only a subagent has a file beside its own that we read. */
export const sidecars = (path: string): string[] => (isSubagent(path) ? [metaFileOf(path)] : []);

/** A session's file is named after it. A subagent's parent may be another subagent, so its sidecar names that. */
export function identify(path: string): { id?: string } {
  const stem = parse(path).name;
  if (isSubagent(path)) return { id: subagentId(basename(dirname(path)), stem.slice(SUBAGENT.length)) };
  return { id: UUID.test(stem) ? stem : undefined };
}

/** The files under a root that may be sessions. */
export function* locate(root: string, query: Query, folders: Folders, lookup: Lookup): Generator<string | Candidate> {
  const [session = '', agent] = query.id?.split(':') ?? [];
  if (query.id !== undefined && !isPlainName(session)) return;

  for (const { name, isFolder } of folders(join(root, 'projects'))) {
    if (!isFolder || (query.cwd && !folderMayHold(name, query.cwd))) continue;
    const project = join(root, 'projects', name);
    if (agent !== undefined) yield join(project, 'subagents', session, `${SUBAGENT}${agent}.jsonl`);
    else if (query.parent === undefined) yield* sessionsIn(join(project, 'chats'), query, folders);
    if (query.subagents && query.id === undefined) yield* subagentsIn(join(project, 'subagents'), query, folders);
  }
  if (agent === undefined && query.parent === undefined) yield* documentsIn(join(root, 'tmp'), query, folders, lookup);
}

function* sessionsIn(chats: string, { id }: Query, folders: Folders): Generator<string> {
  if (id !== undefined) return yield* [join(chats, `${id}.jsonl`), join(chats, ARCHIVE, `${id}.jsonl`)];
  for (const { name } of folders(chats)) {
    if (name === ARCHIVE && !isArchived(join(chats, name))) yield* sessionsIn(join(chats, name), {}, folders);
    // Files such as `<id>.ledger.jsonl` lie here too.
    else if (/^[^.]+\.jsonl$/.test(name)) yield join(chats, name);
  }
}

function* subagentsIn(folder: string, { parent }: Query, folders: Folders): Generator<string> {
  const wanted = parent?.split(':')[0];
  for (const { name: session, isFolder } of folders(folder)) {
    if (!isFolder || (wanted ?? session) !== session) continue;
    for (const { name } of folders(join(folder, session))) {
      if (name.startsWith(SUBAGENT) && name.endsWith('.jsonl')) yield join(folder, session, name);
    }
  }
}

/** The sessions of 0.1, in `<SHA-256 of the directory>/chats`. A file's name has only the start of its id. */
function* documentsIn(
  folder: string,
  { id: wanted }: Query,
  folders: Folders,
  { files }: Lookup,
): Generator<Candidate> {
  for (const { name: project, isFolder } of folders(folder)) {
    for (const { name } of isFolder ? folders(join(folder, project, 'chats')) : []) {
      const [path, stem] = [join(folder, project, 'chats', name), parse(name).name];
      const mayBeWanted = wanted === undefined || wanted === stem || stem.endsWith(`-${wanted.slice(0, NAMED_LENGTH)}`);
      if (!DOCUMENT.test(name) || !mayBeWanted) continue;
      const id = recordedId(files, path, 'sessionId', wanted);
      if (id !== undefined) yield { path, id };
    }
  }
}
