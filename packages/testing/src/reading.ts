import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  type Entry,
  type ErrorCode,
  HistoryError,
  type Page,
  type Reader,
  type SessionRef,
  type ToolCall,
  type View,
} from '@turntail/core';
import { applyUpdate, createFeed, type SubscribeOptions, type Subscription, type Update } from '@turntail/feed';
import { expect, onTestFinished } from 'vitest';

const MAX_PAGES = 10_000;
const PATIENCE_MS = 20_000;

/** Every page of a session, newest first. `between` runs before each page but the first. */
export async function readPages(
  reader: Reader,
  ref: SessionRef,
  { between, ...options }: { view?: View; limit?: number; between?: () => void } = {},
): Promise<Page[]> {
  const pages = [await reader.page(ref, options)];
  for (let last = pages[0]; last?.hasMore; last = pages.at(-1)) {
    if (pages.length === MAX_PAGES) throw new Error('Following the cursors does not end.');
    between?.();
    pages.push(await reader.page(ref, { ...options, cursor: last.cursor }));
  }
  return pages;
}

/** A whole session, oldest first, by following cursors. */
export async function readAll(
  reader: Reader,
  ref: SessionRef,
  options?: Parameters<typeof readPages>[2],
): Promise<Entry[]> {
  return (await readPages(reader, ref, options)).reverse().flatMap((page) => page.entries);
}

/** Everything that an async iterable yields. */
export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** A call's result, or its `HistoryError`. Any other error fails the test. */
export const outcomeOf = <T>(call: Promise<T>): Promise<T | HistoryError> =>
  call.catch((error: unknown) => {
    if (error instanceof HistoryError) return error;
    throw error;
  });

/** Entries grouped by prompt, with trimmed texts. Replies before the first prompt get an empty one. */
export function byTurn(entries: readonly Entry[]): { prompt: string; replies: string[]; tools: ToolCall[] }[] {
  const turns: ReturnType<typeof byTurn> = [];
  for (const entry of entries) {
    if (entry.role === 'notice') continue;
    const text = entry.text.trim();
    if (entry.role === 'user' || !turns.length)
      turns.push({ prompt: entry.role === 'user' ? text : '', replies: [], tools: [] });
    if (entry.role === 'user') continue;
    if (text) turns.at(-1)?.replies.push(text);
    turns.at(-1)?.tools.push(...entry.tools);
  }
  return turns;
}

/** A subscription under test, folded as a host would fold it. */
export interface Viewer {
  entries: readonly Entry[];
  readonly updates: Update[];
  readonly subscription: Subscription;
  /** Waits until a condition holds, and fails if the feed fails or it never does. */
  until(condition: () => unknown): Promise<void>;
  /**
   * Waits until the entries are those of a cold read, and fails if that read does. With `failsWith`, the cold read
   * must fail with that code, and the feed must say that the session is unavailable.
   */
  settle(expected?: { failsWith?: ErrorCode }): Promise<void>;
}

/** Follows a session on a fast feed until the current test ends, or its subscription is closed. */
export function follow(reader: Reader, ref: SessionRef, options: SubscribeOptions = {}): Viewer {
  const feed = createFeed({ intervalMs: 2 });
  onTestFinished(() => feed.close());
  let failure: unknown;

  async function waitFor(condition: () => unknown): Promise<boolean> {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(1)) {
      if (failure) throw failure;
      if (condition()) return true;
    }
    return false;
  }

  const viewer: Viewer = {
    entries: [],
    updates: [],
    subscription: feed.subscribe(reader, ref, { limit: 200, ...options }),
    async until(condition) {
      expect(await waitFor(condition), `${condition} after ${JSON.stringify(viewer.updates).slice(-2000)}`).toBe(true);
    },
    async settle({ failsWith } = {}) {
      const reading = readAll(reader, ref, { view: options.view });
      if (failsWith) await expect(reading).rejects.toMatchObject({ code: failsWith });
      const wanted = { isAvailable: !failsWith, entries: failsWith ? [] : await reading };
      const shown = () => ({ isAvailable: viewer.updates.at(-1)?.type !== 'unavailable', entries: viewer.entries });
      await waitFor(() => viewer.updates.length > 0 && isDeepStrictEqual(shown(), wanted));
      expect(viewer.updates.length, 'The feed has sent nothing').toBeGreaterThan(0);
      expect(shown()).toEqual(wanted);
    },
  };
  (async () => {
    for await (const update of viewer.subscription) {
      viewer.updates.push(update);
      viewer.entries = applyUpdate(viewer.entries, update);
    }
  })().catch((error: unknown) => {
    failure = error;
  });
  return viewer;
}
