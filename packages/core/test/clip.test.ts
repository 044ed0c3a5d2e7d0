import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clipEntry } from '../src/clip/entry.ts';
import { clipJson } from '../src/clip/json.ts';
import { jsonBytes, jsonCeiling, oneLine } from '../src/clip/text.ts';
import { resolveBounds } from '../src/model/bounds.ts';

const json = fc.jsonValue({ stringUnit: 'binary' });
const call = (id, size) => ({
  id,
  name: 'Bash',
  kind: 'execute',
  title: 't',
  status: 'ok',
  input: { command: 'i'.repeat(size) },
  output: 'o'.repeat(size),
});

test('clips any value to any size, and says so exactly when it did', () => {
  const holds = (value, bytes) => {
    const clipped = clipJson(value, bytes, 1000);
    expect(jsonBytes(clipped.value)).toBeLessThanOrEqual(bytes);
    expect(clipped.clipped).toBe(JSON.stringify(clipped.value) !== JSON.stringify(value));
  };
  fc.assert(fc.property(json, fc.integer({ min: 4, max: 300 }), holds), { seed: 1, numRuns: 1000 });
});

test('never puts the ceiling of a size below the size', () => {
  fc.assert(
    fc.property(json, (value) => jsonCeiling(value) >= jsonBytes(value)),
    { seed: 1, numRuns: 500 },
  );
  expect(jsonCeiling([-1.2345678901234567e-6, '\0'])).toBeGreaterThanOrEqual(jsonBytes([-1.2345678901234567e-6, '\0']));
});

test('keeps the path that follows a huge content', () => {
  const { value } = clipJson({ content: 'x'.repeat(1_000_000), file_path: '/a/b.ts' }, 1000, 32);
  expect(value).toEqual({ content: 'x'.repeat(964), file_path: '/a/b.ts' });
});

test('cuts nesting at the depth, however deep it goes', () => {
  const deep = JSON.parse(`${'['.repeat(200_000)}${']'.repeat(200_000)}`);
  expect(clipJson(deep, 1000, 2)).toEqual({ value: [[null]], clipped: true });
});

test('treats __proto__ as data', () => {
  const text = '{"__proto__":{"polluted":true}}';
  const { value } = clipJson(JSON.parse(text), 1000, 32);
  expect([JSON.stringify(value), value.polluted]).toEqual([text, undefined]);
});

test('gives up outputs first, then inputs, reasoning, tools and text', () => {
  const draft = {
    id: 'a',
    role: 'assistant',
    text: 't'.repeat(1000),
    reasoning: 'r'.repeat(1000),
    tools: [call('1', 1000), call('2', 1000)],
  };
  const lost = (entryBytes) => {
    const entry = clipEntry(draft, resolveBounds({ entryBytes }));
    expect(jsonBytes(entry)).toBeLessThanOrEqual(entryBytes);
    return [...(entry.tools[0]?.omitted ?? []), ...(entry.omitted ?? [])];
  };
  expect([7000, 5000, 3000, 2000, 1250, 500].map(lost)).toEqual([
    [],
    ['output'],
    ['output', 'input'],
    ['output', 'input', 'reasoning'],
    ['output', 'input', 'reasoning', 'tools'],
    ['reasoning', 'tools', 'text'],
  ]);
});

test('exports no field that the model does not name, and no impossible count or time', () => {
  const draft = {
    id: 'a',
    role: 'assistant',
    text: '',
    timestamp: 'soon',
    raw: 1,
    usage: { input: -1, output: 2, cost: 3 },
    tools: [{ ...call('1', 1), details: 1 }],
  };
  expect(clipEntry(draft, resolveBounds())).toStrictEqual({
    id: 'a',
    role: 'assistant',
    text: '',
    usage: { output: 2 },
    tools: [call('1', 1)],
  });
});

test.each([{ pageEntries: 0 }, { textBytes: 1.5 }, { pageBytes: 10 }, { recordBytes: Infinity }, { pagebytes: 5000 }])(
  'refuses the bounds %j, by name',
  (bounds) => {
    expect(() => resolveBounds(bounds)).toThrow(Object.keys(bounds)[0]);
  },
);

test.each(['\x1b[1;32mpassed\x1b[0m', '\x1b[>4;2mpassed', '\x1b]8;;https://example.com\x1b\\passed\x1b]8;;\x07'])(
  "leaves a terminal's codes out of a line: %j",
  (text) => {
    expect(oneLine(text, 200)).toBe('passed');
  },
);
