import type { Reader, ReaderOptions } from '@turntail/core';
import { fileStore } from '@turntail/core/jsonl';
import { defineReader, joinStores } from '@turntail/core/provider';
import { sqliteStore } from '@turntail/sqlite';
import { database } from './database.ts';
import { legacyFiles } from './legacy-files.ts';
import { agent } from './locate.ts';

/**
 * A reader of every OpenClaw agent's sessions, under `$OPENCLAW_STATE_DIR` or `~/.openclaw`. An upgraded machine can have
 * both a database and the older files, and a file is read only if the database lacks its id.
 */
export const openclaw: (options?: ReaderOptions) => Reader = defineReader({
  ...agent,
  connect: (settings) =>
    joinStores(sqliteStore(database, settings), fileStore(legacyFiles, settings), /\.jsonl(\.[^/\\]*)?$/),
});
