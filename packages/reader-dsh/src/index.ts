import type { Reader, ReaderOptions } from '@turntail/core';
import { defineReader } from '@turntail/core/provider';
import { roots } from './locate.ts';
import { connect } from './store.ts';

/** A reader of DeepSeek Harness's sessions, under `$DSH_HOME` or `~/.dsh`. */
export const dsh: (options?: ReaderOptions) => Reader = defineReader({
  id: 'dsh',
  name: 'DeepSeek Harness',
  aliases: ['deepseekharness'],
  variable: 'DSH_HOME',
  roots,
  topFolders: ['sessions'],
  connect,
});
