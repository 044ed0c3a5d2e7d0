import { appendFileSync } from 'node:fs';
import { collect } from '@turntail/testing';
import { expect, test } from 'vitest';
import { filesUnder, Journal } from '../src/formats/jsonl/index.ts';
import { createScan } from '../src/provider/scan.ts';
import { fileStore, lines, row } from './file-stores.ts';

function journalOf(data, options = {}) {
  const store = fileStore('.jsonl');
  store.write(data);
  const { decode } = store.format;
  const journal = new Journal(store.path, { files: filesUnder(), recordBytes: 1e6, decode, ...options });
  const scan = createScan();
  const ids = async (records) => (await collect(records)).map(({ record }) => record.id);
  return { ...store, journal, scan, newestFirst: (...rest) => ids(journal.backward(scan, ...rest)) };
}

const [A, B, C] = ['a', 'b', 'c'].map((text) => lines(row(text)));

test('gives the same records and offsets in both directions, across its read buffers', async () => {
  const rows = Array.from({ length: 300 }, (_, index) => row(`${index}`, { pad: '車'.repeat(index * 7) }));
  const { journal, scan } = journalOf(lines(...rows));
  const forward = await collect(journal.forward(scan));
  expect(forward.map(({ record }) => record)).toEqual(rows);
  expect(await collect(journal.backward(scan))).toEqual(forward.toReversed());
  expect(await collect(journal.backward(scan, { end: forward[2].start }))).toEqual([forward[1], forward[0]]);
});

test.each([
  ['a BOM and CRLF', `\uFEFF${(A + B).replaceAll('\n', '\r\n')}`, []],
  ['a last line that is still being written', A + B + C.slice(0, 9), []],
  ['two records on one line', A.trim() + B, []],
  ['a torn record with a whole one glued on', A + C.slice(0, 9) + B, ['damaged_record']],
  ['a run of NULs', `${A}\0\0\0\0\n${B}`, ['damaged_record']],
  ['a line over recordBytes', A + lines(row('x'.repeat(200))) + B, ['oversized_record']],
])('loses no whole record to %s', async (_, data, codes) => {
  const { newestFirst, scan } = journalOf(data, { recordBytes: 100 });
  expect(await newestFirst()).toEqual(['b', 'a']);
  expect(scan.diagnostics().map(({ code }) => code)).toEqual(codes);
});

test('parses only the lines that hold a given text', async () => {
  const { newestFirst, decoded } = journalOf(A + B + C);
  expect(await newestFirst({}, '"b"')).toEqual(['b']);
  expect(decoded).toHaveLength(1);
});

test('tells an append from a rewrite, and keeps its seals only across the append', async () => {
  const { journal, path, write, newestFirst } = journalOf(A + B);
  const seal = journal.seal({ at: A.length });
  expect(journal.refresh()).toBeUndefined();
  appendFileSync(path, C);
  expect(await newestFirst()).toEqual(['b', 'a']);
  expect(journal.refresh()).toEqual({ type: 'appended' });
  expect(await newestFirst()).toEqual(['c', 'b', 'a']);
  expect(journal.seal({ at: A.length })).toBe(seal);
  write(C + B + A + A);
  expect(journal.refresh()).toEqual({ type: 'rewritten' });
  expect(journal.seal({ at: A.length })).not.toBe(seal);
});

test('counts an overwritten last line as an edit, for an agent that does that', () => {
  const { journal, write } = journalOf(A + B, { overwritesLastLine: true });
  write(A + C + C);
  expect(journal.refresh()).toEqual({ type: 'edited', at: A.length });
});
