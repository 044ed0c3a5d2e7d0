import type { Session, SessionPage } from '@turntail/core';

type SessionName = Pick<Session, 'provider' | 'id'>;

/** Something that a host would notify about: a turn has finished or failed, or the agent has begun to wait for the person. */
export interface SessionEvent extends SessionName {
  kind: 'finished' | 'waiting' | 'failed';
}

/** What a session list delivers. `hasMore` and `problems` are always complete, never a difference. Ignore types that you do not know. */
export type SessionsUpdate = Pick<SessionPage, 'hasMore' | 'problems'> &
  (
    | /** The first update: the whole list, most recently updated first. */
    { type: 'reset'; sessions: Session[] }
    /**
     * `removed` also names the sessions that newer ones have pushed past the list's limit. A list with `latest` has
     * `events` when something has happened, each session's in order.
     */
    | { type: 'change'; added: Session[]; updated: Session[]; removed: SessionName[]; events?: SessionEvent[] }
  );

/** A session's unique key in a list. */
export const sessionKey = ({ provider, id }: SessionName): string => `${provider} ${id}`;

/** Orders sessions, most recently updated first. */
export function bySessionOrder(a: Session, b: Session): number {
  if (a.updatedAt !== b.updatedAt) return a.updatedAt < b.updatedAt ? 1 : -1;
  return Number(sessionKey(a) < sessionKey(b)) - Number(sessionKey(a) > sessionKey(b));
}

/** The list after an update, most recently updated first. It is pure, and untouched sessions keep their identity. */
export function applySessionsUpdate(sessions: readonly Session[], update: SessionsUpdate): readonly Session[] {
  if (update.type === 'reset') return update.sessions;
  if (update.type !== 'change') return sessions;
  const changed = [...update.added, ...update.updated];
  const gone = new Set([...update.removed, ...changed].map(sessionKey));
  if (gone.size === 0) return sessions;
  return [...sessions.filter((session) => !gone.has(sessionKey(session))), ...changed].sort(bySessionOrder);
}
