import { parse, resolve } from 'node:path';
import { filesUnder, statOf, statOrReport } from '@turntail/core/jsonl';
import type { Description, Scan, Settings, Store, Target } from '@turntail/core/provider';
import { createZstdMemory } from '@turntail/core/zstd';
import { describe, readName, readOpening } from './facts.ts';
import { type Catalog, catalogOf, identify, type RolloutFile, rootOf } from './locate.ts';
import { type Access, openRollout } from './rollout.ts';
import { currentHistory, openThread, type Thread } from './thread.ts';
import { threadTranscript } from './transcript.ts';

/** The threads under a reader's roots. */
export function connect(settings: Settings): Store {
  const { recordBytes } = settings.bounds;
  const confined: Access = {
    files: filesUnder(settings.confinedTo),
    recordBytes,
    memory: createZstdMemory(recordBytes),
  };
  const anywhere: Access = { ...confined, files: filesUnder() };

  async function describeThread(files: [RolloutFile, ...RolloutFile[]], catalog: Catalog, scan: Scan) {
    const history = await currentHistory(files, catalog, confined, scan);
    const [{ rollout }] = history.segments;
    return rollout.meta && describe(history, await readName(rollout, confined, scan), await readOpening(history, scan));
  }

  async function withId(id: string, scan: Scan): Promise<Thread | undefined> {
    const catalog = await catalogOf(settings.roots, confined.files, scan);
    const [newest, ...older] = catalog.byThread.get(id) ?? [];
    return newest && openThread([newest, ...older], catalog, confined, scan);
  }

  /** A path stands for its thread, which an undo or the archive may have taken to another file since. */
  async function atPath(path: string, scan: Scan): Promise<Thread | undefined> {
    const root = rootOf(path);
    const catalog = await catalogOf([root], anywhere.files, scan);
    const [newest, ...older] = catalog.byThread.get(identify(path, root)?.thread ?? '') ?? [];
    if (newest) return openThread([newest, ...older], catalog, anywhere, scan);
    if (!statOf(path)) return undefined;

    const renamed = { path, root, thread: '', id: '', order: '' };
    const id = (await openRollout(renamed, anywhere, scan)).meta?.id ?? parse(path).name;
    return openThread([{ ...renamed, thread: id, id: 'renamed' }], catalog, anywhere, scan);
  }

  return {
    async *list(_filter, scan) {
      const catalog = await catalogOf(settings.roots, confined.files, scan);
      for (const [key, [newest, ...older]] of catalog.byThread) {
        const stats = newest && statOrReport(newest.path, scan);
        if (!stats) continue;
        const read = (): Promise<Description | undefined> => describeThread([newest, ...older], catalog, scan);
        yield { key, updatedAt: stats.mtimeMs, describe: read };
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
