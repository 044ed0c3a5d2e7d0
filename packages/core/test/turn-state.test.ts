import { expect, test } from 'vitest';
import { openToFork } from '../src/fork/fork.ts';
import { activityOf, turns } from '../src/index.ts';
import { memoryStore, said } from './memory-store.ts';

const call = (status, more) => ({ id: 'c', name: 'tool', kind: 'other', title: '', input: null, status, ...more });
const reply = (more) => ({ id: 'r', role: 'assistant', text: 'Words', tools: [], ...more });
const notice = (kind, more) => ({ id: 'n', role: 'notice', kind, text: '', ...more });
const asked = said('prompt');

test.for([
  ['a prompt', [asked], 'working'],
  ['a finished shell escape', [{ ...asked, endsTurn: true }], 'idle'],
  ['a reply with no mark', [asked, reply()], 'idle'],
  ['a reply that precedes a call', [asked, reply({ endsTurn: false })], 'working'],
  ['a call that has ended', [asked, reply({ tools: [call('ok')] })], 'working'],
  ['a refusal that ended the turn', [asked, reply({ tools: [call('denied')], endsTurn: true })], 'idle'],
  ['a stopped call', [asked, reply({ tools: [call('interrupted')] })], 'idle'],
  ['a question', [asked, reply({ tools: [call('pending', { kind: 'question' })], endsTurn: false })], 'waiting'],
  ['a plan for approval', [asked, reply({ tools: [call('pending', { kind: 'plan', proposal: true })] })], 'waiting'],
  ['a todo list being written', [asked, reply({ tools: [call('pending', { kind: 'plan' })] })], 'working'],
  ['an error', [asked, reply({ endsTurn: false }), notice('error')], 'idle'],
  ['an error that is being retried', [asked, notice('error', { endsTurn: false })], 'working'],
  ['a stop', [asked, reply({ endsTurn: false }), notice('interrupted')], 'idle'],
  ['a compaction inside a turn', [asked, reply({ endsTurn: false }), notice('compaction')], 'working'],
  ['a command after a turn', [asked, reply({ endsTurn: true }), notice('command')], 'idle'],
])('activity, completeness and the fork check agree after %s', async ([, entries, activity]) => {
  const { reader } = memoryStore(entries);
  const isOver = activity === 'idle';
  expect(activityOf((await reader.page('s')).entries)).toBe(activity);
  expect((await turns(reader, 's')).turns).toMatchObject([{ complete: isOver }]);
  const [forking] = await Promise.allSettled([openToFork('memory', reader, 's', 'prompt')]);
  expect(forking.reason?.code).toBe(isOver ? undefined : 'invalid_argument');
});

test('a turn that another prompt follows is complete, whatever its last mark', async () => {
  const { reader } = memoryStore([asked, reply({ endsTurn: false }), said('next')]);
  expect((await turns(reader, 's')).turns.map(({ complete }) => complete)).toEqual([true, false]);
});
