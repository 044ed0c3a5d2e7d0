import type { Reader, ReaderOptions } from '@turntail/core';
import { defineReader } from '@turntail/core/provider';
import { roots } from './locate.ts';
import { connect } from './store.ts';

/** A reader of OpenCode 1.x and 2.x, in `$OPENCODE_DB` or under `~/.local/share/opencode`. */
export const opencode: (options?: ReaderOptions) => Reader = defineReader({
  id: 'opencode',
  name: 'OpenCode',
  variable: 'OPENCODE_DB',
  roots,
  connect,
});
