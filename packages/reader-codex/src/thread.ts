import type { StatSnapshot } from '@turntail/core/jsonl';
import type { Scan } from '@turntail/core/provider';
import { type History, historyOf } from './history.ts';
import type { Catalog, ThreadFiles } from './locate.ts';
import { indexPathOf } from './names.ts';
import { type FileAccess, openRollout } from './rollout.ts';

/** An open thread: its records, and the paths to watch for it. */
export interface Thread {
  history: History;
  /** All of its own files, undone ones too, newest first. */
  files: ThreadFiles;
  /** The folders and the index, where a change can give the thread another file or name. */
  watched: StatSnapshot;
  /** The catalog that it was found in. */
  catalog: Catalog;
}

/** The history of a thread with these files, newest first. An undo takes effect once its file has a whole header. */
export async function currentHistory(
  [newest, ...older]: ThreadFiles,
  catalog: Catalog,
  access: FileAccess,
  scan: Scan,
): Promise<History> {
  let rollout = await openRollout(newest, access, scan);
  for (const file of older) if (!rollout.meta) rollout = await openRollout(file, access, scan);
  return historyOf(rollout, catalog, access, scan);
}

/** Opens a thread to be read and followed. */
export async function openThread(
  files: ThreadFiles,
  catalog: Catalog,
  access: FileAccess,
  scan: Scan,
): Promise<Thread> {
  const watched = catalog.folders.copy(catalog.growing);
  const history = await currentHistory(files, catalog, access, scan);
  const [{ rollout }] = history.segments;
  watched.add(indexPathOf(rollout));
  // The newest file's header is still being written. It will change the history, so look again at the next refresh.
  if (!rollout.meta || rollout.path !== files[0].path) watched.invalidate();
  return { history, files, watched, catalog };
}
