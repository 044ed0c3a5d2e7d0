import { join, resolve } from 'node:path';
import { HistoryError } from '@turntail/core';
import { type Folders, mayExist, statOf } from '@turntail/core/jsonl';
import { type Place, quote, type Scan } from '@turntail/core/provider';
import type { Agent } from './agents.ts';

/** The data folder, which is the same on Linux, macOS and Windows, or the one database that the agent's variable names. */
export function roots({ id, variable }: Agent, { home, env }: Place): string[] {
  const folder = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), id);
  const database = env[variable];
  return [database ? resolve(folder, database) : folder];
}

/** The databases at a root, which is a data folder or a database. The release's comes first. */
export function locate(
  agent: Agent,
  root: string,
  { folders, report }: { folders: Folders; report: Scan['report'] },
): string[] {
  const isDatabase = statOf(root)?.isFile();
  const names = isDatabase ? [] : folders(root).map(({ name }) => name);
  const isRelease = (name: string) => Number(name === `${agent.id}.db`);
  const inFolder = names
    .filter((name) => agent.databases.test(name))
    .sort()
    .reverse();
  const paths = isDatabase
    ? [root]
    : inFolder.sort((a, b) => isRelease(b) - isRelease(a)).map((name) => join(root, name));

  // The first releases had a folder for each project, with records of another shape.
  if (names.includes('project') && !paths.length && !mayExist(join(root, 'storage', 'session'))) {
    const advice = `Start a current ${agent.name} once, which imports them.`;
    const message = `${quote(root)} keeps its sessions in a folder for each project, which is not supported. ${advice}`;
    report(new HistoryError('unsupported_format', message));
  }
  // An empty file is about to be put in WAL mode, and OpenCode 1.x exits if anyone has a lock on it just then.
  return paths.filter((path) => statOf(path)?.size !== 0);
}
