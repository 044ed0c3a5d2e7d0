import { join } from 'node:path';
import type { Reader, ReaderOptions } from '@turntail/core';
import { defineReader } from '@turntail/core/provider';
import { connect } from './store.ts';

/** A reader of Antigravity's conversations, under `~/.gemini/antigravity-cli` and the desktop app's `~/.gemini/antigravity`. */
export const antigravity: (options?: ReaderOptions) => Reader = defineReader({
  id: 'antigravity',
  name: 'Antigravity',
  aliases: ['agy'],
  roots: ({ home }) => ['antigravity-cli', 'antigravity'].map((folder) => join(home, '.gemini', folder)),
  connect,
});
