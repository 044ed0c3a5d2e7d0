import type { Json } from '../encoding/json.ts';
import { HistoryError } from '../model/errors.ts';
import type { Paged } from '../model/options.ts';
import type { Session, SessionPage } from '../model/session.ts';
import type { ListQuery } from '../provider/contract.ts';
import { createScan } from '../provider/scan.ts';
import { decodeCursor, encodeCursor } from '../walk/cursor.ts';
import type { Listed, Lister, ListingKey, Paging } from '../walk/source.ts';
import { checkLimit, checkName } from './arguments.ts';
import { compareKeys } from './listing-order.ts';

const DEFAULT_LIMIT = 50;
const MAX_PROBLEMS = 20;

/** What a listing takes from our own packages, besides what it takes from hosts. */
export interface ListOptions extends ListQuery, Paged {
  /** Hears of each session that is put on the page. */
  onListed?(listed: Listed): void;
}

/** Related agents can share a root. Of the providers that look there, a session is its author's, or else the first's. */
export function belongsToAnother(
  { session, root, author }: Pick<Listed, 'session' | 'root' | 'author'>,
  listers: readonly Lister[],
): boolean {
  if (!root || !author) return false;
  const sharing = listers.filter(({ roots }) => roots?.includes(root)).map(({ provider }) => provider);
  return session.provider !== (sharing.includes(author) ? author : (sharing[0] ?? session.provider));
}

/** One page of the sessions of several providers, merged. One provider's failure does not hide the others. */
export async function listSessions(
  listers: readonly Lister[],
  cursorTtlMs: number,
  options: ListOptions = {},
  /** Every provider that may share a root with these. A `ReaderSet` passes it. */
  among = listers,
): Promise<SessionPage> {
  const limit = checkLimit(options.limit, DEFAULT_LIMIT);
  const named = (name: 'cwd' | 'parent' | 'idPrefix' | 'path') =>
    options[name] === undefined ? undefined : checkName(name, options[name]);
  const filter = {
    cwd: named('cwd'),
    descendants: Boolean(options.descendants),
    subagents: Boolean(options.subagents) || options.parent !== undefined,
    parent: named('parent'),
    idPrefix: named('idPrefix'),
    path: named('path'),
  };
  const scope = { providers: listers.map(({ provider }) => provider), filter };
  const { after, paging }: Place =
    options.cursor == null
      ? { paging: limit < Infinity ? { since: Date.now() } : undefined }
      : decodeCursor(options.cursor, scope, cursorTtlMs, readPlace);

  const streams = listers.map((lister) => {
    const scan = createScan(options.signal);
    return { provider: lister.provider, scan, rest: lister.list(filter, scan, after, paging)[Symbol.asyncIterator]() };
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
    options.onListed?.(next.listed);
    last = next.listed.key;
    await advance(next.stream);
  }
  return {
    sessions,
    hasMore: fronts.length > 0,
    cursor:
      fronts.length > 0 && last
        ? encodeCursor(scope, typeof paging === 'object' ? [...last, paging.since] : last)
        : null,
    problems: streams.flatMap(({ provider, scan }) =>
      [...new Map(scan.problems.map(({ code, message }) => [message, { provider, code, message }])).values()].slice(
        0,
        MAX_PROBLEMS,
      ),
    ),
  };
}

/** Where a page starts. */
interface Place {
  after?: ListingKey;
  paging?: Paging;
}

function readPlace(packed: Json): Place | undefined {
  const [updatedAt, provider, key, since] = Array.isArray(packed) ? packed : [];
  if (typeof updatedAt !== 'number' || typeof provider !== 'string' || typeof key !== 'string') return undefined;
  return { after: [updatedAt, provider, key], paging: typeof since === 'number' ? { since } : 'by-write-time' };
}
