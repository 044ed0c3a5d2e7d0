import { dirname, join } from 'node:path';
import type { Reader, ReaderOptions } from '@turntail/core';
import { mayExist } from '@turntail/core/jsonl';
import { defineSqliteReader } from '@turntail/sqlite';
import { describe, findThread, listSubagents, listThreads, threadQueries, threadStamps } from './sessions.ts';

/** The upgrade copies `state.sqlite` once and leaves it behind, frozen, so the first that exists is the only one read. */
const FILES = ['statev2.sqlite', 'state.sqlite'];

const databaseIn = (folder: string): string | undefined => FILES.map((name) => join(folder, name)).find(mayExist);

/** A reader of T3 Code's threads, under `$T3CODE_HOME` or `~/.t3`. */
export const t3: (options?: ReaderOptions) => Reader = defineSqliteReader({
  id: 't3',
  name: 'T3 Code',
  aliases: ['t3code'],
  variable: 'T3CODE_HOME',
  // Development builds keep their threads apart.
  roots: ({ home, env }) => ['userdata', 'dev'].map((folder) => join(env.T3CODE_HOME || join(home, '.t3'), folder)),
  // It records only the size of the context. What was billed is in the store of the agent that it runs.
  keepsNoCounts: true,
  topFolders: ['attachments'],
  locate: (root) => [databaseIn(root) ?? []].flat(),
  replacement: (path) => databaseIn(dirname(path)),
  list: listThreads,
  children: listSubagents,
  find: findThread,
  sessionStamps: threadStamps,
  describe,
  open: threadQueries,
});
