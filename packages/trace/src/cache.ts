import type { Reader, SessionRef } from '@turntail/core';
import { checkRef, retryWhenBusy, sourceOf } from '@turntail/core/internal';
import { LRUCache } from 'lru-cache';
import { BranchSummary, type Summarized, type SummarizerFor } from './summary.ts';

const MAX_SUMMARIES = 32;
const MAX_CHARACTERS = 32 * 1024 * 1024;

/** The requests for one summary that are under way. They share it even if it is too large for the cache. */
interface Queue {
  summary?: BranchSummary<unknown>;
  last?: Promise<unknown>;
}

interface Cache {
  summaries: LRUCache<string, BranchSummary<unknown>>;
  queues: Map<string, Queue>;
}

/** Which summary of a session is wanted. */
interface SummaryRequest<Part> {
  /** All that it depends on, apart from the session. */
  about: (string | undefined)[];
  summarizerFor: SummarizerFor<Part>;
  signal?: AbortSignal;
}

const caches = new WeakMap<Reader, Cache>();

/** Summarizes a session's branch. Asking again costs a check for changes, and the reading of what has changed. */
export async function summarize<Part>(
  reader: Reader,
  ref: SessionRef,
  { about, summarizerFor, signal }: SummaryRequest<Part>,
): Promise<Summarized<Part>> {
  const source = sourceOf(reader);
  const target = checkRef(ref);
  // A directory is resolved each time: its old session does not change when a newer one takes its place.
  const isNamed = 'id' in target || 'path' in target;
  const named = isNamed ? target : { id: (await source.open(target, { signal })).id, cwd: target.cwd };
  const key = JSON.stringify([named, about]);
  const { summaries, queues } = cacheOf(reader);
  const queue = queues.get(key) ?? { summary: summaries.get(key) };

  async function start(): Promise<BranchSummary<unknown>> {
    const open = await source.open(named, { signal });
    await open.watchEdits?.({ signal });
    return new BranchSummary(open, summarizerFor);
  }

  async function current(): Promise<Summarized<unknown>> {
    signal?.throwIfAborted();
    // If the check fails, opening the session again either works or gives the better error.
    await queue.summary?.refresh().catch(() => {
      queue.summary = undefined;
    });
    queue.summary ??= await start();
    return queue.summary.read(signal);
  }

  // Requests for one key run in sequence, so that all but the first find the work done.
  const request = Promise.allSettled([queue.last]).then(() => retryWhenBusy(current));
  queue.last = request;
  queues.set(key, queue);
  try {
    return (await request) as Summarized<Part>;
  } finally {
    if (queue.last === request) {
      queues.delete(key);
      // The cache measures a value only when it is added.
      summaries.delete(key);
      if (queue.summary?.size) summaries.set(key, queue.summary);
    }
  }
}

function cacheOf(reader: Reader): Cache {
  const cache = caches.get(reader) ?? {
    summaries: new LRUCache<string, BranchSummary<unknown>>({
      max: MAX_SUMMARIES,
      maxSize: MAX_CHARACTERS,
      sizeCalculation: ({ size }) => size,
    }),
    queues: new Map(),
  };
  caches.set(reader, cache);
  return cache;
}
