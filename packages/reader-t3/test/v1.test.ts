import { join } from 'node:path';
import { activityOf, turns } from '@turntail/core';
import { isEntry } from '@turntail/core/provider';
import { collect, follow } from '@turntail/testing';
import { V2, writable } from '@turntail/writers/t3-database';
import { expect, test } from 'vitest';
import { thread, timeOf } from './hand-written.ts';

const itemType = 'command_execution';
const STARTED = { itemType, detail: 'Bash: {}' };
const bash = (command, content?, is_error = false) => ({
  itemType,
  detail: `Bash: ${command}`,
  data: { toolName: 'Bash', input: { command }, result: content && { tool_use_id: command, content, is_error } },
});
const codex = (command, more = {}) => ({
  itemType,
  detail: command,
  data: { item: { id: command, type: 'commandExecution', command, status: 'completed', ...more } },
});
const gist = (calls) => calls.map(({ title, status }) => `${title}: ${status}`);

test('puts a message before an activity of the same instant, and lets a completion win over an update', async () => {
  const { say, act, entries } = thread();
  act('tool.completed', bash('ls', 'a'), 1);
  act('tool.updated', bash('ls'), 1);
  say('assistant', 'Looking', { at: 1 });
  expect(await entries()).toMatchObject([{ text: 'Looking' }, { tools: [{ status: 'ok', output: 'a' }] }]);
});

test('shows each parallel call once from its last state, and stops the rest when the turn is interrupted', async () => {
  const { reader, act, end, calls, entries } = thread();
  const viewer = follow(reader, 't');
  for (const command of ['first', 'second']) {
    act('tool.started', STARTED);
    act('tool.updated', bash(command));
    await viewer.settle();
  }
  act('tool.completed', bash('first', 'done'));
  await viewer.settle();
  expect(gist(await calls())).toEqual(['second: pending', 'first: ok']);
  expect((await turns(reader, 't')).turns).toMatchObject([{ complete: false }]);
  end('interrupted');
  await viewer.settle();
  expect(gist(await calls())).toEqual(['second: interrupted', 'first: ok']);
  expect((await entries()).at(-1)).toMatchObject({ kind: 'interrupted' });
});

test("tells Codex's parallel commands apart, and keeps the paths that it typed", async () => {
  const { reader, act, calls } = thread();
  const commandActions = [
    { type: 'read', path: '/a' },
    { type: 'listFiles', path: '/b' },
    { type: 'unknown', path: '/c' },
  ];
  for (const detail of ['cat a', 'sleep 9']) act('tool.started', { itemType, detail });
  act('tool.completed', codex('cat a', { commandActions }));
  expect(gist(await calls())).toEqual(['sleep 9: pending', 'cat a: ok']);
  const [newest] = (await collect((await reader.source.open('t')).walk())).filter(isEntry);
  expect(newest.tools[0].paths).toEqual([
    { path: '/a', use: 'read' },
    { path: '/b', use: 'search' },
  ]);
});

test('never loads the updates of a call that has ended', async () => {
  const { reader, act } = thread();
  act('tool.started', STARTED);
  act('tool.updated', bash('ls', 'x'.repeat(100_000)));
  act('tool.completed', bash('ls', 'a'));
  const walk = (await reader.source.open('t')).walk();
  expect((await collect(walk)).filter(isEntry)).toHaveLength(1);
  expect(walk.bytes).toBeLessThan(5000);
});

test.each([
  ['before', ['tool.denied', 'tool.completed']],
  ['after', ['tool.completed', 'tool.denied']],
  ['without', ['tool.denied']],
])('gives one denied call for a denial %s its completion', async (_name, kinds) => {
  const { act, calls } = thread();
  for (const kind of kinds)
    act(kind, kind === 'tool.denied' ? { toolName: 'Bash', toolUseId: 'rm' } : bash('rm', 'No', true));
  expect(await calls()).toMatchObject([{ id: 'rm', name: 'Bash', status: 'denied' }]);
});

