import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { Copy } from '@turntail/testing';
import { expect, test } from 'vitest';
import { defineJsonlReader } from '../src/formats/jsonl/index.ts';
import { changesSince } from '../src/index.ts';
import { pack } from '../src/walk/cursor.ts';
import { fileStore, lines, row, textsOf } from './file-stores.ts';

const rows = (count, from = 0) => Array.from({ length: count }, (_, index) => row(`prompt-${1000 + from + index}`));

/** A session of these rows, and a copy of it. Every read is by a new reader, as after a restart. */
async function copied(records) {
  const store = fileStore('.jsonl');
  const reader = () => defineJsonlReader(store.format)({ home: '/' });
  store.write(lines(...records));
  store.age();
  const copy = new Copy();
  await copy.update(reader(), 's', { limit: 20 });
  return { ...store, reader, copy };
}

test('parses no more than the head of an unchanged session, and gives the same checkpoint back', async () => {
  const { reader, copy, decoded } = await copied(rows(300));
  decoded.length = 0;
  const { checkpoint } = copy;
  expect(await changesSince(reader(), 's', { checkpoint })).toEqual({
    keepThrough: 'prompt-1299',
    entries: [],
    checkpoint,
    hasMore: false,
  });
  expect(decoded.filter(({ id }) => id !== 'prompt-1000')).toEqual([]);
});

test('finds a record far back that was edited in place to the same length', async () => {
  const records = rows(300);
  const { reader, copy, write } = await copied(records);
  records[250].text = 'PROMPT-1250';
  write(lines(...records));
  const sent = await copy.update(reader(), 's');
  expect(textsOf(copy)).toEqual(records.map(({ text }) => text));
  expect(sent.length).toBeLessThan(100);
});

test('finds a record far back that changed its length, together with an append', async () => {
  const records = rows(300);
  const { reader, copy, write } = await copied(records);
  records[5].text = 'A longer prompt than it was';
  write(lines(...records, row('new')));
  await copy.update(reader(), 's');
  expect(textsOf(copy)).toEqual([...records.map(({ text }) => text), 'new']);
});

test('sends nothing again after a rewrite that changes no entry', async () => {
  const { reader, copy, path } = await copied(rows(300));
  writeFileSync(`${path}.new`, lines(...rows(300).map((record) => ({ ...record, padding: true }))));
  renameSync(`${path}.new`, path);
  expect(await copy.update(reader(), 's')).toEqual([]);
  expect(copy.entries).toHaveLength(300);
});

test('drops what was cut from the end', async () => {
  const { reader, copy, write } = await copied(rows(300));
  write(lines(...rows(297)));
  expect(await changesSince(reader(), 's', copy)).toMatchObject({ keepThrough: 'prompt-1296', entries: [] });
});

test('starts again when nothing that was copied is left', async () => {
  const { reader, copy, write } = await copied(rows(30));
  write(lines(...rows(2, 500)));
  const step = await changesSince(reader(), 's', copy);
  expect([step.keepThrough, textsOf(step)]).toEqual([null, ['prompt-1500', 'prompt-1501']]);
});

test('tells of a damaged record that it had to skip', async () => {
  const { reader, copy, path } = await copied(rows(30));
  appendFileSync(path, `{"id":"cut\n${lines(row('new'))}`);
  const step = await changesSince(reader(), 's', copy);
  expect([textsOf(step), step.diagnostics]).toEqual([['new'], [{ code: 'damaged_record', count: 1 }]]);
});

test('keeps a checkpoint short, and free of text and paths, however many steps led to it', async () => {
  const { reader, copy, path, root } = await copied([{ id: 'first', text: 'a secret' }]);
  for (const record of rows(400)) {
    appendFileSync(path, lines(record));
    await copy.update(reader(), 's');
  }
  const unpacked = Buffer.from(copy.checkpoint.split('.')[0], 'base64url').toString();
  expect(copy.checkpoint.length).toBeLessThan(1500);
  expect(unpacked).toContain('prompt-1399');
  for (const text of ['secret', root]) expect(unpacked).not.toContain(text);
});

test('refuses a damaged or forged checkpoint, a cursor, and the checkpoint of another session', async () => {
  const { reader, copy, root } = await copied(rows(30));
  writeFileSync(`${root}/other.jsonl`, lines(row('other')));
  const scope = { provider: 'test', purpose: 'checkpoint' };
  const refused = [
    '',
    7,
    copy.checkpoint.slice(1),
    copy.checkpoint.slice(0, -1),
    pack(scope, [1, 'x', null, true, [], [['many']], []]),
    (await reader().page('s', { limit: 1 })).cursor,
    (await changesSince(reader(), 'other')).checkpoint,
  ];
  for (const checkpoint of refused) {
    await expect(changesSince(reader(), 's', { checkpoint })).rejects.toMatchObject({ code: 'cursor_invalid' });
  }
  await expect(changesSince(reader(), 's', { checkpoint: pack(scope, [2]) })).rejects.toThrow(/a later release/);
});
