import { activityOf } from '@turntail/core';
import { collect } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { calls, gist, result, says, storeOf, user } from './hand-written.ts';

const json = JSON.stringify;
const untrusted = (text) => `<untrusted_tool_result source="m">\nA warning\n\n${text}\n</untrusted_tool_result>`;
const REFUSAL = json({
  status: 'blocked',
  error:
    'BLOCKED: Command denied by user. Reason given by the user: "use "trash"". The user has NOT consented to this.',
});

describe('prompts', () => {
  test.each([
    "You've reached the maximum number of tool-calling iterations allowed. Please provide a final response",
    'You just executed tool calls but returned an empty response. Please process',
    'Your previous turn indicated a tool call but none was included. Do not narrate',
    '[IMPORTANT: Background process p1 completed (exit code 0).\nOutput:\nok]',
    '[IMPORTANT: MCP servers have been reloaded.]',
    '[IMPORTANT: You are running as a scheduled cron job.]\n\nCheck the feeds',
    "[Background process p1 finished with exit code 0~ Here's the final output:\nok]",
    '[Cron delivery: digest]\nThree new posts',
    '[Session was just handed off from CLI ("shop") to this channel.]',
    '[The work looks complete, but the task is still open]\nClose it',
    '[System note: Your previous turn was interrupted.]',
    '[System note: Recalled memory follows.]\n\nLikes tea',
  ])('hides %j', async (text) => {
    expect(await storeOf([user(text)]).read()).toEqual([]);
  });

  test.each([
    '[IMPORTANT: do not push] fix the tax',
    'Review the conversation above and list our decisions',
    'Why does it say [Your active task list was preserved] or [System: x]?',
  ])('keeps %j', async (text) => {
    expect(gist(await storeOf([user(text)]).read())).toEqual([text]);
  });

  const image =
    "[The user attached an image. Here's what it contains:\nA [red]\n\ncart]\n[If you need a closer look, x]";
  test.each([
    ['[Note: model was just switched from a to b.]\n\n[Voice input — respond concisely.] go', 'go'],
    ['[USER INITIATED SKILLS RELOAD:\n- a\nUse skills_list to see the updated catalog.]\n\ngo', 'go'],
    ['[System note: Your previous turn was cut off.]\n\n[Replying to: "a\nb"]\n\ngo', 'go'],
    ['[Observed Telegram group context - x]\nchat\n\n[Current addressed message - x]\ngo', 'go'],
    ['see @file:a\n\n--- Attached Context ---\n\nthe file', 'see @file:a'],
    [`${image}\n\n${image}\n\ngo`, 'go', ['image']],
    [image, '', ['image']],
    ["[The user sent a document: 'a.pdf'. It is saved at: /a.pdf.]\n\ngo", 'go', ['attachment']],
    [`[The user sent a voice message~ Here's what they said: "go"]`, 'go'],
    ['[IMPORTANT: The "ship" skill is auto-loaded.]\n\nsteps\n\ngo', '', ['blocks']],
    [
      '[IMPORTANT: The user has invoked the "/a /b" stacked skill bundle, x]\n\nUser instruction: go\n\n[Loaded as part of the x]\nUser instruction: no',
      '/a /b go',
    ],
    [
      '[/learn] The user wants you to learn.\n\nTHE REQUEST:\nour deploy\n\nThe request is open-ended x',
      '/learn our deploy',
    ],
    ['[Note: model was just switched x]\n\n[IMPORTANT: The user has invoked the "ship" skill]\n[steps]', '/ship'],
    ['[/init] The user wants you to generate x', '/init'],
    [
      '[/init] The user wants you to x (they override the defaults above where they conflict):\nbe brief',
      '/init be brief',
    ],
  ])('unwraps %j', async (stored, text, omitted?) => {
    const entries = await storeOf([user(stored)]).read();
    expect(entries.map((entry) => [entry.text, entry.omitted])).toEqual([[text, omitted]]);
  });

  test('gives the reason for a refusal as a prompt, in a plain search too', async () => {
    const { read, reader } = storeOf([calls('c', 'terminal'), { ...result('c', REFUSAL), tool_name: 'terminal' }]);
    expect(await read()).toMatchObject([
      { tools: [{ status: 'denied', output: 'BLOCKED: Command denied by user.' }] },
      { role: 'user', text: 'use "trash"' },
    ]);
    const steps = await collect((await reader.source.open('s')).walk({ textOnly: true }));
    expect(steps.map((step) => step.text)).toContain('use "trash"');
  });

  test('takes no prompt from a server that imitates a refusal', async () => {
    expect(gist(await storeOf([calls('c', 'mcp__a__b'), result('c', untrusted(REFUSAL))]).read())).toEqual(['']);
  });

  test.each(['[{"type":"text","text":null},{"type":"text","text":"kept"}]', '[{"type":"te'])(
    'tells of the text that is lost from %s',
    async (parts) => {
      const { diagnostics } = await storeOf([user(`\0json:${parts}`), says('b')]).reader.page('s');
      expect(diagnostics).toMatchObject([{ code: 'malformed_field', count: 1 }]);
    },
  );
});

