import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readAll, tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { spend } from '../../usage/src/index.ts';
import { ohMyOpenCode, ohMyPi, pi } from '../src/index.ts';

const header = (version) => ({
  type: 'session',
  version,
  id: 'my_id',
  timestamp: '2026-01-01T00:00:00.000Z',
  cwd: '/shop',
});
const said = (role, content, fields = {}) => ({ type: 'message', message: { role, content, ...fields } });
const chained = (records) =>
  records.map((record, index) => ({ ...record, id: `e${index}`, parentId: index ? `e${index - 1}` : null }));
const bash = (id) => [{ type: 'toolCall', id, name: 'bash', arguments: { command: 'ls' } }];

function store(records, folder = '.pi/agent/sessions/--shop--') {
  const home = tempHome();
  const path = join(home, folder, '2026-01-01T00-00-00-000Z_my_id.jsonl');
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    path,
    records.map((record) => `${typeof record === 'string' ? record : JSON.stringify(record)}\n`).join(''),
  );
  const reader = pi({ home });
  return { home, reader, entries: () => readAll(reader, 'my_id', { limit: 1 }) };
}
const entriesOf = (records) => store([header(3), ...chained(records)]).entries();

test('reads version 1, naming entries by their offsets', async () => {
  const records = [header(), said('user', 'Hi'), said('assistant', 'Hello')];
  expect(await store(records).entries()).toMatchObject([
    { id: `@${JSON.stringify(records[0]).length + 1}`, text: 'Hi' },
    { text: 'Hello' },
  ]);
});

test("reads version 2, and hides its hooks' messages", async () => {
  const records = [
    header(2),
    ...chained([said('user', 'Hi'), said('hookMessage', 'INJECTED'), said('assistant', 'Hello')]),
  ];
  expect(await store(records).entries()).toMatchObject([{ text: 'Hi' }, { text: 'Hello' }]);
});

test('refuses a version that it does not know, and lists it as such', async () => {
  const { reader, entries } = store([header(4)]);
  await expect(entries()).rejects.toMatchObject({
    code: 'unsupported_format',
    message: expect.stringContaining('version 4'),
  });
  expect((await reader.sessions()).sessions).toMatchObject([{ id: 'my_id', problem: 'unsupported_format' }]);
});

test('loses only the header when that is damaged', async () => {
  expect(await store(['{"type":"sess', ...chained([said('user', 'Hi')])]).entries()).toMatchObject([{ text: 'Hi' }]);
});

test.each([
  ['<skill name="tax" location="/s.md">\nBODY\n</skill>\n\nfor Spain', '/skill:tax for Spain'],
  ['<skill name="tax" location="/s.md">\nBODY\n</skill>', '/skill:tax'],
  ['<skill name="tax" location="/s.md">\nEnd with\n</skill>\n\nBODY\n</skill>', '/skill:tax'],
  ['What is a <skill name="x">?', 'What is a <skill name="x">?'],
])('gives the skill prompt %j as typed, also as a title', async (stored, typed) => {
  const { reader, entries } = store([header(3), ...chained([said('user', stored)])]);
  expect([(await entries())[0].text, (await reader.session('my_id')).title]).toEqual([typed, typed]);
});

test('gives shell escapes as notices, with their output', async () => {
  const escapes = [false, true].map((excludeFromContext) =>
    said('bashExecution', undefined, { command: 'ls', output: 'OUT', excludeFromContext }),
  );
  expect(await entriesOf(escapes)).toEqual([
    { id: 'e0', role: 'notice', kind: 'command', text: '!ls', output: 'OUT', endsTurn: true },
    { id: 'e1', role: 'notice', kind: 'command', text: '!!ls', output: 'OUT', endsTurn: true },
  ]);
});

test('pairs a result with the nearest earlier call of its id', async () => {
  const answer = (text) => said('toolResult', text, { toolCallId: 'same' });
  const call = said('assistant', bash('same'));
  const entries = await entriesOf([call, answer('first'), call, answer('second'), call]);
  expect(entries.map(({ tools }) => tools[0].output ?? tools[0].status)).toEqual(['first', 'second', 'pending']);
});

test('says that a response was stopped, and that its calls never ran', async () => {
  expect(await entriesOf([said('assistant', bash('c'), { stopReason: 'aborted', errorMessage: 'RAW' })])).toMatchObject(
    [{ tools: [{ status: 'interrupted' }] }, { kind: 'interrupted', text: 'Interrupted' }],
  );
});

test('takes the last name as the title, and an empty one as none', async () => {
  const titled = async (...names) => {
    const records = chained([said('user', 'Hi'), ...names.map((name) => ({ type: 'session_info', name }))]);
    return (await store([header(3), ...records]).reader.session('my_id')).title;
  };
  expect([await titled('One', 'Two'), await titled('One', '')]).toEqual(['Two', 'Hi']);
});

test('finds a name in the middle of a long file', async () => {
  const long = said('user', 'x'.repeat(1_200_000));
  const records = chained([said('user', 'Hi'), long, { type: 'session_info', name: 'Named' }, long]);
  expect((await store([header(3), ...records]).reader.session('my_id')).title).toBe('Named');
});

test('finds a flat folder that a variable or the settings name', async () => {
  const { home } = store([header(3)], 'flat');
  const found = async (env) => (await pi({ home, env }).sessions({ cwd: '/shop' })).sessions.length;
  expect([await found({}), await found({ PI_CODING_AGENT_SESSION_DIR: join(home, 'flat') })]).toEqual([0, 1]);
  mkdirSync(join(home, '.pi/agent'), { recursive: true });
  writeFileSync(join(home, '.pi/agent/settings.json'), JSON.stringify({ sessionDir: '~/flat' }));
  expect(await found({})).toBe(1);
});

test.each([
  ['.pi/agent', pi],
  ['.omp/agent', ohMyPi],
  ['.omo/agent', ohMyOpenCode],
])('names damaged settings in %s only if they may name a folder', async (agent, reader) => {
  const home = tempHome();
  const path = join(home, agent, 'settings.json');
  mkdirSync(dirname(path), { recursive: true });
  async function problemsWith(text, options = {}) {
    writeFileSync(path, text);
    utimesSync(path, 1, 1);
    const made = reader({ home, ...options });
    const { problems } = await made.sessions();
    expect((await spend(made)).problems.map(({ code }) => code)).toEqual(problems.map(({ code }) => code));
    return problems;
  }
  const damaged = '{"sessionDir": "~/flat",}';
  expect(await problemsWith(damaged)).toMatchObject([
    { code: 'corrupt', sideFile: 'settings.json', message: expect.stringContaining('give that folder in roots') },
  ]);
  expect(await problemsWith(damaged, { roots: [join(home, 'flat')] })).toEqual([]);
  for (const text of ['', '{"theme": "dark",}', '\uFEFF{"sessionDir": "~/flat"}', '{"sessionDir": "relative"}']) {
    expect(await problemsWith(text)).toEqual([]);
  }
});
