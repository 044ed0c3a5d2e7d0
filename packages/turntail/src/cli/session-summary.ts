// A session in a few words, for a list.
import type { Session } from '@turntail/core';
import { isAlive } from '@turntail/feed/client';
import { plainLine } from './terminal.ts';

/** What a session is doing, or how its last turn ended. */
export type Status = 'working' | 'waiting' | 'finished' | 'interrupted' | 'failed' | 'idle' | 'unfinished' | 'unknown';

/** The status of a session that was listed with its card. */
export function statusOf(session: Session): Status {
  const { latest } = session;
  if (!latest) return 'unknown';
  if (latest.activity === 'idle') return latest.outcome ?? 'idle';
  return isAlive(session) ? latest.activity : 'unfinished';
}

/** The status, with what a waiting session waits for. */
export function statusText(session: Session): string {
  const status = statusOf(session);
  return status === 'waiting' && session.latest?.waitingFor ? `waiting: ${session.latest.waitingFor}` : status;
}

/** The title, after the marks of a session that is unreadable or archived. */
export const titleOf = ({ title, problem, archived }: Session): string =>
  plainLine(`${problem ? `[${problem}] ` : ''}${archived ? '[archived] ' : ''}${title ?? ''}`);

/** For a pipe: whole values, separated by tabs. */
export const fieldsOf = (session: Session): string =>
  [session.provider, session.id, session.updatedAt, session.cwd ?? '', titleOf(session)].map(plainLine).join('\t');
