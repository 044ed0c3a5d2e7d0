// A cursor holds all of its own state, so nothing is kept for it, and it works in another process.

import { digest } from '../encoding/digest.ts';
import type { Json } from '../encoding/json.ts';
import { HistoryError } from '../model/errors.ts';

const VERSION = 1;
const MAX_CURSOR_LENGTH = 8192;

/** Packs a value into a URL-safe string that only `decodeCursor`, given a scope with the same JSON, accepts. */
export function encodeCursor(scope: unknown, value: Json): string {
  return pack(scope, [VERSION, Date.now(), value]);
}

/** Some values as a URL-safe string that ends in a checksum of them and of a scope. */
export function pack(scope: unknown, fields: Json[]): string {
  const json = JSON.stringify(fields);
  const body = btoa(String.fromCharCode(...new TextEncoder().encode(json)))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
  return `${body}.${checksum(scope, body)}`;
}

/** Unpacks a cursor. Anyone can forge one, so `read` checks the value, and gives undefined if it is not as packed. */
export function decodeCursor<T>(
  cursor: unknown,
  scope: unknown,
  ttlMs: number,
  read: (value: Json) => T | undefined,
): T {
  const [version, issuedAt, packed = null] = unpack(cursor, scope) ?? [];
  if (typeof version === 'number' && version !== VERSION) {
    throw new HistoryError('cursor_stale', 'The cursor comes from another release. Start again without one.');
  }
  const value = typeof issuedAt === 'number' ? read(packed) : undefined;
  if (value === undefined) {
    throw new HistoryError(
      'cursor_invalid',
      'The cursor is damaged, or belongs to another session, view or query. Start again without one.',
    );
  }
  if (Date.now() - Number(issuedAt) > ttlMs) {
    throw new HistoryError('cursor_expired', 'The cursor is too old. Start again without one, or raise cursorTtlMs.');
  }
  return value;
}

/** Ties a cursor's body to its scope. It catches accidents, and is no signature. */
export const checksum = (scope: unknown, body: string): string => digest(JSON.stringify(scope) + body);

/** The values that `pack` was given with this scope, or undefined for anything else. */
export function unpack(cursor: unknown, scope: unknown): Json[] | undefined {
  if (typeof cursor !== 'string' || cursor.length > MAX_CURSOR_LENGTH) return undefined;
  const [body = ''] = cursor.split('.');
  if (cursor !== `${body}.${checksum(scope, body)}`) return undefined;
  try {
    const bytes = Uint8Array.from(atob(body.replaceAll('-', '+').replaceAll('_', '/')), (byte) => byte.charCodeAt(0));
    const fields: Json = JSON.parse(new TextDecoder().decode(bytes));
    return Array.isArray(fields) ? fields : undefined;
  } catch {
    return undefined;
  }
}
