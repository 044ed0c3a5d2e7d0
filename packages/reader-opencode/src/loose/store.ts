// The release that creates the database imports the loose files and leaves them behind.
import { join } from 'node:path';
import { type Files, filesUnder, mayExist, statOf } from '@turntail/core/jsonl';
import { joinStores, type Listing, type Scan, type Settings, type Store } from '@turntail/core/provider';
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

  return joinStores(databases, {
    *list({ idPrefix = '' }, scan) {
      for (const session of sessions(scan)) if (session.id.startsWith(idPrefix)) yield listingOf(session);
    },
    async open(target, scan) {
      const [session] = 'id' in target && isRecordId(target.id) ? sessions(scan, target.id) : [];
      return session && openTranscript(session, settings, scan);
    },
  });
}

function projectsIn(files: Files, storage: StorageFolder, scan: Scan): string[] {
  const folder = join(storage.path, 'session');
  // Most stores have no such folder, and a `stat` is the cheapest way to see that.
  const projects = mayExist(folder) ? files.list(folder, scan).filter(({ isFolder }) => isFolder) : [];
  return projects.map(({ name }) => join(folder, name)).sort();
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
