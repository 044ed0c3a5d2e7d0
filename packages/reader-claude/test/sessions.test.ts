import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { follow, tempHome } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { claude } from '../src/index.ts';
import { assistant, bytesOf, ID, store, user } from './store.ts';

const idOf = (number) => `${String(number).padStart(8, '0')}${ID.slice(8)}`;
const talk = [user('p', null), assistant('a', 'p')];
const listed = async (reader, options) => (await reader.sessions(options)).sessions;

describe('finding sessions', () => {
  test('tells apart directories whose folders have one name', async () => {
    const { reader, put } = store();
    put(idOf(1), [user('p', null, 'One', { cwd: '/a/b-c' })], '-a-b-c');
    put(idOf(2), [user('p', null, 'Two', { cwd: '/a-b/c' })], '-a-b-c');
    expect(await listed(reader, { cwd: '/a-b/c' })).toMatchObject([{ title: 'Two' }]);
    expect((await reader.session({ cwd: '/a/b-c' })).title).toBe('One');
  });

  test.each([
    ['/home/dev/caf\u00e9 one', '-home-dev-caf--one', '/home/dev/cafe\u0301 one/'],
    ['C:\\Users\\Dev\\shop', 'C--Users-Dev-shop', 'c:/users/dev/shop'],
    [`/${'long/'.repeat(60)}end`, `${'-long'.repeat(40)}-1x2y3z`, `/${'long/'.repeat(60)}end`],
  ])('finds %s however it is spelled', async (cwd, folder, asked) => {
    const { reader, put } = store();
    put(ID, [user('p', null, 'Hi', { cwd })], folder);
    expect(await reader.session({ cwd: asked })).toMatchObject({ id: ID, cwd });
  });

  test('lists only conversations, and marks a session that it cannot read', async () => {
    const { reader, put } = store(talk);
    put('notes', ['{"level":"info"}\n']);
    put(idOf(1), [{ type: 'summary', summary: 'INJECTED', leafUuid: 'x' }]);
    put(idOf(2), []);
    put('agent-1a2b', [user('s', null, 'task', { isSidechain: true })]);
    put(idOf(3), ['not json\n']);
    expect((await listed(reader)).map(({ id, problem }) => [id, problem]).sort()).toEqual([
      [idOf(3), 'unsupported_format'],
      [ID, undefined],
    ]);
    await expect(reader.page(idOf(3))).rejects.toMatchObject({ code: 'unsupported_format' });
    expect((await reader.page(idOf(2))).entries).toEqual([]);
  });

  test('names UTF-16 as the reason why a file cannot be read', async () => {
    const { reader } = store([Buffer.from(`\uFEFF${bytesOf(talk)}`, 'utf16le')]);
    await expect(reader.page(ID)).rejects.toThrow(/UTF-16/);
  });

  test('names carriage returns as the reason why a file cannot be read', async () => {
    const { reader } = store([bytesOf(talk).toString().replaceAll('\n', '\r')]);
    await expect(reader.page(ID)).rejects.toThrow(/carriage returns/);
  });

  test.skipIf(process.platform === 'win32').each([
    ['a pipe', (path) => execFileSync('mkfifo', [path])],
    ['a folder', (path) => mkdirSync(path)],
    ['a loop of links', (path) => symlinkSync(path, path)],
  ])('refuses %s in the place of a transcript', async (_kind, make) => {
    const { reader, path, put } = store(talk);
    rmSync(path);
    make(path);
    put(idOf(1), talk);
    await expect(reader.page(ID)).rejects.toMatchObject({ name: 'HistoryError' });
    await expect(reader.page({ path })).rejects.toMatchObject({ name: 'HistoryError' });
    expect((await listed(reader)).filter(({ problem }) => !problem)).toMatchObject([{ id: idOf(1) }]);
  });

  test('finds the store by its variable, by either root, and through a root that is a link', async () => {
    const { home } = store(talk);
    const [config, alias] = [join(home, '.claude'), join(tempHome(), 'alias')];
    symlinkSync(config, alias);
    for (const options of [
      { env: { CLAUDE_CONFIG_DIR: config } },
      { roots: [config] },
      { roots: [join(config, 'projects')] },
      { roots: [alias] },
    ]) {
      expect((await claude(options).page(ID)).total).toBe(2);
    }
    await expect(claude().page(ID)).rejects.toThrow(/under ~.\.claude.projects.*CLAUDE_CONFIG_DIR or pass roots/);
  });

  test('reads a path wherever it lies', async () => {
    const { path } = store(talk);
    const copy = join(tempHome(), 'copy.jsonl');
    renameSync(path, copy);
    expect(await claude().session({ path: copy })).toMatchObject({ id: ID, title: 'p' });
  });

  test('prefers a custom title, and finds one at either end of a long file', async () => {
    const filler = Array.from({ length: 300 }, () => ({ type: 'mode', mode: 'x'.repeat(1000) }));
    const [custom, generated] = [
      { type: 'custom-title', customTitle: 'Mine' },
      { type: 'ai-title', aiTitle: 'Theirs' },
    ];
    const title = async (records) => (await store(records).reader.session(ID)).title;
    expect(await title([...talk, custom, ...filler, generated])).toBe('Mine');
    expect(await title([...talk, ...filler, generated])).toBe('Theirs');
  });
});

