import {
  type Abortable,
  HistoryError,
  type Json,
  type Reader,
  type Session,
  type SessionPage,
  type SessionRef,
} from '@turntail/core';
import {
  type Bookmark,
  checkRef,
  compareKeys,
  decodeCursor,
  encodeCursor,
  type ListingKey,
  packBookmark,
  sourceOf,
  unpackBookmark,
} from '@turntail/core/internal';
import { countLeading, isoTime, quote } from '@turntail/core/provider';
import { type Hit, matcherFor, testFor } from './match.ts';
import type { MatchMode } from './pattern.ts';
import { planCacheOf, planSearch } from './plan.ts';
import { type StepState, scanSession } from './scan-session.ts';
import { sieveFor } from './sieve.ts';

const MAX_HITS = 32;
const STEP_MS = 40;
const MAX_QUERY_LENGTH = 1024;

/** What to search for, and where. With neither `session` nor `cwd`, every top-level session is searched. */
export interface SearchOptions extends Abortable {
  /** Matched literally, in any case. */
  query: string;
  /** `words`: every word of the query must be in the entry, in any order. Default `phrase`. */
  match?: MatchMode;
  session?: SessionRef;
  /** This directory and those below it. */
  cwd?: string;
  /** Also searches the subagents of the sessions in scope. */
  subagents?: boolean;
  /** Only the sessions that were updated after this time, in ISO 8601. */
  updatedAfter?: string;
  /** Also looks in the sessions' titles, and gives each step its `titles`. */
  titles?: boolean;
  /** A session that it refuses is neither read nor counted. */
  filter?: (session: Session) => boolean | Promise<boolean>;
  /** Also searches tools' names, inputs and outputs, and reasoning if the reader exports it. */
  technical?: boolean;
  /** Told of each store and session that cannot be read, whatever `filter` says. A message may hold a path. */
  onProblem?(problem: SessionPage['problems'][number] & { session?: string }): void;
  cursor?: string | null;
}

/** What one step found. */
export interface SearchStep {
  hits: Hit[];
  /** The sessions whose title matches. Only with the `titles` option. */
  titles?: Session[];
  /** Null once everything has been searched. */
  cursor: string | null;
  /** Entries that were read. Those whose raw bytes could not match are skipped, and not counted. */
  scanned: number;
  /** Stores, sessions and records that could not be read. */
  skipped: number;
  /** Sessions that were finished. */
  sessions: number;
}

/** Where a search has got to. */
interface Progress {
  /** Names the search's cached plan. */
  token: string;
  key: ListingKey;
  bookmark?: Bookmark;
}

