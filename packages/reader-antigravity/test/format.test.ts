import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { activityOf } from '@turntail/core';
import { collect, follow, readAll, tempHome } from '@turntail/testing';
import { createConversation, encode, rootIn } from '@turntail/writers/antigravity-store';
import { expect, onTestFinished, test } from 'vitest';
import { antigravity } from '../src/index.ts';

const call = { 1: 'c', 2: 'run_command', 3: '{"CommandLine":"ls"}' };
const prompt = (text, created = 1) => ({ 1: 14, 4: 3, 5: { 1: { 1: created }, 3: 4 }, 19: { 2: text } });
const response = (body, status = 3) => ({ 1: 15, 4: status, 20: body });

function storeOf(steps, header = {}) {
  const home = tempHome();
  const conversation = createConversation(home, 's', header);
  for (const [index, step] of steps.entries()) conversation.put(index, step);
  const reader = antigravity({ home });
  onTestFinished(() => {
    reader.close();
    conversation.db.close();
  });
  return { ...conversation, root: rootIn(home), reader };
}

test.each([
  [{ 1: 21, 4: 3, 28: { 6: -1, 21: { 1: 'out' } } }, 'error', 'out'],
  [{ 1: 21, 4: 3, 28: { 14: 1 } }, 'denied', undefined],
  [{ 1: 21, 4: 9 }, 'pending', undefined],
  [{ 1: 21, 4: 6 }, 'interrupted', undefined],
  [{ 1: 21, 4: 7, 31: { 2: 'short', 3: 'stack' } }, 'error', 'short'],
  [{ 1: 17, 4: 3, 24: { 3: { 1: 'bad call' } } }, 'error', 'bad call'],
  [{ 1: 9, 4: 3, 15: { 3: [{ 1: 'a' }, { 1: 'b' }] } }, 'ok', 'a\nb'],
  [{ 1: 999, 4: 3, 140: { 2: { 1: 'unnamed' } } }, 'ok', undefined],
])('reads the step %j as %s', async (step, status, output) => {
  const [entry] = await readAll(storeOf([response({ 7: call }), { ...step, 5: { 4: call } }]).reader, 's');
  expect(entry?.role === 'assistant' && entry.tools.map((tool) => [tool.status, tool.output])).toEqual([
    [status, output],
  ]);
});

const ran = (text, more = {}) => ({
  1: 132,
  4: 3,
  5: { 4: call },
  140: { 2: { 1: `Created At: 1\nCompleted At: 2\n${text}` } },
  ...more,
});
const calling = (name, input = {}) => response({ 7: { 1: 'c', 2: name, 3: JSON.stringify(input) } });
const LAUNCH = ran('Created the following subagents:\n{"conversationId": "a"}\n{"conversationId": "b"}\nDo not poll.');
const DENIAL = 'permission check failed for command "rm": user denied permission to run command: rm';

test.each([
  ['run_command', {}, ran('\nThe command exited with code 2.\nOutput:\nBad'), { status: 'error', output: 'Bad' }],
  ['run_command', {}, ran('\nThe command exited with code 0.\nOutput:\n a'), { status: 'ok', output: ' a' }],
  [
    'run_command',
    {},
    ran('', { 4: 7, 31: { 1: `${DENIAL}\nDo not attempt to circumvent this denial.` } }),
    { status: 'denied', output: DENIAL },
  ],
  [
    'view_file',
    {},
    ran(
      'File Path: `a`\nTotal Lines: 1\nThe following code has been modified to x\n1: a\nThe above content shows the entire file.',
    ),
    { output: '1: a' },
  ],
  [
    'replace_file_content',
    {},
    ran('Changed a.\n[diff_block_start]\n+a\n[diff_block_end]\n\nPlease note'),
    { output: '+a' },
  ],
  [
    'write_to_file',
    {},
    ran('Created a.\nIf relevant, proactively run terminal commands to x'),
    { output: 'Created a.' },
  ],
  [
    'invoke_subagent',
    { Subagents: [{ Role: 'qa', Prompt: 'Test the cart' }] },
    LAUNCH,
    { subagent: 'a', title: 'Test the cart' },
  ],
  [
    'call_mcp_tool',
    { ServerName: 'docs', ToolName: 'find', Arguments: '{"query":"tax"}' },
    ran(''),
    { server: 'docs', title: 'tax' },
  ],
  ['manage_task', { Action: 'kill', toolSummary: 'Stop the server' }, ran(''), { title: 'Stop the server' }],
  [
    'ask_question',
    { questions: [{ question: 'Colour?', options: ['Red'] }, { question: 'Size?' }] },
    ran('A1: Blue\nA2: User Skipped'),
    {
      title: 'Colour?',
      questions: [{ options: ['Red'], answer: 'Blue' }, expect.not.objectContaining({ answer: expect.anything() })],
    },
  ],
])('reads a call to %s with %j', async (name, input, step, expected) => {
  expect(await readAll(storeOf([calling(name, input), step]).reader, 's')).toMatchObject([{ tools: [expected] }]);
});

const report = (text) => ({ 1: 101, 4: 3, 114: { 1: text } });
const launched = [calling('invoke_subagent'), LAUNCH];

