import type { Reader, ReaderOptions } from '@turntail/core';
import { defineSqliteReader } from '@turntail/sqlite';
import { describe, open } from './database.ts';
import { locate, roots } from './locate.ts';
import { childrenOf, findSession, listSessions } from './sessions.ts';

/** A reader of OpenCode 1.x and 2.x, in `$OPENCODE_DB` or under `~/.local/share/opencode`. */
export const opencode: (options?: ReaderOptions) => Reader = defineSqliteReader({
  id: 'opencode',
  name: 'OpenCode',
  variable: 'OPENCODE_DB',
  roots,
  resume: (id) => ['opencode', '--session', id],
  locate,
  list: listSessions,
  children: childrenOf,
  find: findSession,
  describe,
  open,
});
