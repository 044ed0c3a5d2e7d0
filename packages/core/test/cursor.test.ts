import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { packBookmark, unpackBookmark } from '../src/walk/bookmark.ts';
import { checksum, decodeCursor, encodeCursor } from '../src/walk/cursor.ts';

afterEach(() => void vi.useRealTimers());

const scope = { session: 'a' };
function codeOf(cursor, within = scope, read = (value) => value) {
  try {
    decodeCursor(cursor, within, 1000, read);
  } catch (error) {
    return error.code;
  }
}

test('carries any JSON in URL-safe characters', () =>
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 2, stringUnit: 'grapheme' }), (value) => {
      const cursor = encodeCursor(scope, value);
      expect(cursor).toMatch(/^[\w.-]+$/);
      expect(JSON.stringify(decodeCursor(cursor, scope, 1000, (packed) => packed))).toBe(JSON.stringify(value));
    }),
  ));

test('is invalid with any one character changed, in another scope, or with a value of another shape', () => {
  const cursor = encodeCursor(scope, [1, 'two']);
  const changed = [...cursor].map(
    (character, at) => cursor.slice(0, at) + (character === 'A' ? 'B' : 'A') + cursor.slice(at + 1),
  );
  expect(new Set([...changed, '', 7, cursor.repeat(500)].map((bad) => codeOf(bad)))).toEqual(
    new Set(['cursor_invalid']),
  );
  expect(codeOf(cursor, { session: 'b' })).toBe('cursor_invalid');
  expect(codeOf(cursor, scope, () => undefined)).toBe('cursor_invalid');
});

test('expires after its time, and not before', () => {
  vi.useFakeTimers();
  const cursor = encodeCursor(scope, 1);
  vi.advanceTimersByTime(1000);
  expect(codeOf(cursor)).toBeUndefined();
  vi.advanceTimersByTime(1);
  expect(codeOf(cursor)).toBe('cursor_expired');
});

test('is stale if a later release wrote it', () => {
  const body = Buffer.from(JSON.stringify([99, Date.now(), 1])).toString('base64url');
  expect(codeOf(`${body}.${checksum(scope, body)}`)).toBe('cursor_stale');
});

test('holds a whole bookmark, and makes none of anything else', () => {
  const position = { at: 40, seal: 's', state: ['uuid'] };
  const bookmark = { head: 'h', floor: { at: 90, seal: 'f' }, after: 'a', skip: true, clear: 10, position };
  expect(unpackBookmark(JSON.parse(JSON.stringify(packBookmark(bookmark))))).toEqual(bookmark);
  expect([null, 'text', [], [1, null, 'a']].map(unpackBookmark)).toEqual(Array(4).fill(undefined));
});
