import { join } from 'node:path';
import type { Reader, ReaderOptions } from '@turntail/core';
import { defineReader } from '@turntail/core/provider';
import { connect } from './store.ts';

/** A reader of T3 Code's threads, under `$T3CODE_HOME` or `~/.t3`. */
export const t3: (options?: ReaderOptions) => Reader = defineReader({
  id: 't3',
  name: 'T3 Code',
  aliases: ['t3code'],
  variable: 'T3CODE_HOME',
  // Development builds keep their threads apart.
  roots: ({ home, env }) => ['userdata', 'dev'].map((folder) => join(env.T3CODE_HOME || join(home, '.t3'), folder)),
  connect,
});
