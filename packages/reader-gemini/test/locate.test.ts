import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { follow, tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { gemini } from '../src/index.ts';
import { append, CWD, call, calling, header, ID, message, resumed, storeOf, TIME, turn, user } from './lines.ts';

const fixture = (name) => tempHome(new URL(`../../../fixtures/gemini/${name}/home`, import.meta.url));

test("finds the store under GEMINI_CLI_HOME, and in the sandbox's folder", async () => {
  const { home } = storeOf(turn('a'));
  const elsewhere = tempHome();
  cpSync(join(home, '.gemini'), join(elsewhere, '.cache', '.gemini'), { recursive: true });
  for (const GEMINI_CLI_HOME of [home, elsewhere]) {
    const reader = gemini({ home: tempHome(), env: { GEMINI_CLI_HOME } });
    expect((await reader.sessions()).sessions).toMatchObject([{ id: ID, cwd: CWD, title: 'a' }]);
  }
});

test('lists a session once beside the newer stub of its resume, and no stub of its own', async () => {
  const { path, reader, texts } = storeOf(turn('a'));
  const context = user('c', '<session_context>\nx\n</session_context>');
  append(join(dirname(path), 'session-2026-01-02T00-00-5982c14b.jsonl'), [header(), context]);
  append(join(dirname(path), 'session-2026-01-02T00-00-aaaaaaaa.jsonl'), [
    header({ sessionId: 'aaaaaaaa-1' }),
    context,
  ]);
  expect((await reader.sessions()).sessions).toMatchObject([{ id: ID }]);
  expect(await texts()).toEqual(['a', 'a!']);
  expect(await reader.locate(ID)).toEqual({ paths: [path], resume: { argv: ['gemini', '--resume', ID], cwd: CWD } });
  expect(await reader.session({ path })).toMatchObject({ id: ID });
});

test('tells apart two sessions whose ids start alike', async () => {
  const { path, reader } = storeOf(turn('a'));
  append(path.replace('00-5982', '00-1-5982'), [header({ sessionId: '5982c14b-1' }), turn('b')]);
  expect([(await reader.session(ID)).title, (await reader.session('5982c14b-1')).title]).toEqual(['a', 'b']);
});

test('finds a title that later turns have buried', async () => {
  const filler = (name) => turn(name, 'x'.repeat(200_000));
  const { reader } = storeOf([turn('a'), filler('b'), { $set: { summary: 'The shop' } }, filler('c')]);
  expect((await reader.session(ID)).title).toBe('The shop');
});

test('finds the directory of a hashed folder among the known projects, or by the one that is asked for', async () => {
  const home = fixture('v022-upgraded');
  rmSync(join(home, '.gemini', 'tmp', 'shop'), { recursive: true });
  expect((await gemini({ home }).sessions()).sessions).toMatchObject([{ cwd: CWD }]);
  rmSync(join(home, '.gemini', 'projects.json'));
  const listed = async (cwd) => (await gemini({ home }).sessions({ cwd })).sessions.length;
  expect([await listed(CWD), await listed(`${CWD}/`), await listed('/home/dev')]).toEqual([1, 1, 0]);
});

test('follows a document into the log that a resume makes of it', async () => {
  const { path, reader } = storeOf([]);
  const first = message('a', 'user', 'a');
  rmSync(path);
  writeFileSync(path.slice(0, -1), JSON.stringify({ ...header(), messages: [first] }));
  const viewer = follow(reader, ID);
  await viewer.settle();
  append(path, [header(), first, resumed, turn('b')]);
  await viewer.until(() => viewer.entries.length === 3);
});

test('links a running subagent to its call once its prompt is written', async () => {
  const launch = call('invoke_agent', { agent_name: 'generalist', prompt: 'Count' }, undefined, { timestamp: TIME });
  const { path, reader } = storeOf([user('a'), calling('r', launch)]);
  const subagent = (id, startTime) => [header({ sessionId: id, kind: 'subagent', startTime })];
  const fileOf = (id) => join(dirname(path), ID, `${id}.jsonl`);
  append(fileOf('earlier'), [subagent('earlier', '2025-01-01T00:00:00.000Z'), user('p', 'Count')]);
  append(fileOf('other'), [subagent('other', TIME), user('p', 'Something else')]);
  append(fileOf('own'), subagent('own', TIME));
  const viewer = follow(reader, ID);
  await viewer.settle();
  expect(viewer.entries[1].tools[0].subagent).toBeUndefined();
  append(fileOf('own'), user('p', '\n<loaded_context>\nGEMINI.md\n</loaded_context>', 'Count'));
  await viewer.until(() => viewer.entries[1].tools[0].subagent === 'own');
  expect(await reader.session('own')).toMatchObject({ parent: ID, parentCall: 'c', agent: 'generalist' });
});

test('lists a subagent with its call and kind, and without its report as a title', async () => {
  const reader = gemini({ home: fixture('subagent') });
  const [{ id: parent }] = (await reader.sessions()).sessions;
  const { id: parentCall, subagent: id } = (await reader.page(parent)).entries[1].tools[0];
  const wanted = { id, parent, parentCall, agent: 'generalist', title: 'count the exports of cart.js', cwd: CWD };
  expect((await reader.sessions({ parent })).sessions).toMatchObject([wanted]);
  expect(await reader.session(id)).toMatchObject(wanted);
});

test('finds the id of a document whose keys have been sorted', async () => {
  const { path, reader } = storeOf([]);
  rmSync(path);
  writeFileSync(path.slice(0, -1), JSON.stringify({ messages: [message('a', 'user', 'a'.repeat(2000))], ...header() }));
  expect((await reader.sessions()).sessions).toMatchObject([{ id: ID }]);
});
