import { HistoryError, type Session, type SessionPage } from '@turntail/core';
import {
  applySessionsUpdate,
  type SessionEvent,
  type SessionsUpdate,
  sessionKey,
} from '../protocol/sessions-update.ts';
import { type ConnectionStatus, callListener, createLiveStore, type LiveStore, RETRY_MS } from './live-store.ts';

/** What a session list holds at one moment. It is never changed, only replaced. */
export interface SessionList extends Pick<SessionPage, 'hasMore' | 'problems'>, Pick<ConnectionStatus, 'error'> {
  status: 'synchronizing' | 'live' | 'paused' | 'disconnected';
  /** Most recently updated first. They are kept while it is disconnected. */
  sessions: readonly Session[];
}

/** A session list, kept current while it has listeners. */
export interface SessionListStore extends LiveStore<SessionList> {
  /** Lengthens the list by one page. The sessions that it adds are kept current too. Calls that overlap add one page. */
  older(): Promise<void>;
  /** Connects again, for the first page alone. The sessions stay until that arrives. */
  reload(): void;
  /**
   * Calls a listener for each event of a list that has cards, until the returned function is called. It counts as a
   * listener of the store. `session` is absent if newer sessions have already pushed it out of the list.
   */
  onEvent(listener: (event: SessionEvent, session: Session | undefined) => void): () => void;
}

/** What carries a list's updates. A subscription of `feed.sessions` is one. */
export interface ListConnection extends AsyncIterable<SessionsUpdate> {
  older?(): Promise<void>;
}

/**
 * Makes a store from `feed.sessions`, or from whatever carries its updates. They must end when the signal is aborted.
 * After `older`, `connect` is given the `limit` that restores the list's length.
 */
export function createSessionList(connect: (signal: AbortSignal, limit?: number) => ListConnection): SessionListStore {
  const eventListeners = new Set<{ notify: Parameters<SessionListStore['onEvent']>[0] }>();
  let held: Pick<SessionList, 'sessions' | 'hasMore' | 'problems'> = { sessions: [], hasMore: false, problems: [] };
  let connection: ListConnection | undefined;
  let lengthening: Promise<void> | undefined;
  /** The most sessions that it has held since it was lengthened. */
  let longest: number | undefined;

  function announce(event: SessionEvent): void {
    const session = held.sessions.find((each) => sessionKey(each) === sessionKey(event));
    for (const { notify } of [...eventListeners]) callListener(() => notify(event, session));
  }

  const { store, restart } = createLiveStore<SessionList>({
    retryMs: RETRY_MS,
    snapshotOf: ({ state, error }) => ({ ...held, status: state === 'connected' ? 'live' : state, error }),
    async follow(signal, onCurrent) {
      connection = connect(signal, longest);
      for await (const update of connection) {
        if (signal.aborted) break;
        const { hasMore, problems } = update;
        held = { sessions: applySessionsUpdate(held.sessions, update), hasMore, problems };
        longest &&= Math.max(longest, held.sessions.length);
        onCurrent();
        if (update.type === 'change') update.events?.forEach(announce);
      }
    },
  });

  return {
    ...store,
    async older() {
      if (!held.hasMore || store.getSnapshot().status !== 'live') return;
      if (!connection?.older) throw new HistoryError('invalid_argument', "This list's connection has no older().");
      longest ??= held.sessions.length;
      lengthening ??= connection.older().finally(() => {
        lengthening = undefined;
      });
      await lengthening;
    },
    reload() {
      longest = undefined;
      restart();
    },
    onEvent(notify) {
      const listener = { notify };
      eventListeners.add(listener);
      const unsubscribe = store.subscribe(() => {});
      return () => {
        eventListeners.delete(listener);
        unsubscribe();
      };
    },
  };
}
