import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { follow } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { defineJsonReader, jsonDocuments } from '../src/formats/json/index.ts';
import { defineJsonlReader } from '../src/formats/jsonl/index.ts';
import { fileStore, lines, row, textsOf } from './file-stores.ts';

const indented = (rows, before = {}, after = {}) => JSON.stringify({ ...before, rows, ...after }, null, 2);
const rows = (...texts) => texts.map((text) => row(text));
const many = (count) => Array.from({ length: count }, (_, index) => row(`r${index}`, { pad: 'x'.repeat(1000) }));

function jsonStore(members = {}, options = {}) {
  const store = fileStore('.json');
  const header = ({ cwd, title }) => ({ cwd, title });
  return { ...store, reader: defineJsonReader({ ...store.format, records: 'rows', header, ...members })(options) };
}

describe('reading', () => {
  const tricky = ['a "quote" ]}', 'a slash \\', '購物車 {"rows": ['];
  const text = indented(rows(...tricky), { other: [{ rows: rows('inner') }], n: -1.5e3 }, { last: null });

  test.each([
    ['indented', text],
    ['on one line', JSON.stringify(JSON.parse(text))],
    ['with a BOM and CRLF', `\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`],
  ])('finds the records of a document %s', async (_, data) => {
    const { reader, write } = jsonStore();
    write(data);
    const page = await reader.page('s');
    expect(textsOf(page)).toEqual(tricky);
    expect(page.diagnostics).toEqual([]);
  });

  test('reads a document that is itself the array', async () => {
    const { reader, write } = jsonStore({ records: () => undefined });
    write(JSON.stringify(rows('a', 'b')));
    expect(textsOf(await reader.page('s'))).toEqual(['a', 'b']);
  });

  test('skips and counts an item that is no record', async () => {
    const { reader, write } = jsonStore();
    write('{"rows":[{"id":"a","text":"a"},7,{"id":oops},{"id":"b","text":"b"}]}');
    const page = await reader.page('s');
    expect(textsOf(page)).toEqual(['a', 'b']);
    expect(page.diagnostics).toEqual([{ code: 'damaged_record', count: 2 }]);
  });

  test.each([
    ['{"messages":[]}', 'with the array "rows"'],
    ['plain text', 'with the array "rows"'],
    [Buffer.from('\uFEFF{"rows":[]}', 'utf16le'), 'UTF-16'],
    [Buffer.from('{"rows":[]}', 'utf16le'), 'UTF-16'],
  ])('names the cause for a file of another shape (%#)', async (data, cause) => {
    const { reader, write } = jsonStore();
    write(data);
    const error = { code: 'unsupported_format', message: expect.stringContaining(cause) };
    await expect(reader.page('s')).rejects.toMatchObject(error);
  });

  test('lists a document over recordBytes, but does not open it', async () => {
    const { reader, write } = jsonStore({}, { bounds: { recordBytes: 100_000 } });
    write(indented(many(200)));
    expect((await reader.sessions()).sessions).toMatchObject([{ title: 'r0' }]);
    await expect(reader.page('s')).rejects.toMatchObject({ code: 'too_large' });
  });

  test('resumes a cursor after a save that moved every record, and decodes only the page', async () => {
    const { reader, write, decoded } = jsonStore();
    write(indented(many(500)));
    const { cursor } = await reader.page('s', { limit: 200 });
    write(indented(many(501), { cwd: '/a/longer/header' }));
    decoded.length = 0;
    expect(textsOf(await reader.page('s', { cursor, limit: 2 }))).toEqual(['r298', 'r299']);
    expect(decoded.length).toBeLessThan(10);
  });

  test('reads documents and JSON lines in one store', async () => {
    const { format, root, write } = fileStore('.json');
    write(indented(rows('old')));
    writeFileSync(join(root, 't.jsonl'), lines(row('new')));
    const reader = defineJsonlReader({ ...format, storage: jsonDocuments({ extension: '.json', records: 'rows' }) })();
    expect([textsOf(await reader.page('s')), textsOf(await reader.page('t'))]).toEqual([['old'], ['new']]);
  });
});

