import { HistoryError, type Reader } from '@turntail/core';
import { checkLimit, checkRef, checkView, sourceOf } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import type { Feed, FeedOptions } from './api.ts';
import type { Fence } from './fence.ts';
import { Hub } from './hub.ts';
import { checkDelay, resolveLimits } from './limits.ts';
import { SessionList } from './session-list.ts';
import { Viewer } from './viewer.ts';

const PAGE_ENTRIES = 80;
const LISTED_SESSIONS = 50;

type Close = (error?: unknown) => void;

/** Makes a feed. It keeps the process alive only while it has subscriptions. */
export function createFeed({ intervalMs = 250, watch = true, fence: feedFence, limits }: FeedOptions = {}): Feed {
  const hub = new Hub(resolveLimits(limits), checkDelay('intervalMs', intervalMs), watch);
  checkFence(feedFence);
  const closers = new Set<Close>();
  let isClosed = false;

  function checkOpen(): void {
    if (isClosed) throw new HistoryError('invalid_argument', 'This feed is closed. Make another with createFeed().');
  }

  /** A stream that is released once, however it ends: closed, left, aborted, or with the feed. */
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
        limit: checkLimit(limit, PAGE_ENTRIES, Math.min(source.bounds.pageEntries, hub.limits.entries)),
        since: checkSince(since),
      };
      const channel = hub.channelFor({ source, ref: checkRef(ref), fence: checkFence(fence) });
      const viewer = new Viewer(request, hub.limits, channel.check);
      const release: Close = (error) => {
        viewer.close(error);
        channel.remove(viewer);
        if (channel.viewers.size === 0) hub.stop(channel);
      };
      channel.add(viewer, (error) => close(error));
      const { close, updates } = stream(() => viewer.next(), release, signal);
      return { ...updates, ready: viewer.ready, older: () => viewer.older() };
    },

    sessions(given, { cwd, descendants, subagents, limit, signal } = {}) {
      checkOpen();
      const readers = [given].flat() as Reader[];
      for (const reader of readers) sourceOf(reader);
      if (cwd !== undefined) checkRef({ cwd });
      const query = { readers, cwd, descendants, subagents, limit: checkLimit(limit, LISTED_SESSIONS) };
      const list = new SessionList(query, hub.limits, hub.watches, (error) => close(error));
      const release: Close = (error) => {
        list.close(error);
        hub.stop(list);
      };
      hub.start(list);
      const { close, updates } = stream(() => list.next(), release, signal);
      list.tick();
      return updates;
    },

    close() {
      isClosed = true;
      for (const close of closers) close();
      hub.clear();
    },
  };
}

function checkSince(since: unknown): string | undefined {
  if (since == null || typeof since === 'string') return since ?? undefined;
  throw new HistoryError('invalid_argument', `since must be the revision of an update, not ${quote(since)}.`);
}

function checkFence(fence: Fence | undefined): Fence | undefined {
  if (fence === undefined || typeof fence === 'function') return fence;
  throw new HistoryError('invalid_argument', `fence must be a function, not ${quote(fence)}.`);
}