describe('a continued session', () => {
  const marker = (number) => ({ type: 'continued-in', continuedInSessionId: idOf(number) });
  const chainOf = (length) =>
    Array.from({ length }, (_, index) =>
      user(`p${index}`, index ? `p${index - 1}` : null, undefined, length > 1 ? { sessionKind: 'bg' } : {}),
    );

  function continued(segments) {
    const made = store();
    const paths = Array.from({ length: segments }, (_, index) =>
      made.put(idOf(index), [...chainOf(index + 1), ...(index + 1 < segments ? [marker(index + 1)] : [])]),
    );
    return { ...made, paths };
  }

  test('is listed once, and read by any of its ids or paths', async () => {
    const { reader, texts, paths } = continued(3);
    expect(await listed(reader)).toMatchObject([{ id: idOf(0), resumeId: idOf(2) }]);
    for (const ref of [idOf(0), idOf(1), idOf(2), { path: paths[0] }])
      expect(await texts(ref)).toEqual(['p0', 'p1', 'p2']);
    const { cursor } = await reader.page(idOf(0), { limit: 1 });
    expect((await reader.page(idOf(2), { cursor })).entries).toHaveLength(2);
  });

  test('stays in the old file until the new one has a conversation, then follows that alone', async () => {
    const { reader, put, texts } = store();
    put(idOf(0), [...chainOf(1), marker(1)]);
    const viewer = follow(reader, idOf(0));
    await viewer.settle();
    const path = put(idOf(1), [{ type: 'ai-title', aiTitle: 'Title', sessionId: idOf(1) }]);
    expect([await texts(idOf(1)), (await listed(reader)).length]).toEqual([['p0'], 1]);
    appendFileSync(path, bytesOf(chainOf(2)));
    await viewer.until(() => viewer.entries.length === 2);
    appendFileSync(path, bytesOf([assistant('a', 'p1')]));
    await viewer.until(() => viewer.entries.length === 3);
    expect(viewer.updates.at(-1)).toMatchObject({ type: 'change', append: [{ text: 'a' }] });
  });

  test('becomes two once the old id is resumed', async () => {
    const { reader, texts, paths } = continued(2);
    appendFileSync(paths[0], bytesOf([user('resumed', 'p0')]));
    expect([await texts(idOf(0)), await texts(idOf(1)), (await listed(reader)).length]).toEqual([
      ['p0', 'resumed'],
      ['p0', 'p1'],
      2,
    ]);
  });

  test('may have 64 segments, and no more', async () => {
    expect(await continued(64).texts(idOf(0))).toHaveLength(64);
    await expect(continued(65).texts(idOf(0))).rejects.toMatchObject({ code: 'limit_reached' });
  });

  test('is two sessions where the files name each other', async () => {
    const { reader, put } = store();
    for (const number of [0, 1]) put(idOf(number), [...chainOf(2), marker(1 - number)]);
    expect(await listed(reader)).toHaveLength(2);
  });

  test('never leaves its project', async () => {
    const { put, texts } = store();
    const outside = put(idOf(1), chainOf(2), 'other');
    put(idOf(0), [
      ...chainOf(1),
      { type: 'continued-in', continuedInSessionId: `../${dirname(outside).split(/[\\/]/).at(-1)}/${idOf(1)}` },
    ]);
    expect(await texts(idOf(0))).toEqual(['p0']);
  });
});
