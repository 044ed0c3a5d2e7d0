import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { activityOf } from '@turntail/core';
import { expect, test } from 'vitest';
import { CWD, call, calling, ID, message, parts, reply, stamp, storeOf, turn, user } from './lines.ts';

const callOf = async (stored, options?) => (await storeOf([user('a'), calling('r', stored)], options).calls())[0];
const shell = (result) => callOf(call('run_shell_command', { command: 'make' }, result));
const PNG = { inlineData: { mimeType: 'image/png', data: 'AAEC' } };

test.each([
  '<session_context>\nGEMINI.md has </session_context> in it.\n</session_context>',
  '<hook_context>From a hook</hook_context>',
  "Here is the user's editor context as a JSON object. This is for your information only.\n{}",
  "Here is a summary of changes in the user's editor context, in JSON format. This is for your information only.",
  'System: Please continue.',
  '[System: You successfully executed a tool but returned an empty response. Please analyze the tool output.]',
  'User has manually exited Plan Mode. Switching to Default mode.',
  'Background execution update:\n<background_output>\nok\n</background_output>',
  'You have exceeded the time limit. You have one final chance to complete the task with a short grace period.',
  '[Function Response: read_file][Function Response: glob]',
])('hides %j', async (text) => {
  expect(await storeOf([turn('a'), user('b', text)]).texts()).toEqual(['a', 'a!']);
});

test.each(['Why is <session_context> so long?', 'Please continue.', 'System: Ubuntu 24.04. It crashes.'])(
  'keeps the prompt %j',
  async (text) => expect(await storeOf(user('a', text)).texts()).toEqual([text]),
);

test("takes a hook's demand to go on for no prompt, and the turn for unfinished", async () => {
  const demand = message('h', 'user', parts('Run the tests first.'), { displayContent: parts('a') });
  const entries = await storeOf([turn('a'), demand, stamp]).entries();
  expect([entries.map(({ text }) => text), activityOf(entries)]).toEqual([['a', 'a!'], 'working']);
});

test('cuts the mentioned files from a prompt that 0.22 stored as one string', async () => {
  const content = 'Read @a.txt\n--- Content from referenced files ---\nContent from @a.txt:\nFILE';
  expect(await storeOf([message('a', 'user', content), stamp]).texts()).toEqual(['Read @a.txt']);
});

test('gives words typed during a turn, and while refusing a plan, as prompts', async () => {
  const hint = 'User steering update:\n<user_input>\nUse pnpm\n</user_input>\nInternal instruction: re-evaluate.';
  const written = call('write_file', { file_path: '/tmp/plans/p.md', content: '# The plan' }, 'Created', { id: 'w' });
  const refusal = 'Plan rejected. User feedback: Too long\n\nThe plan is stored at: /tmp/plans/p.md\nRevise the plan.';
  const { texts, calls } = storeOf([
    user('a'),
    calling('r', written),
    user('h', hint, { functionResponse: { id: 'w' } }),
    calling('s', call('exit_plan_mode', { plan_filename: 'p.md' }, refusal)),
  ]);
  expect(await texts()).toEqual(['a', 'r', 'Use pnpm', 's', 'Too long']);
  expect((await calls())[1]).toMatchObject({ proposal: true, status: 'denied', title: '# The plan' });
});

test('gives a shell escape as it was typed', async () => {
  const text =
    'I ran the following shell command:\n```sh\necho \\`a\\\\b\\`\n```\n\nThis produced the following result:\n```\nout\n```';
  expect((await storeOf([turn('a'), user('b', text)]).entries())[2]).toMatchObject({
    text: '!echo `a\\b`',
    output: 'out',
  });
});

test('is working after a response with no text, whose calls 0.47 writes only when they end', async () => {
  const empty = message('r', 'gemini', '', { tokens: { input: 5, output: 1 } });
  expect(activityOf(await storeOf([user('a'), empty, stamp]).entries())).toBe('working');
});

test('gives the reason of a failed request, and no notice for a mistyped command', async () => {
  const errors = [
    message('e', 'error', 'Unknown command: /x'),
    message('f', 'error', '[API Error: RESOURCE_EXHAUSTED]'),
  ];
  expect(await storeOf([user('a'), errors]).entries()).toMatchObject([{ id: 'a' }, { id: 'f', reason: 'rate_limit' }]);
});

test.each([
  ['Output: a\nExit Code: 2\nProcess Group PGID: 1', { status: 'error', exitCode: 2, output: 'a' }],
  [
    '<untrusted_context>\nOutput: (empty)\nProcess Group PGID: 1\n</untrusted_context>',
    { status: 'ok', exitCode: 0, output: '' },
  ],
  ['Command was cancelled by user before it could complete.', { status: 'interrupted' }],
  ['Command was automatically cancelled because it exceeded the timeout of 5.0 minutes.', { status: 'error' }],
])('reads the result %j', async (result, outcome) => expect(await shell(result)).toMatchObject(outcome));

