import { parse, resolve } from 'node:path';
import { FileMemo, filesUnder, mayExist } from '@turntail/core/jsonl';
import type { Scan, Settings, Store } from '@turntail/core/provider';
import { createZstdMemory } from '@turntail/core/zstd';
import { CatalogCache } from './catalog-cache.ts';
import { type ListingTools, listAllThreads, listThreads } from './listing.ts';
import { type Catalog, catalogOf, identify, rootOf } from './locate.ts';
import { ThreadNames } from './names.ts';
import { type FileAccess, openRollout } from './rollout.ts';
import { ThreadSelector } from './selection.ts';
import { openThread, type Thread } from './thread.ts';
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
  const catalogs = new CatalogCache(settings.roots, confined.files);
  const names = new ThreadNames(confined);

  async function withId(id: string, catalog: Catalog, scan: Scan): Promise<Thread | undefined> {
    const files = catalog.byThread.get(id);
    if (files) return openThread(files, catalog, confined, scan);
    // A follower must not be told that its thread was deleted when only its folder has become unreadable.
    const [problem] = catalog.unreadable.values();
    if (problem) throw problem;
    return undefined;
  }

  /** Opens the thread that a file belongs to. After an undo or a move to the archive, its current file is another one. */
  async function atPath(path: string, scan: Scan): Promise<Thread | undefined> {
    const root = rootOf(path);
    const catalog = await catalogOf([root], anywhere.files, scan);
    const files = catalog.byThread.get(identify(path, root)?.thread ?? '');
    if (files) return openThread(files, catalog, anywhere, scan);
    if (!mayExist(path)) return undefined;

    // A copy under another name belongs to no thread's chain, so only its header can give its id.
    const renamed = { path, root, thread: '', id: '', order: '' };
    const id = (await openRollout(renamed, anywhere, scan)).meta?.id ?? parse(path).name;
    return openThread([{ ...renamed, thread: id, id: 'renamed' }], catalog, anywhere, scan);
  }

  async function openById(id: string, catalog: Catalog, opening: Scan) {
    const find = async (scan: Scan) => withId(id, await catalogs.checked(scan), scan);
    const thread = await withId(id, catalog, opening);
    return thread && threadTranscript(thread, find, { access: confined, names }, settings);
  }

  async function openByPath(path: string, opening: Scan) {
    const find = (scan: Scan) => atPath(path, scan);
    const thread = await find(opening);
    return thread && threadTranscript(thread, find, { access: anywhere, names: new ThreadNames(anywhere) }, settings);
  }

  const once = { ...confined, once: true };
  const tools: ListingTools = {
    access: once,
    catalogs,
    names,
    selector: new ThreadSelector(once),
    times: new FileMemo(),
    async openListed(id, scan) {
      const catalog = await catalogs.recent(scan);
      const [newest] = catalog.byThread.get(id) ?? [];
      return newest && mayExist(newest.path) ? openById(id, catalog, scan) : undefined;
    },
  };

  return {
    list: (query, scan) => listThreads(tools, query, scan),
    allListings: (scan) => listAllThreads(tools, scan),
    async open(target, scan) {
      if ('path' in target) return openByPath(resolve(target.path), scan);
      return openById(target.id, await (target.cwd ? catalogs.checkedSelectively(scan) : catalogs.checked(scan)), scan);
    },
    close() {
      for (const memory of [confined.memory.texts, catalogs, names, tools.selector, tools.times]) memory.clear();
    },
  };
}
