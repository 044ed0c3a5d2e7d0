import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { defineJsonReader } from '../src/formats/json/index.ts';
import { defineJsonlReader } from '../src/formats/jsonl/index.ts';

/** A format whose records are billed requests as they stand. */
const format = (extension) => ({
  id: 'toy',
  name: 'Toy',
  roots: () => [],
  *locate(root, _query, folders) {
    for (const { name } of folders(root)) if (name.endsWith(extension)) yield join(root, name);
  },
  identify: (path) => ({ id: basename(path, extension) }),
  decode: (value) => value,
  describe: () => ({}),
  async *parts() {},
  async *spend(file) {
    for (const path of [undefined, `${file.path}.side`]) {
      for await (const record of file.records({ markers: ['"key"'] }, path)) if (record.key) yield record;
    }
  },
});

const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

async function billed(files, { define = defineJsonlReader, extension = '.jsonl', redact } = {}) {
  const root = tempHome();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  const session = await define(format(extension))({ roots: [root], redact }).source.open('a');
  const requests = [];
  const diagnostics = await session.spend((request) => requests.push(request));
  return { requests, keys: requests.map(({ key }) => key), diagnostics };
}

test('finds marked lines of any length, on either side of any window', async () => {
  const sizes = [0, 200_000, 324_000, 524_244, 5, 1_400_000, 524_288, 0];
  const records = sizes.flatMap((size, index) => [
    { pad: 'x'.repeat(size) },
    { pad: 'x'.repeat(size), key: `k${index}` },
  ]);
  const { keys } = await billed({ 'a.jsonl': lines(records).trimEnd() });
  expect(keys).toEqual(sizes.map((_, index) => `k${index}`));
});

test('reads a file beside the session, and tells of a damaged record that held counts', async () => {
  const found = await billed({
    'a.jsonl': `{"key":"torn\n${lines([{ key: 'a' }])}`,
    'a.jsonl.side': '{"key":"b"}\r\n',
  });
  expect(found).toMatchObject({ keys: ['a', 'b'], diagnostics: [{ code: 'damaged_record', count: 1 }] });
});

test('reads the records of a JSON document', async () => {
  const files = { 'a.json': JSON.stringify([{ key: 'a' }, {}, { key: 'b' }], null, 2) };
  expect((await billed(files, { define: defineJsonReader, extension: '.json' })).keys).toEqual(['a', 'b']);
});

test('lets out only possible values of named fields, with the model redacted', async () => {
  const records = [
    { key: 'a', at: '2026-01-02T00:00:00Z', model: 'secret-1', usage: { input: 2, output: -1 }, usd: 0.5, text: 'no' },
    { key: 'b', at: 'soon', usage: { input: 0, output: 0 }, usd: 0 },
    { key: 'c', usage: { cacheWrite: 3, cacheWrite1h: 9 } },
  ];
  const { requests } = await billed({ 'a.jsonl': lines(records) }, { redact: (text) => text.replace('secret', '*') });
  expect(requests).toEqual([
    { key: 'a', at: Date.UTC(2026, 0, 2), model: '*-1', usage: { input: 2 }, usd: 0.5 },
    { key: 'b' },
    { key: 'c', usage: { cacheWrite: 3, cacheWrite1h: 3 } },
  ]);
});
