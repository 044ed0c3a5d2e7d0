// From the catalog to the listings of its threads.
import {
  type FileMemo,
  type FileVersion,
  inspectingOnce,
  isAtOrBelow,
  isUnchanged,
  statOf,
  statOrReport,
  versionOf,
} from '@turntail/core/jsonl';
import {
  type Account,
  type Description,
  isFollowed,
  type Listing,
  type ListQuery,
  type Scan,
  type Transcript,
  withoutDependencies,
} from '@turntail/core/provider';
import { type CatalogCache, hasGrown } from './catalog-cache.ts';
import { describe, readActivity, readLatestDirectory, readOpening } from './description.ts';
import { findLaunch } from './launch.ts';
import { type Catalog, identify, type ThreadFiles } from './locate.ts';
import { indexPathOf, type ThreadNames } from './names.ts';
import { type FileAccess, journalOf, parentOf } from './rollout.ts';
import type { Selection, ThreadSelector } from './selection.ts';
import { openAccount } from './spend.ts';
import { currentHistory } from './thread.ts';

const THREADS_PER_PAUSE = 64;

/** What one reader's listings need and remember. */
export interface ListingTools {
  /** For files that are looked at once. */
  access: FileAccess;
  catalogs: CatalogCache;
  names: ThreadNames;
  selector: ThreadSelector;
  /** The time of each file's last conversation record. */
  times: FileMemo<number>;
  openListed(thread: string, scan: Scan): Promise<Transcript | undefined>;
}

/** What the threads of one listing have in common. */
interface Context extends ListingTools {
  catalog: Catalog;
  selection?: Selection;
  query: ListQuery;
}

/** Implements `Store.list`. */
export async function* listThreads(tools: ListingTools, query: ListQuery, scan: Scan): AsyncGenerator<Listing> {
  const { catalog, threads: all } = await threadsFor(tools.catalogs, query, scan);
  const { idPrefix } = query;
  const threads = idPrefix ? all.filter(([{ thread }]) => thread.startsWith(idPrefix)) : all;
  const selection = tools.selector.select(query);
  const context = { catalog, selection, query, ...tools };
  // A feed watches each path that a look-up reads, so it would repeat this one whenever an agent writes elsewhere.
  const candidates =
    selection && isFollowed() ? await withoutDependencies(() => notRuledOut(threads, selection, scan)) : threads;
  yield* await listingsOf(candidates, context, scan);
}

/** Implements `Store.allListings`. */
export async function listAllThreads(tools: ListingTools, scan: Scan): Promise<Listing[]> {
  const catalog = await tools.catalogs.checked(scan);
  return listingsOf([...catalog.byThread.values()], { catalog, query: { subagents: true }, ...tools }, scan);
}

async function notRuledOut(threads: ThreadFiles[], selection: Selection, scan: Scan): Promise<ThreadFiles[]> {
  const kept: ThreadFiles[] = [];
  for (const [index, files] of threads.entries()) {
    if (index % THREADS_PER_PAUSE === 0) await scan.pause();
    const stats = statOf(files[0].path);
    if (!(stats && (await selection.rulesOut(files[0], stats, scan)))) kept.push(files);
  }
  return kept;
}

async function listingsOf(threads: ThreadFiles[], context: Context, scan: Scan): Promise<Listing[]> {
  const listingOf = (files: ThreadFiles) => {
    const stats = statOrReport(files[0].path, scan);
    return stats && !context.selection?.hasRuledOut(files[0], stats) ? new ThreadListing(context, files, stats) : [];
  };
  const listings: Listing[] = [];
  for (let start = 0; start < threads.length; start += THREADS_PER_PAUSE) {
    await scan.pause();
    listings.push(...threads.slice(start, start + THREADS_PER_PAUSE).flatMap(listingOf));
  }
  return listings;
}

/** The threads that may answer a query. */
async function threadsFor(catalogs: CatalogCache, { cwd, parent, path }: ListQuery, scan: Scan) {
  const named = path && identify(path, '');
  if (named) {
    const recent = await catalogs.recent(scan);
    const catalog = recent.byId.get(named.id)?.path === path && statOf(path) ? recent : await catalogs.checked(scan);
    const files = catalog.byThread.get(named.thread);
    return { catalog, threads: files ? [files] : [] };
  }
  const catalog = await (cwd || parent ? catalogs.checkedSelectively(scan) : catalogs.checked(scan));
  const threads = [...catalog.byThread.values()];
  if (!path) return { catalog, threads };
  return { catalog, threads: threads.filter(([file]) => isAtOrBelow(file.path, path) || indexPathOf(file) === path) };
}

/** One thread. It is a class so that the thousands in a kept listing share their methods. */
class ThreadListing implements Listing {
  readonly key: string;
  readonly path: string;
  readonly stats: FileVersion;
  readonly updatedAt: number;
  readonly #context: Context;
  readonly #files: ThreadFiles;
  /** From when it is placed until it is described. */
  #access?: FileAccess;

  constructor(context: Context, files: ThreadFiles, stats: FileVersion) {
    this.key = files[0].thread;
    this.path = files[0].path;
    this.updatedAt = stats.mtimeMs;
    this.#context = context;
    this.#files = files;
    this.stats = versionOf(stats);
  }

  async activity(scan: Scan): Promise<number | undefined> {
    const { access, selection, times } = this.#context;
    if (await selection?.rulesOut(this.#files[0], this.stats, scan)) return undefined;
    const own = { ...access, files: inspectingOnce(access.files, this.path) };
    this.#access = own;
    return times.get(this.path, this.stats, () => readActivity(journalOf(this.#files[0], own), scan));
  }

  async describe(scan: Scan): Promise<Description | undefined> {
    const { catalog, names, query, times } = this.#context;
    const access = this.#access ?? this.#context.access;
    this.#access = undefined;
    const history = await currentHistory(this.#files, catalog, access, scan);
    const [{ rollout }] = history.segments;
    const { journal, meta } = rollout;
    if (!meta || (parentOf(meta) && !query.subagents)) return undefined;
    return describe(history, {
      name: await names.of(rollout, scan),
      opening: await readOpening(history, scan),
      latestCwd: await readLatestDirectory(history, scan),
      launch: await findLaunch(rollout, catalog, access, scan),
      updatedAt: await times.get(journal.path, journal.stats, () => readActivity(journal, scan)),
    });
  }

  account(scan: Scan, watch: (path: string) => void): Promise<Account | undefined> {
    return openAccount(this.#files, this.#context.catalog, this.#context.access, scan, watch);
  }

  isCurrent(): boolean {
    return isUnchanged(this.stats, statOf(this.path)) && !hasGrown(this.#context.catalog);
  }

  open(scan: Scan): Promise<Transcript | undefined> {
    return this.#context.openListed(this.key, scan);
  }
}
