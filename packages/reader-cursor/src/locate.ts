import { basename, dirname, join, parse } from 'node:path';
import type { SessionFilter } from '@turntail/core';
import type { Folders } from '@turntail/core/jsonl';
import { folderMayHold, type Place } from '@turntail/core/provider';

const TRANSCRIPTS = 'agent-transcripts';
const SUBAGENTS = 'subagents';

/** The folder that holds `projects`, then the command line's own, which holds `chats`. Normally they are one. */
export function roots({ home, env }: Place): string[] {
  const usual = join(home, '.cursor');
  const configured = env.CURSOR_CONFIG_DIR || (env.XDG_CONFIG_HOME && join(env.XDG_CONFIG_HOME, 'cursor'));
  return [env.CURSOR_DATA_DIR || usual, ...(configured ? [configured] : []), usual];
}

/** The transcripts under a root, which is `projects` or the folder above it. */
export function* locate(root: string, query: SessionFilter & { id?: string }, folders: Folders): Generator<string> {
  const projects = basename(root) === 'projects' ? root : join(root, 'projects');
  for (const { name, isFolder } of folders(projects)) {
    if (!isFolder || (query.cwd && !folderMayHold(name, query.cwd))) continue;
    yield* inProject(join(projects, name, TRANSCRIPTS), query, folders);
  }
}

function* inProject(folder: string, query: SessionFilter & { id?: string }, folders: Folders): Generator<string> {
  const items = folders(folder);
  const names = new Set(items.map(({ name }) => name));
  const isNested = (id: string) =>
    names.has(id) && folders(join(folder, id)).some(({ name }) => name === `${id}.jsonl`);

  for (const { name, isFolder } of items) {
    const { name: id, ext } = parse(name);
    if (query.parent !== undefined && name !== query.parent) continue;
    if (isFolder) {
      yield join(folder, name, `${name}.jsonl`);
      if (query.subagents) yield* subagentsIn(join(folder, name, SUBAGENTS), query.id, folders);
    } else if (ext === '.jsonl' || (ext === '.txt' && !names.has(`${id}.jsonl`))) {
      // An upgrade leaves the older layout behind, and the newest one is the one that goes on.
      if (!isNested(id)) yield join(folder, name);
    }
  }
}

function subagentsIn(folder: string, id: string | undefined, folders: Folders): string[] {
  const names = id === undefined ? folders(folder).map(({ name }) => name) : [`${id}.jsonl`];
  return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(folder, name));
}

/** The folder of the project that a transcript belongs to, unless the file was copied out of the store. */
export function projectOf(path: string): string | undefined {
  const above = [dirname(path), dirname(dirname(path)), dirname(dirname(dirname(path)))];
  const transcripts = above.find((folder) => basename(folder) === TRANSCRIPTS);
  return transcripts && dirname(transcripts);
}

/** A transcript is named after its session, and a subagent's lies in a folder named after its parent. */
export function identify(path: string): { id: string; parent?: string } {
  const { dir, name } = parse(path);
  return { id: name, parent: basename(dir) === SUBAGENTS ? basename(dirname(dir)) : undefined };
}
