import { basename, dirname, join, sep } from 'node:path';
import { HistoryError } from '@turntail/core';
import { type Folders, isPlainName, type Query, statOf } from '@turntail/core/jsonl';
import { appDataFolders, folderMayHold, type Place, quote } from '@turntail/core/provider';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const SUBAGENT = 'agent-';
/** Where Claude Desktop keeps a configuration folder for each session of a local agent. */
const DESKTOP_SESSIONS = 'local-agent-mode-sessions';
/** How deep the folders below `subagents`, and those below Claude Desktop's sessions, are searched. */
const MAX_DEPTH = 4;

/** A folder that is named after an absolute path. `CLAUDE_CODE_PROJECT_DIR_NAME` can give one any other name. */
const NAMED_AFTER_PATH = /^(-|[a-z]--)/i;
/** A transcript that the agent has replaced, and no longer offers. */
const SET_ASIDE = /\.(orphaned|superseded)-/;
/** The files of requests that the agent makes for itself. They hold a copy of the conversation, directions and summaries. */
const INTERNAL_AGENT =
  /^agent-a(compact|reactive-compact|side_question|prompt_suggestion|speculation|agent_summary|away_summary|session_memory|extract_memories|auto_dream|magic_docs)-/;

/** The session id of a subagent is its file's stem. */
export const subagentId = (agentId: string): string => SUBAGENT + agentId;

/** Claude Code's own folder. */
export const configFolder = ({ home, env }: Place): string => env.CLAUDE_CONFIG_DIR || join(home, '.claude');

/** The folder that holds a folder for each project, then Claude Desktop's folders. */
export const roots = (place: Place): string[] => [
  join(configFolder(place), 'projects'),
  ...appDataFolders(place).map((data) => join(data, 'Claude', DESKTOP_SESSIONS)),
];

/**
 * The transcripts under a root, which is `projects`, the folder above it, or Claude Desktop's sessions.
 * With `inner`, that folder of each project holds transcripts too.
 */
export function* locate(root: string, query: Query, folders: Folders, inner?: string): Generator<string> {
  for (const [projects, items] of projectsFolders(root, folders)) {
    for (const { name, isFolder } of items) {
      if (!isFolder || (query.cwd && NAMED_AFTER_PATH.test(name) && !folderMayHold(name, query.cwd))) continue;
      yield* transcriptsIn(join(projects, name), query, folders);
      if (inner) yield* transcriptsIn(join(projects, name, inner), query, folders);
    }
  }
}

/** The folders that hold projects, each with what is in it. */
function projectsFolders(root: string, folders: Folders): [path: string, items: ReturnType<Folders>][] {
  if (basename(root) === DESKTOP_SESSIONS) {
    return desktopProjects(root, folders, MAX_DEPTH).map((path) => [path, folders(path)]);
  }
  const items = folders(root);
  const below = join(root, 'projects');
  return [items.some(({ name }) => name === 'projects') ? [below, folders(below)] : [root, items]];
}

/** A session's folder is `<account>/<organization>/local_<id>`, or one level deeper. */
function desktopProjects(folder: string, folders: Folders, depth: number): string[] {
  return folders(folder).flatMap(({ name, isFolder }) => {
    if (!isFolder || name === 'skills-plugin') return [];
    if (name.startsWith('local_')) return join(folder, name, '.claude', 'projects');
    return depth > 1 ? desktopProjects(join(folder, name), folders, depth - 1) : [];
  });
}

function* transcriptsIn(folder: string, query: Query, folders: Folders): Generator<string> {
  const { id, idPrefix = '', parent } = query;
  if (parent && !parent.startsWith(SUBAGENT)) return yield* childrenIn(folder, parent, folders);
  const subagents = query.subagents && SUBAGENT.startsWith(idPrefix.slice(0, SUBAGENT.length));
  if (id) yield join(folder, `${id}.jsonl`);
  if (id && !id.startsWith(SUBAGENT)) return;

  for (const { name, isFolder } of folders(folder)) {
    if (!id && isListed(name)) yield folder + sep + name;
    // A fork or a continuation copies the call but not the subagent's file, so any session's folder may hold it.
    if (isFolder && subagents) yield* subagentsIn(join(folder, name, 'subagents'), id, folders, MAX_DEPTH);
  }
}

/** The files that may be one session's subagents. Older releases kept those beside the session's own. */
function* childrenIn(folder: string, parent: string, folders: Folders): Generator<string> {
  if (!isPlainName(parent)) return;
  yield* subagentsIn(join(folder, parent, 'subagents'), undefined, folders, MAX_DEPTH);
  if (statOf(join(folder, `${parent}.jsonl`))) yield* subagentsIn(folder, undefined, folders, 0);
}

/** A workflow's agents lie in `workflows/<run>`, and a subagent's own can lie in a folder named after it. */
function* subagentsIn(folder: string, id: string | undefined, folders: Folders, depth: number): Generator<string> {
  for (const { name, isFolder } of folders(folder)) {
    if (isFolder && depth > 0) yield* subagentsIn(join(folder, name), id, folders, depth - 1);
    else if (id ? name === `${id}.jsonl` : name.startsWith(SUBAGENT) && isListed(name)) yield join(folder, name);
  }
}

const isListed = (name: string): boolean =>
  name.endsWith('.jsonl') && !SET_ASIDE.test(name) && !INTERNAL_AGENT.test(name);

/** Whether a file holds a request that the agent made for itself. */
export const isInternalAgent = (name: string): boolean => name.endsWith('.jsonl') && INTERNAL_AGENT.test(name);

/** Throws for the file of a request that the agent made for itself, which nobody saw. */
export async function checkIsConversation({ path }: { path: string }): Promise<boolean> {
  if (!INTERNAL_AGENT.test(basename(path))) return true;
  throw new HistoryError(
    'unsupported_format',
    `${quote(path)} is no conversation, but a request that the agent made for itself, such as a compaction. Read its parent session.`,
  );
}

/** A transcript is named after its session, and a subagent's lies under a folder named after its parent. */
export function identify(path: string): { id?: string; parent?: string } {
  const stem = basename(path, '.jsonl');
  if (!stem.startsWith(SUBAGENT)) return { id: UUID.test(stem) ? stem : undefined };
  const names = dirname(path)
    .split(sep)
    .slice(-MAX_DEPTH - 2);
  return { id: stem, parent: names[names.lastIndexOf('subagents') - 1] };
}

/** The name of a transcript's project folder, if that is named after a path. */
export function projectFolderOf(path: string): string | undefined {
  const names = dirname(path).split(sep);
  const name = names[names.lastIndexOf('projects') + 1];
  return name && NAMED_AFTER_PATH.test(name) ? name : undefined;
}

/** Whether a transcript is a subagent's. */
export const isSubagent = (path: string): boolean => basename(path).startsWith(SUBAGENT);

/** The folder of a transcript's session. Subagents share their top session's. */
export function sessionFolderOf(path: string): string {
  const names = dirname(path).split(sep);
  const at = names.findLastIndex((name, index) => name === 'subagents' && !names[index - 1]?.startsWith(SUBAGENT));
  return isSubagent(path) && at > 0 ? names.slice(0, at).join(sep) : join(dirname(path), basename(path, '.jsonl'));
}

/** The command that resumes a session. Claude Desktop's local agents each have a store that the command does not look in. */
export const resume = (id: string, [path = '']: readonly string[]): string[] | undefined =>
  path.split(sep).includes(DESKTOP_SESSIONS) ? undefined : ['claude', '--resume', id];
