import { HIDDEN } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import {
  answered,
  called,
  callsOf,
  completed,
  ended,
  entriesOf,
  event,
  header,
  ID,
  item,
  lines,
  ran,
  returned,
  said,
} from './rollout.ts';

const script = (input: string, name = 'exec') => item('custom_tool_call', { call_id: 'c', name, input });
const content = [{ type: 'text', text: 'Blank' }];
const invocation = { server: 'help-desk', tool: 'get', arguments: { query: 'sign' } };
const mcpEnd = (call_id: string, result: object = { Ok: { content } }) =>
  event('mcp_tool_call_end', { call_id, invocation, result });

describe('outcomes', () => {
  test('reads the exit code after a command of many lines, and not one inside it', async () => {
    const command = `Command: sh -c 'cat <<E\n${'x\n'.repeat(20)}Output:\nExit code: 7\nE'\n`;
    const output = (code: number) =>
      `${command}Chunk ID: 1\nWall time: 1.0 seconds\nProcess exited with code ${code}\nOutput:\nx`;
    expect(await callsOf(called('exec_command'), returned(output(0)))).toMatchObject([{ status: 'ok', output: 'x' }]);
    expect(await callsOf(called('exec_command'), returned(output(2)))).toMatchObject([
      { status: 'error', output: 'x' },
    ]);
  });

  test.each([
    ['read_file', 'Command: is a word in this file', 'ok'],
    ['exec_command', 'Exit code: 0\nWall time: 1 seconds\nOutput:\npatch rejected', 'ok'],
    ['send_message', '', 'ok'],
    ['shell', 'execution error: Io(NotFound)', 'error'],
    ['shell', 'failed in sandbox MacosSeatbelt with execution error', 'error'],
    ['write_stdin', 'write_stdin failed: Unknown process id 7', 'error'],
    ['view_image', 'unable to locate image at `/a.png`', 'error'],
    ['spawn_agent', 'Agent depth limit reached.', 'error'],
    ['send_input', 'agent with id 7 not found', 'error'],
    ['request_user_input', 'request_user_input is unavailable in Default mode', 'error'],
    ['docs__get', 'err: tool call failed', 'error'],
    ['shell', 'This action was rejected due to unacceptable risk.', 'denied'],
    ['shell', 'Command blocked by PreToolUse hook: no', 'denied'],
    ['shell', '`rm -rf a` rejected: blocked by policy', 'denied'],
    ['mcp__docs__get', 'Wall time: 1.0 seconds\nOutput:\nuser rejected MCP tool call', 'denied'],
    ['request_user_input', 'request_user_input was cancelled before receiving a response', 'interrupted'],
    ['mcp__docs__get', 'aborted by user after 2.0s', 'interrupted'],
    ['wait', 'Script terminated\nWall time 1 seconds\nOutput:\n', 'interrupted'],
  ])('reads %s with the output %j as %s', async (name, output, status) => {
    expect(await callsOf(called(name), returned(output))).toMatchObject([{ status }]);
  });

  test('calls a refusal denied where its event says failed', async () => {
    const records = [called('shell'), ran('c', 'failed'), returned('exec command rejected by user')];
    expect(await callsOf(...records)).toMatchObject([{ status: 'denied' }]);
  });

  test('gives the words that the person added to an answer', async () => {
    const asked = called('request_user_input', { questions: [{ id: 'q', question: 'Who?' }] });
    const answers = JSON.stringify({ answers: { q: { answers: ['None of the above', 'user_note: Ask Bo'] } } });
    expect(await callsOf(asked, returned(answers))).toMatchObject([
      { questions: [{ answer: 'None of the above, Ask Bo' }] },
    ]);
  });
});

