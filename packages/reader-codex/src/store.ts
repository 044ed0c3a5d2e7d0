import { parse, resolve } from 'node:path';
import { filesUnder, mayExist, statOrReport } from '@turntail/core/jsonl';
import type { Description, Listing, Scan, Settings, Store, Target } from '@turntail/core/provider';
import { createZstdMemory } from '@turntail/core/zstd';
import { describe, readLatestDirectory, readName, readOpening } from './description.ts';
import { findLaunch } from './launch.ts';
import { type Catalog, catalogOf, identify, type RolloutFile, rootOf } from './locate.ts';
import { type FileAccess, openRollout, parentOf } from './rollout.ts';
import { openAccount } from './spend.ts';
import { currentHistory, openThread, type Thread } from './thread.ts';
import { threadTranscript } from './transcript.ts';

/** The threads under a reader's roots. */
export function connect(settings: Settings): Store {
  const { recordBytes } = settings.bounds;
  const confined: FileAccess = {
    files: filesUnder(settings.confinedTo),
    recordBytes,
    memory: createZstdMemory(recordBytes),
  };
  const anywhere: FileAccess = { ...confined, files: filesUnder() };

  async function describeThread(files: [RolloutFile, ...RolloutFile[]], catalog: Catalog, scan: Scan, parent?: string) {
    const history = await currentHistory(files, catalog, confined, scan);
    const [{ rollout }] = history.segments;
    if (!rollout.meta || (parent !== undefined && parentOf(rollout.meta) !== parent)) return undefined;
    const name = await readName(rollout, confined, scan);
    const launch = await findLaunch(rollout, catalog, confined, scan);
    return describe(history, name, await readOpening(history, scan), await readLatestDirectory(history, scan), launch);
  }

  async function withId(id: string, scan: Scan): Promise<Thread | undefined> {
    const catalog = await catalogOf(settings.roots, confined.files, scan);
    const [newest, ...older] = catalog.byThread.get(id) ?? [];
    if (newest) return openThread([newest, ...older], catalog, confined, scan);
    // A follower must not be told that its thread was deleted when only its folder has become unreadable.
    const [problem] = catalog.unreadable.values();
    if (problem) throw problem;
    return undefined;
  }

  /** Opens the thread that a file belongs to. After an undo or a move to the archive, its current file is another one. */
  async function atPath(path: string, scan: Scan): Promise<Thread | undefined> {
    const root = rootOf(path);
    const catalog = await catalogOf([root], anywhere.files, scan);
    const [newest, ...older] = catalog.byThread.get(identify(path, root)?.thread ?? '') ?? [];
    if (newest) return openThread([newest, ...older], catalog, anywhere, scan);
    if (!mayExist(path)) return undefined;

    // A copy under another name belongs to no thread's chain, so only its header can give its id.
    const renamed = { path, root, thread: '', id: '', order: '' };
    const id = (await openRollout(renamed, anywhere, scan)).meta?.id ?? parse(path).name;
    return openThread([{ ...renamed, thread: id, id: 'renamed' }], catalog, anywhere, scan);
  }

  return {
    async *list(filter, scan) {
      const catalog = await catalogOf(settings.roots, confined.files, scan);
      for (const [key, [newest, ...older]] of catalog.byThread) {
        const stats = newest && statOrReport(newest.path, scan);
        if (!stats) continue;
        const read = (): Promise<Description | undefined> =>
          describeThread([newest, ...older], catalog, scan, filter.parent);
        const account: Listing['account'] = (each, watch) =>
          openAccount([newest, ...older], catalog, confined, each, watch);
        yield { key, updatedAt: stats.mtimeMs, describe: read, account };
      }
    },
    async open(target: Target, scan) {
      const find = (each: Scan) => ('path' in target ? atPath(resolve(target.path), each) : withId(target.id, each));
      const thread = await find(scan);
      return thread && threadTranscript(thread, find, 'path' in target ? anywhere : confined, settings);
    },
    close: confined.memory.texts.clear,
  };
}
