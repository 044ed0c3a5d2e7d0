import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { follow } from '@turntail/testing';
import { expect, test } from 'vitest';
import { defineJsonReader } from '../src/formats/json/index.ts';
import { defineJsonlReader } from '../src/formats/jsonl/index.ts';
import { storedFrame, zstd } from '../src/formats/zstd/index.ts';
import { fileStore, lines, row, textsOf } from './file-stores.ts';

test.each(['frames', 'whole'])('reads compressed and plain files in one store (%s)', async (layout) => {
  const { format, root, write } = fileStore('.jsonl.zst');
  write(
    Buffer.concat([await storedFrame(Buffer.from(lines(row('a')))), await storedFrame(Buffer.from(lines(row('b'))))]),
  );
  writeFileSync(join(root, 't.jsonl'), lines(row('plain')));
  const reader = defineJsonlReader({ ...format, storage: zstd({ extension: '.zst', layout }) })();
  expect([textsOf(await reader.page('s')), textsOf(await reader.page('t'))]).toEqual([['a', 'b'], ['plain']]);
  expect((await reader.sessions()).sessions.map(({ title }) => title).sort()).toEqual(['a', 'plain']);
});

test.each([
  ['JSON lines', defineJsonlReader, lines(row('a'))],
  ['a JSON document', defineJsonReader, JSON.stringify([row('a')])],
])('follows the sidecar of %s, without a reset', async (_, define, data) => {
  const { format, root, write } = fileStore('.json');
  const sidecar = join(root, 's.meta');
  write(data);
  const describe = (_facts, { readJson }) => ({ title: readJson(sidecar)?.title ?? 'Untitled' });
  const viewer = follow(define({ ...format, sidecars: () => [sidecar], describe })(), 's');
  await viewer.settle();
  writeFileSync(sidecar, '{"title":"Renamed"}');
  await viewer.until(() => viewer.updates.at(-1).session?.title === 'Renamed');
  expect(viewer.updates.filter(({ type }) => type === 'reset')).toHaveLength(1);
});

test('follows a session to its new file, and says when none is left', async () => {
  const { format, root, path, write } = fileStore('.jsonl');
  write(lines(row('a')));
  const open = await defineJsonlReader(format)().source.open('s');
  const moved = join(root, 's.moved.jsonl');
  appendFileSync(moved, lines(row('a')));
  rmSync(path);
  expect(await open.refresh()).toEqual({ type: 'rewritten' });
  expect(open.paths).toEqual([moved]);
  rmSync(moved);
  await expect(open.refresh()).rejects.toMatchObject({
    code: 'not_found',
    message: expect.stringContaining('deleted'),
  });
});
