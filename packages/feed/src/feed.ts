import {
  type Abortable,
  checkLimit,
  checkRef,
  checkView,
  HistoryError,
  quote,
  type Reader,
  type SessionRef,
  sourceOf,
  type View,
} from '@turntail/core';
import { type Subscription, Viewer } from './subscription.ts';
import { Watches } from './watches.ts';

const DEFAULT_LIMIT = 80;
const LONGEST_INTERVAL_MS = 2 ** 31 - 1;

/** What `createFeed` takes. */
export interface FeedOptions {
  /** How often every session is checked. Default 250. */
  intervalMs?: number;
  /** Lets file events bring a check forward. Default true. */
  watch?: boolean;
}

/** What `Feed.subscribe` takes. Aborting the signal closes the subscription, and iteration rejects with its reason. */
export interface SubscribeOptions extends Abortable {
  view?: View;
  /** The size of the first page, and of each older one. Default 80. */
  limit?: number;
  /** The last revision that the viewer has. Where it cannot be resumed from, the first update is a reset. */
  since?: string;
}

/** Follows any number of sessions on one timer. */
export interface Feed {
  subscribe(reader: Reader, ref: SessionRef, options?: SubscribeOptions): Subscription;
  /** Ends every subscription. */
  close(): void;
}

/** Makes a feed. It keeps the process alive only while it has subscriptions. */
export function createFeed({ intervalMs = 250, watch = true }: FeedOptions = {}): Feed {
  if (!(typeof intervalMs === 'number' && intervalMs > 0 && intervalMs <= LONGEST_INTERVAL_MS)) {
    throw new HistoryError('invalid_argument', `intervalMs must be a positive number, not ${quote(intervalMs)}.`);
  }
  const viewers = new Set<Viewer>();
  const watches = watch ? new Watches() : undefined;
  let timer: NodeJS.Timeout | undefined;
  let isClosed = false;

  function release(viewer: Viewer): void {
    viewers.delete(viewer);
    if (viewers.size > 0) return;
    clearInterval(timer);
    timer = undefined;
  }

  return {
    subscribe(reader, ref, { view, limit, since, signal } = {}) {
      if (isClosed) throw new HistoryError('invalid_argument', 'This feed is closed. Make another with createFeed().');
      const source = sourceOf(reader);
      const subject = {
        source,
        ref: checkRef(ref),
        view: checkView(view),
        limit: checkLimit(limit, DEFAULT_LIMIT, source.bounds.pageEntries),
        reason: since === undefined ? ('opened' as const) : ('gap' as const),
      };
      const viewer = new Viewer(subject, watches);
      viewers.add(viewer);
      timer ??= setInterval(() => {
        for (const each of viewers) each.tick();
      }, intervalMs);
      viewer.closed.addEventListener('abort', () => release(viewer));
      signal?.addEventListener('abort', () => viewer.close(signal.reason), { signal: viewer.closed });
      if (signal?.aborted) viewer.close(signal.reason);
      viewer.tick();
      return {
        older: () => viewer.older(),
        close: () => viewer.close(),
        [Symbol.asyncIterator]: () => viewer[Symbol.asyncIterator](),
      };
    },
    close() {
      isClosed = true;
      for (const viewer of viewers) viewer.close();
    },
  };
}
