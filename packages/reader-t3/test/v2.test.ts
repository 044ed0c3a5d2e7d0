import { follow } from '@turntail/testing';
import { expect, test } from 'vitest';
import { store } from './hand-written.ts';

test("shows a fork its sources' runs up to the fork, even one that was rolled back since", async () => {
  const { reader, thread, run, prompt, texts } = store();
  thread('b', { forkedFrom: { runId: 'a3' } }, { deleted_at: '2026-03' });
  thread('c', { forkedFrom: { runId: 'b1' } });
  for (const id of ['a1', 'a2', 'a3', 'a4', 'b1', 'b2', 'c1']) prompt(id);
  run('a2', 'rolled_back');
  run('a3', 'rolled_back', '2026-03');
  expect([await texts('a'), await texts('c')]).toEqual([
    ['a1', 'a4'],
    ['a1', 'a3', 'b1', 'c1'],
  ]);
  const viewer = follow(reader, 'c');
  await viewer.settle();
  prompt('c2');
  await viewer.settle();
  expect(viewer.updates.at(-1)).toMatchObject({ type: 'change', append: [{ text: 'c2' }] });
});

test.each(['z1', 'a1'])('calls a fork unverified whose source run %s is missing or its own', async (runId) => {
  const { reader, thread, prompt } = store();
  thread('a', { forkedFrom: { runId } });
  prompt('a1');
  expect(await reader.page('a')).toMatchObject({ entries: [{ text: 'a1' }], branch: 'unverified' });
});

test('follows a queued prompt into the conversation, and a rollback out of it, by its run alone', async () => {
  const { reader, run, prompt } = store();
  prompt('a1');
  prompt('a2', 'queued', 'queued_turn');
  const viewer = follow(reader, 'a');
  for (const [status, shown] of [
    ['queued', 1],
    ['running', 2],
    ['rolled_back', 1],
  ]) {
    run('a2', status);
    await viewer.settle();
    expect(viewer.entries).toHaveLength(shown);
  }
});

test('marks a failed run in our own words, and stops its calls', async () => {
  const { item, prompt, entries } = store();
  prompt('a1', 'failed');
  item('a1', 'command_execution', { input: 'sleep 9' }, 'running');
  item('a1', 'error', { failure: { message: 'Hidden' } });
  expect(await entries()).toMatchObject([
    {},
    { tools: [{ status: 'interrupted' }] },
    { text: 'The model request failed' },
  ]);
});

test('gives questions, plans, searches and subagents, whose threads are listed only on request', async () => {
  const { reader, thread, run, item, entries } = store();
  thread('s', { lineage: { parentThreadId: 'a', relationshipToParent: 'subagent' }, worktreePath: '/tree' });
  run('a1');
  item('a1', 'user_input_request', {
    questions: [{ id: 'q', question: 'Which?' }],
    questionAnswer: { answers: { q: 'A' } },
  });
  item('a1', 'todo_list', { steps: [{ text: 'Test', status: 'running' }] });
  item('a1', 'file_search', { pattern: 'vat', results: [{ fileName: 'tax.js' }] });
  item('a1', 'subagent', { prompt: 'Look', childThreadId: 's' });
  expect((await entries()).flatMap(({ tools }) => tools)).toMatchObject([
    { kind: 'question', questions: [{ answer: 'A' }] },
    { kind: 'plan', plan: [{ text: 'Test', status: 'active' }] },
    { kind: 'search', title: 'vat', output: 'tax.js' },
    { kind: 'agent', subagent: 's' },
  ]);
  expect((await reader.sessions()).sessions).toMatchObject([{ id: 'a' }]);
  expect((await reader.sessions({ subagents: true })).sessions).toMatchObject([
    { id: 's', parent: 'a', cwd: '/tree' },
    {},
  ]);
});

test('gives reasoning on request, and a summary never', async () => {
  const { item, entries } = store({ reasoning: true });
  item('a1', 'reasoning', { text: 'Hm' });
  item('a1', 'handoff', { text: 'Hidden' });
  expect(await entries()).toMatchObject([{ text: '', reasoning: 'Hm' }]);
});

test('dates a thread by its last item, and not by a later rename', async () => {
  const { reader, thread, put } = store();
  thread('a', {}, { updated_at: '2026-09-01T00:00:00.000Z' });
  const updated_at = '2026-03-01T00:00:00.000Z';
  put('orchestration_v2_projection_turn_items', { turn_item_id: 'i', thread_id: 'a', ordinal: 1, updated_at });
  expect((await reader.sessions()).sessions).toMatchObject([{ id: 'a', updatedAt: updated_at }]);
});

test.each([
  ['waiting', null, 'waiting'],
  ['completed', null, 'working'],
  ['waiting', '2026-01', 'working'],
])('shows on the card a request for approval that is %s, in a run completed at %s', async (status, at, activity) => {
  const { reader, run, item, prompt } = store();
  prompt('a1');
  run('a1', 'running', at);
  item('a1', 'approval_request', {}, status);
  expect((await reader.session('a', { latest: true })).latest.activity).toBe(activity);
});
