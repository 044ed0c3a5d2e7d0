import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { byTurn, filesIn, follow, plainTurns, readAll, stage, tempHome, testReader } from '@turntail/testing';
import { ohMyPiWriter, titleSlot } from '@turntail/writers/pi-relatives';
import { expect, test } from 'vitest';
import { ohMyPi } from '../src/index.ts';
import { lines, relativeStore, say } from './relatives-store.ts';

const subject = { reader: ohMyPi, writer: ohMyPiWriter, runs: 10 };
const fixtures = new URL('../../../fixtures/omp/', import.meta.url);
testReader({ ...subject, fixtures });

function store(records, options = { first: [titleSlot('')] }) {
  const written = relativeStore('.omp/agent', records, options);
  return { ...written, reader: ohMyPi({ home: written.home }) };
}

async function recorded(name) {
  const reader = ohMyPi({ home: tempHome(fileURLToPath(new URL(`${name}/home`, fixtures))) });
  const [{ id }] = (await reader.sessions()).sessions;
  return { reader, id, calls: byTurn(await readAll(reader, id)).flatMap(({ tools }) => tools) };
}

test.each([
  ['grows', '[Superseded by a newer read of this file]'],
  ['shrinks', ''],
])('keeps a page turner in place and viewers right when the file is replaced and %s', async (_, pruned) => {
  const { id, home, reader } = stage(subject, plainTurns(6));
  const [path] = filesIn(home);
  const viewer = follow(reader(), id);
  await viewer.settle();
  let turn = 0;
  const prune = () => {
    writeFileSync(`${path}.tmp`, readFileSync(path, 'utf8').replace(`Output ${++turn}`, pruned));
    renameSync(`${path}.tmp`, path);
  };
  const before = await readAll(reader(), id);
  const paged = await readAll(reader(), id, { limit: 4, between: prune });
  expect(paged.map((entry) => entry.id)).toEqual(before.map((entry) => entry.id));
  await viewer.settle();
  expect(viewer.entries[1].tools[0].output ?? '').toBe(pruned);
});

test('takes the title from the slot, and from the header only where there is none', async () => {
  const header = { title: 'Stale' };
  const older = { type: 'title_change', title: 'Older', timestamp: '2025-01-01T00:00:00.000Z' };
  const titleOf = async (first, ...more) =>
    (await store([say('user', 'Go'), ...more], { first, header }).reader.session('s')).title;
  expect([await titleOf([titleSlot('Now')], older), await titleOf([titleSlot('')]), await titleOf([])]).toEqual([
    'Now',
    'Go',
    'Stale',
  ]);
});

test('sends a rename to a viewer', async () => {
  const { reader, path, append } = store([say('user', 'Go'), say('assistant', 'x'.repeat(400))]);
  const viewer = follow(reader, 's');
  await viewer.settle();
  const timestamp = '2026-02-01T00:00:00.000Z';
  writeFileSync(path, lines([titleSlot('Sale', timestamp)]), { flag: 'r+' });
  append({ type: 'title_change', title: 'Sale', timestamp });
  await viewer.until(() => viewer.updates.at(-1).session?.title === 'Sale');
  expect(viewer.updates.at(-1).type).toBe('change');
});

test('shows what people typed, and nothing that the agent wrote in their name', async () => {
  const custom = (customType, content, more) => ({ type: 'custom_message', customType, content, ...more });
  const { reader } = store([
    say('user', 'SECRET', { synthetic: true }),
    say('user', 'SECRET', { attribution: 'agent' }),
    custom('skill-prompt', 'SECRET', { attribution: 'agent', details: { name: 'SECRET' } }),
    custom('skill-prompt', 'SECRET', { attribution: 'user', details: { name: 'tax', args: 'now' } }),
    { type: 'reset_boundary' },
    custom('collab-prompt', 'From a guest'),
  ]);
  const texts = (await readAll(reader, 's')).map(({ text }) => text);
  expect(texts).toEqual(['/skill:tax now', 'Conversation cleared', 'From a guest']);
  expect((await reader.session('s')).title).toBe('/skill:tax now');
});

test.each(['subagent', 'subagent-background'])('links the call in %s to a session that can be read', async (name) => {
  const { reader, id, calls } = await recorded(name);
  const { sessions } = await reader.sessions({ subagents: true });
  expect(sessions.find(({ parent }) => parent === id)).toMatchObject({ id: calls[0].subagent, title: 'Scout' });
  expect(byTurn(await readAll(reader, calls[0].subagent))[0].prompt).toContain('Count the');
  expect(calls[0].output ?? '').not.toContain('Spawned agent');
});

test('reads questions, plans and refusals', async () => {
  const questions = [{ question: 'Which currency?', options: ['Euro', 'Yen'], answer: 'Euro' }];
  expect((await recorded('question')).calls).toMatchObject([{ kind: 'question', questions }]);
  expect((await recorded('plan')).calls[1].plan).toEqual([
    { text: 'Add tax', status: 'done' },
    { text: 'Add tests', status: 'active' },
  ]);
  expect((await recorded('denied')).calls[0].status).toBe('denied');
});

test('gives each of several questions its own answer', async () => {
  const questions = [{ question: 'A?' }, { question: 'B?' }, { question: 'C?' }];
  const results = [{ selectedOptions: ['x', 'y'] }, { selectedOptions: [], customInput: 'z' }, { selectedOptions: [] }];
  const { reader } = store([
    say('assistant', [{ type: 'toolCall', id: 'c', name: 'ask', arguments: { questions } }]),
    say('toolResult', 'Answered', { toolCallId: 'c', details: { results } }),
  ]);
  const [{ tools }] = await readAll(reader, 's');
  expect(tools[0].questions.map(({ answer }) => answer)).toEqual(['x, y', 'z', undefined]);
});

test.each([
  [{ OMP_PROFILE: 'work' }, ['/h/.omp/profiles/work/agent/sessions', '/h/.omp/profiles/work/agent/blobs']],
  [
    { PI_CONFIG_DIR: '.x', XDG_DATA_HOME: '/d' },
    ['/d/omp/sessions', '/h/.x/agent/sessions', '/d/omp/blobs', '/h/.x/agent/blobs'],
  ],
  [{ PI_CODING_AGENT_DIR: '~/a', PI_CODING_AGENT_SESSION_DIR: '/s' }, ['/s', '/h/a/sessions', '/h/a/blobs']],
])('follows the environment %o', (env, roots) => {
  expect(ohMyPi({ home: '/h', env }).source.roots).toEqual(roots);
});
