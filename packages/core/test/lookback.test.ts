import { expect, test } from 'vitest';
import { awaitsSubagent, withLookback } from '../src/provider.ts';

function source(length) {
  const seen = { read: 0, isClosed: false };
  async function* records() {
    try {
      while (seen.read < length) yield { number: seen.read++ };
    } finally {
      seen.isClosed = true;
    }
  }
  return { seen, records: records() };
}

async function numbers(records) {
  const found = [];
  for await (const { number } of records) found.push(number);
  return found;
}

test('gives every record once, however far each looked back', async () => {
  const found = [];
  for await (const { record, previous, older } of withLookback(source(3).records, () => 1)) {
    found.push([record.number, previous?.number, await numbers(older())]);
  }
  expect(found).toEqual([
    [0, 1, [1, 2]],
    [1, 2, [2]],
    [2, undefined, []],
  ]);
});

test.each([
  [1, 64],
  [1024 * 1024, 2],
])('looks back over records of %i bytes no further than %i, and only on request', async (size, reach) => {
  const { seen, records } = source(1000);
  for await (const { older } of withLookback(records, () => size)) {
    expect(seen.read).toBe(2);
    expect(await numbers(older())).toHaveLength(reach);
    break;
  }
  expect(seen).toEqual({ read: reach + 1, isClosed: true });
});

test.each([
  [[{ launched: ['a'] }], true],
  [[{ reported: ['a'] }, { launched: ['a'] }], false],
  [[{ reported: ['a'] }, { launched: ['a', 'b'] }], true],
  [[{ launched: ['a'] }, { reported: ['a'] }], true],
  [[{ isTurnStart: true }, { launched: ['a'] }], false],
])('tells from %j, newest first, that waiting for a subagent is %s', async (news, expected) => {
  async function* older() {
    yield* news;
  }
  expect(await awaitsSubagent(older(), (record) => record)).toBe(expected);
});
