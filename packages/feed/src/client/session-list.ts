import type { Session, SessionPage } from '@turntail/core';
import { applySessionsUpdate, type SessionsUpdate } from '../protocol/sessions-update.ts';
import { type ConnectionStatus, createLiveStore, type LiveStore, RETRY_MS } from './live-store.ts';

/** What a session list holds at one moment. It is never changed, only replaced. */
export interface SessionList extends Pick<SessionPage, 'hasMore' | 'problems'>, Pick<ConnectionStatus, 'error'> {
  status: 'synchronizing' | 'live' | 'paused' | 'disconnected';
  /** Most recently updated first. They are kept while it is disconnected. */
  sessions: readonly Session[];
}

/** A session list, kept current while it has listeners. */
export type SessionListStore = LiveStore<SessionList>;

/** Makes a store from `feed.sessions`, or from whatever carries its updates. They must end when the signal is aborted. */
export function createSessionList(connect: (signal: AbortSignal) => AsyncIterable<SessionsUpdate>): SessionListStore {
  let held: Pick<SessionList, 'sessions' | 'hasMore' | 'problems'> = { sessions: [], hasMore: false, problems: [] };
  return createLiveStore<SessionList>({
    retryMs: RETRY_MS,
    snapshotOf: ({ state, error }) => ({ ...held, status: state === 'connected' ? 'live' : state, error }),
    async follow(signal, onCurrent) {
      for await (const update of connect(signal)) {
        if (signal.aborted) break;
        held = {
          sessions: applySessionsUpdate(held.sessions, update),
          hasMore: update.hasMore,
          problems: update.problems,
        };
        onCurrent();
      }
    },
  }).store;
}