/** One step, of at most 32 hits or about 40 ms. Follow `cursor` until it is null. */
export async function search(readers: Reader | Reader[], options: SearchOptions): Promise<SearchStep> {
  const all = Array.isArray(readers) ? readers : [readers];
  const sources = all.map(sourceOf);
  const query = checkQuery(options?.query);
  const { cwd, filter, onProblem, cursor = null, signal } = options;
  const technical = Boolean(options.technical);
  const session = options.session === undefined ? undefined : checkRef(options.session);
  const match = checkMatch(options.match);
  const within = {
    session,
    cwd,
    subagents: options.subagents || undefined,
    updatedAfter: checkSince(options.updatedAfter),
  };
  const titles: Session[] | undefined = options.titles ? [] : undefined;
  signal?.throwIfAborted();
  if (!query.trim()) return { hits: [], ...(titles && { titles }), cursor: null, scanned: 0, skipped: 0, sessions: 0 };

  // Options that have their default are absent, so that a cursor from before they existed still fits.
  const words = match === 'words' || undefined;
  const scope = { providers: sources.map(({ provider }) => provider), query, ...within, technical, words };
  const ttlMs = Math.min(...sources.map(({ bounds }) => bounds.cursorTtlMs));
  const progress = cursor === null ? undefined : decodeCursor(cursor, scope, ttlMs, unpackProgress);
  const token = progress?.token ?? crypto.randomUUID().slice(-12);
  const plans = planCacheOf(all);
  const plan = plans.take(token) ?? (await planSearch(all, within, signal));

  if (!progress) for (const problem of plan.problems) onProblem?.(problem);

  const deadline = performance.now() + STEP_MS;
  const state: StepState = {
    match: matcherFor(query, match, technical),
    sieve: sieveFor(query),
    technical,
    signal,
    hits: [],
    scanned: 0,
    // A filter cannot be asked about a store that could not be listed, so with one it is not counted.
    skipped: progress || filter ? 0 : plan.problems.filter(({ sideFile }) => !sideFile).length,
    isOver: () => state.hits.length + (titles?.length ?? 0) >= MAX_HITS || performance.now() >= deadline,
  };
  const isInTitle = testFor(query, match);
  let finished = 0;
  let hasProgressed = false;
  const answer = (next?: Omit<Progress, 'token'>): SearchStep => {
    if (next) plans.set(token, plan);
    const packed = next && [token, ...next.key, next.bookmark ? packBookmark(next.bookmark) : null];
    const { hits, scanned, skipped } = state;
    return {
      hits,
      ...(titles && { titles }),
      cursor: packed ? encodeCursor(scope, packed) : null,
      scanned,
      skipped,
      sessions: finished,
    };
  };

  const { targets, paused } = plan;
  plan.paused = undefined;
  const done = progress ? countLeading(targets, ({ key }) => compareKeys(key, progress.key) < 0) : 0;
  for (const target of targets.slice(done)) {
    // A cursor names the session at which it stops, so a step must not end at a refused one.
    if (filter && !(await filter(target.session))) continue;
    if (hasProgressed && state.isOver()) return answer({ key: target.key });
    hasProgressed = true;
    try {
      const from = progress && compareKeys(target.key, progress.key) === 0 ? progress.bookmark : undefined;
      if (!from && titles && isInTitle(target.session.title ?? '')) titles.push(target.session);
      plan.paused = await scanSession(target, from, state, paused);
      if (plan.paused) return answer({ key: target.key, bookmark: plan.paused.bookmark });
      finished++;
    } catch (error) {
      if (!(error instanceof HistoryError) || (session && targets.length === 1)) throw error;
      state.skipped++;
      onProblem?.({
        provider: target.session.provider,
        session: target.session.id,
        code: error.code,
        message: error.message,
      });
    }
  }
  return answer();
}

/** Every step of a search in turn, those with no hits too, so that a host can show progress. */
export async function* searchSteps(readers: Reader | Reader[], options: SearchOptions): AsyncGenerator<SearchStep> {
  for (let step = await search(readers, options); ; step = await search(readers, { ...options, cursor: step.cursor })) {
    yield step;
    if (step.cursor === null) return;
  }
}

function checkQuery(query: unknown): string {
  if (typeof query === 'string' && query.length <= MAX_QUERY_LENGTH) return query.toWellFormed();
  throw new HistoryError(
    'invalid_argument',
    `query must be a string of at most ${MAX_QUERY_LENGTH} characters, not ${quote(query)}.`,
  );
}

function checkMatch(match: unknown = 'phrase'): MatchMode {
  if (match === 'phrase' || match === 'words') return match;
  throw new HistoryError('invalid_argument', `match must be "phrase" or "words", not ${quote(match)}.`);
}

function checkSince(time: unknown): string | undefined {
  const checked = typeof time === 'string' && /^\d{4}-\d\d-\d\d/.test(time) ? isoTime(time) : undefined;
  if (checked || time === undefined) return checked;
  throw new HistoryError('invalid_argument', `updatedAfter must be a time in ISO 8601, not ${quote(time)}.`);
}

function unpackProgress(packed: Json): Progress | undefined {
  const [token, createdAt, provider, id, bookmark] = Array.isArray(packed) ? packed : [];
  if (typeof token !== 'string' || typeof createdAt !== 'number') return undefined;
  if (typeof provider !== 'string' || typeof id !== 'string') return undefined;
  return { token, key: [createdAt, provider, id], bookmark: unpackBookmark(bookmark) };
}
