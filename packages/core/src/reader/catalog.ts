// What a reader has found in its store. Finding costs a `stat` for each session, so doing it again for each page of a
// listing, or for each session that is then opened, would be quadratic.
import { LRUCache } from 'lru-cache';
import { toSession } from '../clip/session.ts';
import { inDirectory, isFolderOf } from '../files/directory.ts';
import { HistoryError, quote } from '../model/errors.ts';
import type { Redact } from '../model/options.ts';
import type { SessionRef } from '../model/session.ts';
import type { Description } from '../provider/draft.ts';
import type { Scan } from '../provider/scan.ts';
import type { Listing, ListQuery, Store } from '../provider/store.ts';
import type { Transcript } from '../provider/transcript.ts';
import type { Listed, ListingKey, Paging } from '../walk/source.ts';
import { ListingOrder, type Placed } from './listing-order.ts';

/** Finding a session costs little more than a pause does. */
export const LISTED_PER_PAUSE = 16;
const MAX_KEPT_LISTINGS = 8;
/** How many sessions the kept listings may hold together. */
const MAX_KEPT_SESSIONS = 100_000;

/** What one look through the store found. */
interface Found {
  order: ListingOrder;
  /** The parts of the store that could not be listed. */
  problems: HistoryError[];
  startedAt: number;
}

/** Lists one reader's sessions, and keeps what a later page or a look-up can use. It is only ever in memory. */
export class Catalog {
  readonly #provider: string;
  readonly #store: Store;
  readonly #redact?: Redact;
  /** The latest listing for each query that is being paged. */
  readonly #kept = new LRUCache<string, Found>({
    max: MAX_KEPT_LISTINGS,
    maxSize: MAX_KEPT_SESSIONS,
    sizeCalculation: ({ order }) => order.size || 1,
  });
  /** The listing behind each `Listed.ref` that a caller still holds. */
  readonly #listings = new WeakMap<object, Listing>();

  constructor(provider: string, store: Store, redact?: Redact) {
    this.#provider = provider;
    this.#store = store;
    this.#redact = redact;
  }

  /** Implements `Lister.list`. Each session is described only when it is reached. */
  async *list(query: ListQuery, scan: Scan, after?: ListingKey, paging?: Paging): AsyncGenerator<Listed> {
    for await (const placed of this.#inOrder(query, scan, after, paging)) {
      const description = await this.#describe(placed, scan, (error) => {
        // Its directory is unknown, so a listing by directory cannot show it, and says why.
        if (query.cwd) scan.report(error);
      });
      if (description?.sideFileErrors && mayBeInScope(description, query)) {
        for (const error of description.sideFileErrors) scan.report(error);
      }
      const listed = this.#toListed(placed, description, query);
      if (listed) yield listed;
    }
  }

  /** Implements `Source.files`. A store that cannot be listed goes to `scan.report`. */
  async files(query: ListQuery, scan: Scan): Promise<string[] | undefined> {
    const paths: string[] = [];
    try {
      for await (const { path } of this.#store.list(query, scan)) {
        if (path === undefined) return undefined;
        if (paths.push(path) % LISTED_PER_PAUSE === 0) await scan.pause();
      }
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      scan.report(error);
    }
    return paths;
  }

  /** The id of a directory's latest unarchived session. It throws if a later one cannot be read, since that may be it. */
  async currentIn(cwd: string, scan: Scan): Promise<string | undefined> {
    for await (const placed of this.#inOrder({ cwd }, scan)) {
      const description = await this.#describe(placed, scan, (error) => {
        throw new HistoryError(error.code, `The latest session in ${quote(cwd)} is not known. ${error.message}`);
      });
      const listed = this.#toListed(placed, description, { cwd });
      if (listed && !listed.session.archived) return listed.session.id;
    }
    return undefined;
  }

  /** Opens a session where a listing found it. Undefined for any other reference, or if the session has moved. */
  async openListed(ref: SessionRef, scan: Scan): Promise<Transcript | undefined> {
    if (typeof ref !== 'object' || !('id' in ref)) return undefined;
    const transcript = await this.#listings.get(ref)?.open?.(scan);
    return transcript?.id === ref.id ? transcript : undefined;
  }

  clear(): void {
    this.#kept.clear();
  }

  /** A later page goes on through what an earlier one found, as far as the first session that has changed since. */
  async *#inOrder(query: ListQuery, scan: Scan, after?: ListingKey, paging?: Paging): AsyncGenerator<Placed> {
    const kept = after && this.#kept.get(JSON.stringify(query));
    let passed = after;
    if (kept && typeof paging === 'object' && kept.startedAt >= paging.since) {
      for (const problem of kept.problems) scan.report(problem);
      let isCurrent = true;
      for await (const placed of kept.order.after(passed, scan)) {
        isCurrent = (await placed.listing.isCurrent?.(scan)) === true;
        if (!isCurrent) break;
        passed = placed.key;
        yield placed;
      }
      if (isCurrent) return;
    }
    const { order, problems } = await this.#find(query, scan, paging);
    for (const problem of problems) scan.report(problem);
    yield* order.after(passed, scan);
  }

  async #find(query: ListQuery, scan: Scan, paging?: Paging): Promise<Found> {
    const startedAt = Date.now();
    const problems: HistoryError[] = [];
    const isByActivity = paging !== 'by-write-time';
    const found = new Map<string, Placed>();
    let canKeep = typeof paging === 'object';
    for await (const listing of this.#store.list(query, { ...scan, report: (problem) => problems.push(problem) })) {
      if (query.keys?.includes(listing.key) === false) continue;
      const time = (isByActivity ? listing.writtenAt : undefined) ?? listing.updatedAt;
      if (!found.has(listing.key)) found.set(listing.key, { key: [time || 0, this.#provider, listing.key], listing });
      canKeep &&= listing.isCurrent !== undefined;
      if (found.size % LISTED_PER_PAUSE === 0) await scan.pause();
    }
    const order = new ListingOrder([...found.values()], isByActivity ? placeByActivity : async (placed) => placed);
    if (canKeep) this.#kept.set(JSON.stringify(query), { order, problems, startedAt });
    return { order, problems, startedAt };
  }

  /** One bad session is marked, and does not spoil the listing. */
  async #describe(
    { key, listing }: Placed,
    scan: Scan,
    onUnreadable: (error: HistoryError) => void,
  ): Promise<Description | undefined> {
    await scan.pause();
    try {
      return await listing.describe(scan);
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      if (error.code === 'not_found') return undefined;
      onUnreadable(error);
      return { id: listing.key, updatedAt: key[0], problem: error.code };
    }
  }

  #toListed({ key, listing }: Placed, description: Description | undefined, query: ListQuery): Listed | undefined {
    if (!description || !isInScope(description, query)) return undefined;

    const ref = { id: description.id };
    this.#listings.set(ref, listing);
    const session = toSession(this.#provider, description, this.#redact);
    return { key, session, ref, path: listing.path, root: listing.root, author: description.author };
  }
}