describe('a file that is cut short', () => {
  test('reads as its last whole version, wherever it is cut', async () => {
    const { reader, write } = jsonStore();
    write(indented(rows('a', 'b')));
    await reader.page('s');
    const next = indented(rows('a', 'b', 'c'), { n: 12 }, { after: { x: 1 } });
    for (let length = 0; length < next.length; length++) {
      write(next.slice(0, length));
      expect(textsOf(await reader.page('s')), `${length}`).toEqual(['a', 'b']);
      expect((await reader.sessions()).sessions, `${length}`).toMatchObject([{ title: 'a' }]);
    }
    write(next);
    expect(textsOf(await reader.page('s'))).toEqual(['a', 'b', 'c']);
  });

  test('is waited for, and is busy if the save goes on and no whole version is known', async () => {
    const [slow, quick] = [jsonStore(), jsonStore()];
    slow.write(indented(rows('a', 'b')).slice(0, -15));
    await expect(slow.reader.page('s')).rejects.toMatchObject({ code: 'busy' });
    quick.write('');
    setTimeout(() => quick.write(indented(rows('a'))));
    expect(textsOf(await quick.reader.page('s'))).toEqual(['a']);
  });

  test('gives its whole records and a diagnostic if no save ever ended it', async () => {
    const { reader, write, age } = jsonStore();
    write(indented(rows('a', 'b', 'c')).slice(0, -15));
    age();
    const page = await reader.page('s');
    expect(textsOf(page)).toEqual(['a', 'b']);
    expect(page.diagnostics).toEqual([{ code: 'damaged_record', count: 1 }]);
  });
});

describe('a feed', () => {
  test('sends growth and edits as changes, and nothing of a save in progress', async () => {
    const { reader, write } = jsonStore();
    write(indented(rows('a', 'b')));
    const viewer = follow(reader, 's');
    await viewer.settle();
    for (const next of [rows('a', 'b', 'c'), [row('a'), { id: 'b', text: 'B' }, row('c')]]) {
      write('');
      await viewer.settle();
      write(indented(next, { savedAt: viewer.updates.length * 1000 }));
      await viewer.settle();
    }
    expect(textsOf(viewer)).toEqual(['a', 'B', 'c']);
    expect(viewer.updates.filter(({ type }) => type === 'reset')).toHaveLength(1);
  });

  test('says where the first edit lies, and that a deleted file is gone', async () => {
    const { reader, write, path } = jsonStore({ records: undefined });
    write(JSON.stringify(rows('a', 'b')));
    const open = await reader.source.open('s');
    write(JSON.stringify(rows('a', 'b', 'c')));
    expect(await open.refresh()).toEqual({ type: 'appended' });
    write(JSON.stringify(rows('a', 'x')));
    expect(await open.refresh()).toEqual({ type: 'edited', at: JSON.stringify(rows('a')).length });
    rmSync(path);
    await expect(async () => open.refresh()).rejects.toMatchObject({ code: 'not_found' });
  });
});

describe('a listing', () => {
  test('takes fields from both ends of a large file, and never loads it', async () => {
    const loaded = [];
    const describe = (facts, _sidecars, journal) => loaded.push(journal.size) && facts;
    const { reader, write, decoded } = jsonStore({ describe });
    write(indented(many(3000), { cwd: '/shop' }, { title: 'Named "later"', more: [{ title: 'inner' }] }));
    const { sessions } = await reader.sessions();
    expect(sessions).toMatchObject([{ cwd: '/shop', title: 'Named "later"' }]);
    expect(new Set(loaded)).toEqual(new Set([0]));
    expect(decoded.length).toBeLessThan(100);
    expect(await reader.session('s')).toEqual(sessions[0]);
  });

  test('reaches the first record past another long array', async () => {
    const { reader, write } = jsonStore();
    write(indented(rows('first'), { sentToModel: many(500) }));
    expect((await reader.sessions()).sessions).toMatchObject([{ title: 'first' }]);
  });

  test.each([2, 0])("never takes a record's field for the document's (indent %i)", async (indent) => {
    const { reader, write } = jsonStore();
    const text = JSON.stringify({ rows: [...many(200), row('z', { title: 'inner' })] }, null, indent);
    write(text.slice(0, text.lastIndexOf(']')).trimEnd());
    expect((await reader.sessions()).sessions).toMatchObject([{ title: 'r0' }]);
  });
});
