import { type ErrorCode, HistoryError, quote } from '@turntail/core';
import { type Conversation, type Folded, fold, NOTHING, type Status, type StoreLimits } from './conversation.ts';
import type { Update } from './update.ts';

const MIB = 1024 * 1024;
const DEFAULT_LIMITS: StoreLimits = { entries: 20_000, bytes: 32 * MIB, provisionalEntries: 16, provisionalBytes: MIB };
const LONGEST_BACKOFF = 32;

/** A subscription, or whatever carries one over a network. */
export interface Connection extends AsyncIterable<Update> {
  /** Resolves once all that was missed has been sent. Without it, a resumed connection counts as current at once. */
  readonly ready?: Promise<void>;
  older(): Promise<void>;
}

/** Subscribes from a revision. The connection must end when the signal is aborted. */
export type Connect = (options: { since?: string; signal: AbortSignal }) => Connection | Promise<Connection>;

/** What `createStore` takes. */
export interface StoreOptions {
  limits?: Partial<StoreLimits>;
  /** The wait before connecting again. It doubles with each failure in a row, up to 32 times this. Default 500. */
  retryMs?: number;
}

/** One conversation, kept current. Its functions can be passed on their own, as to `useSyncExternalStore`. */
export interface ConversationStore {
  /** Calls a listener after each change, until the function that it gives is called. The first listener connects. */
  subscribe(listener: () => void): () => void;
  /** The same object until something changes. */
  getSnapshot(): Conversation;
  /** Asks for the page before the oldest entry, unless it is already asked for. It rejects if the store is full. */
  older(): Promise<void>;
  /** Disconnects and keeps the entries, as for a hidden tab. */
  pause(): void;
  /** Connects now, and receives only what was missed where the feed still has that. */
  resume(): void;
}

/** Makes a store. It is connected only while it has listeners, so it needs no closing. */
export function createStore(connect: Connect, options: StoreOptions = {}): ConversationStore {
  const { retryMs, ...limits } = checkNumbers(
    { ...DEFAULT_LIMITS, retryMs: 500 },
    { ...options.limits, retryMs: options.retryMs },
  );
  const listeners = new Set<{ notify(): void }>();
  let held: Folded = NOTHING;
  let link: 'synchronizing' | 'connected' | 'paused' | 'disconnected' = 'synchronizing';
  let lost: Conversation['error'];
  let attempt: { abort: AbortController; connection?: Connection; older?: Promise<void> } | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let backoff = 1;
  let isPaused = false;
  let snapshot = takeSnapshot();

  function statusNow(): Status {
    if (link !== 'connected') return link;
    if (held.error) return 'disconnected';
    return held.shed.length > 0 ? 'incomplete' : (held.state ?? 'synchronizing');
  }

  function takeSnapshot(): Conversation {
    const { entries, session, plan, branch, diagnostics, hasMore, isFull } = held;
    const [isLoadingOlder, error] = [attempt?.older !== undefined, lost ?? held.error];
    return { status: statusNow(), entries, session, plan, branch, diagnostics, hasMore, isFull, isLoadingOlder, error };
  }

  function publish(): void {
    const next = takeSnapshot();
    if (Object.entries(next).every(([key, value]) => value === snapshot[key as keyof Conversation])) return;
    snapshot = next;
    // A listener's error is its own, and must not look like a lost connection.
    for (const { notify } of [...listeners]) {
      try {
        notify();
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  function disconnect(next: typeof link, error?: Conversation['error']): void {
    clearTimeout(retry);
    attempt?.abort.abort();
    [attempt, link, lost] = [undefined, next, error];
  }

  /** Connects or disconnects, as the listeners and `pause` now require. */
  function restart(): void {
    const isWanted = listeners.size > 0 && !isPaused;
    disconnect(isWanted ? 'synchronizing' : 'paused');
    if (isWanted) void follow();
    publish();
  }

  async function follow(): Promise<void> {
    const own: typeof attempt = { abort: new AbortController() };
    const { signal } = own.abort;
    const setConnected = (): void => {
      if (signal.aborted) return;
      [link, backoff] = ['connected', 1];
      publish();
    };
    attempt = own;
    let error: unknown = new Error('The connection has ended.');
    try {
      own.connection = await connect({ since: held.revision, signal });
      // A failure to get ready shows in the stream too.
      Promise.resolve(own.connection.ready).then(
        () => held.revision && setConnected(),
        () => undefined,
      );
      for await (const update of own.connection) {
        if (signal.aborted) break;
        held = fold(held, update, limits);
        setConnected();
      }
    } catch (thrown) {
      error = thrown;
    }
    if (signal.aborted) return;
    disconnect('disconnected', describe(error));
    retry = setTimeout(restart, retryMs * backoff);
    backoff = Math.min(2 * backoff, LONGEST_BACKOFF);
    publish();
  }

  return {
    subscribe(notify) {
      const listener = { notify };
      if (listeners.add(listener).size === 1) restart();
      return () => {
        if (listeners.delete(listener) && listeners.size === 0) restart();
      };
    },
    getSnapshot: () => snapshot,
    async older() {
      if (held.isFull) {
        throw new HistoryError('limit_reached', 'This store holds all that it can. Raise its limits, or read pages.');
      }
      const own = attempt;
      if (!own?.connection || !held.hasMore) return;
      own.older ??= own.connection.older().finally(() => {
        own.older = undefined;
        publish();
      });
      publish();
      await own.older;
    },
    pause() {
      isPaused = true;
      restart();
    },
    resume() {
      isPaused = false;
      if (!attempt) restart();
    },
  };
}

function describe(error: unknown): Conversation['error'] {
  const code: ErrorCode | undefined = error instanceof HistoryError ? error.code : undefined;
  return { code, message: error instanceof Error ? error.message : String(error) };
}

function checkNumbers<T extends Record<keyof T, number>>(defaults: T, given: Partial<T>): T {
  const chosen = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of chosen) {
    if (typeof value === 'number' && value > 0) continue;
    throw new HistoryError('invalid_argument', `${name} must be a positive number, not ${quote(value)}.`);
  }
  return { ...defaults, ...Object.fromEntries(chosen) };
}
