import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readAll } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { ohMyOpenCode, ohMyPi, pi } from '../src/index.ts';
import { lines, relativeStore, say } from './relatives-store.ts';

const [PI, OMP, OMO] = [
  [pi, '.pi/agent'],
  [ohMyPi, '.omp/agent'],
  [ohMyOpenCode, '.omo/agent'],
];

function store([create, folder], records, { header, ...options } = {}) {
  const made = relativeStore(folder, records, { header });
  return { ...made, reader: create({ home: made.home, ...options }) };
}

/** A call, and its result unless it is pending. */
const exchange = (name, input, result?) => [
  say('assistant', [{ type: 'toolCall', id: 'c', name, arguments: input }]),
  ...(result ? [say('toolResult', 'Output', { toolCallId: 'c', ...result })] : []),
];
const callOf = async (agent, ...call) => (await readAll(store(agent, exchange(...call)).reader, 's'))[0].tools[0];

function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

describe('changes', () => {
  const texts = { oldText: 'old', newText: 'new' };
  const input = { path: 'a.js', edits: [texts] };
  const fromInput = { path: '/shop/a.js', op: 'update', diff: '@@ -1,1 +1,1 @@\n-old\n+new\n', numbered: false };

  test.each([
    [PI, input],
    [PI, { path: '@a.js', ...texts }],
    [PI, { path: 'a.js', edits: JSON.stringify([texts]) }],
    [PI, { path: 'a.js', edits: texts }],
    [OMP, { path: 'a.js', old_string: 'old', new_string: 'new' }],
    [OMP, { path: 'a.js', edits: [{ op: 'update', diff: '@@\n-old\n+new' }] }],
    [OMP, { input: '*** Begin Patch\n*** Update File: a.js\n@@\n-old\n+new\n*** End Patch' }],
  ])('come from the input of a pending edit: %#', async (agent, asked) => {
    expect((await callOf(agent, 'edit', asked)).changes).toMatchObject([fromInput]);
  });

  test('come from the stored patch, and from the input if that is damaged or the call failed', async () => {
    const diff = '@@ -7,2 +7,2 @@\n \ta\n-old\n\\ No newline at end of file\n+new\n\\ No newline at end of file\n';
    const patch = `--- a.js\n+++ a.js\n${diff}`;
    const changesBy = async (result) => (await callOf(PI, 'edit', input, result)).changes;
    expect(await changesBy({ details: { patch } })).toMatchObject([{ diff, numbered: true, added: 1, removed: 1 }]);
    expect(await changesBy({ details: { patch: patch.slice(0, 40) } })).toMatchObject([fromInput]);
    expect(await changesBy({ isError: true, details: { patch } })).toMatchObject([fromInput]);
  });

  test.each([
    [PI, '    ...\n  8 a\n- 9 old\n+ 9 new\n+10 \n 10 b\n    ...\n 20 c\n-21 d\n 22 e'],
    [OMP, ' 1|function f() {\n 2|...\n 8|a\n-9|old\n+9|new\n+10|\n 10|b\n\n 20|c\n-21|d\n 22|e'],
  ])('come from the diff that was shown, where there is no patch: %#', async (agent, diff) => {
    expect((await callOf(agent, 'edit', input, { details: { diff } })).changes).toMatchObject([
      { diff: '@@ -8,3 +8,4 @@\n a\n-old\n+new\n+\n b\n@@ -20,3 +21,2 @@\n c\n-d\n e\n', numbered: true },
    ]);
  });

  test('are not numbered if a shown diff changes the last line, whose ending it does not show', async () => {
    const { changes } = await callOf(PI, 'edit', input, { details: { diff: '-9 old\n+9 new' } });
    expect(changes).toMatchObject([fromInput]);
  });

  test('of a write are its content, unless it goes to an address', async () => {
    const { changes } = await callOf(PI, 'write', { path: 'a.js', content: 'a\n' }, {});
    expect(changes).toMatchObject([{ path: '/shop/a.js', op: 'add', added: 1 }]);
    expect((await callOf(OMP, 'write', { path: 'xd://lsp', content: '{}' }, {})).changes).toBeUndefined();
  });

  test("of Oh My Pi's hashline patch are its files at first, and then what happened to each", async () => {
    const asked = { input: '*** Begin Patch\n[a.js#1A2B]\nMV b.js\n[c.js#00ff]\nREM\n*** End Patch' };
    expect((await callOf(OMP, 'edit', asked)).changes.map(({ path }) => path)).toEqual(['/shop/a.js', '/shop/c.js']);
    const perFileResults = [
      { path: '/shop/b.js', sourcePath: '/shop/a.js', oldText: 'far\n1\n2\n3\nold', newText: 'far\n1\n2\n3\nold\n' },
      { path: '/shop/c.js', op: 'delete' },
    ];
    const diff = '@@ -2,4 +2,4 @@\n 1\n 2\n 3\n-old\n\\ No newline at end of file\n+old\n';
    expect((await callOf(OMP, 'edit', asked, { details: { perFileResults } })).changes).toEqual([
      { path: '/shop/a.js', op: 'move', to: '/shop/b.js', diff, numbered: true, added: 1, removed: 1 },
      { path: '/shop/c.js', op: 'delete' },
    ]);
  });
});

