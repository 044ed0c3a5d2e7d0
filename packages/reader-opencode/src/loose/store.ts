// The release that creates the database imports the loose files and leaves them behind. So they are read only for the
// sessions that no database has, and not at all while a database cannot be read.
import { join } from 'node:path';
import { type Files, filesUnder, mayExist, statOf } from '@turntail/core/jsonl';
import type { Listing, Scan, Settings, Store, Transcript } from '@turntail/core/provider';
import type { Agent } from '../agents.ts';
import { idsIn, isRecordId, StorageFolder } from './folder.ts';
import { LooseSession } from './session.ts';
import { openTranscript } from './transcript.ts';

/** The store of an agent's databases, with the sessions that are only in loose files. */
export function withLooseFiles(databases: Store, agent: Agent, settings: Settings): Store {
  const files = filesUnder(settings.confinedTo);
  const storages = settings.roots.map((root) => new StorageFolder(join(root, 'storage'), files, settings.bounds));

  /** The sessions in every project's folder, or those with one id. */
  function* sessions(scan: Scan, wanted?: string): Generator<LooseSession> {
    for (const storage of storages) {
      for (const folder of projectsIn(files, storage, scan)) {
        const pathOf = (id: string) => join(folder, `${id}.json`);
        const ids = wanted === undefined ? idsIn(files, folder, scan) : [wanted].filter((id) => mayExist(pathOf(id)));
        for (const id of ids) yield new LooseSession(agent, storage, id, pathOf(id));
      }
    }
  }

  return {
    close: () => databases.close?.(),
    async *list(query, scan) {
      const checked = notingProblems(scan);
      const imported = new Set<string>();
      for await (const listing of databases.list(query, checked)) {
        imported.add(listing.key);
        yield listing;
      }
      // A session's subagents were imported with it.
      if (checked.hasProblem || (query.parent && (await databases.open({ id: query.parent }, scan)))) return;
      for (const session of sessions(scan)) {
        if (!imported.has(session.id) && session.id.startsWith(query.idPrefix ?? '')) yield listingOf(session);
      }
    },
    async open(target, scan) {
      const checked = notingProblems(scan);
      const found = await databases.open(target, checked);
      if (found || checked.hasProblem || !('id' in target) || !isRecordId(target.id)) return found;
      const [session] = sessions(scan, target.id);
      return session && untilImported(await openTranscript(session, settings, scan), databases);
    },
  };
}

function projectsIn(files: Files, storage: StorageFolder, scan: Scan): string[] {
  const folder = join(storage.path, 'session');
  // Most stores have no such folder, and a `stat` is the cheapest way to see that.
  const projects = mayExist(folder) ? files.list(folder, scan).filter(({ isFolder }) => isFolder) : [];
  return projects.map(({ name }) => join(folder, name)).sort();
}

/** A scan that reports as the given one does, and remembers whether it has. */
function notingProblems(scan: Scan): Scan & { hasProblem: boolean } {
  const checked: Scan & { hasProblem: boolean } = {
    ...scan,
    hasProblem: false,
    report(problem) {
      checked.hasProblem = true;
      scan.report(problem);
    },
  };
  return checked;
}

function listingOf(session: LooseSession): Listing {
  const { id, path, storage } = session;
  const writtenAt = () => Math.max(...[path, storage.messageFolder(id)].map((each) => statOf(each)?.mtimeMs ?? 0));
  const updatedAt = writtenAt();
  return {
    key: id,
    path,
    updatedAt,
    activity: async (scan) => (await session.branch(scan)).updatedAt,
    describe: (scan) => session.describe(scan),
    isCurrent: () => writtenAt() === updatedAt,
  };
}

/** A transcript of loose files that moves on to the database, once that has the session. */
function untilImported(loose: Transcript, databases: Store): Transcript {
  let current = loose;
  return {
    id: loose.id,
    get paths() {
      return current.paths;
    },
    get spend() {
      return current.spend;
    },
    describe: (scan) => current.describe(scan),
    walk: (scan, from) => current.walk(scan, from),
    seal: (position) => current.seal(position),
    plan: async (scan) => current.plan?.(scan),
    revision: async (scan) => current.revision?.(scan),
    fingerprint: async (scan, at) => current.fingerprint?.(scan, at),
    watchEdits: async (scan) => current.watchEdits?.(scan),
    async refresh(scan, floor) {
      const imported = current === loose ? await databases.open({ id: loose.id }, scan) : undefined;
      if (!imported) return current.refresh(scan, floor);
      current = imported;
      return { type: 'rewritten' };
    },
  };
}