test('leaves out what a result adds for the model', async () => {
  const added = 'text\n\n--- Newly Discovered Project Context ---\nGEMINI.md\n--- End Project Context ---';
  expect((await callOf(call('read_file', {}, added))).output).toBe('text');
  expect((await callOf(call('read_file', {}, 'text\n\n<hook_context>Hook</hook_context>'))).output).toBe('text');
  const skill = await callOf(
    call('activate_skill', { name: 'pdf' }, '<activated_skill name="pdf">BODY</activated_skill>'),
  );
  expect([skill.title, skill.output]).toEqual(['pdf', undefined]);
});

test("reads a long output from the session's own folder, and from no other", async () => {
  const cut = (path) =>
    `Output too large. Showing first 8 and last 32 characters. For full output see: ${path}\nOutput: a`;
  const calls = [
    call('run_shell_command', {}, cut('C:\\old\\c.txt')),
    call('run_shell_command', {}, cut('../../.project_root'), { id: 'd' }),
  ];
  const { project, reader } = storeOf([user('a'), calling('r', ...calls)]);
  const folder = join(project, 'tool-outputs', `session-${ID}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'c.txt'), 'Output: all of it\nProcess Group PGID: 1');
  expect((await reader.page(ID)).entries[1].tools[0]).toMatchObject({ output: 'a', omitted: ['output'] });
  expect((await reader.text(ID, { entry: 'r', tool: 'c' })).text).toBe('all of it');
  expect((await reader.text(ID, { entry: 'r', tool: 'd' })).text).toBe('a');
});

test('gives a finished edit with line numbers, and any other from its input', async () => {
  const args = { file_path: 'a.py', old_string: 'x', new_string: '\tx' };
  const resultDisplay = { originalContent: 'w\nx', newContent: 'w\n\tx' };
  const diff = '@@ -1,2 +1,2 @@\n w\n-x\n\\ No newline at end of file\n+\tx\n\\ No newline at end of file\n';
  expect((await callOf(call('replace', args, 'Done', { resultDisplay }))).changes).toEqual([
    { path: `${CWD}/a.py`, op: 'update', diff, numbered: true, added: 1, removed: 1 },
  ]);
  expect((await callOf(call('replace', args))).changes).toMatchObject([
    { diff: '@@ -1,1 +1,1 @@\n-x\n+\tx\n', numbered: false },
  ]);
  const created = call('write_file', { file_path: 'b', content: 'y\n' }, 'Done', {
    resultDisplay: { originalContent: '', newContent: 'y\n' },
  });
  expect((await callOf(created)).changes).toMatchObject([{ op: 'add', added: 1 }]);
});

test('names the server of an MCP tool, and gives images on request', async () => {
  const stored = call('mcp_my_site_shot', {}, 'Binary content provided', { displayName: 'shot (my_site MCP Server)' });
  stored.result.push(PNG);
  const pdf = { inlineData: { mimeType: 'application/pdf', data: 'AAEC' } };
  const images = [{ mediaType: 'image/png', bytes: 3 }];
  expect(await storeOf([user('a', 'Look', PNG, pdf), calling('r', stored)], { images: true }).entries()).toMatchObject([
    { images, omitted: ['attachment'] },
    { tools: [{ server: 'my_site', images }] },
  ]);
});

test('gives the chosen options of a question', async () => {
  const options = [{ label: 'A', description: 'First' }, { label: 'B' }, { label: 'C' }];
  const asked = call(
    'ask_user',
    { questions: [{ question: 'Which?', options, multiSelect: true }] },
    '{"answers":{"0":"A, C"}}',
  );
  expect((await callOf(asked)).questions).toMatchObject([{ descriptions: ['First', '', ''], chosen: ['A', 'C'] }]);
});

test("folds the tracker's tasks into the plan", async () => {
  const { reader } = storeOf([
    user('a'),
    calling('r', call('tracker_create_task', { title: 'Paint' }, 'Created task a1b2c3: Paint')),
    calling('s', call('tracker_create_task', { title: 'Open' }, 'Created task d4e5f6: Open')),
    calling('t', call('tracker_update_task', { id: 'a1b2c3', status: 'closed' }, 'Updated task a1b2c3.')),
    reply('u'),
  ]);
  expect((await reader.page(ID)).plan).toEqual([
    { text: 'Paint', status: 'done' },
    { text: 'Open', status: 'pending' },
  ]);
});
