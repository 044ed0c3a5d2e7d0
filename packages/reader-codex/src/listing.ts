// Codex files threads by day, so only a thread's own records say which directory it belongs to.
import { HistoryError } from '@turntail/core';
import {
  type FileMemo,
  type FileVersion,
  isAtOrBelow,
  isUnchanged,
  statOf,
  statOrReport,
  versionOf,
} from '@turntail/core/jsonl';
import {
  type Account,
  type Description,
  inDirectory,
  isFollowed,
  type Listing,
  type ListQuery,
  type Scan,
  type Transcript,
  withoutDependencies,
} from '@turntail/core/provider';
import { type CatalogCache, hasGrown } from './catalog-cache.ts';
import { describe, readActivity, readLatestDirectory, readOpening } from './description.ts';
import type { History } from './history.ts';
import { findLaunch } from './launch.ts';
import { type Catalog, identify, type ThreadFiles } from './locate.ts';
import { indexPathOf, type ThreadNames } from './names.ts';
import { type FileAccess, journalOf, openRollout, parentOf } from './rollout.ts';
import { openAccount } from './spend.ts';
import { currentHistory } from './thread.ts';

/** What a listing's filter asks about a thread. */
type Placement = Pick<Description, 'cwd' | 'parent'>;

/** What one reader's listings need and remember. */
export interface ListingTools {
  /** For files that are looked at once. */
  access: FileAccess;
  catalogs: CatalogCache;
  names: ThreadNames;
  /** By a thread's newest file. */
  placements: FileMemo<Placement | undefined>;
  times: FileMemo<number>;
  openListed(thread: string, scan: Scan): Promise<Transcript | undefined>;
}

/** What the threads of one listing have in common. */
interface Context extends ListingTools {
  catalog: Catalog;
  query: ListQuery;
}

/** Implements `Store.list`. */
export async function* listThreads(tools: ListingTools, query: ListQuery, scan: Scan): AsyncGenerator<Listing> {
  const { catalog, threads } = await threadsFor(tools.catalogs, query, scan);
  const context = { ...tools, catalog, query };
  const isSelective = query.cwd !== undefined || query.parent !== undefined;
  // A feed watches each path that a look-up reads, so it would repeat this one whenever an agent writes elsewhere.
  const watchesOwnOnly = isSelective && isFollowed();
  for (const files of threads) {
    const [{ path, thread }] = files;
    if (query.idPrefix && !thread.startsWith(query.idPrefix)) continue;
    if (watchesOwnOnly && (await withoutDependencies(() => isElsewhere(context, files, scan)))) continue;
    const stats = statOrReport(path, scan);
    if (!stats) continue;
    if (!isSelective || mayPass(tools.placements.peek(path, stats), query))
      yield new ThreadListing(context, files, stats);
    else await scan.pause();
  }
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

function mayPass(placement: Placement | undefined, query: ListQuery): boolean {
  if (!placement) return true;
  const { cwd, parent } = placement;
  if ((parent && !query.subagents) || (query.parent !== undefined && parent !== query.parent)) return false;
  return !query.cwd || cwd === undefined || inDirectory(cwd, query.cwd, query.descendants);
}

/** Whether a thread is known not to pass the filter. One that cannot be read may, and describing it says what is wrong. */
async function isElsewhere(
  context: Context,
  files: ThreadFiles,
  scan: Scan,
  stats: FileVersion | undefined = statOf(files[0].path),
) {
  await scan.pause();
  const [file] = files;
  try {
    const placement =
      stats && (await context.placements.get(file.path, stats, () => readPlacement(context.access, files, scan)));
    return !mayPass(placement, context.query);
  } catch (error) {
    if (error instanceof HistoryError) return false;
    throw error;
  }
}

/** Undefined while the newest file has no header. */
async function readPlacement(access: FileAccess, [file]: ThreadFiles, scan: Scan): Promise<Placement | undefined> {
  const rollout = await openRollout(file, access, scan);
  const alone: History = { segments: [{ rollout, start: 0, length: Infinity }], diagnostics: [] };
  const { meta } = rollout;
  return meta && { cwd: (await readLatestDirectory(alone, scan)) ?? meta.cwd, parent: parentOf(meta) };
}

/** One thread. It is a class so that the thousands in a kept listing share their methods. */
class ThreadListing implements Listing {
  readonly key: string;
  readonly path: string;
  readonly updatedAt: number;
  readonly #context: Context;
  readonly #files: ThreadFiles;
  readonly #stats: FileVersion;

  constructor(context: Context, files: ThreadFiles, stats: FileVersion) {
    this.key = files[0].thread;
    this.path = files[0].path;
    this.updatedAt = stats.mtimeMs;
    this.#context = context;
    this.#files = files;
    this.#stats = versionOf(stats);
  }

  async activity(scan: Scan): Promise<number | undefined> {
    const { access, query, times } = this.#context;
    if ((query.cwd || query.parent) && (await isElsewhere(this.#context, this.#files, scan, this.#stats)))
      return undefined;
    return times.get(this.path, this.#stats, () => readActivity(journalOf(this.#files[0], access), scan));
  }

  async describe(scan: Scan): Promise<Description | undefined> {
    const { access, catalog, names, query, times } = this.#context;
    const history = await currentHistory(this.#files, catalog, access, scan);
    const [{ rollout }] = history.segments;
    const { journal, meta } = rollout;
    if (!meta || !mayPass({ parent: parentOf(meta) }, query)) return undefined;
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
    return isUnchanged(this.#stats, statOf(this.path)) && !hasGrown(this.#context.catalog);
  }

  open(scan: Scan): Promise<Transcript | undefined> {
    return this.#context.openListed(this.key, scan);
  }
}
