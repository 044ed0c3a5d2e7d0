import type { Reader, ReaderOptions } from '@turntail/core';
import { defineReader } from '@turntail/core/provider';
import { sqliteStore } from '@turntail/sqlite';
import { type Agent, KILO, OPENCODE } from './agents.ts';
import { databaseFormat } from './database.ts';
import { withLooseFiles } from './loose/store.ts';

function define(agent: Agent): (options?: ReaderOptions) => Reader {
  const format = databaseFormat(agent);
  return defineReader({
    ...format,
    connect: (settings) => withLooseFiles(sqliteStore(format, settings), agent, settings),
  });
}

/** A reader of OpenCode 1.x and 2.x, in `$OPENCODE_DB` or under `~/.local/share/opencode`. */
export const opencode: (options?: ReaderOptions) => Reader = define(OPENCODE);

/** A reader of Kilo's command line and editor extension, in `$KILO_DB` or under `~/.local/share/kilo`. */
export const kilo: (options?: ReaderOptions) => Reader = define(KILO);