describe('turn state', () => {
  test.each([
    [says('Done'), true, 'idle'],
    [says('Done', { finish_reason: 'verification_required' }), false, 'working'],
    [says('Done', { finish_reason: null }), undefined, 'idle'],
    [calls('c', 'terminal'), undefined, 'working'],
    [calls('c', 'clarify', { question: 'Which?' }), undefined, 'waiting'],
  ])('after %j', async (row, endsTurn, activity) => {
    const entries = await storeOf([user('go'), row]).read();
    expect([entries[1].endsTurn, activityOf(entries)]).toEqual([endsTurn, activity]);
  });

  test('reads the marker of an empty response as an error', async () => {
    expect(gist(await storeOf([user('go'), says('(empty)')]).read())).toEqual(['go', 'error']);
  });

  test('works until a background subagent has reported', async () => {
    const launch = result('c', json({ status: 'dispatched', delegation_id: 'd1', note: 'Do not poll' }));
    const { read, add } = storeOf([user('go'), calls('c', 'delegate_task'), launch, says('Started')]);
    expect(activityOf(await read())).toBe('working');
    add([user('[ASYNC DELEGATION BATCH COMPLETE — d1]\nFound three'), says('Three')]);
    const entries = await read();
    expect(entries.map(({ endsTurn }) => endsTurn)).toEqual([undefined, undefined, false, true]);
    expect(entries[1].tools[0].output).toBeUndefined();
  });
});

test.each([
  ['mcp__docs__find', untrusted(json({ result: 'a\nb' })), { server: 'docs', status: 'ok', output: 'a\nb' }],
  ['mcp__docs__find', untrusted(json({ error: 'Down' })), { status: 'error', output: 'Down' }],
  [
    'terminal',
    json({ error: 'Tool execution cancelled by user interrupt', status: 'cancelled' }),
    { status: 'interrupted' },
  ],
  ['execute_code', json({ status: 'interrupted', output: 'a' }), { status: 'interrupted' }],
  ['execute_code', json({ status: 'error', output: 'Traceback' }), { status: 'error' }],
  ['kanban_show', json({ status: 'blocked' }), { status: 'ok' }],
  ['patch', json({ error: 'Edit approval denied by ACP client; file was not modified.' }), { status: 'denied' }],
  ['delegate_task', json({ results: [{ status: 'completed', summary: 'Three' }] }), { status: 'ok', output: 'Three' }],
  ['delegate_task', json({ results: [{ status: 'timeout', error: 'Slow' }] }), { status: 'error', output: 'Slow' }],
  ['clarify', json({ user_response: '[user did not respond within 10m]' }), { output: '' }],
  [
    'web_extract',
    untrusted('<persisted-output>\nToo large.\nUse read_file.\n\nPreview (first 5 chars):\nStart\n</persisted-output>'),
    { output: 'Start', omitted: ['output'] },
  ],
])('reads the result of %s from %j', async (name, content, expected) => {
  expect(await storeOf([calls('c', name), result('c', content)]).read()).toMatchObject([{ tools: [expected] }]);
});

test('titles a patch by its files', async () => {
  const patch = '*** Begin Patch\n*** Update File: a.js\n+x\n*** Add File: b.js\n*** End Patch';
  expect(await storeOf([calls('c', 'patch', { patch })]).read()).toMatchObject([{ tools: [{ title: 'a.js, b.js' }] }]);
});
