import { assemble, type Description, type Scan, type Settings, type Transcript } from '@turntail/core/provider';
import type { Database, Databases } from './databases.ts';
import { sessionDeleted } from './errors.ts';
import { planShortcuts } from './plan-shortcuts.ts';
import type { SessionSource, SqliteFormat, SqliteSession } from './provider.ts';
import type { Snapshot } from './snapshot.ts';
import { watchSession } from './watch.ts';

/** What the sessions of one reader share. */
export interface Context<S extends SqliteSession> {
  provider: SqliteFormat<S>;
  settings: Settings;
  databases: Databases;
}

function sourceOf<S extends SqliteSession>(context: Context<S>, database: Database, id: string): SessionSource<S> {
  const { provider, settings, databases } = context;
  const session = (snapshot: Snapshot) => provider.find(snapshot, id) ?? sessionDeleted(database.path, id);
  return { id, database, databases, settings, session };
}

/** A session's whole description. */
export function describe<S extends SqliteSession>(
  context: Context<S>,
  database: Database,
  session: S,
  scan: Scan,
): Description | Promise<Description> {
  return context.provider.describe?.(session, sourceOf(context, database, session.id), scan) ?? session;
}

/** The transcript of the session that an id names, if the database holds it. */
export async function openTranscript<S extends SqliteSession>(
  context: Context<S>,
  database: Database,
  anyId: string,
  scan: Scan,
): Promise<Transcript | undefined> {
  const { provider, settings, databases } = context;
  const found = await database.read(scan, (snapshot) => provider.find(snapshot, anyId));
  if (!found) return undefined;
  const { id } = found;

  async function attach(database: Database, scan: Scan) {
    const source = sourceOf(context, database, id);
    const queries = provider.open(source);
    const state = (snapshot: Snapshot) => {
      const session = source.session(snapshot);
      return queries.state?.(snapshot, session) ?? {};
    };
    const watch = (await watchSession(database, { ...queries, state }, scan)) ?? sessionDeleted(database.path, id);
    return { database, source, queries, watch };
  }

  let current = await attach(database, scan);
  const plan = (scan: Scan) => {
    const { database, queries } = current;
    return queries.findPlan?.(scan) ?? database.read(scan, (snapshot) => queries.plan?.(snapshot));
  };

  return {
    id,
    get paths() {
      return current.watch.paths;
    },
    seal: (position) => current.watch.seal(position),
    revision: async (scan) => current.watch.revision?.(scan),
    fingerprint: async (...args) => current.watch.fingerprint?.(...args),
    plan: (current.queries.plan ?? current.queries.findPlan) && plan,
    get planShortcuts() {
      const { database, queries } = current;
      const { planMarkers } = provider;
      return queries.planRows && planMarkers && planShortcuts(database, queries.planRows, planMarkers, settings.bounds);
    },
    approval: async (scan) => current.queries.approval?.(scan),
    get spend() {
      return current.queries.spend;
    },
    async describe(scan) {
      const { database, source } = current;
      return describe(context, database, await database.read(scan, source.session), scan);
    },
    async directory(scan) {
      const { database, source } = current;
      const session = await database.read(scan, source.session);
      return session.cwd ?? (await describe(context, database, session, scan)).cwd;
    },
    walk(scan, from) {
      const { queries } = current;
      if ('walk' in queries) return queries.walk(scan, from);
      return assemble(queries.parts(scan, from ?? { at: Infinity }), settings, scan, from !== undefined);
    },
    async watchEdits(scan) {
      await current.watch.watchEdits?.(scan);
      // A reader that revises edits compares with what it saw at the last one, so it is shown one now.
      await current.queries.reviseEdit?.({ type: 'edited', at: -Infinity }, scan);
    },
    async refresh(scan, floor) {
      const { database, queries, watch } = current;
      const path = provider.replacement?.(database.path) ?? database.path;
      if (path !== database.path) {
        current = await attach(databases.at(path), scan);
        return { type: 'rewritten' };
      }
      const change = await watch.refresh(scan, floor);
      return change?.type === 'edited' && queries.reviseEdit ? queries.reviseEdit(change, scan) : change;
    },
  };
}
