import { toSession } from '../clip/session.ts';
import type { Json } from '../encoding/json.ts';
import { inDirectory, isFolderOf } from '../files/directory.ts';
import { HistoryError } from '../model/errors.ts';
import type { Paged, Redact } from '../model/options.ts';
import type { Session, SessionFilter, SessionPage } from '../model/session.ts';
import type { Description, Listing, Scan, Store } from '../provider/contract.ts';
import { createScan } from '../provider/scan.ts';
import { decodeCursor, encodeCursor } from '../walk/cursor.ts';
import type { Listed, Lister, ListingKey } from '../walk/source.ts';
import { checkLimit, checkName } from './arguments.ts';

const DEFAULT_LIMIT = 50;
const MAX_PROBLEMS = 20;
/** Finding a session costs little more than a pause does. */
export const LISTED_PER_PAUSE = 16;

/** Orders sessions, most recently updated first. */
export function compareKeys(a: ListingKey, b: ListingKey): number {
  return b[0] - a[0] || descending(a[1], b[1]) || descending(a[2], b[2]);
}

const descending = (a: string, b: string): number => Number(a < b) - Number(a > b);

/** A store's sessions in order. Each is read only when it is reached. */
export async function* sessionsOf(
  provider: string,
  store: Store,
  filter: SessionFilter,
  scan: Scan,
  after?: ListingKey,
  redact?: Redact,
): AsyncGenerator<Listed> {
  const found = new Map<string, { key: ListingKey; listing: Listing }>();
  for await (const listing of store.list(filter, scan)) {
    if (!found.has(listing.key))
      found.set(listing.key, { key: [listing.updatedAt || 0, provider, listing.key], listing });
    if (found.size % LISTED_PER_PAUSE === 0) await scan.pause();
  }
  const ahead = [...found.values()].filter(({ key }) => !after || compareKeys(after, key) < 0);
  for (const { key, listing } of ahead.sort((a, b) => compareKeys(a.key, b.key))) {
    await scan.pause();
    const description = await describe(listing);
    if (!description || (description.parent && !filter.subagents)) continue;
    if (!isInScope(description, filter)) continue;
    yield { key, session: toSession(provider, description, redact), root: listing.root, author: description.author };
  }
}

function isInScope({ cwd, folder, parent }: Description, filter: SessionFilter): boolean {
  if (filter.parent !== undefined && parent !== filter.parent) return false;
  if (!filter.cwd) return true;
  return cwd === undefined && folder
    ? isFolderOf(folder, filter.cwd)
    : inDirectory(cwd, filter.cwd, filter.descendants);
}

/** One bad session is marked, and does not spoil the listing. */
async function describe(listing: Listing): Promise<Description | undefined> {
  try {
    return await listing.describe();
  } catch (error) {
    if (!(error instanceof HistoryError)) throw error;
    if (error.code === 'not_found') return undefined;
    return { id: listing.key, updatedAt: listing.updatedAt, problem: error.code };
  }
}

/** Related agents can share a root. Of the providers that look there, a session is its author's, or else the first's. */
function belongsToAnother({ session, root, author }: Listed, listers: readonly Lister[]): boolean {
  if (!root || !author) return false;
  const sharing = listers.filter(({ roots }) => roots?.includes(root)).map(({ provider }) => provider);
  return session.provider !== (sharing.includes(author) ? author : (sharing[0] ?? session.provider));
}

/** One page of the sessions of several providers, merged. One provider's failure does not hide the others. */
export async function listSessions(
  listers: readonly Lister[],
  cursorTtlMs: number,
  options: SessionFilter & Paged = {},
  /** Every provider that may share a root with these. A `ReaderSet` passes it. */
  among = listers,
): Promise<SessionPage> {
  const limit = checkLimit(options.limit, DEFAULT_LIMIT);
  const filter = {
    cwd: options.cwd === undefined ? undefined : checkName('cwd', options.cwd),
    descendants: Boolean(options.descendants),
    subagents: Boolean(options.subagents) || options.parent !== undefined,
    parent: options.parent === undefined ? undefined : checkName('parent', options.parent),
  };
  const scope = { providers: listers.map(({ provider }) => provider), filter };
  const after = options.cursor == null ? undefined : decodeCursor(options.cursor, scope, cursorTtlMs, readKey);

  const streams = listers.map((lister) => {
    const scan = createScan(options.signal);
    return { provider: lister.provider, scan, rest: lister.list(filter, scan, after)[Symbol.asyncIterator]() };
  });
  const fronts: { listed: Listed; stream: (typeof streams)[number] }[] = [];
  const advance = async (stream: (typeof streams)[number]) => {
    try {
      let next = await stream.rest.next();
      while (!next.done && belongsToAnother(next.value, among)) next = await stream.rest.next();
      if (!next.done) fronts.push({ listed: next.value, stream });
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      stream.scan.report(error);
    }
  };

  const sessions: Session[] = [];
  let last: ListingKey | undefined;
  for (const stream of streams) await advance(stream);
  while (sessions.length < limit) {
    const next = fronts.sort((a, b) => compareKeys(a.listed.key, b.listed.key)).shift();
    if (!next) break;
    sessions.push(next.listed.session);
    last = next.listed.key;
    await advance(next.stream);
  }
  return {
    sessions,
    hasMore: fronts.length > 0,
    cursor: fronts.length > 0 && last ? encodeCursor(scope, last) : null,
    problems: streams.flatMap(({ provider, scan }) =>
      scan.problems.slice(0, MAX_PROBLEMS).map(({ code, message }) => ({ provider, code, message })),
    ),
  };
}

function readKey(packed: Json): ListingKey | undefined {
  const [updatedAt, provider, key] = Array.isArray(packed) ? packed : [];
  const isKey = typeof updatedAt === 'number' && typeof provider === 'string' && typeof key === 'string';
  return isKey ? [updatedAt, provider, key] : undefined;
}
