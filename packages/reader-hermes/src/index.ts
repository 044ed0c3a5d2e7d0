import type { Reader, ReaderOptions } from '@turntail/core';
import { defineSqliteReader } from '@turntail/sqlite';
import { keepLedgers } from './ledger.ts';
import { locate, resume, roots } from './locate.ts';
import { queriesFor } from './queries.ts';
import { describe, findConversation, listConversations, listSubagents } from './sessions.ts';
import { conversationQueries } from './transcript.ts';

/** A reader of Hermes Agent's sessions, in every profile under `$HERMES_HOME` or `~/.hermes`. */
export const hermes: (options?: ReaderOptions) => Reader = (options) => {
  // Each reader has its own ledgers, since what they hold depends on its bounds and connections.
  const ledgers = keepLedgers();
  return defineSqliteReader({
    id: 'hermes',
    name: 'Hermes',
    aliases: ['hermesagent'],
    variable: 'HERMES_HOME',
    roots,
    topFolders: ['profiles'],
    resume,
    locate,
    list: listConversations,
    children: listSubagents,
    find: findConversation,
    sessionStamps: (snapshot) => queriesFor(snapshot).sessionStamps,
    describe: ({ chain }, { database }, scan) => database.read(scan, (snapshot) => describe(snapshot, chain)),
    open: (source) => conversationQueries(source, ledgers),
  })(options);
};
