import { expect, it } from 'vitest';
import { withOlder } from '../src/index.ts';

it.each([0, '', false, null, undefined, Number.NaN])('withOlder keeps the item %s wherever it comes', async (falsy) => {
  async function* items() {
    yield* [falsy, 1, falsy];
  }
  const pairs = [];
  for await (const pair of withOlder(items())) pairs.push(pair);
  expect(pairs).toStrictEqual([[falsy, 1], [1, falsy], [falsy]]);
});
