import { expect, test } from 'vitest';
import { called, memoryStore, said } from './memory-store.ts';

const at = (second) => new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString();
const asked = { ...said('Fix it'), id: 'p', timestamp: at(1) };
const replied = (text, fields = {}) => ({ id: text, role: 'assistant', text, tools: [], timestamp: at(2), ...fields });
const noticed = (kind, fields = {}) => ({ id: kind, role: 'notice', kind, text: 'Ours', timestamp: at(3), ...fields });
const calling = (call) => ({ ...called('a', { status: 'pending', ...call }), timestamp: at(2) });
const cardOf = async (entries, options = {}) =>
  (await memoryStore(entries, options).reader.session('s', { latest: true })).latest;
const turn = { turn: 'p', prompt: 'Fix it' };

test.for([
  ['nothing', [], { activity: 'idle' }],
  ['a prompt', [asked], { activity: 'working', since: at(1), ...turn }],
  [
    'a call under way',
    [asked, replied('Looking', { endsTurn: false }), calling({ title: 'npm test' })],
    { activity: 'working', since: at(1), text: 'npm test', ...turn },
  ],
  [
    'a call that has ended',
    [asked, replied('Looking', { endsTurn: false }), calling({ title: 'npm test', status: 'ok' })],
    { activity: 'working', since: at(1), text: 'Looking', ...turn },
  ],
  [
    'a question',
    [asked, calling({ kind: 'question', title: 'Ask', questions: [{ question: 'Which?', options: [] }] })],
    { activity: 'waiting', waitingFor: 'question', since: at(2), text: 'Which?', ...turn },
  ],
  [
    'a plan',
    [asked, calling({ kind: 'plan', proposal: true, title: 'The plan' })],
    { activity: 'waiting', waitingFor: 'plan', since: at(2), text: 'The plan', ...turn },
  ],
  ['a reply', [asked, replied('Done')], { activity: 'idle', outcome: 'finished', since: at(2), text: 'Done', ...turn }],
  [
    'a command after a failure',
    [asked, noticed('error'), noticed('command', { endsTurn: true, timestamp: at(9) })],
    { activity: 'idle', outcome: 'failed', since: at(3), ...turn },
  ],
  [
    'an error that is being retried',
    [asked, noticed('error', { endsTurn: false })],
    { activity: 'working', since: at(1), ...turn },
  ],
  ['Esc', [asked, noticed('interrupted')], { activity: 'idle', outcome: 'interrupted', since: at(3), ...turn }],
  [
    'a call that was cut short',
    [asked, calling({ status: 'interrupted' })],
    { activity: 'idle', outcome: 'interrupted', since: at(2), ...turn },
  ],
  [
    'a prompt that was never answered',
    [{ ...asked, endsTurn: true }],
    { activity: 'idle', outcome: 'interrupted', since: at(1), ...turn },
  ],
  ['a clear', [asked, replied('Done'), noticed('clear')], { activity: 'idle' }],
  ['a second prompt', [said('First'), replied('Old'), asked], { activity: 'working', since: at(1), ...turn }],
])('makes a card of %s', async ([, entries, card]) => {
  expect(await cardOf(entries)).toStrictEqual(card);
});

test('gives the model and context of the last request, until a compaction', async () => {
  const usage = { input: 10, cacheRead: 200, cacheWrite: 30, output: 7 };
  const entries = [said('First'), replied('Old', { model: 'm1', usage, contextWindow: 1000 }), asked];
  expect(await cardOf(entries)).toMatchObject({ model: 'm1', context: { used: 240, window: 1000 } });
  expect(await cardOf([...entries, noticed('compaction')])).not.toHaveProperty('context');
});

test('redacts a text before it is cut to one line', async () => {
  const text = `${'a\n'.repeat(95)}secret-0123456789`;
  const redact = (whole) => whole.replace(/secret-\d{10}/, '***');
  const card = await cardOf([{ ...asked, text }, replied('r', { text })], { redact });
  expect([card.prompt, card.text]).toEqual(Array(2).fill(`${'a '.repeat(95)}***`));
});

test('reads the last turn and one response more, and no more than latestBytes', async () => {
  const history = Array.from({ length: 500 }, (_, index) => [said(`p${index}`), replied(`r${index}`)]).flat();
  const short = memoryStore([...history, asked, replied('Done')]);
  await short.reader.session('s', { latest: true });
  expect(short.store.read).toBe(3);

  const steps = Array.from({ length: 500 }, (_, index) => called(`a${index}`, {}));
  const long = memoryStore([asked, ...steps], { bounds: { latestBytes: 1000 } });
  expect((await long.reader.session('s', { latest: true })).latest).toStrictEqual({ activity: 'working' });
  expect(long.store.read).toBe(10);
});
