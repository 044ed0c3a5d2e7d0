import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { activityOf, changesSince } from '@turntail/core';
import { follow, readAll, tempHome } from '@turntail/testing';
import { expect, onTestFinished, test } from 'vitest';
import { cline } from '../src/index.ts';

function readerOf(home, env?) {
  const reader = cline({ home, env });
  onTestFinished(() => reader.close());
  return reader;
}
const fixture = (name) => readerOf(tempHome(new URL(`../../../fixtures/cline/${name}/home`, import.meta.url)));
const callsIn = (entries) => entries.flatMap(({ tools = [] }) => tools);
const kindsIn = (entries) => entries.flatMap(({ kind }) => kind ?? []);

function save(path, value) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify(value));
}
const user = (text, fields?) => ({ role: 'user', content: text, ...fields });
const numbered = (messages) => ({ messages: messages.map((each, at) => ({ id: `m${at}`, ts: 1000 + at, ...each })) });

function session(messages, home = tempHome()) {
  const folder = join(home, '.cline/data/sessions/s1');
  save(join(folder, 's1.messages.json'), numbered(messages));
  return { folder, reader: readerOf(home) };
}

function task(rows) {
  const home = tempHome();
  const stored = rows.map(([say, text], at) => ({
    ts: 1000 + at,
    type: 'say',
    say,
    text: text?.length ? text : JSON.stringify(text),
  }));
  save(join(home, '.cline/data/tasks/7/ui_messages.json'), stored);
  return readerOf(home);
}

test.each([
  ['<user_input mode="act">What is </user_input> for?</user_input>', 'What is </user_input> for?'],
  ['<user_input mode="act"><mode_notice>Switched.</mode_notice>\nGo on</user_input>', 'Go on'],
  ['<user_input mode="act">See</user_input>\n<file_content path="a">\nSECRET\n</file_content>', 'See'],
  ['<user_command slash="deploy">SECRET steps</user_command>', '/deploy'],
  ['<user_command slash="team">spawn a team of agents for the following task: tidy</user_command>', '/team tidy'],
  ['<user_input mode="act">Why do I see [TASK RESUMPTION] here?</user_input>', 'Why do I see [TASK RESUMPTION] here?'],
  ['<user_input mode="act">[TASK RESUMPTION] Please continue where you left off.</user_input>', undefined],
  ['<user_input mode="act">System-delivered teammate async run updates:\n- done</user_input>', undefined],
  ['Detected 3 consecutive identical calls to `editor`; consider trying a different approach.', undefined],
  ['mistake_limit_reached: retry with a different approach, validate tool parameters before calls.', undefined],
  ['mistake_limit_reached: Use the other file', 'Use the other file'],
])('reads the prompt %j as %j', async (stored, typed) => {
  expect((await readAll(session([user(stored)]).reader, 's1'))[0]?.text).toBe(typed);
});

test('shows a prompt that steers a running turn, though Cline counts it as no run', async () => {
  const steering = user('<user_input mode="act">Use yen</user_input>', { metadata: { userRunSpan: 0 } });
  expect(await readAll(session([user('Go'), steering]).reader, 's1')).toMatchObject([{}, { text: 'Use yen' }]);
});

test('ends the turn with an error when Cline gives up after mistakes', async () => {
  const stop = user('Stopped after 3/3 consecutive mistakes (api_error) at iteration 4. Error: SECRET');
  const entries = await readAll(session([user('Go'), stop]).reader, 's1');
  expect([kindsIn(entries), activityOf(entries)]).toEqual([['error'], 'idle']);
  expect(JSON.stringify(entries)).not.toContain('SECRET');
});

test('is still working when Cline reminds the model after its reply', async () => {
  const turn = [user('Go'), { role: 'assistant', content: 'Done' }];
  expect(activityOf(await readAll(session(turn).reader, 's1'))).toBe('idle');
  const reminded = session([...turn, user('Finish it', { metadata: { userRunSpan: 0 } })]);
  expect(activityOf(await readAll(reminded.reader, 's1'))).toBe('working');
});

test("gives a session's changes, exit codes, answers, git and command", async () => {
  const [reader, id] = [fixture('basic'), '1798276535638_suz0k'];
  const calls = callsIn(await readAll(reader, id));
  expect(calls[0].title).toBe('/home/dev/shop/cart.js');
  expect(calls.find(({ kind }) => kind === 'edit').changes).toMatchObject([{ op: 'update', added: 1, removed: 1 }]);
  expect(calls.at(-2)).toMatchObject({ exitCode: 3, output: 'check failed\n' });
  expect(calls.at(-1).questions).toEqual([{ question: 'Which currency?', options: ['Euro', 'Yen'], answer: 'Yen' }]);
  expect((await reader.session(id)).git).toEqual({ branch: 'master' });
  expect((await reader.locate(id)).resume.argv).toEqual(['cline', '--id', id]);
});

test('links a subagent and its call, and marks a compaction only where it happened', async () => {
  const [reader, parent] = [fixture('branch'), '1798276618095_ldmsa'];
  const [launch] = callsIn(await readAll(reader, parent));
  expect((await reader.sessions({ parent })).sessions).toMatchObject([
    { id: launch.subagent, parent, parentCall: launch.id, title: 'Count the items in stock.csv' },
  ]);
  expect(await readAll(reader, launch.subagent)).toHaveLength(3);
  expect(kindsIn(await readAll(reader, '1798276647956_r405g'))).toEqual(['compaction']);
  expect(kindsIn(await readAll(reader, '1798276665492_os813'))).toEqual([]);
  expect((await reader.session('1798276665492_os813')).forkedFrom).toBe('1798276647956_r405g');
});

