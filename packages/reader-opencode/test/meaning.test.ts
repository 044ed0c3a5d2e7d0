import { activityOf, turns } from '@turntail/core';
import { readAll } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { handWritten, text } from './hand-written.ts';

const tool = (name, state) => ({ type: 'tool', tool: name, callID: 'c', state: { input: {}, ...state } });
const done = (output, metadata?, input = {}) => ({ status: 'completed', output, metadata, input });
const failed = (error) => ({ status: 'error', error });
const REFUSAL = 'The user rejected permission to use this specific tool call';

async function callOf(name, state) {
  const { add, entries } = handWritten('v1');
  add('assistant', {}, [tool(name, state)]);
  return (await entries())[0].tools[0];
}

describe('turn state', () => {
  test.each([
    ['a final reply', { finish: 'stop' }, [], true, 'idle'],
    ['a reply that is being written', {}, [], false, 'working'],
    ['text before a call that is not stored yet', { finish: 'tool-calls' }, [], false, 'working'],
    ['`stop` with a call', { finish: 'stop' }, [tool('bash', done('ok'))], false, 'working'],
    ['a retry', { finish: 'error', error: { type: 'provider.transport' }, retry: {} }, [], false, 'working'],
    ['an error', { error: { name: 'APIError' } }, [], undefined, 'idle'],
    ['a refusal', { finish: 'tool-calls' }, [tool('bash', failed(`Error: ${REFUSAL}.`))], true, 'idle'],
    [
      'a refusal with feedback',
      { finish: 'tool-calls' },
      [tool('bash', failed(`${REFUSAL} with the following feedback: no`))],
      false,
      'working',
    ],
    ['a plan to approve', {}, [tool('plan_exit', { status: 'running' })], false, 'waiting'],
    [
      'a plan turned down',
      { finish: 'tool-calls' },
      [tool('plan_exit', failed('The user dismissed this question'))],
      true,
      'idle',
    ],
  ])('after %s', async (_, message, parts, endsTurn, activity) => {
    const { add, ask, entries } = handWritten('v1');
    ask('go');
    add('assistant', message, [text('so'), ...parts]);
    const read = await entries();
    expect([read[1].endsTurn, activityOf(read)]).toEqual([endsTurn, activity]);
  });

  test('keeps the mark of a reply that later turns follow, and is idle after a `!` command', async () => {
    const { add, ask, entries } = handWritten('v2');
    for (const word of ['one', 'two']) {
      ask(word);
      add('assistant', { finish: 'stop' }, [text(word)]);
    }
    add('shell', { command: 'ls' });
    const read = await entries();
    expect([read[1].endsTurn, read[3].endsTurn, activityOf(read)]).toEqual([true, true, 'idle']);
  });

  test.each([
    [
      'v1',
      tool('task', done('<task id="kid" state="running">', { sessionId: 'kid', background: true })),
      ['user', {}, [text('<task id="kid" state="completed">', { synthetic: true })]],
    ],
    [
      'v2',
      tool('subagent', done('The subagent is working', { sessionID: 'kid', status: 'running' })),
      ['synthetic', { text: '<subagent sessionID="kid" state="completed">' }],
    ],
  ])('%s works until a background subagent has reported', async (version, launch, report) => {
    const { add, ask, reader } = handWritten(version);
    const complete = async () => (await turns(reader(), 's')).turns.map((turn) => turn.complete);
    ask('count');
    add('assistant', { finish: 'tool-calls' }, [launch]);
    add('assistant', { finish: 'stop' }, [text('Launched.')]);
    expect(await complete()).toEqual([false]);
    add(...report);
    add('assistant', { finish: 'stop' }, [text('Forty.')]);
    expect(await complete()).toEqual([true]);
    const read = await readAll(reader(), 's', { limit: 1 });
    expect(read.map((entry) => entry.endsTurn)).toEqual([undefined, false, false, true]);
    expect(read[1].tools[0].output).toBeUndefined();
  });
});

