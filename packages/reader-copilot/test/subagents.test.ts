import { activityOf } from '@turntail/core';
import { follow } from '@turntail/testing';
import { expect, test } from 'vitest';
import { copilot } from '../src/index.ts';
import { by, CWD, call, event, fixture, ID, reply, requestEnd, result, storeOf, user } from './lines.ts';

const started = (toolCallId, more = {}) =>
  event('subagent.started', { toolCallId, agentName: 'explore', agentDescription: 'Survey', ...more });

test.each(['subagent', 'v1024-subagent'])("reads the subagent in %s from its parent's file", async (name) => {
  const reader = copilot({ home: fixture(name) });
  const [{ id: parent }] = (await reader.sessions()).sessions;
  const launch = (await reader.page(parent)).entries
    .flatMap(({ tools = [] }) => tools)
    .find(({ kind }) => kind === 'agent');
  const { sessions } = await reader.sessions({ parent });
  expect(sessions).toMatchObject([
    { id: launch.subagent, parent, parentCall: launch.id, agent: 'general-purpose', cwd: CWD },
  ]);
  expect(await reader.session(launch.subagent)).toEqual(sessions[0]);
  expect(await reader.page(launch.subagent)).toMatchObject({
    diagnostics: [],
    entries: [
      { role: 'user', text: 'count the exports of cart.js' },
      { text: 'CANARY_SUBAGENT Looking.', tools: [{ output: 'CANARY_SUBAGENT', exitCode: 0 }] },
      { text: 'There are two exports.', endsTurn: true },
    ],
  });
});

test('follows a background subagent among later events, and is working until it has ended', async () => {
  const launch = [
    call('task'),
    by('s', started('c', { executionMode: 'background' }), user('Count', { source: 'agent-main' })),
  ];
  const { reader, append, entries, texts } = storeOf(
    [user('a'), launch, result('Started'), requestEnd, reply('It runs.')].flat(),
  );
  const [main, own] = [follow(reader, ID), follow(reader, `${ID}:c`)];
  await Promise.all([main.settle(), own.settle()]);
  expect(activityOf(await entries())).toBe('working');

  append(by('s', reply('Two.'), event('subagent.completed', { toolCallId: 'c' })));
  await Promise.all([main.settle(), own.settle()]);
  expect([await texts(), await texts(`${ID}:c`)]).toEqual([
    ['a', '', 'It runs.'],
    ['Count', 'Two.'],
  ]);
  expect(activityOf(await entries())).toBe('idle');
});

test('lists a nested subagent under the one that launched it', async () => {
  const { reader } = storeOf([
    user('a'),
    call('task'),
    by('s', started('c')),
    by('t', started('d', { parentId: 's' })),
  ]);
  const below = async (parent) => (await reader.sessions({ parent })).sessions.map(({ id }) => id);
  expect([await below(ID), await below(`${ID}:c`)]).toEqual([[`${ID}:c`], [`${ID}:d`]]);
});