describe('MCP calls', () => {
  test.each([
    [called('mcp__docs__get'), 'docs'],
    [called('docs__get'), 'docs'],
    [called('get', {}, { namespace: 'mcp__docs__' }), 'docs'],
    [called('read_file', {}, { namespace: 'mcp__docs' }), 'docs'],
  ])('names the server of call %#', async (call, server) => {
    expect(await callsOf(call)).toMatchObject([{ server, kind: 'other' }]);
  });

  test.each([
    [{ Ok: { content, isError: true } }, 'error', 'Blank'],
    [{ Ok: { content: [], structuredContent: { a: 1 } } }, 'ok', '{"a":1}'],
    [{ Err: 'timed out' }, 'error', 'timed out'],
    [{ Err: 'user cancelled MCP tool call' }, 'denied', 'user cancelled MCP tool call'],
  ])('takes the outcome %j and the server from the event', async (result, status, output) => {
    const calls = await callsOf(called('mcp__help_desk__get'), mcpEnd('c', result), returned('[]'));
    expect(calls).toMatchObject([{ status, output, server: 'help-desk' }]);
  });

  test('unwraps an output that has no event, and leaves its image out', async () => {
    const output = JSON.stringify([...content, { type: 'image', data: HIDDEN }]);
    expect(await callsOf(called('mcp__docs__get'), returned(output))).toMatchObject([
      { output: 'Blank', omitted: ['image'] },
    ]);
  });

  test.each([
    mcpEnd('m'),
    completed('McpToolCall', { id: 'm', ...invocation, status: 'completed', result: { content } }),
  ])('gives a call that is only an event its own entry, in its place (%#)', async (call) => {
    expect(await entriesOf(said('Go'), answered('Looking'), call, answered('Found'), ended)).toMatchObject([
      { text: 'Go' },
      { text: 'Looking', tools: [] },
      { tools: [{ name: 'mcp__help-desk__get', server: 'help-desk', title: 'sign', status: 'ok', output: 'Blank' }] },
      { text: 'Found', tools: [], endsTurn: true },
    ]);
  });
});

describe('legacy scripts', () => {
  test('gives each kind of event inside a script as its call', async () => {
    const calls = await callsOf(
      script('run()'),
      mcpEnd('exec-1'),
      event('web_search_end', { call_id: 'exec-2', query: 'tax' }),
      event('view_image_tool_call', { call_id: 'exec-3', path: '/a.png' }),
      event('image_generation_end', { call_id: 'exec-4', status: 'failed', revised_prompt: 'A sign' }),
      event('dynamic_tool_call_response', { call_id: 'exec-5', tool: 'pin', arguments: { name: 'a' }, success: true }),
      returned('Script completed\nOutput:\n'),
    );
    expect(calls.slice(1).map(({ parent, title, status }) => [parent, title, status])).toEqual([
      ['c', 'sign', 'ok'],
      ['c', 'tax', 'ok'],
      ['c', '/a.png', 'ok'],
      ['c', 'A sign', 'error'],
      ['c', 'a', 'ok'],
    ]);
  });

  test('gives js_repl its calls, but not one that the model made beside it', async () => {
    const direct = called('mcp__help_desk__get', {}, { call_id: 'd' });
    const calls = await callsOf(
      direct,
      script('run()', 'js_repl'),
      mcpEnd('d'),
      mcpEnd('j'),
      returned('', 'd'),
      returned(''),
    );
    expect(calls.map(({ id, parent }) => [id, parent])).toEqual([
      ['d', undefined],
      ['c', undefined],
      ['j', 'c'],
    ]);
  });

  test("names a reply by its own record when a script's call ends just before it", async () => {
    const before = [script('run()'), returned('Script running with cell ID 1\nOutput:\n'), mcpEnd('exec-1')];
    const entries = await entriesOf(...before, answered('Done'));
    expect(entries.at(-1)?.id).toBe(`${ID.slice(-12)}@${lines(header(), ...before).length}`);
  });
});

test.each([
  [called('write_stdin', { yield_time_ms: 5, session_id: 42, chars: '' }), 'execute', 'Wait for process 42'],
  [called('write_stdin', { session_id: 42, chars: '\u0003' }), 'execute', 'Send keys to process 42'],
  [called('write_stdin', { session_id: 42, chars: 'yes' }), 'execute', 'yes'],
  [called('wait', { cell_id: '3' }), 'execute', 'Wait for script 3'],
  [called('wait_agent', { timeout_ms: 30_000 }), 'agent', 'Wait for subagents'],
  [called('wait_agent', { targets: ['a', 'b'] }), 'agent', 'Wait for a, b'],
  [called('close_agent', { target: 'a' }), 'agent', 'Close a'],
  [called('send_input', { target: 'a', message: 'Hurry' }), 'agent', 'Hurry'],
  [called('update_plan', { plan: [{ step: 'Read', status: 'completed' }, { step: 'Fix' }] }), 'plan', 'Fix'],
  [called('read_mcp_resource', { server: 'docs', uri: 'docs://tax' }), 'read', 'docs://tax'],
  [
    script('await tools.exec_command({cmd:"ls \\"a\\""});\ntools.exec_command({ "cmd": "pwd", tty: true })'),
    'execute',
    'ls "a"; pwd',
  ],
  [script('// @exec: {"yield_time_ms": 5}\ntext(1)'), 'execute', 'text(1)'],
])('gives call %# the kind and title of what it does', async (call, kind, title) => {
  expect(await callsOf(call)).toMatchObject([{ kind, title }]);
});
