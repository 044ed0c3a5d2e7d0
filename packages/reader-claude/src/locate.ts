import { basename, dirname, join, sep } from 'node:path';
import type { SessionFilter } from '@turntail/core';
import type { Folders } from '@turntail/core/jsonl';
import { folderMayHold, type Place } from '@turntail/core/provider';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const SUBAGENT = 'agent-';

/** The session id of a subagent is its file's stem. */
export const subagentId = (agentId: string): string => SUBAGENT + agentId;

/** The folder that holds a folder for each project. */
export const roots = ({ home, env }: Place): string[] => [
  join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'projects'),
];

/** The transcripts under a root, which is `projects` or the folder above it. */
export function* locate(root: string, query: SessionFilter & { id?: string }, folders: Folders): Generator<string> {
  const { id, cwd } = query;
  const inRoot = folders(root);
  const isAbove = inRoot.some(({ name }) => name === 'projects');
  const projects = isAbove ? join(root, 'projects') : root;

  for (const project of isAbove ? folders(projects) : inRoot) {
    if (!project.isFolder || (cwd && !folderMayHold(project.name, cwd))) continue;
    const folder = join(projects, project.name);
    if (id) yield join(folder, `${id}.jsonl`);
    if (id && !id.startsWith(SUBAGENT)) continue;

    for (const { name, isFolder } of folders(folder)) {
      if (!id && name.endsWith('.jsonl')) yield folder + sep + name;
      if (!isFolder || !query.subagents) continue;
      // A fork or a continuation copies the call but not the subagent's file, so any session's folder may hold it.
      const subagents = join(folder, name, 'subagents');
      const names = id ? [`${id}.jsonl`] : folders(subagents).map((item) => item.name);
      for (const child of names)
        if (child.startsWith(SUBAGENT) && child.endsWith('.jsonl')) yield join(subagents, child);
    }
  }
}

/** A transcript is named after its session, and a subagent's lies in a folder named after its parent. */
export function identify(path: string): { id?: string; parent?: string } {
  const stem = basename(path, '.jsonl');
  if (!stem.startsWith(SUBAGENT)) return { id: UUID.test(stem) ? stem : undefined };
  const folder = dirname(path);
  return { id: stem, parent: basename(folder) === 'subagents' ? basename(dirname(folder)) : undefined };
}

/** Whether a transcript is a subagent's. */
export const isSubagent = (path: string): boolean => basename(path).startsWith(SUBAGENT);