test.each([
  ['v1', ['user', {}, [{ type: 'subtask', command: 'review', prompt: 'template' }]], ['/review']],
  ['v1', ['user', {}, [text('x', { synthetic: true, metadata: { opencodeComment: { comment: 'why?' } } })]], ['why?']],
  ['v1', ['user', {}, [text('<system-reminder>x</system-reminder>')]], []],
  ['v1', ['user', {}, [text('Task done\n<!-- OMO_INTERNAL_INITIATOR -->')]], []],
  ['v1', ['user', {}, [text('[SYSTEM DIRECTIVE: OH-MY-OPENCODE - TODO CONTINUATION]')]], []],
  ['v1', ['user', {}, [text('What is <!-- OMO_INTERNAL_INITIATOR -->')]], ['What is <!-- OMO_INTERNAL_INITIATOR -->']],
  ['v2', ['skill', { name: 'ship', text: 'body' }], ['/ship']],
  ['v2', ['user', { text: 'You are a subagent spawned by another session.\nCount.' }], ['Count.']],
])('finds what was typed in the %s message %j', async (version, message, expected) => {
  const { add, texts } = handWritten(version);
  add(...message);
  expect(await texts()).toEqual(expected);
});

test.each([
  ['task', 'task_id: s (for resuming to continue this task if needed)\n\n<task_result>\n40\n</task_result>', '40'],
  ['task', '<task id="s" state="completed">\n<task_result>\na\n\nb\n</task_result>\n</task>', 'a\n\nb'],
  ['task', '<task id="s" state="completed">\n<task_result>\ncut', 'cut'],
  ['task', '40\n\n<task_metadata>\nsession_id: s\n</task_metadata>', '40'],
  ['task', 'It prints <task_result>', 'It prints <task_result>'],
  ['subagent', '<subagent sessionID="s" state="completed">\n40\n</subagent>', '40'],
  ['read', '<path>/a</path>\n<type>file</type>\n<content>\n1: a\n</content>', '1: a'],
  ['read', '<file>\n00001| a\n</file>', '00001| a'],
  ['bash', 'a\n\n<bash_metadata>\nUser aborted the command\n</bash_metadata>', 'a\n\nUser aborted the command\n'],
  ['grep', 'a\nThe tool call succeeded but the output was truncated. Saved to: /x\nUse Grep.', 'a\nSaved to: /x'],
  ['plan_exit', 'User approved switching to build agent. Wait for further instructions.', undefined],
])('unwraps the output of %s: %j', async (name, stored, output) => {
  expect((await callOf(name, done(stored))).output).toBe(output);
});

test.each([
  ['bash', failed(`Error: ${REFUSAL} with the following feedback: keep it`), { status: 'denied', output: 'keep it' }],
  ['task', failed('Task cancelled'), { status: 'interrupted' }],
  ['subagent', failed({ type: 'tool.execution', message: 'Subagent cancelled (s)' }), { status: 'interrupted' }],
  ['shell', done('', { timeout: true }), { status: 'error' }],
  ['shell', done('', { signal: 'SIGKILL' }), { status: 'error' }],
  ['execute', done('', { error: true }, { code: 'f()' }), { status: 'error', kind: 'execute', title: 'f()' }],
  ['apply_patch', done('', {}, { patchText: '*** Add File: a\r\n+x\n*** Delete File: b' }), { title: 'a, b' }],
  ['todowrite', done('', {}, { todos: [{ content: 'a' }, { content: 'b', status: 'in_progress' }] }), { title: 'b' }],
  ['read_mcp_resource', done('', {}, { server: 'docs', uri: 'a://b' }), { server: 'docs', title: 'a://b' }],
])('reads %s in the state %j', async (name, state, expected) => {
  expect(await callOf(name, state)).toMatchObject(expected);
});

test.each([
  ['1.2', 1800, 300],
  ['1.4', 1900, 400],
])('counts reasoning once in the tokens of %s', async (_, total, output) => {
  const { add, entries } = handWritten('v1');
  add('assistant', { tokens: { total, input: 500, output: 300, reasoning: 100, cache: { read: 1000, write: 0 } } });
  expect((await entries())[0].usage.output).toBe(output);
});
