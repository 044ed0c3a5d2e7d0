import type { Scan } from '@turntail/core/provider';
import { indexOf } from './facts.ts';
import { type History, historyOf } from './history.ts';
import type { Catalog, RolloutFile } from './locate.ts';
import { type Access, openRollout } from './rollout.ts';

/** A thread as it was found. */
export interface Thread {
  history: History;
  /** Watches whatever can give it another file or name. */
  lookout: Catalog['lookout'];
}

/** The history of a thread with these files, newest first. An undo takes effect once its file has a whole header. */
export async function currentHistory(
  [newest, ...older]: [RolloutFile, ...RolloutFile[]],
  catalog: Catalog,
  access: Access,
  scan: Scan,
): Promise<History> {
  let rollout = await openRollout(newest, access, scan);
  for (const file of older) if (!rollout.meta) rollout = await openRollout(file, access, scan);
  return historyOf(rollout, catalog, access, scan);
}

/** Opens a thread to be read and followed. It takes over the catalog's lookout. */
export async function openThread(
  files: [RolloutFile, ...RolloutFile[]],
  catalog: Catalog,
  access: Access,
  scan: Scan,
): Promise<Thread> {
  const { lookout } = catalog;
  const history = await currentHistory(files, catalog, access, scan);
  const [{ rollout }] = history.segments;
  lookout.add(indexOf(rollout));
  // A header that is being written decides what the history is.
  if (!rollout.meta || rollout.path !== files[0].path) lookout.doubt();
  return { history, lookout };
}
