import { basename, dirname } from 'node:path';
import { Lookout } from '@turntail/core/jsonl';
import { assemble, type Change, type Scan, type Settings, type Transcript } from '@turntail/core/provider';
import { parts } from './entries.ts';
import { describe, type Facts, openSession, readFacts } from './facts.ts';
import { archivedIn, logIn, versionOf, workspaceOf } from './locate.ts';
import type { Access } from './log.ts';

/** The session that has a log at a path. It is followed into the file of a newer format. */
export async function openTranscript(
  { path, id: given }: { path: string; id?: string },
  access: Access,
  settings: Settings,
  opening: Scan,
): Promise<Transcript> {
  const { files } = access;
  let lookout: Lookout;

  /** The newest log of the session. A file under another name is a copy, and has no newer one. */
  function look(scan: Scan): string {
    lookout = new Lookout();
    lookout.add(workspaceOf(path));
    if (versionOf(basename(path)) === undefined) return path;
    lookout.add(dirname(path));
    return logIn(dirname(path), files, scan) ?? path;
  }

  let session = await openSession(look(opening), access, opening);
  let facts: Facts | undefined;
  let archived: string[] | undefined;
  const id = given ?? session.header?.id ?? basename(dirname(path));

  async function refreshLog(newest: string, scan: Scan): Promise<Change | undefined> {
    const change: Change | undefined =
      newest === session.log.path ? await session.log.refresh(scan) : { type: 'rewritten' };
    if (!change || (change.type === 'appended' && session.header)) return change;
    [session, facts] = [await openSession(newest, access, scan), undefined];
    return { type: 'rewritten' };
  }

  return {
    id,
    get paths() {
      return [session.log.path];
    },
    async describe(scan) {
      if (facts?.size !== session.log.size) facts = await readFacts(session.log, scan, facts);
      archived ??= archivedIn(workspaceOf(path), files);
      return describe(id, session, facts, archived);
    },
    walk: (scan, from) => assemble(parts(session.log, scan, from), settings, scan, from !== undefined),
    // Compressed bytes cannot be tested, so all of them are suspect.
    sift: async (scan, sieve, below) => session.log.sift?.(scan, sieve, below) ?? { clear: below, suspect: -1 },
    seal: (position) => session.log.seal(position),

    async refresh(scan) {
      if (!lookout.hasNews) return refreshLog(session.log.path, scan);
      const change = await refreshLog(look(scan), scan);
      const wasArchived = archived?.includes(id) ?? false;
      archived = archivedIn(workspaceOf(path), files);
      return change ?? (archived.includes(id) === wasArchived ? undefined : { type: 'appended' });
    },
  };
}
