import { activityOf } from '@turntail/core';
import { readAll } from '@turntail/testing';
import { expect, test } from 'vitest';
import { begin, call, event, header, result, say, storeOf, user } from './lines.ts';

const read = (...lines) => readAll(storeOf([header(), user('Go'), ...lines]).reader, 's', { limit: 1 });
const end = (uuid, finishReason) => event('step.end', { uuid, finishReason });
const ended = (reason = 'completed') => ({ type: 'turn.ended', reason });
const reply = [begin('r'), say('r', 'Done'), end('r', 'end_turn')];
const task = (type, more = {}) => ({ type: `task.${type}`, info: { taskId: 't', kind: 'agent', ...more } });
const wake = { type: 'turn.prompt', origin: { kind: 'task' } };
const shell = (phase) => user('<bash-input>\nls\n</bash-input>', { kind: 'shell_command', phase });
const offer = {
  type: 'interaction.request',
  toolCallId: 'p',
  request: { display: { kind: 'plan_review', plan: '# Tax' } },
};
const REFUSED = 'Tool "Bash" was not run because the user rejected the approval request. Reason: ';

test.each([
  ['a reply whose step is open', [begin('x'), say('x', 'First')], 'working'],
  ['a retry', [begin('x'), say('x', 'Half'), end('x', 'error')], 'working'],
  ['a failure', [begin('x'), end('x', 'error'), ended('failed')], 'idle'],
  ['a final reply in protocol 1.4', reply, 'idle'],
  ['a final reply that a hook may yet answer', [reply.slice(0, 2), { ...reply[2], agentId: 'main' }], 'working'],
  [
    'an empty last step',
    [begin('x'), call('x', 'c'), result('c', ''), end('x', 'tool_use'), begin('y'), ended()],
    'idle',
  ],
  ['a background subagent', [task('started'), reply, ended()], 'working'],
  ['a subagent whose end is about to be reported', [task('started'), reply, ended(), task('terminated')], 'working'],
  ['a subagent whose end was answered', [task('started'), task('terminated'), wake, reply, ended()], 'idle'],
  ['a subagent that was killed', [task('started'), reply, ended(), task('terminated', { status: 'killed' })], 'idle'],
  ["an earlier turn's subagent", [task('started'), user('Next'), reply, ended()], 'idle'],
  ['a background command', [task('started', { kind: 'process', timeoutMs: 9 }), reply, ended()], 'working'],
  ['one with no time limit', [task('started', { kind: 'process' }), reply, ended()], 'idle'],
  ['a notification', [reply, ended(), wake], 'working'],
  ['a notification and its first step', [reply, ended(), wake, begin('y')], 'working'],
  ['a notification that needed no reply', [reply, ended(), wake, begin('y'), ended()], 'idle'],
  ['a finished command', [begin('x'), call('x', 'c'), shell('input'), shell('output')], 'idle'],
  ['an offered plan', [begin('x'), say('x', 'Here'), offer], 'waiting'],
  ['a stop at an offered plan', [begin('x'), offer, ended('cancelled')], 'idle'],
])('knows what the agent does after %s', async (_, lines, activity) => {
  expect(activityOf(await read(...lines))).toBe(activity);
});

test('gives the words typed at a refused plan as a prompt, and the plan with its one call', async () => {
  const refusal = result('p', 'User rejected the plan. Feedback:\n\nKeep the euro', false);
  expect(await read(begin('x'), offer, call('x', 'p', 'ExitPlanMode'), refusal, end('x', 'tool_use'))).toMatchObject([
    { text: 'Go' },
    { endsTurn: false, tools: [{ proposal: true, title: '# Tax', input: { plan: '# Tax' }, status: 'denied' }] },
    { role: 'user', text: 'Keep the euro' },
  ]);
});

test('gives the words typed at a refused call once its siblings have ended', async () => {
  const lines = [begin('x'), call('x', 'a'), call('x', 'b'), result('a', `${REFUSED}Use git`, true)];
  expect((await read(lines)).at(-1).tools).toMatchObject([{ status: 'denied' }, { status: 'pending' }]);
  expect((await read(lines, result('b', ''))).at(-1)).toMatchObject({ role: 'user', text: 'Use git' });
});

