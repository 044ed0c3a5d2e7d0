import type { Reader, ReaderOptions } from '@turntail/core';
import { fileStore } from '@turntail/core/jsonl';
import { defineReader, joinStores } from '@turntail/core/provider';
import { sqliteStore } from '@turntail/sqlite';
import { database } from './database.ts';
import { legacyFiles } from './legacy-files.ts';
import { agent } from './locate.ts';

/**
 * A reader of Goose's sessions, under `$GOOSE_PATH_ROOT` or Goose's data folder. Goose imports its older files into the
 * database and leaves them behind, so a file is read only if the database lacks its id.
 */
export const goose: (options?: ReaderOptions) => Reader = defineReader({
  ...agent,
  connect: (settings) => joinStores(sqliteStore(database, settings), fileStore(legacyFiles, settings), /\.jsonl$/),
});
