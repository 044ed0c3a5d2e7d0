// What every store has in common: it is connected while it has listeners, and connects again after a loss.
import { type ErrorCode, HistoryError } from '@turntail/core';

/** The wait before connecting again. */
export const RETRY_MS = 500;
const LONGEST_BACKOFF = 32;

/** Something that is kept current. Its functions can be passed on their own, as to `useSyncExternalStore`. */
export interface LiveStore<Snapshot> {
  /** Calls a listener after each change, until the function that it gives is called. The first listener connects. */
  subscribe(listener: () => void): () => void;
  /** The same object until something changes. */
  getSnapshot(): Snapshot;
  /** Disconnects and keeps what it holds, as for a hidden tab. */
  pause(): void;
  /** Connects now, unless it is connected. */
  resume(): void;
}

/** How a store's connection stands. */
export interface Link {
  state: 'synchronizing' | 'connected' | 'paused' | 'disconnected';
  /** Why it is disconnected. */
  error?: { code?: ErrorCode; message: string };
}

/** What is particular to one kind of store. */
export interface Linked<Snapshot> {
  retryMs: number;
  /** Takes in updates until the signal is aborted or the connection ends, and calls `isCurrent` after each. */
  follow(signal: AbortSignal, isCurrent: () => void): Promise<void>;
  snapshotOf(link: Link): Snapshot;
}

/** Makes a store, and the function that tells its listeners of a change that no update brought. */
export function linkedStore<Snapshot extends object>({ retryMs, follow, snapshotOf }: Linked<Snapshot>) {
  const listeners = new Set<{ notify(): void }>();
  let link: Link = { state: 'synchronizing' };
  let attempt: AbortController | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let backoff = 1;
  let isPaused = false;
  let snapshot = snapshotOf(link);

  function publish(): void {
    const next = snapshotOf(link);
    if (Object.entries(next).every(([key, value]) => value === snapshot[key as keyof Snapshot])) return;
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

  function disconnect(next: Link): void {
    clearTimeout(retry);
    attempt?.abort();
    [attempt, link] = [undefined, next];
  }

  /** Connects or disconnects, as the listeners and `pause` now require. */
  function restart(): void {
    const isWanted = listeners.size > 0 && !isPaused;
    disconnect({ state: isWanted ? 'synchronizing' : 'paused' });
    if (isWanted) void connect();
    publish();
  }

  async function connect(): Promise<void> {
    attempt = new AbortController();
    const { signal } = attempt;
    let error: unknown = new Error('The connection has ended.');
    try {
      await follow(signal, () => {
        if (signal.aborted) return;
        [link, backoff] = [{ state: 'connected' }, 1];
        publish();
      });
    } catch (thrown) {
      error = thrown;
    }
    if (signal.aborted) return;
    disconnect({ state: 'disconnected', error: describe(error) });
    retry = setTimeout(restart, retryMs * backoff);
    backoff = Math.min(2 * backoff, LONGEST_BACKOFF);
    publish();
  }

  const store: LiveStore<Snapshot> = {
    subscribe(notify) {
      const listener = { notify };
      if (listeners.add(listener).size === 1) restart();
      return () => {
        if (listeners.delete(listener) && listeners.size === 0) restart();
      };
    },
    getSnapshot: () => snapshot,
    pause() {
      isPaused = true;
      restart();
    },
    resume() {
      isPaused = false;
      if (!attempt) restart();
    },
  };
  return { store, publish };
}

function describe(error: unknown): Link['error'] {
  const code = error instanceof HistoryError ? error.code : undefined;
  return { code, message: error instanceof Error ? error.message : String(error) };
}