test.each([
  ['a refusal in Claude', bash('rm', 'User declined tool execution.', true), { status: 'denied' }],
  ['a refusal in Codex', codex('rm', { status: 'declined' }), { status: 'denied' }],
  ['an exit code', codex('make', { exitCode: 2 }), { status: 'error' }],
  ['a completion with no result', bash('sleep 9'), { status: 'interrupted' }],
  ['a reminder', bash('ls', 'a\n\n<system-reminder>\nHidden\n</system-reminder>'), { output: 'a' }],
  ["Claude's error", bash('ls', '<tool_use_error>Bad</tool_use_error>', true), { status: 'error', output: 'Bad' }],
  ['a cancelled approval', bash('rm', 'User cancelled tool execution.', true), { status: 'interrupted' }],
  [
    'a result that was moved to a file',
    bash('cat', '<persisted-output>\nOutput too large.\n\nPreview (first 2KB):\nStart\n</persisted-output>'),
    { output: 'Start', omitted: ['output'] },
  ],
  ["Codex's MCP call", codex('x', { type: 'mcpToolCall', server: 'docs', tool: 'find' }), { server: 'docs' }],
  ["Claude's MCP call", { data: { toolName: 'mcp__docs__find', result: {} } }, { server: 'docs' }],
  [
    "Cursor's exit code",
    { status: 'completed', data: { kind: 'execute', rawOutput: { exitCode: 1 } } },
    { status: 'error' },
  ],
  [
    "OpenCode's exit code",
    { data: { tool: 'bash', state: { status: 'completed', metadata: { exit: 1 } } } },
    { status: 'error' },
  ],
  [
    "OpenCode's refusal",
    { data: { tool: 'bash', state: { status: 'error', error: 'The user rejected permission to use this.' } } },
    { status: 'denied' },
  ],
  [
    "OpenCode's patch",
    { data: { tool: 'apply_patch', state: { input: { patchText: '*** Begin Patch\n*** Add File: a' } } } },
    { title: 'a' },
  ],
  ['an image', bash('see', [{ type: 'image', source: { data: 'x' } }]), { output: '', omitted: ['image'] }],
  [
    'a subagent launch',
    { itemType: 'collab_agent_tool_call', data: { item: { type: 'c', tool: 'spawn' } } },
    { kind: 'agent' },
  ],
  [
    "OpenCode's call",
    { itemType, data: { tool: 'read', state: { status: 'error', input: { filePath: 'a' }, error: 'Gone' } } },
    { kind: 'read', title: 'a', status: 'error', output: 'Gone' },
  ],
  [
    "Cursor's call",
    { itemType, data: { toolCallId: 'c', kind: 'execute', command: 'ls', rawOutput: { stdout: 'a' } } },
    { id: 'c', kind: 'execute', title: 'ls', status: 'unknown', output: 'a' },
  ],
])('reads %s', async (_name, payload, expected) => {
  const { act, calls } = thread();
  act('tool.completed', payload);
  expect(await calls()).toMatchObject([expected]);
});

test("pairs the rows of a late build by id, and hides a subagent's own", async () => {
  const { act, calls } = thread();
  for (const toolCallId of ['x', 'y']) act('tool.started', { itemType, toolCallId, detail: toolCallId });
  act('tool.completed', { ...bash('inner', 'Hidden'), toolCallId: 'z', agentId: 'sub' });
  act('task.progress', { summary: 'Hidden' });
  act('tool.completed', { itemType, toolCallId: 'x', detail: 'x', status: 'failed' });
  expect(gist(await calls())).toEqual(['y: pending', 'x: error']);
});

test('gives a question once with its answer, a proposed plan, and the latest todo list', async () => {
  const { reader, act, commit, calls } = thread();
  commit('projection_thread_proposed_plans', { plan_id: 'p', plan_markdown: '# Ship', created_at: timeOf(0) });
  act('user-input.requested', {
    requestId: 'r',
    questions: [{ id: 'q', question: 'Which?', options: [{ label: 'A' }] }],
  });
  for (const status of ['pending', 'inProgress']) act('turn.plan.updated', { plan: [{ step: 'Test', status }] });
  act('user-input.resolved', { requestId: 'r', answers: { q: ['A', 'B'] } });
  act('tool.completed', { itemType: 'dynamic_tool_call', data: { toolName: 'AskUserQuestion' } });
  expect(await calls()).toMatchObject([
    { kind: 'plan', title: '# Ship' },
    { kind: 'question', status: 'ok', questions: [{ question: 'Which?', options: ['A'], answer: 'A, B' }] },
  ]);
  expect((await reader.page('t')).plan).toEqual([{ text: 'Test', status: 'active' }]);
});

test.each([
  ['[User attached one or more images without additional text. Respond using the image(s).]', ''],
  [
    'Fix\n\n<terminal_context>\n- a\n</terminal_context>\n\n<review_comment sectionId="s">\nRound\n```diff\n+a\n```\n</review_comment>',
    'Fix\n\nRound',
  ],
  [
    '<preview_annotation>\nId: 1\nComment: Too\nwide\nTargets: 1.\n<element_context>\nx\n</element_context>\n</preview_annotation>',
    'Too\nwide',
  ],
  ['See ![a.png](t3-context://v1/image/i)', 'See a.png'],
  ['What is <terminal_context> or </review_comment>', 'What is <terminal_context> or </review_comment>'],
])('reads the prompt %j as typed', async (stored, text) => {
  const { say, entries } = thread();
  say('user', stored);
  expect(await entries()).toMatchObject([{ text }]);
});

test('tells of a block that has lost its text', async () => {
  const { reader, act } = thread();
  act('tool.completed', bash('ls', [{ type: 'text', text: null }, { type: 'text', text: 'kept' }, { type: 'new' }]));
  expect(await reader.page('t')).toMatchObject({
    entries: [{ tools: [{ output: 'kept' }] }],
    diagnostics: [{ code: 'malformed_field', count: 1 }],
  });
});