test("takes no prompt from a command that prints a refusal's words", async () => {
  const entries = await read(begin('x'), call('x', 'c'), result('c', 'User rejected the plan. Feedback:\n\nNo'));
  expect(entries).toMatchObject([{ text: 'Go' }, { tools: [{ status: 'ok' }] }]);
});

const AGENT = 'agent_id: agent-0\nactual_subagent_type: coder\n';
const RUNNING = 'task_id: t\nstatus: running\nautomatic_notification: true\nnext_step: Wait.';

test.each([
  [
    'Agent',
    `${AGENT}status: completed\n\n[summary]\nFour\n\nresume_hint: Continue with Agent(resume)`,
    false,
    { output: 'Four' },
  ],
  [
    'Agent',
    `${AGENT}status: failed\nstop_reason: cancelled\n\nsubagent error: Stopped\nnext_step: Ask.`,
    true,
    { output: 'Stopped', status: 'interrupted' },
  ],
  [
    'AgentSwarm',
    '<agent_swarm_result>\n<summary>1 done</summary>\n<subagent outcome="completed">Four</subagent>\n</agent_swarm_result>',
    false,
    { output: '1 done\nFour' },
  ],
  ['Bash', `${RUNNING}\n\nforeground_output:\nBuilding`, false, { output: 'Building' }],
  [
    'Bash',
    'Tool output exceeded 9 characters; saved.\ntool_name: Bash\n\n[preview: chars [0, 1)]\na\n\n[elided: chars [1, 9)]\n\n[preview: chars [9, 10)]\nz\ntask_id: t\noutput_size_bytes: 10',
    false,
    { output: 'a\n…\nz', omitted: ['output'] },
  ],
  ['Bash', 'a.txt\n\n<system-reminder>\nDo not repeat this.\n</system-reminder>', false, { output: 'a.txt' }],
  ['Bash', 'Blocked by PreToolUse hook', true, { status: 'denied' }],
  [
    'ExitPlanMode',
    'Exited plan mode. All tools are on.\n## Approved Plan:\n# Tax',
    false,
    { output: '# Tax', status: 'ok' },
  ],
  ['ExitPlanMode', 'User requested revisions. Plan mode remains active.', false, { status: 'denied' }],
])('reads the result of %s from %j', async (name, output, isError, expected) => {
  expect((await read(begin('x'), call('x', 'c', name), result('c', output, isError)))[1].tools).toMatchObject([
    expected,
  ]);
});

test.each([
  '<system>Image compressed to fit model limits: original 9 px.</system>',
  '<video path="/tmp/a.mp4"></video>',
  'Attached file "a.pdf" (application/pdf, 9 bytes): /tmp/a.pdf — open it with the Read tool',
  '<imported_context source="notes">\nOne\n</imported_context>\nTwo\n</imported_context>',
])('leaves %j out of a prompt, unless it is quoted', async (part) => {
  const [, attached, quoted] = await read(user([part, 'Look']), user(`What is ${part}`));
  expect([attached, quoted]).toMatchObject([{ text: 'Look', omitted: ['attachment'] }, { text: `What is ${part}` }]);
});

const request = (id, kind = 'approval') => ({
  type: 'interaction.request',
  id,
  kind,
  request: { action: `Run ${id}` },
});
const resolved = (id) => ({ type: 'interaction.resolved', id });

test.each([
  ['a request', [request('a')], 'Run a'],
  ['the second of two requests', [request('a'), request('b'), resolved('a')], 'Run b'],
  ['a request that was answered', [request('a'), resolved('a')], undefined],
  ['a question', [request('a', 'question')], undefined],
  ['a request that a killed process left', [request('a'), user('Again')], undefined],
])('shows on the card whether %s awaits approval', async (_, lines, text) => {
  const { reader } = storeOf([header(), user('Go'), begin('x'), ...lines]);
  const { latest } = await reader.session('s', { latest: true });
  expect(latest).toMatchObject(text ? { activity: 'waiting', waitingFor: 'approval', text } : { activity: 'working' });
});
