import { isDeepStrictEqual } from 'node:util';
import { HistoryError, type Reader, type Session, type SessionFilter, type SessionPage } from '@turntail/core';
import { type ReaderSet, readerSet } from '@turntail/core/internal';
import { Queue } from '../deliver/queue.ts';
import { Dependencies } from '../detect/dependencies.ts';
import { type FolderWatchers, PathWatch } from '../detect/watcher.ts';
import type { FeedLimits } from '../limits.ts';
import { bySessionOrder, type SessionsUpdate, sessionKey } from '../protocol/sessions-update.ts';

/** After a listing, the next one of that reader waits this many times as long as the listing took. */
const COOLDOWN_FACTOR = 10;

type Listed = Omit<SessionPage, 'cursor'>;

/** What a live list holds. */
export interface ListQuery extends SessionFilter {
  limit: number;
  filter?(session: Session): boolean | Promise<boolean>;
}

/** One reader's part of the list. */
interface ReaderListing {
  reader: Reader;
  watch: PathWatch;
  listed?: Listed;
  dependencies?: Dependencies;
  cooldownUntil: number;
}

/** The sessions of some readers, kept current. A reader is asked again only when a path of its listing has changed. */
export class LiveSessionList {
  readonly #query: ListQuery;
  readonly #limits: FeedLimits;
  readonly #crash: (error: unknown) => void;
  readonly #readers: ReaderSet;
  readonly #listings: ReaderListing[];
  readonly #updates = new Queue<SessionsUpdate>();
  readonly #lifetime = new AbortController();
  #delivered?: Listed;
  #isBusy = false;
  #hasHadEvent = false;

  /** `crash` is called when a reader or the filter throws anything but a `HistoryError`. */
  constructor(
    { readers, ...query }: ListQuery & { readers: readonly Reader[] },
    limits: FeedLimits,
    watchers: FolderWatchers | undefined,
    crash: (error: unknown) => void,
  ) {
    this.#query = query;
    this.#limits = limits;
    this.#crash = crash;
    this.#readers = readerSet(readers);
    this.#listings = readers.map((reader) => ({
      reader,
      watch: new PathWatch(watchers, this.#onFileEvent),
      cooldownUntil: 0,
    }));
  }

  /** Called by the feed's timer. */
  tick(): void {
    this.#hasHadEvent = false;
    this.#check();
  }

  next(): Promise<IteratorResult<SessionsUpdate, undefined>> {
    return this.#updates.next();
  }

  /** With an error, iteration rejects with it. */
  close(error?: unknown): void {
    this.#lifetime.abort();
    this.#updates.end(error);
    for (const { watch } of this.#listings) watch.set();
  }

  /** Only the first event between two ticks triggers a check. */
  readonly #onFileEvent = (): void => {
    if (!this.#hasHadEvent) this.#check();
    this.#hasHadEvent = true;
  };

  #check(): void {
    // Nothing is read until the consumer has taken its last update, so a slow consumer costs no memory.
    if (this.#isBusy || this.#updates.length > 0) return;
    const now = performance.now();
    const due = this.#listings.filter(
      (listing) => now >= listing.cooldownUntil && (listing.dependencies?.isStale() ?? true),
    );
    if (due.length > 0 || !this.#delivered) this.#refresh(due).catch(this.#crash);
  }

  async #refresh(due: ReaderListing[]): Promise<void> {
    this.#isBusy = true;
    for (const listing of due) await this.#list(listing);
    this.#isBusy = false;
    const listed = this.#merge();
    const update = this.#delivered ? changeBetween(this.#delivered, listed) : { type: 'reset' as const, ...listed };
    this.#delivered = listed;
    if (update) this.#updates.push(update);
  }

  async #list(listing: ReaderListing): Promise<void> {
    const { reader } = listing;
    const { signal } = this.#lifetime;
    const dependencies = new Dependencies(this.#limits);
    const start = performance.now();
    try {
      listing.listed = await dependencies.record(() => this.#sessionsOf(reader, signal), reader.source.roots);
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      const problem = { provider: reader.provider, code: error.code, message: error.message };
      listing.listed = { sessions: [], hasMore: false, problems: [problem] };
    }
    signal.throwIfAborted();
    if (listing.listed.problems.length > 0 || listing.listed.sessions.some(({ problem }) => problem))
      dependencies.expire();
    dependencies.expireIfCommitPending();
    const end = performance.now();
    // The first listing also pays for loading code, so its duration says nothing about the next.
    if (listing.dependencies)
      listing.cooldownUntil = end + Math.min(COOLDOWN_FACTOR * (end - start), this.#limits.retryMs);
    listing.dependencies = dependencies;
    listing.watch.set(dependencies.watchedPaths);
  }

  #sessionsOf(reader: Reader, signal: AbortSignal): Promise<SessionPage> {
    const { filter, ...options } = this.#query;
    return filter
      ? this.#readers.sessions({ ...options, from: [reader], allows: filter, signal })
      : this.#readers.sessionsOf(reader, { ...options, signal });
  }

  #merge(): Listed {
    const pages = this.#listings.flatMap(({ listed }) => listed ?? []);
    // If two readers of one provider list the same session, the more recently updated copy is kept.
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
