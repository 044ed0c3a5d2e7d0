import { appendFileSync } from 'node:fs';
import { activityOf } from '@turntail/core';
import { expect, test } from 'vitest';
import { by, call, event, ID, refusal, reply, requestEnd, result, storeOf, user } from './lines.ts';

const callOf = async (...events) => (await storeOf([user('a'), ...events], { images: true }).entries())[1].tools[0];

test.each([
  user('x', { source: 'system' }),
  user('x', { source: 'skill-pdf' }),
  user('x', { source: 'agent-1' }),
  user('x', { isAutopilotContinuation: true }),
  user('<system_notification>\nx\n</system_notification>'),
  user('You have not yet marked the task as complete using the task_complete tool. If you were planning, stop.'),
])('hides %j, and is working after it', async (message) => {
  const entries = await storeOf([user('a'), reply('b'), message]).entries();
  expect([entries.map(({ text }) => text), activityOf(entries)]).toEqual([['a', 'b'], 'working']);
});

test.each([
  ['before any reply', [], 1],
  ['during a call', [call('bash')], 1],
  ['between two requests', [call('bash'), result('ok'), requestEnd], 1],
  ["during a subagent's call", [call('task'), by('helper', reply('b'))], 1],
  ['after a stop', [call('bash'), event('abort')], 1],
  ['after an exit and a resume', [call('bash'), event('session.shutdown'), event('session.resume')], 1],
  ['after the reply', [call('bash'), result('ok'), reply('b')], 0],
  ['after a refusal', [call('bash'), refusal('rejected', 'No'), requestEnd], 0],
  ['after an error', [event('session.error')], 0],
  ["after autopilot's last call", [call('task_complete'), result('ok'), requestEnd], 0],
])('is idle after an exit %s, and interrupted only if that cut the turn short', async (_, events, interrupts) => {
  const entries = await storeOf([user('a'), ...events, event('session.shutdown')]).entries();
  const notices = entries.filter(({ kind }) => kind === 'interrupted');
  expect([activityOf(entries), notices.length]).toEqual(['idle', interrupts]);
});

test('keeps a prompt that mentions a tag', async () => {
  expect(await storeOf([user('Add a <reminder> tag')]).texts()).toEqual(['Add a <reminder> tag']);
});

test('joins the chunks of a response, which is over only when its request is', async () => {
  const chunk = (content) => event('assistant.message', { content, apiCallId: 'r', chunkCount: 2 });
  const counts = event('session.usage_record', {
    usage: { apiCallId: 'r', inputTokens: 10, cacheReadTokens: 4, outputTokens: 2 },
  });
  const { append, entries } = storeOf([user('a'), counts, chunk('b'), chunk('c')]);
  expect(await entries()).toMatchObject([
    {},
    { text: 'b\n\nc', usage: { input: 6, cacheRead: 4, output: 2 }, endsTurn: false },
  ]);
  append(requestEnd);
  expect(activityOf(await entries())).toBe('idle');
});

test.each([
  ['bash', refusal('denied', 'The user rejected this tool call. User feedback: Use pnpm')],
  [
    'exit_plan_mode',
    result('Plan not approved. User feedback:\n\nUse pnpm\n\nPlease update the plan based on this feedback.'),
  ],
])('gives the words typed while refusing %s as a prompt', async (name, ending) => {
  const entries = await storeOf([user('a'), call(name), ending, requestEnd]).entries();
  expect(entries).toMatchObject([{}, { tools: [{ status: 'denied' }] }, { role: 'user', text: 'Use pnpm' }]);
});

test('takes no prompt from an output that looks like a refusal', async () => {
  expect(
    await storeOf([user('a'), call('bash'), result('The user rejected this tool call. User feedback: x')]).texts(),
  ).toEqual(['a', '']);
});

test.each([
  ['a bare refusal', [call('bash'), refusal('rejected', 'The user rejected this tool call.')], 'idle'],
  ["a rule's denial", [call('bash'), refusal('denied', 'Denied')], 'working'],
  ["autopilot's last call", [call('task_complete'), result('Done')], 'idle'],
])('after %s the agent is as the store says', async (_, events, activity) => {
  expect(activityOf(await storeOf([user('a'), events, requestEnd]).entries())).toBe(activity);
});

test('times a call from when it got permission', async () => {
  const granted = event('permission.completed', { toolCallId: 'c', result: { kind: 'approved' } });
  const ran = await callOf(
    call('bash'),
    event('tool.execution_start', { toolCallId: 'c' }),
    granted,
    result('a\n<command with id: 0 exited with exit code 3>'),
  );
  expect(ran).toMatchObject({ durationMs: 1000, exitCode: 3, status: 'error', output: 'a' });
});

