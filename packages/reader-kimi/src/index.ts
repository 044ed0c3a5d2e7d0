import { join } from 'node:path';
import type { Reader, ReaderOptions } from '@turntail/core';
import { defineReader } from '@turntail/core/provider';
import { connect } from './store.ts';

/** A reader of Kimi Code's sessions, under `$KIMI_CODE_HOME` or `~/.kimi-code`. */
export const kimi: (options?: ReaderOptions) => Reader = defineReader({
  id: 'kimi',
  name: 'Kimi Code',
  aliases: ['kimicode'],
  variable: 'KIMI_CODE_HOME',
  roots: ({ home, env }) => [env.KIMI_CODE_HOME || join(home, '.kimi-code')],
  topFolders: ['sessions'],
  connect,
});
