import { appendFileSync } from 'node:fs';
import { activityOf } from '@turntail/core';
import { follow, readAll } from '@turntail/testing';
import { expect, test } from 'vitest';
import { assistant, bytesOf, call, ID, link, result, store, user } from './store.ts';

const p = user('p', null);
const said = (stop_reason, parent = 'p') => assistant('a', parent, undefined, { stop_reason });
const system = (subtype, fields = {}, parent = 'a') => link('s', parent, { type: 'system', subtype, ...fields });
const failure = (stop_reason) => ({ ...said(stop_reason), isApiErrorMessage: true });
const shell = user('b', null, '<bash-input>ls</bash-input>');
const printed = user('o', 'b', '<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>');
const launch = [
  p,
  call('c', 'p', 'Agent', {}),
  result('r', 'c', {}, { toolUseResult: { status: 'async_launched', agentId: 'a1b2' } }),
];
const news = (parent) => user('n', parent, '<task-notification><task-id>a1b2</task-id></task-notification>');

test.each([
  ['a reply before a call', 'working', [p, said('tool_use')]],
  ['a reply that ran out of tokens', 'working', [p, said('max_tokens')]],
  [
    'the reasoning of a final reply',
    'working',
    [p, assistant('a', 'p', { type: 'thinking', thinking: 'Hm' }, { usage: { output_tokens: 1 } })],
  ],
  ['a final reply', 'idle', [p, said('end_turn')]],
  ['a reply with no mark', 'idle', [p, said(null)]],
  ['a turn that closes on a call', 'idle', [p, call('c', 'p'), result('r', 'c'), system('turn_duration', {}, 'r')]],
  ['a retry', 'working', [p, system('api_error', {}, 'p')]],
  ['a cut stream that goes on', 'working', [p, failure('tool_use')]],
  ['an error', 'idle', [p, failure('stop_sequence')]],
  ['a prompt that a hook stopped', 'idle', [p, user('h', 'p', 'Operation stopped by hook')]],
  [
    'a hook that makes the model go on',
    'working',
    [
      p,
      said('end_turn'),
      user('h', 'a', 'Stop hook feedback:\nTest', { isMeta: true }),
      system('stop_hook_summary', { hookErrors: ['Test'] }, 'h'),
    ],
  ],
  ['a plan that awaits approval', 'waiting', [p, call('c', 'p', 'ExitPlanMode', { plan: '# Plan' })]],
  ['a running ! command', 'working', [shell]],
  ['a finished ! command', 'idle', [shell, printed]],
  [
    'a counted background subagent',
    'working',
    [p, said('end_turn'), system('turn_duration', { pendingBackgroundAgentCount: 1 })],
  ],
  ['an uncounted background subagent', 'working', [...launch, said('end_turn', 'r')]],
  ['a background subagent that has ended', 'idle', [...launch, news('r'), said('end_turn', 'n')]],
  ['a notification with no reply yet', 'working', [p, said('end_turn'), news('a')]],
])('%s is %s', async (_kind, activity, records) => {
  expect(activityOf((await store(records).reader.page(ID)).entries)).toBe(activity);
});

test.each(['turn_duration', 'stop_hook_summary'])(
  '%s ends a reply that has no reason, on any page',
  async (subtype) => {
    const { reader } = store([p, said(null), system(subtype), user('q', 's')]);
    expect((await readAll(reader, ID, { limit: 1 })).map(({ endsTurn }) => endsTurn)).toEqual([
      undefined,
      true,
      undefined,
    ]);
  },
);

test('a feed agrees with a cold read as later records change what earlier ones mean', async () => {
  const { reader, path } = store([shell]);
  const viewer = follow(reader, ID);
  const plan = user('c', 's', '<command-name>/plan</command-name><command-args>it</command-args>');
  for (const record of [printed, said(null, 'o'), system('turn_duration'), plan, assistant('z', 'c')]) {
    await viewer.settle();
    appendFileSync(path, bytesOf([record]));
    const { entries } = await reader.page(ID);
    await expect.poll(() => viewer.entries).toEqual(entries);
  }
});
