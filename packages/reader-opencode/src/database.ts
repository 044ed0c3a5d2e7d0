// How sessions are read from the database.
import { type Description, quietScan, type Scan } from '@turntail/core/provider';
import { type SessionQueries, type SessionSource, selectStamps } from '@turntail/sqlite';
import { launchOf } from './launches.ts';
import { planIn, planWrittenAt } from './plan.ts';
import { firstMessages, messagesBy, messagesOf } from './rows.ts';
import { childrenOf, findSession, type StoredSession, stateOf } from './sessions.ts';
import { spend } from './spend.ts';
import { firstPromptIn, isNamed } from './titles.ts';
import { type Conversation, walk } from './walk.ts';

/** A session with what its own row lacks: a title until the model has given one, and a subagent's call. */
export async function describe(
  session: StoredSession,
  { database, settings: { bounds } }: SessionSource<StoredSession>,
  scan: Scan,
): Promise<Description> {
  if (isNamed(session.title) && !session.parent) return session;
  return database.read(scan, (snapshot) => {
    const title = isNamed(session.title)
      ? session.title
      : firstPromptIn(firstMessages(snapshot, session, bounds), scan);
    const parent = session.parent ? findSession(snapshot, session.parent) : undefined;
    const launch = parent && launchOf(session, messagesBy(snapshot, parent, Number(session.createdAt), bounds), scan);
    return { ...session, title, ...launch };
  });
}

/** How one session is read and followed. */
export function open(stored: SessionSource<StoredSession>): SessionQueries<StoredSession> {
  const { id, database, settings, session } = stored;
  const source = { database, id, bounds: settings.bounds };
  const conversation: Conversation = {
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
