import { linkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { follow, tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { kimi } from '../src/index.ts';
import { bucketOf } from '../src/locate.ts';
import { addSession, append, CWD, header, storeOf, times } from './lines.ts';

function newStore() {
  const root = tempHome();
  const reader = kimi({ home: tempHome(), env: { KIMI_CODE_HOME: root } });
  return {
    root,
    reader,
    add: (...rest) => addSession(root, ...rest),
    index: (...rows) => append(join(root, 'session_index.jsonl'), rows),
    current: async () => (await reader.session({ cwd: CWD })).id,
    listed: async () => (await reader.sessions()).sessions,
  };
}

/** Fills a session's bucket with other names. */
const crowd = ({ folder, journal }) => times(2048, (name) => linkSync(journal, join(folder, '..', name)));

test('names a bucket as Kimi does', () => {
  expect(bucketOf('/home/dev/shop/')).toBe('wd_shop_e828acfc792e');
  expect(bucketOf('C:\\Work\\(My Shop)')).toMatch(/^wd_my-shop_/);
  expect(bucketOf('/srv/店')).toMatch(/^wd_workspace_/);
});

test('picks the latest session of a directory, then the highest id, and none that is archived or deleted', async () => {
  const { reader, add, index, current, listed } = newStore();
  add('z', { updatedAt: 1 });
  add('a', { updatedAt: 2 });
  add('b', { updatedAt: '1970-01-01T00:00:00.002Z', cwd: undefined, workDir: CWD });
  add('archived', { updatedAt: 3, archived: true });
  add('deleted', { updatedAt: 4 });
  index({ sessionId: 'deleted', deleted: true });
  expect(await current()).toBe('b');
  expect((await listed()).map(({ id }) => id)).toEqual(['archived', 'b', 'a', 'z']);
  expect(await reader.session('archived')).toMatchObject({ archived: true });
  for (const id of ['deleted', 'missing', 'a:main', 'a:..']) {
    await expect(reader.session({ id, cwd: CWD })).rejects.toMatchObject({ code: 'not_found' });
  }
});

test('looks in a bucket that is registered for the directory under another name', async () => {
  const { root, add, current } = newStore();
  add('a', {}, { bucket: 'wd_old' });
  await expect(current()).rejects.toMatchObject({ code: 'not_found' });
  writeFileSync(join(root, 'workspaces.json'), JSON.stringify({ workspaces: { wd_old: { root: CWD } } }));
  expect(await current()).toBe('a');
});

test.each([
  ['its state names another directory', { cwd: '/elsewhere' }, CWD],
  ['the index names another directory', {}, '/elsewhere'],
  ['its state names another id', { id: 'other' }, CWD],
])('refuses the latest session, and takes no older one, where %s', async (_name, state, workDir) => {
  const { add, index, current } = newStore();
  add('older');
  add('latest', { updatedAt: 2, ...state });
  index({ sessionId: 'latest', workDir });
  await expect(current()).rejects.toMatchObject({ code: 'ambiguous' });
});

test('refuses an id that two buckets hold, unless the index settles it', async () => {
  const { reader, add, index } = newStore();
  for (const bucket of ['wd_1', 'wd_2']) add('a', { title: bucket }, { bucket });
  await expect(reader.session('a')).rejects.toMatchObject({ code: 'ambiguous' });
  index({ sessionId: 'a', sessionDir: '/another/home/sessions/wd_2/a' });
  expect(await reader.session('a')).toMatchObject({ title: 'wd_2' });
});

test('takes both title and transcript from the first root that has a session', async () => {
  const roots = [tempHome(), tempHome()];
  addSession(roots[0], 'a', { title: 'First', archived: true }, { lines: [header()] });
  addSession(roots[1], 'a', { title: 'Second', updatedAt: 9 });
  addSession(roots[1], 'b');
  const reader = kimi({ roots });
  expect([(await reader.session('a')).title, (await reader.page('a')).entries]).toEqual(['First', []]);
  expect((await reader.session({ cwd: CWD })).id).toBe('b');
});

test('lists an import or a damaged state with its problem', async () => {
  const { reader, add, listed } = newStore();
  add('ses_1', { title: 'Injected' });
  writeFileSync(join(add('torn').folder, 'state.json'), '{"id":');
  expect((await listed()).map(({ id, problem, title }) => [id, problem, title])).toEqual([
    ['torn', 'corrupt', undefined],
    ['ses_1', 'unsupported_format', undefined],
  ]);
  await expect(reader.page('ses_1')).rejects.toThrow('imported');
});

test.each([
  ['2,048 directory entries', ({ add }) => crowd(add('b'))],
  ['4 MiB', ({ add }) => times(17, (name) => add(name, { lastPrompt: 'x'.repeat(250_000) }))],
  ['is over 256 KiB', ({ add }) => add('large', { lastPrompt: 'x'.repeat(270_000) })],
  ['is over 16 MiB', ({ index }) => index(...times(17_000, (id) => ({ sessionId: id.padEnd(1000) })))],
])('stops a look-up at its limit (%s), and still lists and opens by id', async (reason, fill) => {
  const store = newStore();
  store.add('a', { updatedAt: 2 });
  fill(store);
  await expect(store.current()).rejects.toMatchObject({ code: 'too_large', message: expect.stringContaining(reason) });
  expect(await store.listed()).toContainEqual(await store.reader.session('a'));
});

test('heeds the first rows of an index of 10,000 sessions', async () => {
  const { reader, add, index, current, listed } = newStore();
  add('kept', { updatedAt: 1 }, { bucket: 'wd_old' });
  add('deleted', { updatedAt: 2 });
  index(
    { sessionId: 'kept', sessionDir: '/sessions/wd_old/kept', workDir: CWD },
    { sessionId: 'deleted', deleted: true },
  );
  index(
    ...times(10_000, (id) => ({
      sessionId: id,
      sessionDir: `/sessions/wd_other/${id}`.padEnd(150),
      workDir: '/other',
    })),
  );
  expect(await current()).toBe('kept');
  expect(await listed()).toMatchObject([{ id: 'kept' }]);
  await expect(reader.session('deleted')).rejects.toMatchObject({ code: 'not_found' });
});

test('reads a journal by its path, wherever it lies', async () => {
  const { journal } = addSession(tempHome(), 'a', { title: 'Kept' });
  expect(await newStore().reader.session({ path: journal })).toMatchObject({ id: 'a', title: 'Kept', cwd: CWD });
});

test('follows a new title, and a deletion that only the index shows', async () => {
  const { root, reader, folder } = storeOf([header()]);
  const viewer = follow(reader, 's');
  await viewer.settle();
  writeFileSync(join(folder, 'state.json'), JSON.stringify({ title: 'Renamed' }));
  await viewer.until(() => viewer.updates.at(-1)?.session?.title === 'Renamed');
  append(join(root, 'session_index.jsonl'), [{ sessionId: 's', deleted: true }]);
  await viewer.until(() => viewer.updates.at(-1)?.type === 'unavailable');
});