test.each([
  [PI, { isError: true, content: 'No\n\nCommand exited with code 2', durationMs: 40 }, [2, 40]],
  [PI, { content: 'Command exited with code 2' }, [undefined, undefined]],
  [OMP, { isError: true, details: { exitCode: 3, wallTimeMs: 470.4 } }, [3, 470]],
  [OMP, { details: { wallTimeMs: 5, async: { type: 'bash' } } }, [undefined, undefined]],
  [OMO, { isError: true, content: 'Command exited with code 1\n<system-reminder>x</system-reminder>' }, [1, undefined]],
])('gives the exit code and duration that are recorded: %#', async (agent, result, expected) => {
  const { exitCode, durationMs } = await callOf(agent, 'bash', {}, result);
  expect([exitCode, durationMs]).toEqual(expected);
});

test.each([
  [{ errorMessage: '429: {"message":"slow down"}' }, 'rate_limit'],
  [{ errorMessage: "400: This model's maximum context length is 200000 tokens" }, 'context'],
  [{ errorMessage: 'No', errorStatus: 401 }, 'auth'],
  [{}, undefined],
])('names the cause of %j', async (fields, reason) => {
  const entries = await readAll(store(PI, [say('assistant', [], { stopReason: 'error', ...fields })]).reader, 's');
  expect(entries.map((entry) => [entry.text, entry.reason])).toEqual([['The model request failed', reason]]);
});

test('gives a shell escape its output, and marks outputs that Pi cut', async () => {
  const ran = say('bashExecution', undefined, { command: 'ls', output: 'a\n', truncated: true });
  const cut = exchange('bash', {}, { details: { fullOutputPath: '/tmp/pi-bash-1.log' } });
  expect(await readAll(store(PI, [ran, ...cut]).reader, 's')).toMatchObject([
    { text: '!ls', output: 'a\n', omitted: ['output'] },
    { tools: [{ output: 'Output', omitted: ['output'] }] },
  ]);
});

test.each([
  ['0', { text: 'All of it' }],
  ['1', { text: 'Output', partial: true }],
  ['../0', { text: 'Output', partial: true }],
])("reads Oh My Pi's artifact %s only from the session's folder", async (artifactId, expected) => {
  const { reader, path } = store(OMP, exchange('bash', {}, { details: { meta: { truncation: { artifactId } } } }));
  for (const folder of [path.replace('.jsonl', ''), dirname(path)]) put(join(folder, '0.bash.log'), 'All of it');
  expect(await reader.text('s', { entry: 'r0', tool: 'c' })).toMatchObject(expected);
});

