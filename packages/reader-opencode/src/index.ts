import type { Reader, ReaderOptions } from '@turntail/core';
import { defineSqliteReader, selectStamps } from '@turntail/sqlite';
import { locate, roots } from './locate.ts';
import { findSession, listSessions, stateOf } from './sessions.ts';
import { withTitle } from './titles.ts';
import { walk } from './walk.ts';

/** A reader of OpenCode 1.x and 2.x, in `$OPENCODE_DB` or under `~/.local/share/opencode`. */
export const opencode: (options?: ReaderOptions) => Reader = defineSqliteReader({
  id: 'opencode',
  name: 'OpenCode',
  variable: 'OPENCODE_DB',
  roots,
  locate,
  list: listSessions,
  find: findSession,
  describe: withTitle,
  open: ({ id, database, settings, session }) => ({
    state: stateOf,
    stamps: (snapshot, floor, ceiling) =>
      selectStamps(snapshot, session(snapshot).layout.stamps(snapshot), { session: id, floor, ceiling }),
    walk: (scan, from) => walk({ database, id, bounds: settings.bounds }, settings, scan, from),
  }),
});
