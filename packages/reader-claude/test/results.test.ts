import { expect, test } from 'vitest';
import { call, ID, result, store } from './store.ts';

async function toolOf(name, input, block = {}, fields = {}) {
  const { reader } = store([call('c', null, name, input), result('r', 'c', block, fields)]);
  return (await reader.page(ID)).entries[0].tools[0];
}

test.each([
  ['Permission for this action was denied by the Claude Code auto mode classifier. Reason: x', 'denied'],
  ['Permission for this action has been denied. Reason: x', 'denied'],
  ['Permission to use Bash with command a\nb has been denied.', 'denied'],
  ["Claude requested permissions to write to a.js, but you haven't granted it yet.", 'denied'],
  ["The user doesn't want to take this action right now. STOP", 'denied'],
  ['PreToolUse:Bash hook error: [guard]: no', 'denied'],
  ['Exit code 137\n[Request interrupted by user for tool use]\nrunning', 'interrupted'],
  ['<tool_use_error>Cancelled: parallel tool call Bash errored</tool_use_error>', 'interrupted'],
  ['[Tool call skipped: the turn paused before this call ran.]', 'interrupted'],
  ['Exit code 1\nPermission denied', 'error'],
])('reads the failure %j as %s', async (content, status) => {
  expect((await toolOf('Bash', {}, { content, is_error: true })).status).toBe(status);
  expect((await toolOf('Bash', {}, { content })).status).toBe('ok');
});

test.each([
  [{ success: false }, 'error'],
  [{ interrupted: true }, 'interrupted'],
])('reads the details %j as %s', async (toolUseResult, status) => {
  expect((await toolOf('Skill', {}, {}, { toolUseResult })).status).toBe(status);
});

test.each([
  ['Edit', '<tool_use_error>Read it first.</tool_use_error>', { output: 'Read it first.' }],
  ['Bash', 'Blocked\n<sandbox_violations>\ndeny\n</sandbox_violations>', { output: 'Blocked' }],
  [
    'Grep',
    '<persisted-output>\nOutput too large (58KB). Full output saved to: /a\n\nPreview (first 2KB):\nhit\n...\n</persisted-output>',
    { output: 'hit', omitted: ['output'] },
  ],
  [
    'Bash',
    'Permission for this tool use was denied. It requires approval.',
    { output: expect.stringContaining('requires approval') },
  ],
  ['TaskOutput', '<retrieval_status>success</retrieval_status>\n\n<output>\nbuilt\n</output>', { output: 'built' }],
  [
    'Agent',
    'Four.\nagentId: a1 (for resuming)\n<usage>tool_uses: 1</usage>',
    { output: 'Four.', subagent: 'agent-a1' },
  ],
])('takes the wrapper off the result of %s', async (name, content, expected) => {
  expect(await toolOf(name, {}, { content, is_error: ['Edit', 'Bash'].includes(name) })).toMatchObject(expected);
});

test.each([
  ['TaskUpdate', { taskId: '1', status: 'completed' }, { title: 'Task 1: completed' }],
  ['TaskOutput', { task_id: 'b7k2m', block: true }, { title: 'b7k2m' }],
  [
    'TodoWrite',
    {
      todos: [
        { content: 'A', status: 'completed' },
        { content: 'B', status: 'in_progress' },
      ],
    },
    { title: 'B' },
  ],
  ['mcp__till__run', { report: 'daily takings' }, { title: 'daily takings', server: 'till' }],
])('titles %s', async (name, input, expected) => {
  expect(await toolOf(name, input)).toMatchObject(expected);
});
