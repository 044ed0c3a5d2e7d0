import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { activityOf } from '@turntail/core';
import { createDisk, readAll, tempHome } from '@turntail/testing';
import { storeDatabase } from '@turntail/writers/store-database';
import { expect, onTestFinished, test } from 'vitest';
import { cursorEditor } from '../src/index.ts';

function readerOf(home, env?) {
  const reader = cursorEditor({ home, env });
  onTestFinished(() => reader.close());
  return reader;
}
const homeOf = (name) => new URL(`../../../fixtures/cursor-editor/${name}/home`, import.meta.url);
const fixture = (name) => readerOf(tempHome(homeOf(name)));
const callsIn = (entries) => entries.flatMap(({ tools = [] }) => tools);

/** A store on Windows, with one chat that holds its bubbles itself. */
function chatOf(bubbles, fields = {}) {
  const [home, disk] = [tempHome(), createDisk()];
  const path = join(home, 'AppData/Roaming/Cursor/User/globalStorage/state.vscdb');
  const { commit, close } = storeDatabase(disk, path, ['TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB)']);
  const conversation = [{ type: 1, text: 'Go' }, ...bubbles].map((bubble, at) => ({
    bubbleId: `b${at}`,
    type: 2,
    ...bubble,
  }));
  const value = Buffer.from(JSON.stringify({ conversation, workspaceIdentifier: { id: 'w' }, ...fields }));
  commit((run) => run("INSERT INTO cursorDiskKV VALUES ('composerData:c', ?)", value));
  disk.replace(join(path, '../../workspaceStorage/w/workspace.json'), '{"folder":"file:///c%3A/my%20shop"}');
  disk.flush();
  close();
  return readerOf(home);
}

test('joins the bubbles of one response, and gives exit codes and the archive', async () => {
  const reader = fixture('basic');
  const entries = await readAll(reader, 'fbb7b5bf-4ca3-48ee-8ebf-8cc366071285');
  expect(entries[3]).toMatchObject({ text: 'Reading both.', tools: [{ status: 'ok' }, { output: 'File not found' }] });
  expect(callsIn(entries).slice(2)).toMatchObject([{ exitCode: 3 }, { changes: [{ path: '/home/dev/shop/cart.js' }] }]);
  expect((await reader.sessions()).sessions.map(({ archived }) => archived)).toEqual([true, undefined]);
});

test('links a subagent, and counts the bubbles that are lost', async () => {
  const [reader, parent] = [fixture('edit-subagent-interrupt'), 'e4712596-8b3b-4104-8fbc-4802d1e40a71'];
  const { entries, diagnostics } = await reader.page(parent);
  const launch = callsIn(entries).find(({ kind }) => kind === 'agent');
  expect((await reader.sessions({ parent })).sessions).toMatchObject([{ id: launch.subagent, parentCall: launch.id }]);
  expect(diagnostics).toEqual([{ code: 'missing_record', count: 2 }]);
  expect(entries.flatMap(({ kind }) => kind ?? [])).toEqual(['error', 'compaction']);
});

test("takes a Windows directory from the workspace, a title from the prompt, and the plan from the chat's todos", async () => {
  const reader = chatOf([], { todos: [{ content: 'Form', status: 'in_progress' }] });
  expect(await reader.session('c')).toMatchObject({ cwd: 'c:\\my shop', title: 'Go' });
  expect((await reader.page('c')).plan).toEqual([{ text: 'Form', status: 'active' }]);
});

test.each([
  ['generating', 'working'],
  ['completed', 'idle'],
])('reads a reply in a chat that is %s as %s', async (status, activity) => {
  expect(activityOf(await readAll(chatOf([{ text: 'So' }], { status }), 'c'))).toBe(activity);
});

test('waits at a question while the chat is generating', async () => {
  const params = JSON.stringify({ questions: [{ prompt: 'Which?', options: [{ id: 'a', label: 'A' }] }] });
  const entries = await readAll(
    chatOf([{ toolFormerData: { name: 'ask_question', status: 'loading', params } }], { status: 'generating' }),
    'c',
  );
  expect([activityOf(entries), callsIn(entries)[0].questions]).toEqual([
    'waiting',
    [{ question: 'Which?', options: ['A'] }],
  ]);
});

test.each([
  ['write', { file_path: '/a', contents: 'x\n' }, { op: 'add', added: 1 }],
  ['delete_file', { target_file: '/a' }, { op: 'delete' }],
  ['MultiEdit', { file_path: '/a', edits: [{ old_string: 'x', new_string: 'y' }] }, { op: 'update', removed: 1 }],
])('gives the change of %s', async (name, input, change) => {
  const reader = chatOf([{ toolFormerData: { name, status: 'completed', rawArgs: JSON.stringify(input) } }]);
  expect(callsIn(await readAll(reader, 'c'))[0].changes).toMatchObject([{ path: '/a', ...change }]);
});

test.each(['XDG_CONFIG_HOME', 'APPDATA'])('follows %s', async (variable) => {
  const moved = tempHome();
  cpSync(new URL(`${homeOf('basic')}/.config`), moved, { recursive: true });
  expect((await readerOf(tempHome(), { [variable]: moved }).sessions()).sessions).toHaveLength(2);
});