test.each([
  ['ends in a line break', '@@ -4,3 +4,3 @@\n-x\n+y\n z\n \n', '@@ -4,2 +4,2 @@\n-x\n+y\n z\n', true],
  ['does not', '@@ -4,2 +4,2 @@\n-x\n+y\n z\n', '@@ -4,2 +4,2 @@\n-x\n+y\n z\n\\ No newline at end of file\n', true],
  ['ends in the changed line', '@@ -4,1 +4,1 @@\n-x\n+y\n', '@@ -1,1 +1,1 @@\n-x\n+y\n', false],
])('corrects the stored patch of a file that %s', async (_, stored, diff, numbered) => {
  const detailedContent = `\ndiff --git a/f b/f\n--- a/f\n+++ b/f\n${stored}`;
  const { changes } = await callOf(
    call('edit', { path: '/f', old_str: 'x', new_str: 'y' }),
    result('Done', { detailedContent }),
  );
  expect(changes).toEqual([{ path: '/f', op: 'update', diff, numbered, added: 1, removed: 1 }]);
});

test('gives the changes of a new file and of a patch', async () => {
  expect((await callOf(call('create', { path: '/f', file_text: 'a\n' }))).changes).toMatchObject([
    { op: 'add', added: 1 },
  ]);
  const patch = '*** Begin Patch\n*** Delete File: /f\n*** Update File: /g\n*** Move to: /h\n*** End Patch';
  expect(await callOf(call('apply_patch', patch))).toMatchObject({
    title: '/f, /g',
    changes: [{ op: 'delete' }, { op: 'move', to: '/h' }],
  });
});

test('reads a question with choices, and a form with several fields', async () => {
  const asked = await callOf(call('ask_user', { question: 'Which?', choices: ['A', 'B'] }), result('User selected: B'));
  expect(asked.questions).toEqual([{ question: 'Which?', options: ['A', 'B'], answer: 'B' }]);
  const properties = {
    name: { title: 'Name' },
    tags: { title: 'Tags', type: 'array', items: { enum: ['A', 'B', 'C'] } },
  };
  const answered = result('User responded: …', { detailedContent: 'User responded:\nname: Pot\ntags: A, C' });
  const form = await callOf(call('ask_user', { message: 'Tell me', requestedSchema: { properties } }), answered);
  expect(form.questions).toMatchObject([
    { question: 'Name', answer: 'Pot' },
    { question: 'Tags', chosen: ['A', 'C'] },
  ]);
});

test('finds the plan in a checklist', async () => {
  const { reader } = storeOf([
    user('a'),
    call('update_todo', { todos: '- [x] Paint\n- [ ] Open' }),
    result('Saved'),
    reply('b'),
  ]);
  expect((await reader.page(ID)).plan).toEqual([
    { text: 'Paint', status: 'done' },
    { text: 'Open', status: 'pending' },
  ]);
});

test('marks a long output, and names a server', async () => {
  const long =
    'Output too large to read at once (1.0 MB). Saved to: /tmp/a\nConsider grep.\n\nPreview (first 5 chars):\nstart';
  const called = await callOf(call('site-get', {}, { mcpServerName: 'site' }), result(long));
  expect(called).toMatchObject({ server: 'site', output: 'start', omitted: ['output'] });
});

test('reads an image from the event that holds its bytes', async () => {
  const asset = event('session.binary_asset', { assetId: 'sha256:1', data: 'AAEC' });
  const attachments = [{ type: 'blob', mimeType: 'image/png', assetId: 'sha256:1', byteLength: 3 }];
  const { reader } = storeOf([asset, user('Look', { attachments })], { images: true });
  expect(await reader.image(ID, { entry: 'e2', index: 0 })).toEqual({
    mediaType: 'image/png',
    data: new Uint8Array([0, 1, 2]),
  });
});

test("gives an error's reason by its type", async () => {
  const failed = event('session.error', { errorType: 'context_limit', message: 'x' });
  expect((await storeOf([user('a'), failed]).entries())[1]).toMatchObject({ reason: 'context', endsTurn: true });
});

test('parses no system prompt, and keeps an event that is glued to a torn one', async () => {
  const { path, reader } = storeOf([user('a')]);
  const whole = JSON.stringify({ ...user('b'), id: 'b' });
  appendFileSync(
    path,
    `{"type":"system.message","data":{not JSON}}\n{"type":"system.message","data":{"content":"torn${whole}\n`,
  );
  expect(await reader.page(ID)).toMatchObject({
    entries: [{ text: 'a' }, { text: 'b' }],
    diagnostics: [{ code: 'damaged_record', count: 1 }],
  });
});

test('a card waits for approval while a request is unanswered', async () => {
  const asked = (requestId) => event('permission.requested', { requestId });
  const answered = (requestId) => event('permission.completed', { requestId, result: { kind: 'approved' } });
  const { reader, append } = storeOf([user('Go'), call('bash', { command: 'rm stock.csv' })]);
  async function after(...events) {
    append(events);
    const { activity, waitingFor = activity, text } = (await reader.session(ID, { latest: true })).latest;
    return `${waitingFor}: ${text}`;
  }
  expect(await after(asked('a'), asked('b'), answered('b'))).toBe('approval: rm stock.csv');
  expect(await after(answered('a'))).toBe('working: rm stock.csv');
  expect(await after(by('helper', reply('Looking'), asked('c')))).toBe('approval: rm stock.csv');
  expect(await after(event('abort'), user('Again'))).toBe('working: undefined');
});
