// Where Oh My Pi keeps its sessions. A subagent's file lies in a folder that is named like its parent's file, at any depth.
import { basename, dirname, join } from 'node:path';
import type { Folders, Query } from '@turntail/core/jsonl';
import type { Place } from '@turntail/core/provider';
import { identify as identifySession, locate as locateSessions, type Report, sessionFolders } from './locate.ts';

/** How many levels of subagents Oh My Pi itself looks through. */
const MAX_DEPTH = 8;

/** The folder, beside `sessions`, that holds the images of all sessions. */
export const BLOBS = 'blobs';

/** An advisor watches a session and is nobody's subagent. */
const ADVISOR = '__advisor.';

/** The session id of a subagent, whose name is unique only under its parent. */
export const subagentId = (parent: string, name: string): string => `${parent}:${name}`;

/** The id of the session at a path, and its parent's if it is a subagent's. */
export function identify(path: string, depth = MAX_DEPTH): { id?: string; parent?: string } {
  const own = identifySession(path);
  const parent = own.id === undefined && depth > 0 ? identify(`${dirname(path)}.jsonl`, depth - 1).id : undefined;
  return parent ? { id: subagentId(parent, basename(path, '.jsonl')), parent } : own;
}

/** The session files under a root. A project's folder is named relative to home, so its name rules out no directory. */
export function* locate(root: string, query: Query, folders: Folders): Generator<string> {
  function* subagentsOf(path: string, depth: number): Generator<string> {
    const folder = path.slice(0, -'.jsonl'.length);
    for (const { name } of depth > 0 ? folders(folder) : []) {
      if (!name.endsWith('.jsonl') || (query.id === undefined && name.startsWith(ADVISOR))) continue;
      yield join(folder, name);
      yield* subagentsOf(join(folder, name), depth - 1);
    }
  }

  if (basename(root) === BLOBS) return;
  const [sessionPrefix = ''] = query.idPrefix?.split(':') ?? [];
  for (const path of locateSessions(root, { id: (query.id ?? query.parent)?.split(':')[0] }, folders)) {
    yield path;
    if (query.subagents && path.includes(sessionPrefix)) yield* subagentsOf(path, MAX_DEPTH);
  }
}

/** The folders that Oh My Pi may keep its sessions in, then those of their images. */
export function roots({ home, env }: Place, report?: Report): string[] {
  const profile = env.OMP_PROFILE || env.PI_PROFILE;
  const within = profile && profile !== 'default' ? join('profiles', profile) : '';
  const agent = env.PI_CODING_AGENT_DIR || join(home, env.PI_CONFIG_DIR || '.omp', within, 'agent');
  const data = !env.PI_CODING_AGENT_DIR && env.XDG_DATA_HOME && join(env.XDG_DATA_HOME, 'omp', within);
  return [
    ...(data ? [join(data, 'sessions')] : []),
    ...sessionFolders(home, agent, env.PI_CODING_AGENT_SESSION_DIR, report),
    ...(data ? [join(data, BLOBS)] : []),
    join(agent, BLOBS),
  ];
}
