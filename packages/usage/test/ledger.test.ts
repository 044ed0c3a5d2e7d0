import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashKey, repeatedKeys } from '../src/keys.ts';
import { Ledger } from '../src/ledger.ts';

const count = fc.option(fc.oneof(fc.nat(300), fc.maxSafeNat()), { nil: undefined });
const request = fc.record({
  at: fc.integer({ min: -1e12, max: 8e15 }),
  model: fc.constantFrom('m', 'n', undefined),
  usd: fc.constantFrom(0.25, undefined),
  usage: fc.option(
    fc.record({ input: fc.nat(), output: count, cacheRead: count, cacheWrite: count, cacheWrite1h: count }),
    {
      nil: undefined,
    },
  ),
});

async function throughLedger(requests) {
  const ledger = await Ledger.read(async (visit) => {
    for (const [index, each] of requests.entries()) visit({ key: `${index}`, ...each });
    return [];
  }, 0);
  const unpacked = [];
  ledger.forEach(({ at, kind, usage, recordedUsd }) => {
    unpacked.push({ at, model: kind.model, usd: recordedUsd, usage });
  });
  return unpacked;
}

test('gives back any requests as they were', () =>
  fc.assert(
    fc.asyncProperty(fc.array(request), async (requests) => {
      expect(await throughLedger(requests)).toEqual(requests);
    }),
  ));

test('gives back the requests of a very long session', async () => {
  const requests = fc.sample(request, { numRuns: 10_000, seed: 1 });
  expect(await throughLedger(requests)).toEqual(requests);
});

test('keeps, of the requests with one key, the first that has the most output', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), request)), async (keyed) => {
      const outputOf = ({ usage }) => usage?.output ?? -1;
      const kept = new Map();
      for (const [key, each] of keyed)
        if (!kept.has(key) || outputOf(each) > outputOf(kept.get(key))) kept.set(key, each);
      expect(await throughLedger(keyed.map(([key, each]) => ({ key, ...each })))).toEqual([...kept.values()]);
    }),
  ));

test('finds exactly the keys that several sessions have', () => {
  const listOf = (from, to) => ({ keys: Float64Array.from({ length: to - from }, (_, at) => hashKey(`${from + at}`)) });
  const repeated = repeatedKeys([listOf(0, 5000), listOf(4990, 9000), listOf(4995, 4999), listOf(0, 0)]);
  expect(repeated).toEqual(new Set(listOf(4990, 5000).keys));
  expect(repeatedKeys([]).size).toBe(0);
});
