import { activityOf } from '@turntail/core';
import { follow, readAll } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { ohMyOpenCode, ohMyPi, pi } from '../src/index.ts';
import { relativeStore, say } from './relatives-store.ts';

const reply = (text, stopReason = 'stop', more = {}) => say('assistant', text, { stopReason, ...more });
const calling = (name, input = {}) => reply([{ type: 'toolCall', id: 'c', name, arguments: input }], 'toolUse');
const result = (text, more = {}) => say('toolResult', text, { toolCallId: 'c', ...more });
const custom = (customType, more = {}) => ({ type: 'custom_message', customType, content: 'SECRET', ...more });
const exit = { type: 'custom', customType: 'session_exit' };

/** The activity after each record that follows a prompt. A feed, and pages of one entry, must agree with a whole read. */
async function statesOf(create, folder, records) {
  const { home, append } = relativeStore(folder, [say('user', 'Go')]);
  const reader = create({ home });
  const viewer = follow(reader, 's');
  const states = [];
  for (const record of records) {
    append(record);
    await viewer.settle();
    const { entries } = await reader.page('s');
    expect(await readAll(reader, 's', { limit: 1 })).toEqual(entries);
    states.push(activityOf(entries));
  }
  return { states: states.join(' '), entries: viewer.entries };
}

describe('Pi', () => {
  const read = (...records) => statesOf(pi, '.pi/agent', records);

  test('is working while an error is retried, and idle after the last one', async () => {
    const retry = { type: 'context_edit', targetId: 'r1', replacement: null };
    const { states, entries } = await read(reply('Hal', 'error'), retry, reply([], 'error'));
    expect(states).toBe('idle working idle');
    expect(entries.map(({ endsTurn }) => endsTurn)).toEqual([undefined, false, false, undefined]);
  });

  test('is idle after a ! command, even one that follows a killed turn', async () => {
    const { states } = await read(calling('bash'), say('bashExecution', undefined, { command: 'ls' }));
    expect(states).toBe('working idle');
  });

  test('is idle after a last response that is empty', async () => {
    expect((await read(calling('bash'), result('ok'), reply([]))).states).toBe('working working idle');
  });

  test.each([[{ details: { runs: [{ runId: 'run' }] } }], [{}]])(
    'is working until pi-subagents reports %j',
    async (more) => {
      const launch = result('Async: scout', { details: { asyncId: 'run' } });
      const { states } = await read(calling('subagent'), launch, reply('Started'), custom('subagent-notify', more));
      expect(states).toBe('working working working idle');
    },
  );
});

describe('Oh My Pi', () => {
  const read = (...records) => statesOf(ohMyPi, '.omp/agent', records);
  const details = { results: [], progress: [{ id: 'A' }, { id: 'B' }], async: { type: 'task' } };
  const launch = [calling('task'), result('Spawned', { details })];
  const delivered = (jobId) => custom('async-result', { attribution: 'agent', details: { jobs: [{ jobId }] } });

  test('is working until every background subagent has reported and been answered', async () => {
    const { states, entries } = await read(
      ...launch,
      reply('On it'),
      delivered('A'),
      reply('One'),
      delivered('B'),
      reply('Both'),
    );
    expect(states).toBe(`${'working '.repeat(6)}idle`);
    expect(entries.map(({ endsTurn }) => endsTurn)).toEqual([undefined, false, false, false, true]);
  });

  test('is idle once a wait has collected the subagents, or the agent has quit', async () => {
    const jobs = ['A', 'B'].map((id) => ({ id, status: 'completed' }));
    const waited = await read(...launch, calling('wait'), result('', { details: { jobs } }), reply('Done'));
    expect(waited.states).toBe('working working working working idle');
    expect((await read(...launch, reply('On it'), exit)).states).toBe('working working working idle');
  });

  test("is working after a reminder of the agent's, but not after an edit of the todo list", async () => {
    const note = (attribution) => say('developer', 'SECRET', { attribution });
    expect((await read(reply('Done'), note('user'), note('agent'))).states).toBe('idle idle working');
  });

  test('is waiting while a plan awaits approval, which shows no interruption', async () => {
    const { states, entries } = await read(
      calling('write', { path: 'xd://propose', content: 'add-tax' }),
      result('Plan ready for review.', { toolName: 'write' }),
      reply([], 'aborted', { errorMessage: '__omp.silent_abort__' }),
      { type: 'mode_change', mode: 'none' },
      say('developer', 'SECRET', { synthetic: true }),
      reply('Built'),
    );
    expect(states).toBe('waiting waiting waiting idle working idle');
    expect(entries).toMatchObject([
      {},
      { tools: [{ kind: 'plan', proposal: true, title: 'add-tax', status: 'ok' }] },
      {},
    ]);
  });

  test("is idle after a subagent's last yield", async () => {
    const yielded = (type) => [calling('yield'), result('Result submitted.', { toolName: 'yield', details: { type } })];
    expect((await read(...yielded(['notes']), ...yielded(undefined))).states).toBe('working working working idle');
  });

  test.each([
    ['started\n', 'interrupted'],
    ['no\n\nCommand exited with code 1', 'error'],
  ])('reads the command that printed %j before a stop as %s', async (output, status) => {
    const { entries } = await read(calling('bash'), result(output, { isError: true }), reply([], 'aborted'));
    expect(entries[1].tools[0].status).toBe(status);
  });

  test('shows a $ command, and is idle after it', async () => {
    const { entries } = await read(say('pythonExecution', undefined, { code: '1 + 1' }));
    expect(entries[1]).toMatchObject({ kind: 'command', text: '$1 + 1', endsTurn: true });
  });
});

describe('Oh My OpenCode', () => {
  const read = (...records) => statesOf(ohMyOpenCode, '.omo/agent', records);
  const stopped = (count) => ({
    type: 'custom',
    customType: 'senpi.hooks.stop-state',
    data: { count, turnKey: '1:a' },
  });

  test("hides a Stop hook's follow-up and goes on, but keeps the prompt after the hook's last run", async () => {
    const hook = [reply('Done'), stopped(1), say('user', 'SECRET')];
    const { states, entries } = await read(...hook, reply('Fixed'), stopped(1), say('user', 'Thanks'));
    expect(states).toBe('idle idle working idle idle working');
    expect(entries.map(({ text }) => text)).toEqual(['Go', 'Done', 'Fixed', 'Thanks']);
  });

  test('gives the words typed while refusing a call as a prompt', async () => {
    const refusal =
      'The user rejected permission to use this specific tool call with the following feedback: Use git rm';
    const { entries } = await read(calling('bash'), result(refusal, { isError: true }), reply('I will'));
    expect(entries).toMatchObject([{}, { tools: [{ status: 'denied' }] }, { role: 'user', text: 'Use git rm' }, {}]);
  });

  test('keeps of a /loop tick only the words that were typed', async () => {
    const rule = 'The fixed recurring schedule fires the next tick automatically - SECRET';
    const ticks = [`Check the build\n\n${rule}`, `# Autonomous loop tick\n\nSECRET\n\n${rule}`];
    const { entries } = await read(
      ...ticks.map((tick) => say('user', tick)),
      say('user', 'What is # Autonomous loop tick?'),
    );
    expect(entries.map(({ text }) => text)).toEqual(['Go', 'Check the build', 'What is # Autonomous loop tick?']);
  });
});
