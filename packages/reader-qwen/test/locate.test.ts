import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { qwen } from '../src/index.ts';
import { CWD, command, fixture, ID, reply, storeOf, user } from './lines.ts';

test.each(['QWEN_HOME', 'QWEN_RUNTIME_DIR'])('finds the store by %s, which may start with a tilde', async (name) => {
  const { home } = storeOf([user('a')]);
  renameSync(join(home, '.qwen'), join(home, 'moved'));
  for (const place of [
    { home, env: { [name]: '~/moved' } },
    { home: tempHome(), env: { [name]: join(home, 'moved') } },
  ]) {
    expect((await qwen(place).sessions()).sessions).toMatchObject([{ id: ID }]);
  }
});

test('gives the last branch, the resume command and whether a session is archived', async () => {
  const { path, reader } = storeOf([user('a', { gitBranch: 'main' }), { ...reply('b'), gitBranch: 'fix' }]);
  writeFileSync(path.replace('.jsonl', '.ledger.jsonl'), '{}\n');
  const archived = join(dirname(path), 'archive', `${ID}.jsonl`);
  mkdirSync(dirname(archived));
  renameSync(path, archived);
  expect((await reader.sessions()).sessions).toMatchObject([{ id: ID, archived: true, git: { branch: 'fix' } }]);
  expect(await reader.locate(ID)).toEqual({ paths: [archived], resume: { argv: ['qwen', '--resume', ID], cwd: CWD } });
});

test('lists no session that has only a command', async () => {
  expect((await storeOf([command('/stats')]).reader.sessions()).sessions).toEqual([]);
});

test('names the session that a fork was made from', async () => {
  const [fork, original] = (await qwen({ home: fixture('resume') }).sessions()).sessions;
  expect([fork.forkedFrom, original.forkedFrom]).toEqual([original.id, undefined]);
});

test('lists a subagent under the id that its call gives, and joins its split response', async () => {
  const reader = qwen({ home: fixture('subagent') });
  const [{ id: parent }] = (await reader.sessions()).sessions;
  const { id: parentCall, subagent: id } = (await reader.page(parent)).entries[1].tools[0];
  expect((await reader.sessions({ parent })).sessions).toMatchObject([
    { id, parent, parentCall, agent: 'general-purpose', title: 'Survey' },
  ]);
  expect((await reader.page(id)).entries).toMatchObject([
    { role: 'user' },
    { text: 'CANARY_SUBAGENT Looking.', tools: [{ status: 'ok', exitCode: 0, durationMs: 541 }] },
    { text: 'There are two exports.' },
  ]);
});

test('finds a document of 0.1 by the hash of its directory, and offers no resume', async () => {
  const reader = qwen({ home: fixture('v01-json') });
  const { id } = await reader.session({ cwd: CWD });
  expect((await reader.locate(id)).resume).toBeUndefined();
  expect((await reader.sessions({ cwd: '/home/dev' })).sessions).toEqual([]);
});