/** A session that cannot be read keeps its place. Describing it says what is wrong. */
async function placeByActivity(provisional: Placed, scan: Scan): Promise<Placed | undefined> {
  const { key, listing } = provisional;
  if (!listing.activity) return provisional;
  try {
    const time = await listing.activity(scan);
    return time === undefined ? undefined : { key: [Math.min(time, key[0]), key[1], key[2]], listing };
  } catch (error) {
    if (error instanceof HistoryError) return provisional;
    throw error;
  }
}

/** A session's directory or parent may be missing only because it is in a side file that cannot be read. */
const mayBeInScope = (description: Description, query: ListQuery): boolean =>
  isInScope(description, {
    ...query,
    cwd: description.cwd === undefined ? undefined : query.cwd,
    parent: description.parent === undefined ? undefined : query.parent,
  });

function isInScope({ id, resumeId, cwd, folder, parent }: Description, query: ListQuery): boolean {
  if (parent && !query.subagents) return false;
  if (query.parent !== undefined && parent !== query.parent) return false;
  if (query.idPrefix && !id.startsWith(query.idPrefix) && !resumeId?.startsWith(query.idPrefix)) return false;
  if (!query.cwd) return true;
  return cwd === undefined && folder ? isFolderOf(folder, query.cwd) : inDirectory(cwd, query.cwd, query.descendants);
}
