import { expect, test } from 'vitest';
import { resolveBounds } from '../src/model/bounds.ts';
import { checkNumber } from '../src/model/numbers.ts';

test.each([
  [1, {}],
  [Infinity, {}],
  [0, { min: 0 }],
  [0.5, { min: 'positive', max: 1 }],
])('accepts %s in the range %j', (value, range) => {
  expect(checkNumber('n', value, range)).toBe(value);
});

test.each([
  [0, {}, 'a whole number of at least 1'],
  [1.5, {}, 'a whole number of at least 1'],
  ['2', {}, 'a whole number of at least 1'],
  [Number.NaN, { min: 'positive' }, 'a positive number'],
  [0, { min: 'positive' }, 'a positive number'],
  [3, { min: 'positive', max: 2 }, 'a positive number of at most 2'],
  [Infinity, { min: 4, max: 9 }, 'a whole number from 4 to 9'],
])('refuses %s in the range %j', (value, range, expected) => {
  expect(() => checkNumber('n', value, range)).toThrow(`n must be ${expected}, not `);
});

test('only the life of a cursor may be unbounded, and an unknown bound is named', () => {
  expect(resolveBounds({ cursorTtlMs: Infinity, pageEntries: undefined })).toMatchObject({
    cursorTtlMs: Infinity,
    pageEntries: 200,
  });
  expect(() => resolveBounds({ pageEntries: Infinity })).toThrow(/^bounds.pageEntries must be/);
  expect(() => resolveBounds({ toString: 1 })).toThrow(/no bound called "toString"/);
});
