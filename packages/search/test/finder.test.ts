import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import wabt from 'wabt';
import { createFinder, signatureOf } from '../src/finder.ts';
import { sieveFor } from '../src/sieve.ts';

test('the compiled finder is its source, compiled', async () => {
  const source = readFileSync(new URL('../src/finder.wat', import.meta.url), 'utf8');
  const { buffer } = (await wabt()).parseWat('finder.wat', source).toBinary({});
  await expect(
    `/** finder.wat, compiled. After a change to it, \`vitest run finder --update\` renews this file. */
export const FINDER_CODE =
  '${Buffer.from(buffer).toString('base64')}';
`,
  ).toMatchFileSnapshot('../src/finder-code.ts');
});

test('finds just what a plain search for bytes finds, whatever it looked at before', () => {
  const take = createFinder();
  const bytes = (constraints) => fc.uint8Array({ min: 1, max: 3, size: 'max', ...constraints }).map(Buffer.from);
  const holds = (text, word) => {
    expect(take(text)(signatureOf([word]))).toBe(text.includes(word));
  };
  fc.assert(fc.property(bytes({ maxLength: 80 }), bytes({ minLength: 1, maxLength: 6 }), holds), { numRuns: 3000 });
});

test('finds the longest word at the very end of more bytes than its memory held', () => {
  const word = Buffer.from('𐐨'.repeat(32));
  const text = Buffer.concat([Buffer.alloc(200_001, 'x'), word]);
  expect(createFinder()(text)(signatureOf([word]))).toBe(true);
  expect(createFinder()(text.subarray(0, -1))(signatureOf([word]))).toBe(false);
});

test.each([
  ['Session', 'sessio n, cession and \\u001b[1m'],
  ['цена', 'цела, сена и \\u0434'],
])('the sieve of %s refuses its near misses', (query, text) => {
  expect(sieveFor(query)(Buffer.from(text))).toBe(false);
});
