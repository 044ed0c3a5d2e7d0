import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { copilot } from '../src/index.ts';
import { CWD, event, fixture, ID, storeOf, user } from './lines.ts';

test('finds the store by COPILOT_HOME and XDG_STATE_HOME', async () => {
  const { home } = storeOf([user('a')]);
  for (const env of [{ COPILOT_HOME: join(home, '.copilot') }, { XDG_STATE_HOME: home }]) {
    expect((await copilot({ home: tempHome(), env }).sessions()).sessions).toMatchObject([{ id: ID }]);
  }
});

test.each([
  ['name: "Tab\\there"', 'Tab here'],
  ['name: |-\r\n  Two: lines\r\nuser_named: true', 'Two: lines'],
  ['name: 2026', '2026'],
  ['\uFEFFsummary: An older title', 'An older title'],
  ['name: [damaged', 'The prompt'],
])('takes the title from %j', async (yaml, title) => {
  const { folder, reader } = storeOf([user('The prompt')]);
  writeFileSync(join(folder, 'workspace.yaml'), yaml);
  expect(await reader.session(ID)).toMatchObject({ title, cwd: CWD });
});

test('gives the last branch and commit, and the resume command', async () => {
  const { path, reader } = storeOf([
    user('a'),
    event('session.context_changed', { cwd: CWD, branch: 'fix', headCommit: 'def' }),
  ]);
  expect((await reader.session(ID)).git).toEqual({ branch: 'fix', commit: 'def' });
  expect(await reader.locate(ID)).toEqual({ paths: [path], resume: { argv: ['copilot', `--resume=${ID}`], cwd: CWD } });
});

test('names the session that a fork was made from', async () => {
  const [fork, original] = (await copilot({ home: fixture('resume') }).sessions()).sessions;
  expect([fork.forkedFrom, original.forkedFrom]).toEqual([original.id, undefined]);
});

test('prefers a folder with events to a bare file, and that to a folder without any', async () => {
  const { folder, path, reader, texts } = storeOf([user('In the folder')]);
  const other = ID.replace('9', '0');
  const bare = readFileSync(path, 'utf8').replace('In the folder', 'Bare');
  for (const id of [ID, other]) writeFileSync(join(folder, '..', `${id}.jsonl`), bare);
  mkdirSync(join(folder, '..', other));
  expect([await texts(), await texts(other)]).toEqual([['In the folder'], ['Bare']]);
  expect((await reader.sessions()).sessions.map(({ title }) => title).sort()).toEqual(['Bare', 'In the folder']);
});

test('takes the newest of several documents of a session, whichever was copied last', async () => {
  const home = fixture('v0-history');
  const folder = join(home, '.copilot', 'history-session-state');
  const [name] = readdirSync(folder);
  const id = name.split('_')[1];
  writeFileSync(join(folder, `session_${id}_999.json`), JSON.stringify({ sessionId: id, timeline: [] }));
  expect((await copilot({ home }).locate(id)).paths).toEqual([join(folder, name)]);
});