test.each([
  ['a final reply', [response({ 1: 'So' })], 'idle'],
  ['a reply that is being generated', [response({ 1: 'So' }, 8)], 'working'],
  ['a response that failed', [response({}, 7)], 'idle'],
  ['a question', [calling('ask_question')], 'waiting'],
  ["the editor's final reply", [calling('notify_user', { Message: 'So' }), ran('')], 'idle'],
  ['one report of two', [...launched, report('[Message] sender=a x'), response({ 1: 'So' })], 'working'],
  ['both reports', [...launched, report('sender=a'), report('sender=b'), response({ 1: 'So' })], 'idle'],
  ['a report with no sender', [...launched, report('Done'), response({ 1: 'So' })], 'idle'],
])('reads the state after %s', async (_, steps, activity) => {
  expect(activityOf(await readAll(storeOf([prompt('Go'), ...steps]).reader, 's'))).toBe(activity);
});

test('skips unknown fields, and counts a payload that is torn or nested too deep', async () => {
  const { reader, db } = storeOf([prompt('a'), prompt('b'), prompt('c')]);
  const withGroups = (depth) =>
    Buffer.concat([Buffer.alloc(depth, 0x7b), Buffer.alloc(depth, 0x7c), encode(prompt('kept'))]);
  const payloads = [withGroups(3), withGroups(50), encode(prompt('torn')).subarray(0, -1)];
  for (const [index, payload] of payloads.entries()) {
    db.prepare('UPDATE steps SET step_payload = ? WHERE idx = ?').run(payload, index);
  }
  expect(await reader.page('s')).toMatchObject({
    entries: [{ text: 'kept' }],
    diagnostics: [{ code: 'malformed_record', count: 2 }],
  });
});

test('hides what the person did not type or see', async () => {
  const { reader } = storeOf([{ ...prompt('x'), 5: { 3: 5 } }, response({ 1: '<SYSTEM_MESSAGE>x' })]);
  expect(await readAll(reader, 's')).toEqual([]);
});

test('sends a growing reply as changes, and calls a cursor stale once its index is taken again', async () => {
  const { reader, put } = storeOf([prompt('a'), response({ 1: 'He' }, 8)]);
  const viewer = follow(reader, 's');
  await viewer.settle();
  put(1, response({ 1: 'Hello' }, 8));
  await viewer.settle();
  expect(viewer.updates.at(-1)).toMatchObject({ type: 'change', replace: [{ text: 'Hello' }] });

  put(2, prompt('b', 2));
  const { cursor } = await reader.page('s', { limit: 1 });
  put(2, prompt('c', 3));
  await expect(reader.page('s', { cursor })).rejects.toMatchObject({ code: 'cursor_stale' });
  await viewer.settle();
});

test('reads an escaped title and a Windows directory, skips an empty database and marks an encrypted one', async () => {
  const { reader, root } = storeOf([prompt('a')], { 1: { 1: 'file:///c%3A/my%20shop' } });
  mkdirSync(join(root, 'annotations'));
  writeFileSync(join(root, 'annotations', 's.pbtxt'), String.raw`title:"caf\303\xa9 é\n\\"`);
  writeFileSync(join(root, 'conversations', 'empty.db'), '');
  writeFileSync(join(root, 'conversations', 'old.pb'), 'x');
  const { sessions } = await reader.sessions();
  expect(sessions.toSorted((a, b) => a.id.localeCompare(b.id))).toMatchObject([
    { id: 'old', problem: 'unsupported_format' },
    { id: 's', title: 'café é \\', cwd: 'c:\\my shop' },
  ]);
  await expect(reader.page('old')).rejects.toMatchObject({ code: 'unsupported_format' });
});

test.each(['antigravity', 'antigravity-ide'])('reads the conversations in %s too', async (folder) => {
  const { db, reader, root } = storeOf([prompt('a')]);
  db.close();
  renameSync(root, join(dirname(root), folder));
  expect(await reader.sessions()).toMatchObject({ sessions: [{ id: 's', title: 'a' }], problems: [] });
});

test("leaves tools' steps in the database in a plain search, and reads a step whose column has no type", async () => {
  const run = { 1: 132, 4: 3, 5: { 4: call }, 140: { 2: { 1: 'x'.repeat(1_000_000) } } };
  const { db, reader } = storeOf([prompt('Go'), response({ 7: call }), run, response({ 8: 'Done' })]);
  db.exec('UPDATE steps SET step_type = 0 WHERE idx = 3');
  const session = await reader.source.open('s');
  const [slim, whole] = [session.walk({ textOnly: true }), session.walk()];
  for (const walk of [slim, whole]) {
    expect((await collect(walk)).flatMap((step) => step.text ?? [])).toEqual(['Done', '', 'Go']);
  }
  expect(whole.bytes).toBeGreaterThan(1_000_000);
  expect(slim.bytes).toBeLessThan(1000);
});

test.each([
  [9, { activity: 'waiting', waitingFor: 'approval', text: 'ls' }],
  [2, { activity: 'working', text: 'ls' }],
])('shows on the card whether a step of status %i awaits approval', async (status, card) => {
  const { reader } = storeOf([prompt('Go'), response({ 7: call }), { 1: 21, 4: status, 5: { 4: call } }]);
  expect((await reader.session('s', { latest: true })).latest).toMatchObject(card);
});
