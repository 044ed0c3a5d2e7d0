// What every store has in common: it is connected while it has listeners, and connects again after a loss.
import { type ErrorCode, HistoryError } from '@turntail/core';

/** The wait before connecting again. */
export const RETRY_MS = 500;
const MAX_BACKOFF = 32;

/** Something that is kept current. Its functions can be passed on their own, as to `useSyncExternalStore`. */
export interface LiveStore<Snapshot> {
  /** Calls a listener after each change, until the returned function is called. The first listener connects. */
  subscribe(listener: () => void): () => void;
  /** The same object until something changes. */
  getSnapshot(): Snapshot;
  /** Disconnects and keeps what it holds, as for a hidden tab. */
  pause(): void;
  /** Connects now, unless it is connected. */
  resume(): void;
}

/** The state of a store's connection. */
export interface ConnectionStatus {
  state: 'synchronizing' | 'connected' | 'paused' | 'disconnected';
  /** Why it is disconnected. */
  error?: { code?: ErrorCode; message: string };
}

/** What is particular to one kind of store. */
export interface LiveStoreDefinition<Snapshot> {
  retryMs: number;
  /** Connects, and applies updates until the signal is aborted or the connection ends. It calls `onCurrent` after each. */
  follow(signal: AbortSignal, onCurrent: () => void): Promise<void>;
  snapshotOf(status: ConnectionStatus): Snapshot;
}

/** Makes a store. Call `publish` when the snapshot changes for any reason other than an update. */
export function createLiveStore<Snapshot extends object>({
  retryMs,
  follow,
  snapshotOf,
}: LiveStoreDefinition<Snapshot>) {
  const listeners = new Set<{ notify(): void }>();
  let status: ConnectionStatus = { state: 'synchronizing' };
  let attempt: AbortController | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let backoff = 1;
  let isPaused = false;
  let snapshot = snapshotOf(status);

  function publish(): void {
    const next = snapshotOf(status);
    if (Object.entries(next).every(([key, value]) => value === snapshot[key as keyof Snapshot])) return;
    snapshot = next;
    for (const { notify } of [...listeners]) callListener(notify);
  }

  function disconnect(next: ConnectionStatus): void {
    clearTimeout(retry);
    attempt?.abort();
    attempt = undefined;
    status = next;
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
        status = { state: 'connected' };
        backoff = 1;
        publish();
      });
    } catch (thrown) {
      error = thrown;
    }
    if (signal.aborted) return;
    disconnect({ state: 'disconnected', error: describe(error) });
    retry = setTimeout(restart, retryMs * backoff);
    backoff = Math.min(2 * backoff, MAX_BACKOFF);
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
  return { store, publish, restart };
}

/** A listener's error is rethrown separately, so that it is not mistaken for a lost connection. */
export function callListener(notify: () => void): void {
  try {
    notify();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}

function describe(error: unknown): ConnectionStatus['error'] {
  const code = error instanceof HistoryError ? error.code : undefined;
  return { code, message: error instanceof Error ? error.message : String(error) };
}