test('links a running subagent as soon as its own file has a prompt', async () => {
  const use = { type: 'tool_use', id: 'c1', name: 'spawn_agent', input: { task: 'Count' } };
  const { reader, folder } = session([user('Go'), { role: 'assistant', content: [use] }]);
  const viewer = follow(reader, 's1');
  await viewer.settle();
  save(join(folder, 'agent_1.messages.json'), { messages: [{ ...user('Count'), ts: 2000 }] });
  await viewer.until(() => callsIn(viewer.entries)[0]?.subagent === 's1__agent_1');
});

test("brings a copy up to date when only a subagent's file or the compaction's is new", async () => {
  const use = { type: 'tool_use', id: 'c1', name: 'spawn_agent', input: { task: 'Count' } };
  const { reader, folder } = session([user('Go'), { role: 'assistant', content: [use] }]);
  const first = await changesSince(reader, 's1');
  save(join(folder, 'agent_1.messages.json'), { messages: [{ ...user('Count'), ts: 2000 }] });
  const linked = await changesSince(reader, 's1', { checkpoint: first.checkpoint });
  expect(callsIn(linked.entries)).toMatchObject([{ subagent: 's1__agent_1' }]);
  save(join(folder, 's1.compaction.json'), { source_last_message_key: 'id:m1', messages: [] });
  const compacted = await changesSince(reader, 's1', { checkpoint: linked.checkpoint });
  expect(kindsIn(compacted.entries)).toEqual(['compaction']);
});

test('says so when the task that a session goes on from is gone', async () => {
  const { reader } = session([
    user('<task>SECRET</task>'),
    user('Warning: this is a legacy conversation, so'),
    user('Next'),
  ]);
  expect(await reader.page('s1')).toMatchObject({
    entries: [{ text: 'Next' }],
    diagnostics: [{ code: 'missing_record' }],
  });
});

test("gives a task's outcomes, edits and notices", async () => {
  const calls = callsIn(await readAll(fixture('tasks'), '1798276701517'));
  expect(calls.map(({ status, exitCode }) => exitCode ?? status)).toEqual(['ok', 3, 'ok', 'ok', 'denied']);
  expect(calls[3].changes[0].diff).toContain('-export const TAX = 0.19;\n+export const TAX = 0.21;');
  expect(kindsIn(await readAll(fixture('extension-derived'), '1772442000000'))).toEqual(['error', 'compaction']);
});

test("waits at a task's question, and takes the next words as its answer", async () => {
  const asked = [
    ['task', 'Go'],
    ['api_req_started', {}],
    ['followup', { question: 'Which?', options: ['A'] }],
  ];
  expect(activityOf(await readAll(task(asked), '7'))).toBe('waiting');
  const entries = await readAll(task([...asked, ['user_feedback', 'Neither']]), '7');
  expect(entries).toMatchObject([{ text: 'Go' }, { tools: [{ status: 'ok', questions: [{ answer: 'Neither' }] }] }]);
});

test('ends a cancelled request with a notice, and gives the last checklist as the plan', async () => {
  const rows = [
    ['task', 'Go'],
    ['api_req_started', { cancelReason: 'user_cancelled' }],
    ['text', 'I will'],
  ];
  const page = await task([...rows, ['task_progress', '- [x] Form\n- [ ] Pay']]).page('7');
  expect(page.entries.at(-1).kind).toBe('interrupted');
  expect(page.plan).toEqual([
    { text: 'Form', status: 'done' },
    { text: 'Pay', status: 'pending' },
  ]);
});

test.each([
  ['CLINE_DIR', 'data/sessions'],
  ['CLINE_DATA_DIR', 'sessions'],
  ['CLINE_SESSION_DATA_DIR', '.'],
])('follows %s', async (variable, below) => {
  const moved = tempHome();
  save(join(moved, below, 's1/s1.messages.json'), numbered([user('Hi')]));
  expect((await readerOf(tempHome(), { [variable]: moved }).sessions()).sessions).toMatchObject([
    { id: 's1', title: 'Hi' },
  ]);
});

test.each(['Library/Application Support/Cursor', 'AppData/Roaming/Code', '.vscode-server/data'])(
  'finds tasks in %s',
  async (editor) => {
    const home = tempHome();
    save(join(home, editor, 'User/globalStorage/saoudrizwan.claude-dev/tasks/7/ui_messages.json'), [
      { ts: 1, type: 'say', say: 'text', text: 'Hi' },
    ]);
    expect(await readAll(readerOf(home), '7')).toMatchObject([{ role: 'user', text: 'Hi' }]);
  },
);

test.for([
  [{ type: 'ask', ask: 'tool' }, 'approval'],
  [{ type: 'ask', ask: 'tool', partial: true }, undefined],
  [{ type: 'say', say: 'tool' }, undefined],
  // Nothing tells a command that awaits approval from one that runs in silence.
  [{ type: 'ask', ask: 'command' }, undefined],
])('a task that ends with %o waits for %s', async ([row, waitingFor]) => {
  const home = tempHome();
  save(join(home, '.cline/data/tasks/7/ui_messages.json'), [
    { ts: 1000, type: 'say', say: 'task', text: 'Go' },
    { ts: 1001, type: 'say', say: 'api_req_started', text: '{}' },
    { ts: 1002, text: '{"tool":"fileDeleted","path":"stock.csv"}', ...row },
  ]);
  const { latest } = await readerOf(home).session('7', { latest: true });
  expect([latest.activity, latest.waitingFor]).toEqual([waitingFor ? 'waiting' : 'working', waitingFor]);
});
