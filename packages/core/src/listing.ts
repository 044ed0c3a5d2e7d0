import { checkLimit, checkName } from './arguments.ts';
import { decodeCursor, encodeCursor } from './cursor.ts';
import { inDirectory, isFolderOf } from './directory.ts';
import { HistoryError } from './errors.ts';
import type { Json, Session, SessionPage } from './model.ts';
import type { Description, Listing, Scan, Store } from './provider.ts';
import type { Paged, SessionFilter } from './reader.ts';
import { createScan } from './scan.ts';
import { clipText, defined, isoTime, oneLine } from './text.ts';
import { cleanUsage } from './usage.ts';

const DEFAULT_LIMIT = 50;
const TITLE_BYTES = 200;
const PATH_BYTES = 4096;
const MOST_PROBLEMS = 20;
/** Finding a session costs little more than a pause does. */
export const LISTED_PER_PAUSE = 16;

/** A place in a listing. Sessions are ordered by these three, so that ties never repeat or lose one. */
export type ListingKey = [updatedAt: number, provider: string, key: string];

/** Orders sessions, most recently updated first. */
export function compareKeys(a: ListingKey, b: ListingKey): number {
  return b[0] - a[0] || descending(a[1], b[1]) || descending(a[2], b[2]);
}

const descending = (a: string, b: string): number => Number(a < b) - Number(a > b);

/** A session as hosts see it, built field by field. */
export function toSession(provider: string, found: Description): Session {
  const name = (text: string | undefined) => (text ? clipText(text, PATH_BYTES) : undefined);
  return defined({
    provider,
    id: found.id,
    resumeId: found.resumeId === found.id ? undefined : name(found.resumeId),
    cwd: name(found.cwd),
    title: oneLine(found.title ?? '', TITLE_BYTES) || undefined,
    createdAt: isoTime(found.createdAt),
    updatedAt: isoTime(found.updatedAt) ?? new Date(0).toISOString(),
    archived: found.archived || undefined,
    parent: name(found.parent),
    usage: cleanUsage(found.usage),
    problem: found.problem,
  });
}

/** A session at its place in a listing. */
export interface Listed extends Pick<Listing, 'root'>, Pick<Description, 'author'> {
  key: ListingKey;
  session: Session;
}

/** A store's sessions in order. Each is read only when it is reached. */
export async function* sessionsOf(
  provider: string,
  store: Store,
  filter: SessionFilter,
  scan: Scan,
  after?: ListingKey,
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
    yield { key, session: toSession(provider, description), root: listing.root, author: description.author };
  }
}

function isInScope({ cwd, folder }: Description, filter: SessionFilter): boolean {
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

/** A provider's sessions from a place in the order onwards. */
export interface Lister {
  readonly provider: string;
  readonly roots?: readonly string[];
  list(filter: SessionFilter, scan: Scan, after?: ListingKey): AsyncIterable<Listed>;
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
  /** For a caller that lists its providers one at a time: all of them, so that a shared root is listed once. */
  among = listers,
): Promise<SessionPage> {
  const limit = checkLimit(options.limit, DEFAULT_LIMIT);
  const filter = {
    cwd: options.cwd === undefined ? undefined : checkName('cwd', options.cwd),
    descendants: Boolean(options.descendants),
    subagents: Boolean(options.subagents),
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
      scan.problems.slice(0, MOST_PROBLEMS).map(({ code, message }) => ({ provider, code, message })),
    ),
  };
}

function readKey(packed: Json): ListingKey | undefined {
  const [updatedAt, provider, key] = Array.isArray(packed) ? packed : [];
  const isKey = typeof updatedAt === 'number' && typeof provider === 'string' && typeof key === 'string';
  return isKey ? [updatedAt, provider, key] : undefined;
}
