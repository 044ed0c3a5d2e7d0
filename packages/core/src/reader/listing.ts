import type { Json } from '../encoding/json.ts';
import { cardsOf } from '../latest/cards.ts';
import { HistoryError } from '../model/errors.ts';
import type { Paged } from '../model/options.ts';
import type { Session, SessionFilter, SessionPage } from '../model/session.ts';
import { createScan } from '../provider/scan.ts';
import type { ListQuery, Register } from '../provider/store.ts';
import { decodeCursor, encodeCursor } from '../walk/cursor.ts';
import type { Listed, Lister, ListingKey, Paging, Source } from '../walk/source.ts';
import { checkLimit, checkName } from './arguments.ts';
import { compareKeys } from './listing-order.ts';
import { checkSessionTest, passesTest } from './session-filter.ts';
import { isSuperseded } from './superseded.ts';

const DEFAULT_LIMIT = 50;
const MAX_PROBLEMS = 20;

/** What a listing takes from our own packages, besides what it takes from hosts. */
export interface ListOptions extends SessionFilter, ListQuery, Paged {
  /** A session that it refuses is left out before the page is cut, so `hasMore` and the cursor say nothing of it. */
  allows?(session: Session): boolean | Promise<boolean>;
  /** Hears of each session that is put on the page. */
  onListed?(listed: Listed): void;
  /** The providers whose fuller copy of a session hides it. By default, those that are being listed. */
  rivals?: readonly Lister[];
}

/** Related agents can share a root. Of the providers that look there, a session is its author's, or else the first's. */
export function belongsToAnother(
  { session, root, author }: Pick<Listed, 'root' | 'author'> & { session: Pick<Session, 'provider'> },
  listers: readonly Lister[],
): boolean {
  if (!root || !author) return false;
  const sharing = listers.filter(({ roots }) => roots?.includes(root)).map(({ provider }) => provider);
  return session.provider !== (sharing.includes(author) ? author : (sharing[0] ?? session.provider));
}

/** One page of the sessions of several providers, merged. One provider's failure does not hide the others. */
export async function listSessions(
  listers: readonly (Lister | Source)[],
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
    keys: options.keys,
  };
  const test = checkSessionTest(options);
  const scope = { providers: listers.map(({ provider }) => provider), filter: { ...filter, ...test } };
  const { after, paging }: Place =
    options.cursor == null
      ? { paging: limit < Infinity ? { since: Date.now() } : undefined }
      : decodeCursor(options.cursor, scope, cursorTtlMs, readPlace);

  const streams = listers.map((lister) => {
    const scan = createScan(options.signal);
    const rest = lister.list(filter, scan, after, paging)[Symbol.asyncIterator]();
    return { provider: lister.provider, source: 'open' in lister ? lister : undefined, scan, rest };
  });
  type Stream = (typeof streams)[number];
  const fronts: { listed: Listed; stream: Stream }[] = [];
  const advance = async (stream: Stream) => {
    try {
      for (let next = await stream.rest.next(); !next.done; next = await stream.rest.next()) {
        const listed = next.value;
        if (listed.key[0] < (test.updatedAfter ?? -Infinity)) return;
        if (belongsToAnother(listed, among) || !passesTest(test, listed.session, stream.source?.name)) continue;
        if (await isSuperseded(listed.session, options.rivals ?? listers, options.signal)) continue;
        if (options.allows && !(await options.allows(listed.session))) continue;
        fronts.push({ listed, stream });
        return;
      }
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      stream.scan.report(error);
    }
  };

  const registers = new Map<Source, Register | undefined>();
  async function sessionOf(listed: Listed, { source, scan }: Stream): Promise<Session> {
    if (!options.latest || !source) return listed.session;
    const cards = cardsOf(source);
    if (!registers.has(source)) registers.set(source, await cards.register(scan));
    return cards.complete(listed, registers.get(source), options.signal);
  }

  const sessions: Session[] = [];
  let last: ListingKey | undefined;
  for (const stream of streams) await advance(stream);
  while (sessions.length < limit) {
    const next = fronts.sort((a, b) => compareKeys(a.listed.key, b.listed.key)).shift();
    if (!next) break;
    sessions.push(await sessionOf(next.listed, next.stream));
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
    problems: streams.flatMap(({ provider, scan }) => problemsOf(provider, scan.problems)),
  };
}

/** Each problem once. Those of side files come last, so that they never crowd out one that hides sessions. */
export const problemsOf = (provider: string, errors: readonly HistoryError[]): SessionPage['problems'] =>
  [...new Map(errors.map((error) => [error.message, error])).values()]
    .sort((a, b) => Number(Boolean(a.sideFile)) - Number(Boolean(b.sideFile)))
    .slice(0, MAX_PROBLEMS)
    .map(({ code, message, sideFile }) => ({ provider, code, message, ...(sideFile && { sideFile }) }));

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
