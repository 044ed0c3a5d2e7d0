import { appendFileSync } from 'node:fs';
import { activityOf } from '@turntail/core';
import { follow, HIDDEN } from '@turntail/testing';
import { expect, test } from 'vitest';
import {
  answered,
  called,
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
  rollout,
  said,
  started,
} from './rollout.ts';

const failed = (codex_error_info?: unknown) => event('error', { message: HIDDEN, codex_error_info });
const thought = event('agent_reasoning', { text: HIDDEN });
const resumed = { type: 'turn_context', payload: { turn_id: 't' } };

test.each([
  ['a reply with no end yet', 'working', [started, said('Go'), answered('Done', 'final_answer')]],
  ['a reply and its end', 'idle', [started, said('Go'), answered('Done'), ended]],
  ['a reply of a release that stores no ends', 'idle', [said('Go'), answered('Done')]],
  ['commentary of a release that stores no ends', 'working', [said('Go'), answered('First', 'commentary')]],
  [
    'a reply in an old thread that a newer release resumed',
    'working',
    [said('Go'), started, resumed, said('On'), answered('Yes')],
  ],
  ['a turn that ends without a reply', 'idle', [started, said('Go'), thought, ended]],
  ['a turn that ends after a call', 'idle', [started, said('Go'), called('shell'), returned('ok'), thought, ended]],
  ['an open question', 'waiting', [started, said('Go'), called('request_user_input')]],
  [
    'a ! command after a killed turn',
    'idle',
    [started, said('Go'), started, ran('1', 'completed', { source: 'user_shell' }), ended],
  ],
  ['a ! command during a turn', 'working', [started, said('Go'), ran('1', 'completed', { source: 'user_shell' })]],
  ['a failed request', 'idle', [started, said('Go'), failed(), ended]],
  ['a refused steer', 'working', [started, said('Go'), failed({ active_turn_not_steerable: {} })]],
])('reads %s as %s', async (_name, activity, records) => {
  expect(activityOf(await entriesOf(...records))).toBe(activity);
});

test('gives one notice, in our words, for a failure that is stored twice', async () => {
  const entries = await entriesOf(said('Go'), failed('other'), event('task_complete', { error: { message: HIDDEN } }));
  expect(entries).toMatchObject([{ role: 'user' }, { kind: 'error', text: 'The model request failed' }]);
});

test('tells a follower of an end that comes after the last entry', async () => {
  const { reader, path } = rollout(header(), started, said('Go'), thought);
  const viewer = follow(reader, ID);
  await viewer.settle();
  appendFileSync(path, lines(ended));
  await viewer.settle();
  expect(viewer.entries).toMatchObject([{ role: 'user', endsTurn: true }]);
});

const activity = (kind: string, more = {}) =>
  completed('SubAgentActivity', { id: 'c', kind, agent_thread_id: 'child', agent_path: '/root/a', ...more });
const launch = (more: object) =>
  [
    started,
    said('Go'),
    called('spawn_agent'),
    activity('started', more),
    returned('{}'),
    answered('It runs'),
    ended,
  ].map((record, ordinal) => ({ ...record, ordinal }));

test.each([
  ['completes', activity('completed')],
  ['writes to its parent', item('agent_message', { author: '/root/a' })],
  ['is followed by a prompt', said('And?')],
])('keeps a turn open until its subagent %s', async (_name, record) => {
  const { reader, path } = rollout(header(), ...launch({ model: 'gpt' }));
  const viewer = follow(reader, ID);
  await viewer.settle();
  expect(viewer.entries[2]).toMatchObject({ text: 'It runs', endsTurn: false });
  appendFileSync(path, lines(record));
  await viewer.settle();
  expect(viewer.entries[2]).toMatchObject({ text: 'It runs', endsTurn: true });
});

test('does not wait for a subagent in a release that may not record its completion', async () => {
  expect(activityOf(await entriesOf(...launch({})))).toBe('idle');
});
