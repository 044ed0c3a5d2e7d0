import { activityOf } from '@turntail/core';
import { follow } from '@turntail/testing';
import { expect, test } from 'vitest';
import { CWD, call, command, ID, reply, result, storeOf, system, user } from './lines.ts';

const callOf = async (...records) => (await storeOf([user('a'), ...records], { images: true }).entries())[1].tools[0];
const failure = (more = {}) =>
  system('ui_telemetry', {
    uiEvent: { 'event.name': 'qwen-code.api_error', prompt_id: `${ID}########0`, status_code: 429, ...more },
  });

test('stays on the branch when the last record is an artifact with an older parent', async () => {
  const artifact = { ...system('session_artifact_event'), parentUuid: 'u0' };
  expect(await storeOf([user('a'), reply('b'), artifact]).texts()).toEqual(['u a', 'a b']);
});

test.each([
  user('x', { subtype: 'cron' }),
  user('x', { subtype: 'goal_runtime' }),
  user('x', { subtype: 'some_later_kind' }),
  user('x', { provenance: 'system' }),
  user('<system-reminder>\nx\n</system-reminder>'),
])('hides %j, and is working after it', async (record) => {
  const entries = await storeOf([user('a'), reply('b'), record]).entries();
  expect([entries.map(({ text }) => text), activityOf(entries)]).toEqual([['a', 'b'], 'working']);
});

test('keeps a prompt that mentions a tag', async () => {
  const text = 'What is <qwen:user-prompt-submit-context> for?';
  expect(await storeOf([user(text)]).texts()).toEqual([`u ${text}`]);
});

test('shows a custom command as typed in a release that does not say it was sent', async () => {
  const later = { timestamp: '2026-01-01T00:05:00.000Z' };
  const { texts, reader } = storeOf([
    command('/audit'),
    user('EXPANSION'),
    reply('b'),
    command('/stats'),
    user('c', later),
  ]);
  expect(await texts()).toEqual(['u /audit', 'a b', 'n /stats', 'u c']);
  expect((await reader.session(ID)).title).toBe('/audit');
});

test('takes a goal for a prompt once it sets the model to work', async () => {
  const { reader, append, texts } = storeOf([user('a'), reply('b'), command('/goal Ship it', { sentToModel: false })]);
  const viewer = follow(reader, ID);
  await viewer.settle();
  append(user('DIRECTIONS', { subtype: 'goal_runtime' }), reply('c'));
  await viewer.settle();
  expect(await texts()).toEqual(['u a', 'a b', 'u /goal Ship it', 'a c']);
});

test("marks an error that was retried, and shows none of a subagent's", async () => {
  const { reader, append, entries } = storeOf([user('a'), failure({ prompt_id: `${ID}#agent#0` }), failure()]);
  const viewer = follow(reader, ID);
  await viewer.settle();
  expect(await entries()).toMatchObject([{ text: 'a' }, { reason: 'rate_limit', endsTurn: true }]);
  append(reply('b'));
  await viewer.settle();
  expect(await entries()).toMatchObject([{ text: 'a' }, { endsTurn: false }, { endsTurn: true }]);
});

test('is working until a background subagent has reported and been answered', async () => {
  const launched = result('Background agent launched successfully.\nDIRECTIONS', {
    resultDisplay: { executionMode: 'background' },
  });
  const between = Array.from({ length: 100 }, () => system('ui_telemetry', {}));
  const { append, entries } = storeOf([user('a'), call('agent'), launched, ...between, reply('It runs.')]);
  expect(activityOf(await entries())).toBe('working');
  expect(JSON.stringify(await entries())).not.toContain('DIRECTIONS');
  append(user('<tool-use-id>c</tool-use-id>', { subtype: 'notification' }), reply('Done.'));
  expect(activityOf(await entries())).toBe('idle');
});

test('waits while a plan awaits approval, and gives its refusal as a denial', async () => {
  const { append, entries } = storeOf([user('a'), call('exit_plan_mode', { plan: 'The plan' })]);
  expect(activityOf(await entries())).toBe('waiting');
  append(result('Plan execution was not approved. Remaining in plan mode.'));
  expect((await entries())[1].tools).toMatchObject([{ title: 'The plan', status: 'denied' }]);
});

test('links a running subagent to its call', async () => {
  expect((await callOf(call('agent', { subagent_type: 'code review' }))).subagent).toBe(`${ID}:code_review-c`);
});

test('reads the call inside a tool_call, and finds its plan', async () => {
  const todos = [{ content: 'Paint', status: 'in_progress' }];
  const { reader } = storeOf([
    user('a'),
    call('tool_call', { name: 'todo_write', arguments: { todos } }),
    result('Saved'),
  ]);
  expect(await reader.page(ID)).toMatchObject({
    plan: [{ text: 'Paint', status: 'active' }],
    entries: [{}, { tools: [{ name: 'todo_write' }] }],
  });
});

test('gives a change of white space, which the stored patch leaves out', async () => {
  const resultDisplay = { fileDiff: '', originalContent: 'w\nx\n', newContent: 'w\n\tx\n' };
  const { changes } = await callOf(
    call('edit', { file_path: 'a.py', old_string: 'x', new_string: '\tx' }),
    result('Done', { resultDisplay }),
  );
  expect(changes).toEqual([
    {
      path: `${CWD}/a.py`,
      op: 'update',
      diff: '@@ -1,2 +1,2 @@\n w\n-x\n+\tx\n',
      numbered: true,
      added: 1,
      removed: 1,
    },
  ]);
});

test.each([
  [false, '@@ -1,2 +1,2 @@\n w\n-x\n+y\n'],
  [true, '@@ -1,1 +1,1 @@\n-x\n+y\n'],
])('makes no diff of a file that was cut for the session (patch cut too: %s)', async (fileDiffTruncated, diff) => {
  const cut = { originalContent: 'CUT', newContent: 'CUT!', truncatedForSession: true, fileDiffTruncated };
  const resultDisplay = { ...cut, fileDiff: '--- a\n+++ a\n@@ -7,2 +7,2 @@\n w\n-x\n+y\n' };
  const { changes } = await callOf(
    call('edit', { file_path: 'a', old_string: 'x', new_string: 'y' }),
    result('Done', { resultDisplay }),
  );
  expect(changes).toMatchObject([{ diff, numbered: false }]);
});

test.each([
  '<persisted-output>\nOutput too large (90 KB). Full output saved to: /tmp/a\n\nPreview (up to 2000 chars):\nstart\n</persisted-output>',
  'Tool output was too large and has been truncated.\nThe full output has been saved to: /tmp/a\n\nTruncated part of the output:\nstart',
])('marks an output that was shortened, and drops its frame', async (output) => {
  expect(await callOf(call('grep_search'), result(output))).toMatchObject({ output: 'start', omitted: ['output'] });
});

test("leaves out reminders and a skill's body, and gives images and servers", async () => {
  expect((await callOf(call('read_file'), result('text\n\n<system-reminder>\nx\n</system-reminder>'))).output).toBe(
    'text',
  );
  expect((await callOf(call('skill'), result('Base directory for this skill: /a\nBODY'))).output).toBeUndefined();
  const shot = result('Done');
  shot.message.parts[0].functionResponse.parts = [{ inlineData: { mimeType: 'image/png', data: 'AAEC' } }];
  expect(await callOf(call('mcp__site__shot'), shot)).toMatchObject({
    server: 'site',
    images: [{ mediaType: 'image/png', bytes: 3 }],
  });
});