test.each(['a prompt', 'another thread'])('waits on a proposed plan until %s takes it up', async (answer) => {
  const { reader, act, commit, end, say, entries } = thread();
  const plan = { plan_id: 'p', plan_markdown: '# Ship', created_at: timeOf(0) };
  commit('projection_thread_proposed_plans', plan);
  act('tool.completed', { data: { toolName: 'ExitPlanMode', result: { content: 'Captured', is_error: true } } });
  end('completed');
  const viewer = follow(reader, 't');
  await viewer.settle();
  expect(activityOf(await entries())).toBe('waiting');
  if (answer === 'a prompt') say('user', 'Go', { turn_id: null });
  else commit('projection_thread_proposed_plans', { ...plan, implemented_at: timeOf(9), updated_at: timeOf(9) });
  await viewer.settle();
  expect(viewer.entries[0]).toMatchObject({ endsTurn: true, tools: [{ proposal: true, status: 'ok' }] });
});

test.each(['error', 'interrupted'])(
  'gives one notice for a turn that ends as %s, with or without a reply',
  async (state) => {
    const { say, commit, entries } = thread();
    say('user', 'Go', { id: 'm', at: 1, turn_id: null });
    commit('projection_turns', { state, pending_message_id: 'm', requested_at: timeOf(1) });
    expect(await entries()).toMatchObject([{ text: 'Go' }, { kind: state }]);
    say('assistant', 'Well', { at: 2 });
    expect(await entries()).toMatchObject([{ text: 'Go' }, { text: 'Well' }, { kind: state }]);
  },
);

test('is idle after an agent that could not be started', async () => {
  const { say, act, entries } = thread();
  say('user', 'Go', { turn_id: null });
  act('provider.turn.start.failed', { detail: 'Not installed' });
  expect(activityOf(await entries())).toBe('idle');
});

test('marks the end of a turn whose last row is hidden, and no reply before it', async () => {
  const { say, end, entries } = thread();
  for (const role of ['assistant', 'assistant', 'reasoning']) say(role, 'So');
  say('user', 'Next', { turn_id: null });
  end('completed');
  expect((await entries()).map(({ endsTurn }) => endsTurn)).toEqual([false, true, undefined]);
});

test('follows a reply that grows in place', async () => {
  const { reader, say } = thread();
  say('user', 'Look', { attachments_json: [{ type: 'image', name: 'a.png' }] });
  const viewer = follow(reader, 't');
  for (const text of ['It', 'It grows']) {
    say('assistant', text, { at: 9, id: 'reply' });
    await viewer.settle();
  }
  expect(viewer.entries).toMatchObject([{ omitted: ['image'] }, { text: 'It grows' }]);
  expect(viewer.updates.at(-1)).toMatchObject({ type: 'change', replace: [{ id: 'reply' }] });
});

test('counts a malformed or oversized row, and reads the others', async () => {
  const { reader, act, say } = thread({ bounds: { recordBytes: 1000 } });
  act('tool.completed', '{"item');
  act('tool.completed', bash('ls', 'x'.repeat(2000)));
  say('assistant', 'Kept');
  expect(await reader.page('t')).toMatchObject({
    entries: [{ text: 'Kept' }],
    diagnostics: [
      { code: 'oversized_record', count: 1 },
      { code: 'malformed_record', count: 1 },
    ],
  });
});

test('reads the tables of an early migration', async () => {
  const { run, say, entries } = thread();
  say('user', 'Old');
  run('ALTER TABLE projection_threads DROP archived_at');
  run('ALTER TABLE projection_thread_messages DROP attachments_json');
  run('DROP TABLE projection_thread_proposed_plans');
  expect(await entries()).toMatchObject([{ text: 'Old' }]);
});

test('leaves the frozen database when T3 Code is upgraded under a subscription', async () => {
  const { home, reader, say } = thread();
  say('user', 'Frozen');
  const viewer = follow(reader, 't');
  await viewer.settle();
  const upgraded = writable(join(home, 'userdata', 'statev2.sqlite'), V2);
  upgraded.put('orchestration_v2_projection_threads', { thread_id: 't', title: 'Upgraded' });
  upgraded.close();
  await viewer.until(() => viewer.updates.at(-1)?.session?.title === 'Upgraded');
  expect(viewer.entries).toEqual([]);
});

test('refuses a database of another kind, and a path', async () => {
  const { reader, run } = thread();
  run('DROP TABLE projection_threads');
  await expect(reader.page('t')).rejects.toMatchObject({ code: 'unsupported_format' });
  expect((await reader.sessions()).problems).toMatchObject([{ code: 'unsupported_format' }]);
  await expect(reader.page({ path: 'state.sqlite' })).rejects.toMatchObject({ code: 'invalid_argument' });
});

test('shows on the card a request for approval, until it is resolved or a prompt follows', async () => {
  const { reader, say, act } = thread();
  const waitingFor = async () => (await reader.session('t', { latest: true })).latest.waitingFor;
  say('user', 'Go');
  act('approval.requested', { requestId: 'r1' });
  expect(await waitingFor()).toBe('approval');
  act('approval.resolved', { requestId: 'r1', decision: 'accept' });
  expect(await waitingFor()).toBeUndefined();
  act('approval.requested', { requestId: 'r2' });
  expect(await waitingFor()).toBe('approval');
  say('user', 'Again');
  expect(await waitingFor()).toBeUndefined();
});
