// Arguments may come straight from a browser, so their types are checked and not assumed.
import { parseIsoTime } from '../encoding/time.ts';
import { HistoryError, quote } from '../model/errors.ts';
import type { View } from '../model/page.ts';
import type { SessionRef } from '../model/session.ts';
import type { Target } from '../provider/store.ts';

const MAX_NAME_LENGTH = 4096;

/** Checks an id, a path or a directory. */
export function checkName(what: string, value: unknown): string {
  if (typeof value === 'string' && value && value.length <= MAX_NAME_LENGTH && !value.includes('\0')) return value;
  throw new HistoryError(
    'invalid_argument',
    `${what} must be a string of 1 to ${MAX_NAME_LENGTH} characters with no NUL, not ${quote(value)}.`,
  );
}

/** Checks a reference to a session, and gives it in its long form. */
export function checkRef(ref: SessionRef): Target | { cwd: string } {
  if (typeof ref === 'string') return { id: checkName('A session id', ref) };
  const { id, path, cwd }: { id?: unknown; path?: unknown; cwd?: unknown } = ref ?? {};
  const directory = cwd === undefined ? undefined : checkName('cwd', cwd);
  if (id !== undefined) return { id: checkName('A session id', id), cwd: directory };
  if (path !== undefined) return { path: checkName('path', path) };
  if (directory) return { cwd: directory };
  throw new HistoryError('invalid_argument', 'Name a session by an id, { id, cwd }, { path } or { cwd }.');
}

/** Checks a page size. One above `max` is lowered to it. */
export function checkLimit(limit: unknown, fallback: number, max = Infinity): number {
  if (limit === undefined) return Math.min(fallback, max);
  if (typeof limit === 'number' && limit >= 1 && Math.floor(limit) === limit) return Math.min(limit, max);
  throw new HistoryError('invalid_argument', `limit must be a whole number of at least 1, not ${quote(limit)}.`);
}

/** Checks a time, and gives it in epoch milliseconds. */
export function checkTime(what: string, value: unknown): number {
  const time = parseIsoTime(value);
  if (time !== undefined) return time;
  throw new HistoryError(
    'invalid_argument',
    `${what} must be a date such as 2026-03-01, or a time such as 2026-03-01T09:00Z, not ${quote(value)}.`,
  );
}

/** Checks an option that is one of a few words. The first is the default. */
export function checkChoice<const T extends string>(what: string, value: unknown, choices: readonly [T, ...T[]]): T {
  const choice = value === undefined ? choices[0] : choices.find((word) => word === value);
  if (choice) return choice;
  throw new HistoryError(
    'invalid_argument',
    `${what} must be ${choices.map(quote).join(' or ')}, not ${quote(value)}.`,
  );
}

/** Checks a view. The default is `full`. */
export const checkView = (view: unknown): View => checkChoice('view', view, ['full', 'conversation']);
