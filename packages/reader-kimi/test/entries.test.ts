import { fileURLToPath } from 'node:url';
import { activityOf, turns } from '@turntail/core';
import { collect, readAll } from '@turntail/testing';
import { expect, test } from 'vitest';
import { kimi } from '../src/index.ts';
import { begin, call, event, header, message, result, say, storeOf, times, user } from './lines.ts';

async function recorded(name) {
  const reader = kimi({ home: fileURLToPath(new URL(`../../../fixtures/kimi/${name}/home`, import.meta.url)) });
  const { id } = (await reader.sessions()).sessions.at(-1);
  const entries = await readAll(reader, id);
  const notices = entries.filter(({ role }) => role === 'notice');
  return { reader, id, entries, notices, calls: entries.flatMap((entry) => entry.tools ?? []) };
}

test('gives questions with their answers, plans and denials', async () => {
  const { calls } = await recorded('question-plan-denied');
  expect(calls).toMatchObject([
    { kind: 'question', questions: [{ question: 'Which currency?', options: ['Euro', 'Yen'], answer: 'Yen' }] },
    { kind: 'plan', plan: [{ status: 'active' }, { status: 'pending' }] },
    { kind: 'plan', plan: [{ text: 'Design the form', status: 'done' }, { status: 'active' }] },
    { kind: 'execute', title: 'rm stock.csv', status: 'denied' },
  ]);
});

test.each(['interrupt', 'v036-basic-branch', 'legacy-basic-branch'])('marks each Esc once in %s', async (name) => {
  const { entries, notices } = await recorded(name);
  const stops = notices.filter(({ kind }) => kind === 'interrupted');
  expect(stops).toHaveLength(2);
  expect(entries[entries.indexOf(stops[0]) - 1]).toMatchObject({ model: 'fake-1', tools: [{ status: 'interrupted' }] });
});

test('marks a failed turn in our own words, and no retry', async () => {
  const { reader, id, notices } = await recorded('provider-error');
  expect(notices).toMatchObject([{ kind: 'error', text: 'The model request failed' }]);
  expect((await turns(reader, id)).turns.map(({ complete }) => complete)).toEqual([true, true, true, true]);
});

test('links a call to its subagent, which is listed only on request', async () => {
  const { reader, id, calls } = await recorded('subagent');
  expect(calls[0]).toMatchObject({ kind: 'agent', subagent: `${id}:agent-0` });
  expect((await reader.sessions({ subagents: true })).sessions).toContainEqual(
    expect.objectContaining({ id: calls[0].subagent, parent: id }),
  );
  expect((await reader.page(calls[0].subagent)).entries[0]).toMatchObject({ tools: [{ name: 'Read' }] });
});

test('links a subagent while it runs, or else from its result', async () => {
  const spawned = { type: 'subagent.spawned', subagentId: 'agent-1', parentToolCallId: 'running' };
  const launches = [call('x', 'running', 'Agent'), spawned, call('x', 'done', 'Agent')];
  const { reader } = storeOf([header(), begin('x'), launches, result('done', 'task_id: t\nagent_id: agent-2\n\nHi')]);
  const [{ tools }] = (await reader.page('s')).entries;
  expect(tools.map(({ subagent }) => subagent)).toEqual(['s:agent-1', 's:agent-2']);
});

test('marks pictures, and exports none', async () => {
  const { entries, calls } = await recorded('image-big-output');
  expect([entries[0].omitted, calls[0].omitted]).toEqual([['image'], ['image']]);
  expect(JSON.stringify(entries)).not.toMatch(/base64|kimi-file/);
});

test('shows what was typed, and nothing that was added to it', async () => {
  const hook = { type: 'text', text: 'HIDDEN', meta: { source: 'user prompt submit hook' } };
  const plugin = { kind: 'plugin_command', pluginId: 'git', commandName: 'push', commandArgs: '-f' };
  const { texts } = storeOf([
    header(),
    user([hook, 'Typed']),
    user('HIDDEN', { ...plugin, trigger: 'user-slash' }),
    user('HIDDEN', { ...plugin, trigger: 'model-tool' }),
    user('HIDDEN', { kind: 'of_a_later_release' }),
    message({ role: 'assistant', content: 'HIDDEN', origin: { kind: 'hook_result' } }),
    user('<bash-input>\na &amp;&amp; b &gt; &amp;lt;\n</bash-input>', { kind: 'shell_command', phase: 'input' }),
  ]);
  expect(await texts()).toEqual(['Typed', '/git:push -f', '!a && b > &lt;']);
});

test('gives reasoning only on request', async () => {
  const lines = [header(), begin('x'), event('content.part', { stepUuid: 'x', part: { type: 'think', think: 'Hm' } })];
  expect((await storeOf(lines).reader.page('s')).entries).toEqual([]);
  expect((await storeOf(lines, { reasoning: true }).reader.page('s')).entries).toMatchObject([{ reasoning: 'Hm' }]);
});

test('keeps a step whole around a prompt or another step', async () => {
  const { texts } = storeOf([
    header(),
    begin('x'),
    say('x', '1'),
    user('Now'),
    begin('y'),
    say('x', '2'),
    say('y', '3'),
  ]);
  expect(await texts()).toEqual(['1\n\n2', 'Now', '3']);
});

test('keeps the first blocks of a step that has too many', async () => {
  const { reader } = storeOf([header(), begin('x'), times(5, (text) => say('x', text))], {
    bounds: { blocksPerEntry: 2 },
  });
  expect((await reader.page('s')).entries).toMatchObject([{ text: 'n0\n\nn1', omitted: ['blocks'] }]);
});

test('reads a response that was stored whole, and waits on its question', async () => {
  const toolCalls = [
    { id: 'c', name: 'Read', arguments: '{"path":"a.txt"}' },
    { id: 'q', name: 'AskUserQuestion', arguments: '{"questions":[{"question":"Why?"}]}' },
  ];
  const { reader } = storeOf([
    header(),
    message({ role: 'assistant', content: [], toolCalls }),
    message({ role: 'tool', toolCallId: 'c', content: 'No such file', isError: true }),
  ]);
  const { entries } = await reader.page('s');
  expect(entries[0].tools).toMatchObject([
    { title: 'a.txt', status: 'error' },
    { title: 'Why?', status: 'pending' },
  ]);
  expect(activityOf(entries)).toBe('waiting');
});

test('tells a survey of its protocol, and of record types known or not', async () => {
  const { reader } = storeOf([header(), begin('x'), { type: 'goal.new' }]);
  const [opening, walking] = [[], []];
  const session = await reader.source.open('s', { observe: ({ version }) => opening.push(version) });
  await collect(session.walk({ observe: ({ type }) => walking.push(type) }));
  expect([opening, walking]).toEqual([['1.5'], ['goal.new', 'step.begin', 'metadata']]);
});
