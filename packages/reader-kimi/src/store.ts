import { join, resolve } from 'node:path';
import { HistoryError } from '@turntail/core';
import { type Files, filesUnder, isPlainName, statOf } from '@turntail/core/jsonl';
import type { Listing, Scan, Settings, Store, Target } from '@turntail/core/provider';
import { findById, findCurrent, foundIn } from './locate.ts';
import { LISTING, LOOK_UP, type Metadata, metadata } from './metadata.ts';
import { agentAt, agentIn, describe, type Found, MAIN } from './session.ts';
import { type Index, indexPath } from './session-index.ts';
import { openTranscript } from './transcript.ts';

/** The sessions under a reader's roots. A listing reads each `state.json`, and never a journal. */
export function connect(settings: Settings): Store {
  const { roots } = settings;
  const inRoots = filesUnder(settings.confinedTo);

  async function find(target: Target, files: Files, scan: Scan): Promise<Found | undefined> {
    const read = metadata(files, scan, LOOK_UP);
    if ('id' in target) return findById(read, roots, target.id, target.cwd);
    const agent = agentAt(resolve(target.path));
    return statOf(agent.journal) && { ...agent, state: agent.folder ? read.state(agent.folder) : undefined };
  }

  return {
    async *list({ subagents = false }, scan) {
      const read = metadata(inRoots, scan, LISTING);
      for (const root of roots) {
        const rows = await indexRows(read, root, scan);
        for (const bucket of read.folders(join(root, 'sessions'))) {
          await scan.pause();
          for (const id of read.folders(join(root, 'sessions', bucket))) {
            if (!rows?.get(id)?.deleted) yield* listings(read, join(root, 'sessions', bucket, id), subagents);
          }
        }
      }
    },
    async open(target, scan) {
      const [files, indexes] = 'id' in target ? [inRoots, roots.map(indexPath)] : [filesUnder(), []];
      return openTranscript({ settings, files, indexes, find: (again) => find(target, files, again) }, scan);
    },
    current: (cwd, scan) => findCurrent(metadata(inRoots, scan, LOOK_UP), roots, cwd, scan),
  };
}

/** An index that cannot be read is a problem of the listing, and hides no session. */
async function indexRows(read: Metadata, root: string, scan: Scan): Promise<Index | undefined> {
  try {
    return await read.index(root);
  } catch (error) {
    if (!(error instanceof HistoryError)) throw error;
    scan.report(error);
    return undefined;
  }
}

/** The session in a folder, and its subagents if they are wanted. */
function listings(read: Metadata, folder: string, subagents: boolean): Listing[] {
  const listing = (description: ReturnType<typeof describe>): Listing => ({
    key: description.id,
    updatedAt: description.updatedAt,
    describe: () => description,
  });
  try {
    const main = foundIn(read, folder);
    if (!main) return [];
    const names = subagents ? Object.keys(main.state?.agents ?? {}) : [];
    const others = names.filter((name) => name !== MAIN && isPlainName(name)).map((name) => agentIn(folder, name));
    const agents = [main, ...others.filter(({ journal }) => statOf(journal))];
    return agents.map((agent) => listing(describe({ ...agent, state: main.state })));
  } catch (error) {
    if (!(error instanceof HistoryError)) throw error;
    return error.code === 'not_found' ? [] : [listing({ ...describe(agentIn(folder, MAIN)), problem: error.code })];
  }
}
