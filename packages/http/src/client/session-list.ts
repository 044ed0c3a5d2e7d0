import { type ErrorCode, HistoryError, type Session, type SessionPage } from '@turntail/core';
import { applySessionsUpdate, type SessionsUpdate } from '@turntail/feed/client';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 16_000;

/** What a session list holds at one moment. It is never changed, only replaced. */
export interface SessionList extends Pick<SessionPage, 'hasMore' | 'problems'> {
  status: 'synchronizing' | 'live' | 'paused' | 'disconnected';
  /** Most recently updated first. They are kept while it is disconnected. */
  sessions: readonly Session[];
  /** Why it is disconnected. */
  error?: { code?: ErrorCode; message: string };
}

/** A session list, kept current while it has listeners. It fits `useSyncExternalStore`. */
export interface SessionListStore {
  subscribe(listener: () => void): () => void;
  getSnapshot(): SessionList;
  pause(): void;
  /** Connects now, unless it is connected. */
  resume(): void;
}

/** Makes a store that connects again whenever its stream is lost. */
export function createSessionList(connect: (signal: AbortSignal) => AsyncIterable<SessionsUpdate>): SessionListStore {
  const listeners = new Set<{ notify(): void }>();
  let list: SessionList = { status: 'synchronizing', sessions: [], hasMore: false, problems: [] };
  let attempt: AbortController | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let retryMs = FIRST_RETRY_MS;
  let isPaused = false;

  function publish(change: Partial<SessionList>): void {
    list = { ...list, ...change };
    // In a task of its own, a listener's error cannot look like a lost connection.
    for (const { notify } of listeners) queueMicrotask(notify);
  }

  function restart(): void {
    clearTimeout(retry);
    attempt?.abort();
    attempt = listeners.size > 0 && !isPaused ? new AbortController() : undefined;
    publish({ status: attempt ? 'synchronizing' : 'paused' });
    if (attempt) void follow(attempt.signal);
  }

  async function follow(signal: AbortSignal): Promise<void> {
    let error: SessionList['error'] = { message: 'The connection has ended.' };
    try {
      for await (const update of connect(signal)) {
        if (signal.aborted) return;
        const { hasMore, problems } = update;
        const sessions = applySessionsUpdate(list.sessions, update);
        publish({ status: 'live', sessions, hasMore, problems, error: undefined });
        retryMs = FIRST_RETRY_MS;
      }
    } catch (thrown) {
      const code = thrown instanceof HistoryError ? thrown.code : undefined;
      error = { code, message: thrown instanceof Error ? thrown.message : String(thrown) };
    }
    if (signal.aborted) return;
    publish({ status: 'disconnected', error });
    retry = setTimeout(restart, retryMs);
    retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
  }

  return {
    subscribe(notify) {
      const listener = { notify };
      if (listeners.add(listener).size === 1) restart();
      return () => {
        if (listeners.delete(listener) && listeners.size === 0) restart();
      };
    },
    getSnapshot: () => list,
    pause() {
      isPaused = true;
      restart();
    },
    resume() {
      isPaused = false;
      if (!attempt || list.status === 'disconnected') restart();
    },
  };
}
