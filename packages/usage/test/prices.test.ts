import { calcPrice, waitForUpdate } from '@pydantic/genai-prices';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { listPrice } from '../src/prices.ts';

const MILLION = 1_000_000;
const priceOf = (model, usage, more = {}) =>
  listPrice({ provider: 'any', model, at: '2026-02-01T00:00:00Z', usage, ...more });

test("equals the library's own sum, for any of its models at any time", async () => {
  const names = (await waitForUpdate()).flatMap(({ models }) => models.map(({ id }) => id));
  const known = names.filter((name) => calcPrice({}, name)?.model_price.input_mtok !== undefined);
  const count = fc.nat(150_000);
  const inputs = fc.record({
    model: fc.oneof(fc.constantFrom(...known), fc.constantFrom('claude-opus-4-6', 'deepseek-chat', 'gpt-5.5')),
    time: fc.integer({ min: Date.UTC(2025, 0), max: Date.UTC(2027, 0) }),
    counts: fc.tuple(count, count, count, count, count),
  });
  const holds = ({ model, time, counts: [input, output, cacheRead, brief, cacheWrite1h] }) => {
    const cacheWrite = brief + cacheWrite1h;
    const theirs = {
      input_tokens: input + cacheRead + cacheWrite,
      output_tokens: output,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
      cache_write_1h_tokens: cacheWrite1h,
    };
    const timestamp = new Date(time);
    const ours = priceOf(
      model,
      { input, output, cacheRead, cacheWrite, cacheWrite1h },
      { at: timestamp.toISOString() },
    );
    expect(ours).toBeCloseTo(calcPrice(theirs, model, { timestamp }).total_price, 9);
  };
  fc.assert(fc.property(inputs, holds), { seed: 1, numRuns: 600 });
});

test('prices both lifetimes of a cache write, and a long context only in one request and while it cost more', () => {
  const model = 'claude-sonnet-4-6';
  expect(priceOf(model, { cacheWrite: 2000, cacheWrite1h: 1000 })).toBeCloseTo(0.00375 + 0.006);
  expect(priceOf(model, { input: MILLION })).toBe(6);
  expect(priceOf(model, { input: MILLION }, { isTotal: true })).toBe(3);
  expect(priceOf(model, { input: MILLION }, { at: '2026-03-12T23:30:00-01:00' })).toBe(3);
});

test.each([
  'anthropic/claude-sonnet-4.5',
  'us.anthropic.claude-sonnet-4-5-20250929-v1:0',
  'openai/GPT-5',
  'z-ai/glm-4.6',
])('knows the name %s', (model) => expect(priceOf(model, { input: 1000 })).toBeGreaterThan(0));

test.each(['no-such-model', '', undefined])('has no price for %j', (model) => {
  expect(priceOf(model, { input: 1000 })).toBeUndefined();
});
