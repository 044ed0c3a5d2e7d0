import { HistoryError } from '@turntail/core';
import {
  type Description,
  inDirectory,
  quietScan,
  type Scan,
  type Settings,
  type Store,
  type Transcript,
} from '@turntail/core/provider';
import {
  type Database,
  findInAny,
  openDatabases,
  report,
  type Snapshot,
  selectStamps,
  type Watched,
  watchSession,
} from '@turntail/sqlite';
import { decode } from './decode.ts';
import { readPrompt } from './entries.ts';
import { locate } from './locate.ts';
import { firstMessages } from './rows.ts';
import { checkLayouts, findSession, listSessions, requireSession, type StoredSession, stateOf } from './sessions.ts';
import { walk } from './walk.ts';

/** What 1.x calls a session until the model has named it. */
const PLACEHOLDER = /^(New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z$/;

/** The sessions in every database under the roots. One that cannot be read does not hide the others. */
export function connect(settings: Settings): Store {
  const databases = openDatabases(settings);
  const databasesOf = (scan: Scan): Database[] =>
    settings.roots.flatMap((root) => locate(root, databases.files, scan)).map(databases.at);

  return {
    async *list({ cwd, descendants, subagents }, scan) {
      for (const database of databasesOf(scan)) {
        try {
          for await (const session of listSessions(database, scan)) {
            const isWanted =
              (subagents || !session.parent_id) && (!cwd || inDirectory(session.directory, cwd, descendants));
            const read = () => database.read(scan, (snapshot) => describe(snapshot, session, settings, scan));
            // One that is not wanted is still listed, so that its stale 1.x copy is not.
            yield {
              key: session.id,
              updatedAt: session.time_updated ?? 0,
              describe: isWanted ? read : () => undefined,
            };
          }
        } catch (error) {
          report(error, scan);
        }
      }
    },
    async open(target, scan) {
      if ('path' in target) {
        const message = 'One OpenCode database holds every session. Pass a session id, and the path in roots.';
        throw new HistoryError('invalid_argument', message);
      }
      return findInAny(databasesOf(scan), scan, (database) => openTranscript(database, target.id, settings, scan));
    },
    close: databases.close,
  };
}

async function openTranscript(
  database: Database,
  id: string,
  settings: Settings,
  scan: Scan,
): Promise<Transcript | undefined> {
  const watched: Watched = {
    state(snapshot) {
      checkLayouts(snapshot, database.path);
      const session = findSession(snapshot, id);
      return session && stateOf(snapshot, session);
    },
    stamps: (snapshot, floor, ceiling) =>
      selectStamps(snapshot, requireSession(snapshot, id).layout.stamps(snapshot), { session: id, floor, ceiling }),
  };
  const watch = await watchSession(database, watched, scan);
  if (!watch) return undefined;
  return {
    id,
    ...watch,
    describe: (call) =>
      database.read(call, (snapshot) => describe(snapshot, requireSession(snapshot, id), settings, call)),
    walk: (call, from) => walk({ database, id, bounds: settings.bounds }, settings, call, from),
  };
}

function describe(snapshot: Snapshot, session: StoredSession, { bounds }: Settings, scan: Scan): Description {
  let title = PLACEHOLDER.test(session.title ?? '') ? undefined : session.title;
  for (const stored of title ? [] : firstMessages(snapshot, session, bounds)) {
    const decoded = decode(stored, quietScan(scan));
    title = decoded && readPrompt(decoded)?.text;
    if (title) break;
  }
  return {
    id: session.id,
    cwd: session.directory,
    title,
    createdAt: session.time_created,
    updatedAt: session.time_updated ?? 0,
    archived: Boolean(session.time_archived),
    parent: session.parent_id,
  };
}
