import { HistoryError, type Reader } from '@turntail/core';
import { checkLimit, checkRef, checkSessionTest, checkView, sourceOf } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import type { Feed, FeedOptions } from './api.ts';
import { Subscriber } from './deliver/subscriber.ts';
import { checkDelay, resolveLimits } from './limits.ts';
import { Scheduler } from './scheduler.ts';
import { LiveList } from './sessions/live-list.ts';

const DEFAULT_PAGE_ENTRIES = 80;
const DEFAULT_LISTED_SESSIONS = 50;

type Close = (error?: unknown) => void;

/** Makes a feed. It keeps the process alive only while it has subscriptions. */
export function createFeed(options: FeedOptions = {}): Feed {
  // On Windows, a watch stops an agent from renaming any folder above the watched one.
  const { intervalMs = 250, watch = process.platform !== 'win32', fence: feedFence, limits } = options;
  const scheduler = new Scheduler(resolveLimits(limits), checkDelay('intervalMs', intervalMs), watch);
  checkFunction('fence', feedFence);
  const closers = new Set<Close>();
  let isClosed = false;

  function checkOpen(): void {
    if (isClosed) throw new HistoryError('invalid_argument', 'This feed is closed. Make another with createFeed().');
  }

  /** Makes an iterable that calls `release` exactly once: on `close`, on leaving a loop, on abort, or when the feed closes. */
  function stream<T>(next: () => Promise<IteratorResult<T, undefined>>, release: Close, signal?: AbortSignal) {
    const abort = () => close(signal?.reason);
    const close: Close = (error) => {
      signal?.removeEventListener('abort', abort);
      if (closers.delete(close)) release(error);
    };
    const leave = async () => {
      close();
      return { done: true, value: undefined } as const;
    };
    closers.add(close);
    signal?.addEventListener('abort', abort);
    if (signal?.aborted) abort();
    return { close, updates: { close: () => close(), [Symbol.asyncIterator]: () => ({ next, return: leave }) } };
  }

  return {
    subscribe(reader, ref, { view, limit, since, fence = feedFence, signal } = {}) {
      checkOpen();
      const source = sourceOf(reader);
      const request = {
        view: checkView(view),
        limit: checkLimit(limit, DEFAULT_PAGE_ENTRIES, Math.min(source.bounds.pageEntries, scheduler.limits.entries)),
        since: checkSince(since),
      };
      const channel = scheduler.channelFor({ source, ref: checkRef(ref), fence: checkFunction('fence', fence) });
      const subscriber = new Subscriber(request, scheduler.limits, channel.check);
      const release: Close = (error) => {
        subscriber.close(error);
        channel.remove(subscriber);
        if (channel.subscribers.size === 0) scheduler.stop(channel);
      };
      channel.add(subscriber, (error) => close(error));
      const { close, updates } = stream(() => subscriber.next(), release, signal);
      return { ...updates, ready: subscriber.ready, older: () => subscriber.older() };
    },

    sessions(given, listing = {}) {
      checkOpen();
      const { cwd, parent, limit, filter, signal } = listing;
      const readers = [given].flat() as Reader[];
      for (const reader of readers) sourceOf(reader);
      if (cwd !== undefined) checkRef({ cwd });
      if (parent !== undefined) checkRef(parent);
      const request = {
        limit: checkLimit(limit, DEFAULT_LISTED_SESSIONS),
        test: checkSessionTest(listing),
        filter: checkFunction('filter', filter),
      };
      const subagents = Boolean(listing.subagents) || parent !== undefined;
      const query = { cwd, descendants: Boolean(listing.descendants), subagents, parent };
      const source = scheduler.listSourceFor({ readers, query, latest: Boolean(listing.latest) });
      const list = new LiveList(source, request, scheduler.limits, (error) => close(error));
      const release: Close = (error) => {
        list.close(error);
        if (source.users.size === 0) scheduler.stop(source);
      };
      const { close, updates } = stream(() => list.next(), release, signal);
      return { ...updates, older: () => list.older() };
    },

    close() {
      isClosed = true;
      for (const close of closers) close();
      scheduler.clear();
    },
  };
}

function checkSince(since: unknown): string | undefined {
  if (since == null || typeof since === 'string') return since ?? undefined;
  throw new HistoryError('invalid_argument', `since must be the revision of an update, not ${quote(since)}.`);
}

function checkFunction<T>(name: string, value: T): T {
  if (value === undefined || typeof value === 'function') return value;
  throw new HistoryError('invalid_argument', `${name} must be a function, not ${quote(value)}.`);
}