test("gives images from records and from Oh My Pi's blobs, and marks one that is gone", async () => {
  const content = ['AQID', `blob:sha256:${'a'.repeat(64)}`, `blob:sha256:${'b'.repeat(64)}`].map((data) => ({
    type: 'image',
    data,
    mimeType: 'image/png',
  }));
  const { reader, home } = store(OMP, [say('user', content), ...exchange('read', {}, { content })], { images: true });
  put(join(home, '.omp/agent/blobs', 'a'.repeat(64)), Buffer.from([4, 5]));
  const listed = { images: [{ mediaType: 'image/png', bytes: 3 }, { bytes: 2 }], omitted: ['image'] };
  expect(await readAll(reader, 's')).toMatchObject([listed, { tools: [listed] }]);
  expect([...(await reader.image('s', { entry: 'r0', index: 0 })).data]).toEqual([1, 2, 3]);
  expect([...(await reader.image('s', { entry: 'r1', tool: 'c', index: 1 })).data]).toEqual([4, 5]);
});

test.each([
  [PI, { todos: [{ id: 1, text: 'Count', done: true }], nextId: 2 }],
  [OMP, { phases: [{ tasks: [{ content: 'Count', status: 'completed' }] }] }],
])('finds the current plan far back: %#', async (agent, details) => {
  const work = Array.from({ length: 40 }, () => exchange('bash', {}, { content: 'x'.repeat(20_000) })).flat();
  const { reader } = store(agent, [...exchange('todo', {}, { details }), ...work]);
  expect((await reader.page('s', { limit: 1 })).plan).toEqual([{ text: 'Count', status: 'done' }]);
});

test('gives the options of a question their descriptions, and a multi-select its choices', async () => {
  const options = [{ label: 'DHL', description: 'Fast' }, { label: 'UPS' }];
  const input = { questions: [{ question: 'Which?', multi: true, options }] };
  expect((await callOf(OMP, 'ask', input, { details: { selectedOptions: ['UPS'] } })).questions).toEqual([
    { question: 'Which?', options: ['DHL', 'UPS'], descriptions: ['Fast', ''], answer: 'UPS', chosen: ['UPS'] },
  ]);
});

test.each([
  [PI, 'C:\\pi\\2026-01-01T00-00-00-000Z_a_b.jsonl', 'a_b'],
  [PI, '/notes/chosen.jsonl', undefined],
  [OMP, '01a2ac98', '01a2ac98'],
])('says what a session was forked from: %#', async (agent, parentSession, forkedFrom) => {
  const { reader } = store(agent, [say('user', 'Hi')], { header: { parentSession } });
  expect((await reader.session('s')).forkedFrom).toBe(forkedFrom);
});

test("lists Oh My Pi's subagent under its parent, with its kind and as no fork", async () => {
  const { reader, path } = store(OMP, [say('user', 'Hi')]);
  const header = { type: 'session', id: 'x', timestamp: '2026-01-01T00:00:00.000Z', parentSession: path };
  put(join(path.replace('.jsonl', ''), 'Scout.jsonl'), lines([header, { type: 'session_init', agent: 'explore' }]));
  const { sessions } = await reader.sessions({ parent: 's' });
  expect(sessions.map(({ id, agent, forkedFrom }) => [id, agent, forkedFrom])).toEqual([
    ['s:Scout', 'explore', undefined],
  ]);
});

test.each([
  [PI, ['pi', '--session']],
  [OMP, ['omp', '--resume']],
  [OMO, ['omo', '--session']],
  [
    [ohMyOpenCode, '.senpi/agent'],
    ['senpi', '--session'],
  ],
])('gives the command that resumes a session: %#', async (agent, command) => {
  const { reader, path } = store(agent, [say('user', 'Hi')]);
  expect((await reader.locate('s')).resume).toEqual({ argv: [...command, path], cwd: '/shop' });
});
