import { isDeepStrictEqual } from 'node:util';
import { HistoryError, type Reader, type SessionFilter, type SessionPage } from '@turntail/core';
import { type ReaderSet, readerSet } from '@turntail/core/internal';
import { bySessionOrder, type SessionsUpdate, sessionKey } from './client/sessions.ts';
import { Dependencies } from './dependencies.ts';
import type { FeedLimits } from './limits.ts';
import { Queue } from './queue.ts';
import { Watch, type Watches } from './watches.ts';

/** After a listing, a reader is left alone for this many times as long as the listing took. */
const REST_FACTOR = 10;

type Listed = Omit<SessionPage, 'cursor'>;

/** One reader's share of the list. */
interface Share {
  reader: Reader;
  watch: Watch;
  listed?: Listed;
  dependencies?: Dependencies;
  restsUntil: number;
}

/** The sessions of some readers, kept current. A reader is asked again only when a path of its listing has changed. */
export class SessionList {
  readonly #query: SessionFilter & { limit: number };
  readonly #limits: FeedLimits;
  readonly #crash: (error: unknown) => void;
  readonly #readers: ReaderSet;
  readonly #shares: Share[];
  readonly #updates = new Queue<SessionsUpdate>();
  readonly #lifetime = new AbortController();
  #delivered?: Listed;
  #isBusy = false;
  #wasWoken = false;

  /** `crash` is called with an error that is no `HistoryError`, and so a fault in a reader. */
  constructor(
    { readers, ...query }: SessionFilter & { readers: readonly Reader[]; limit: number },
    limits: FeedLimits,
    watches: Watches | undefined,
    crash: (error: unknown) => void,
  ) {
    this.#query = query;
    this.#limits = limits;
    this.#crash = crash;
    this.#readers = readerSet(readers);
    this.#shares = readers.map((reader) => ({ reader, watch: new Watch(watches, this.#wake), restsUntil: 0 }));
  }

  /** The feed's timer has fired. */
  tick(): void {
    this.#wasWoken = false;
    this.#check();
  }

  next(): Promise<IteratorResult<SessionsUpdate, undefined>> {
    return this.#updates.next();
  }

  /** With an error, iteration rejects with it. */
  close(error?: unknown): void {
    this.#lifetime.abort();
    this.#updates.end(error);
    for (const { watch } of this.#shares) watch.set();
  }

  readonly #wake = (): void => {
    if (!this.#wasWoken) this.#check();
    this.#wasWoken = true;
  };

  #check(): void {
    // Nothing is read for a viewer that has not taken its last update, so a slow one costs no memory.
    if (this.#isBusy || this.#updates.length > 0) return;
    const now = performance.now();
    const due = this.#shares.filter((share) => now >= share.restsUntil && (share.dependencies?.isStale() ?? true));
    if (due.length > 0 || !this.#delivered) this.#refresh(due).catch(this.#crash);
  }

  async #refresh(due: Share[]): Promise<void> {
    this.#isBusy = true;
    for (const share of due) await this.#list(share);
    this.#isBusy = false;
    const listed = this.#merge();
    const update = this.#delivered ? changeBetween(this.#delivered, listed) : { type: 'reset' as const, ...listed };
    this.#delivered = listed;
    if (update) this.#updates.push(update);
  }

  async #list(share: Share): Promise<void> {
    const { reader } = share;
    const { signal } = this.#lifetime;
    const dependencies = new Dependencies(this.#limits);
    const start = performance.now();
    try {
      share.listed = await dependencies.record(
        () => this.#readers.sessionsOf(reader, { ...this.#query, signal }),
        reader.source.roots,
      );
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      const problem = { provider: reader.provider, code: error.code, message: error.message };
      share.listed = { sessions: [], hasMore: false, problems: [problem] };
    }
    signal.throwIfAborted();
    if (share.listed.problems.length > 0 || share.listed.sessions.some(({ problem }) => problem)) dependencies.expire();
    dependencies.awaitCommits();
    const end = performance.now();
    // The first listing also pays for loading code, which says nothing about the next.
    if (share.dependencies) share.restsUntil = end + Math.min(REST_FACTOR * (end - start), this.#limits.retryMs);
    share.dependencies = dependencies;
    share.watch.set(dependencies.watchable);
  }

  #merge(): Listed {
    const pages = this.#shares.flatMap(({ listed }) => listed ?? []);
    // Of two readers that list one session, the later copy counts.
    const all = pages.flatMap(({ sessions }) => sessions).sort((a, b) => bySessionOrder(b, a));
    const sessions = [...new Map(all.map((session) => [sessionKey(session), session])).values()].sort(bySessionOrder);
    return {
      sessions: sessions.slice(0, this.#query.limit),
      hasMore: sessions.length > this.#query.limit || pages.some(({ hasMore }) => hasMore),
      problems: pages.flatMap(({ problems }) => problems),
    };
  }
}

function changeBetween(before: Listed, after: Listed): SessionsUpdate | undefined {
  if (isDeepStrictEqual(before, after)) return undefined;
  const old = new Map(before.sessions.map((session) => [sessionKey(session), session]));
  const kept = new Set(after.sessions.map(sessionKey));
  const changed = after.sessions.filter((session) => !isDeepStrictEqual(old.get(sessionKey(session)), session));
  return {
    type: 'change',
    added: changed.filter((session) => !old.has(sessionKey(session))),
    updated: changed.filter((session) => old.has(sessionKey(session))),
    removed: before.sessions.flatMap(({ provider, id }) =>
      kept.has(sessionKey({ provider, id })) ? [] : { provider, id },
    ),
    hasMore: after.hasMore,
    problems: after.problems,
  };
}
