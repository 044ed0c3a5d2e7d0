import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compact, plainTurns, readAll, stage, tempHome } from '@turntail/testing';
import { gooseWriter } from '@turntail/writers/goose';
import { expect, onTestFinished, test } from 'vitest';
import { goose } from '../src/index.ts';

function readerOf(home, env?) {
  const reader = goose({ home, env });
  onTestFinished(() => reader.close());
  return reader;
}
const homeOf = (name) => new URL(`../../../fixtures/goose/${name}/home`, import.meta.url);
const fixture = (name) => readerOf(tempHome(homeOf(name)));
const callsIn = (entries) => entries.flatMap(({ tools = [] }) => tools);
const noticesIn = (entries) => entries.flatMap(({ kind, text }) => (kind === 'command' ? text : (kind ?? [])));

function fileOf(...messages) {
  const home = tempHome();
  const folder = join(home, '.local/share/goose/sessions');
  mkdirSync(folder, { recursive: true });
  const lines = messages.map(([role, block, metadata], created) => ({ role, created, content: [block], metadata }));
  writeFileSync(
    join(folder, 's.jsonl'),
    [{ message_count: 1 }, ...lines].map((line) => `${JSON.stringify(line)}\n`).join(''),
  );
  return readerOf(home);
}
const text = (text) => ({ type: 'text', text });
const request = (name, input) => ({ type: 'toolRequest', id: 'c', toolCall: { value: { name, arguments: input } } });

test('joins the rows of parallel calls, and gives exit codes, changes and the command', async () => {
  const reader = fixture('basic');
  const entries = await readAll(reader, '20261226_1');
  expect(entries[3].tools.map(({ exitCode }) => exitCode)).toEqual([0, 1]);
  expect(callsIn(entries)[3].changes).toMatchObject([{ path: '/home/dev/shop/cart.js', added: 1, removed: 1 }]);
  expect(await reader.session('20261226_1')).toMatchObject({ createdAt: '2026-12-26T08:58:59.000Z' });
  expect((await reader.locate('20261226_1')).resume.argv).toEqual([
    'goose',
    'session',
    '--resume',
    '--session-id',
    '20261226_1',
  ]);
});

test('shows commands and compactions as notices, and links a subagent', async () => {
  const reader = fixture('branch');
  expect(noticesIn(await readAll(reader, '20261226_1'))).toEqual(['compaction', '/compact']);
  expect(noticesIn(await readAll(reader, '20261226_2'))).toEqual(['compaction']);
  const [launch] = callsIn(await readAll(reader, '20261226_7'));
  expect((await reader.sessions({ parent: '20261226_7' })).sessions).toMatchObject([
    { id: launch.subagent, parentCall: launch.id, title: 'Count the items in stock.csv' },
  ]);
});

test('keeps ids and cursors when a compaction inserts the rows again', async () => {
  const { id, reader: open, write } = stage({ reader: goose, writer: gooseWriter }, plainTurns(4));
  const reader = open();
  const [before, { cursor }] = [await readAll(reader, id), await reader.page(id, { limit: 3 })];
  write([compact()]);
  expect((await readAll(reader, id)).slice(0, -1)).toEqual(before);
  expect((await reader.page(id, { cursor })).entries).toEqual(before.slice(0, -3));
});

test('takes a compacted prompt that starts with a path for a prompt', async () => {
  const compacted = { agentVisible: false };
  const reader = fileOf(['user', text('/etc/hosts is broken'), compacted], ['assistant', text('It is.'), compacted]);
  expect(await readAll(reader, 's')).toMatchObject([{ role: 'user' }, { text: 'It is.' }]);
});

test.each([
  ['Your context was compacted. See above.\nContinue calling tools as necessary to complete the task.', []],
  ['\n    The previous message contains a summary that was prepared because a context limit was reached.', ['Go']],
])("reads an older release's compaction, and the prompt after it unless that is a copy: %j", async (after, prompts) => {
  const hidden = { userVisible: false };
  const reader = fileOf(['user', text('SECRET'), hidden], ['assistant', text(after), hidden], ['user', text('Go')]);
  expect((await readAll(reader, 's')).map(({ kind, text }) => kind ?? text)).toEqual(['compaction', ...prompts]);
});

test("hides a recipe's reminder, and a provider's error that an older release quotes", async () => {
  const reader = fileOf(
    ['user', text('You MUST call the `final_output` tool NOW with the final output for the user.')],
    ['assistant', text('Ran into this error: Rate limit exceeded: SECRET.')],
  );
  expect(await readAll(reader, 's')).toMatchObject([
    { kind: 'error', reason: 'rate_limit', text: 'The model request failed' },
  ]);
});

test.each([
  ['developer__text_editor', { command: 'view', path: '/a' }, { kind: 'read' }],
  [
    'developer__text_editor',
    { command: 'write', path: '/a', file_text: 'x\n' },
    { changes: [{ op: 'add', added: 1 }] },
  ],
  [
    'developer__text_editor',
    { command: 'str_replace', path: '/a', old_str: 'x', new_str: 'y' },
    { changes: [{ op: 'update', removed: 1 }] },
  ],
  ['todo__todo_write', { content: '- [x] Form' }, { plan: [{ text: 'Form', status: 'done' }] }],
  ['github__write', { title: 'A bug' }, { kind: 'other', server: 'github', title: 'A bug' }],
])('reads a call of %s with %j', async (name, input, expected) => {
  expect(callsIn(await readAll(fileOf(['assistant', request(name, input)]), 's'))).toMatchObject([
    { name, ...expected },
  ]);
});

test.each([
  ['GOOSE_PATH_ROOT', 'data'],
  ['XDG_DATA_HOME', 'goose'],
  ['APPDATA', 'Block/goose/data'],
])('follows %s', async (variable, below) => {
  const moved = tempHome();
  cpSync(new URL(`${homeOf('imported')}/.local/share/goose`), join(moved, below), { recursive: true });
  expect((await readerOf(tempHome(), { [variable]: moved }).sessions()).sessions).toHaveLength(2);
});
