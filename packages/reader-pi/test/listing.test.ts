import { copyFileSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readAll } from '@turntail/testing';
import { expect, test } from 'vitest';
import { ohMyOpenCode, ohMyPi, pi } from '../src/index.ts';
import { relativeStore, say } from './relatives-store.ts';

const idsIn = async (reader, filter = {}) => (await reader.sessions(filter)).sessions.map(({ id }) => id).sort();

test.each([
  ['.pi/agent', pi],
  ['.omp/agent', ohMyPi],
  ['.omo/agent', ohMyOpenCode],
])('does not list the copies of a session in %s', async (folder, create) => {
  const { home, path } = relativeStore(folder, [say('user', 'Go')]);
  for (const mark of ['.sync-conflict-20260101-101010-ABCDEFG', ' 2', " (Ann's conflicted copy)"]) {
    copyFileSync(path, path.replace(/\.jsonl$/, `${mark}.jsonl`));
  }
  expect((await create({ home }).sessions()).sessions).toMatchObject([{ id: 's', title: 'Go' }]);
});

test('finds a session by directory in a folder that is not named after it', async () => {
  const { home, path } = relativeStore('.pi/agent', [say('user', 'Go')]);
  renameSync(dirname(path), join(dirname(dirname(path)), 'work'));
  expect(await idsIn(pi({ home }), { cwd: '/shop' })).toEqual(['s']);
  expect(await idsIn(pi({ home }), { cwd: '/other' })).toEqual([]);
});

test("lists and opens Oh My Pi's nested subagents, and lists no advisor", async () => {
  const { home, path } = relativeStore('.omp/agent', [
    say('assistant', [{ type: 'toolCall', id: 'c', name: 'task', arguments: {} }]),
    say('toolResult', 'Done', { toolCallId: 'c', details: { results: [{ id: 'A.B' }] } }),
  ]);
  const folder = path.replace(/\.jsonl$/, '');
  mkdirSync(join(folder, 'A'), { recursive: true });
  for (const name of ['A', 'A/A.B', '__advisor', 'A.sync-conflict-20260101-101010-ABCDEFG', 'A 2'])
    copyFileSync(path, join(folder, `${name}.jsonl`));
  const reader = ohMyPi({ home });
  expect(await idsIn(reader, { subagents: true })).toEqual(['s', 's:A', 's:A:A.B']);
  expect((await readAll(reader, 's:A'))[0].tools[0].subagent).toBe('s:A:A.B');
  expect(await reader.session('s:A:A.B')).toMatchObject({ parent: 's:A' });
});

test('leaves the files of `pi @file` out of the prompt and the title, but not a tag that was typed', async () => {
  const attached =
    '<file name="/shop/a.xml">\nSECRET</file>\nSECRET\n</file>\n<file name="/shop/b.js">\nSECRET\n</file>\nReview these';
  const typed = '<file name="a">x</file> is not valid';
  const { home } = relativeStore('.pi/agent', [say('user', attached), say('user', typed)]);
  const reader = pi({ home });
  const { entries } = await reader.page('s');
  expect((await reader.session('s')).title).toBe('Review these');
  expect(entries).toMatchObject([{ text: 'Review these', omitted: ['attachment'] }, { text: typed }]);
});
