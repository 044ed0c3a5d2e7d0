// How sessions are read from the database.
import { type Description, quietScan, type Scan } from '@turntail/core/provider';
import { type SessionQueries, type SessionSource, type SqliteProvider, selectStamps } from '@turntail/sqlite';
import type { Agent } from './agents.ts';
import { launchOf } from './launches.ts';
import { locate, roots } from './locate.ts';
import { planIn, planWrittenAt } from './plan.ts';
import { firstMessages, messagesBy, messagesOf } from './rows.ts';
import { childrenOf, findSession, listSessions, type StoredSession, sessionStamps, stateOf } from './sessions.ts';
import { spend } from './spend.ts';
import { firstPromptIn, isNamed } from './titles.ts';
import { type Conversation, walk } from './walk.ts';

/** An agent's names, and where and how its databases are read. */
export function databaseFormat(agent: Agent): SqliteProvider<StoredSession> {
  const { id, name, aliases, variable } = agent;
  return {
    id,
    name,
    aliases,
    variable,
    roots: (place) => roots(agent, place),
    topFolders: ['storage'],
    resume: (session) => [id, '--session', session],
    locate: (root, search) => locate(agent, root, search),
    list: listSessions,
    children: childrenOf,
    sessionStamps,
    find: findSession,
    describe: (session, source, scan) => describe(agent, session, source, scan),
    open: (source) => open(agent, source),
  };
}

/** A session with what its own row lacks: a title until the model has given one, and a subagent's call. */
async function describe(
  agent: Agent,
  session: StoredSession,
  { database, settings: { bounds } }: SessionSource<StoredSession>,
  scan: Scan,
): Promise<Description> {
  if (isNamed(session.title) && !session.parent) return session;
  return database.read(scan, (snapshot) => {
    const title = isNamed(session.title)
      ? session.title
      : firstPromptIn(firstMessages(snapshot, session, bounds), agent, scan);
    const parent = session.parent ? findSession(snapshot, session.parent) : undefined;
    const launch = parent && launchOf(session, messagesBy(snapshot, parent, Number(session.createdAt), bounds), scan);
    return { ...session, title, ...launch };
  });
}

/** How one session is read and followed. */
function open(agent: Agent, stored: SessionSource<StoredSession>): SessionQueries<StoredSession> {
  const { id, database, settings, session } = stored;
  const source = { database, id, bounds: settings.bounds };
  const conversation: Conversation = {
    agent,
    messages: (scan, from) => messagesOf(source, scan, from),
    children: (scan) => database.read(scan, (snapshot) => [...childrenOf(snapshot, id)]),
  };
  return {
    state: stateOf,
    stamps: (snapshot, floor, ceiling) =>
      selectStamps(snapshot, session(snapshot).layout.stamps(snapshot), { session: id, floor, ceiling }),
    walk: (scan, from) => walk(conversation, settings, scan, from),
    spend: (scan) => spend(stored, scan),
    async findPlan(scan) {
      const time = await database.read(scan, (snapshot) => planWrittenAt(snapshot, session(snapshot)));
      if (time === undefined) return undefined;
      return planIn(messagesOf(source, quietScan(scan), { at: time + 1, id: '' }), scan, settings.bounds);
    },
  };
}
