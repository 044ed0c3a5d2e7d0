// The filters that go by a session as hosts see it. So `match` finds nothing that `redact` has taken out.
import { HistoryError, quote } from '../model/errors.ts';
import type { Session, SessionFilter } from '../model/session.ts';
import { checkTime } from './arguments.ts';

const MAX_MATCH_LENGTH = 1024;

/** `match` and `updatedAfter`, checked. */
export interface SessionTest {
  /** Absent where any session matches. */
  words?: string[];
  /** Epoch milliseconds. */
  updatedAfter?: number;
}

const fold = (text: string): string => text.normalize('NFC').toUpperCase().toLowerCase().replaceAll('ς', 'σ');

/** Checks a host's `match` and `updatedAfter`. */
export function checkSessionTest({ match = '', updatedAfter }: SessionFilter): SessionTest {
  if (typeof match !== 'string' || match.length > MAX_MATCH_LENGTH) {
    throw new HistoryError(
      'invalid_argument',
      `match must be a string of at most ${MAX_MATCH_LENGTH} characters, not ${quote(match)}.`,
    );
  }
  return {
    words: fold(match).match(/\S+/g) ?? undefined,
    updatedAfter: updatedAfter === undefined ? undefined : checkTime('updatedAfter', updatedAfter),
  };
}

/** Whether a session passes. `agentName` is its provider's name, such as `Claude Code`. */
export function passesTest({ words, updatedAfter }: SessionTest, session: Session, agentName = ''): boolean {
  if (updatedAfter !== undefined && Date.parse(session.updatedAt) <= updatedAfter) return false;
  if (!words) return true;
  const text = fold([session.title, session.cwd, session.git?.branch, session.provider, agentName].join('\n'));
  return words.every((word) => text.includes(word));
}
