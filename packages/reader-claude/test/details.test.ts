import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { follow, readAll, tempHome } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { claude } from '../src/index.ts';
import { assistant, call, ID, link, result, store, user } from './store.ts';

async function callOf(name, input, block, toolUseResult?) {
  const { reader } = store([user('u', null), call('c', 'u', name, input), result('r', 'c', block, { toolUseResult })]);
  return (await readAll(reader, ID))[1].tools[0];
}

/** Writes a file in the session's own folder. */
function putBeside(path, name, content) {
  const file = join(path.replace('.jsonl', ''), name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

test.each([
  ['Bash', { is_error: true, content: 'Exit code 127\nnot found' }, undefined, 127],
  ['Bash', { is_error: true, content: 'Timed out\nExit code 2' }, undefined, undefined],
  ['Bash', { content: 'Exit code 3' }, { stdout: 'Exit code 3' }, undefined],
  ['Bash', {}, { kind: 'completed', exitCode: 0 }, 0],
  ['TaskOutput', { content: '<status>failed</status>\n\n<exit_code>2</exit_code>' }, undefined, 2],
  ['TaskOutput', { content: '<status>running</status>\n<output><exit_code>2</exit_code></output>' }, {}, undefined],
])('gives an exit code only where one is recorded: %s %j', async (name, block, stored, exitCode) => {
  expect((await callOf(name, {}, block, stored)).exitCode).toBe(exitCode);
});

test.each([
  ['Glob', { durationMs: 72 }, 72],
  ['WebSearch', { durationSeconds: 1.5 }, 1500],
  ['Agent', { totalDurationMs: 841 }, 841],
  ['Bash', { stdout: '' }, undefined],
  ['mcp__music__track', { durationMs: 180_000 }, undefined],
])('gives the duration that %s records', async (name, stored, durationMs) => {
  expect((await callOf(name, {}, {}, stored)).durationMs).toBe(durationMs);
});

test.each([
  [{ error: 'rate_limit' }, 'Resets at 5pm', 'rate_limit'],
  [{ error: 'authentication_failed' }, 'Expired', 'auth'],
  [{ error: 'server_error', apiErrorStatus: 529 }, 'API Error', 'overloaded'],
  [{ error: 'invalid_request', apiErrorStatus: 400 }, 'Prompt is too long', 'context'],
  [{ error: 'billing_error' }, 'Credit balance is too low', 'other'],
])('names the cause of %j', async (fields, text, reason) => {
  const failure = { ...assistant('e', 'u', { type: 'text', text }), isApiErrorMessage: true, ...fields };
  const entries = await readAll(store([user('u', null), failure]).reader, ID);
  expect(entries[1]).toMatchObject({ kind: 'error', text: 'The model request failed', reason });
});

test.each([
  ['<bash-stdout>a &lt; b</bash-stdout><bash-stderr>c &amp;lt;</bash-stderr>', 'a < b\nc &lt;'],
  ['<bash-stdout><p>&amp;</p></bash-stdout><bash-stderr></bash-stderr>', '<p>&amp;</p>'],
])('gives a shell escape what it printed: %s', async (stored, output) => {
  const records = [user('u', null, '<bash-input>cat a</bash-input>'), user('o', 'u', stored)];
  for (const reply of [[], [assistant('a', 'o')]]) {
    expect((await readAll(store([...records, ...reply]).reader, ID))[0]).toMatchObject({ text: '!cat a', output });
  }
});

test('gives the options of a question their descriptions, and a multi-select its choices', async () => {
  const options = ['DHL', 'UPS', 'Post'].map((label) => ({ label, description: `Use ${label}` }));
  const input = { questions: [{ question: 'Which?', multiSelect: true, options }] };
  expect((await callOf('AskUserQuestion', input, {}, { answers: { 'Which?': 'DHL, Post' } })).questions).toEqual([
    {
      question: 'Which?',
      options: ['DHL', 'UPS', 'Post'],
      descriptions: ['Use DHL', 'Use UPS', 'Use Post'],
      answer: 'DHL, Post',
      chosen: ['DHL', 'Post'],
    },
  ]);
});

test('lists the images of prompts and results only when asked to', async () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AQID' } };
  const records = [user('u', null, [image]), call('c', 'u', 'Read'), result('r', 'c', { content: [image] })];
  const [prompt, response] = await readAll(store(records).reader, ID);
  expect([prompt.omitted, response.tools[0].omitted, prompt.images]).toEqual([['image'], ['image'], undefined]);

  const { reader } = store(records, { images: true });
  expect((await readAll(reader, ID))[0]).toMatchObject({ images: [{ mediaType: 'image/png', bytes: 3 }] });
  expect([...(await reader.image(ID, { entry: 'c', tool: 'call-c', index: 0 })).data]).toEqual([1, 2, 3]);
});

describe('a spilled output', () => {
  const spilled = (name) => [
    user('u', null),
    call('c', 'u', 'Grep'),
    result('r', 'c', {
      content: `<persisted-output>\nOutput too large (58KB). Full output saved to: ${name}\n\nPreview (first 2KB):\nstart\n...\n</persisted-output>`,
    }),
  ];
  const request = { entry: 'c', tool: 'call-c' };

  test("is found in the top session's folder for a subagent, in a store that came from Windows", async () => {
    const { reader, path, put } = store([user('u', null)]);
    put(`${ID}/subagents/agent-a1`, spilled('C:\\Users\\dev\\tool-results\\b1.txt'));
    putBeside(path, 'tool-results/b1.txt', 'start and end');
    expect((await reader.text('agent-a1', request)).text).toBe('start and end');
  });

  test('is found beside a transcript that the host names by a path outside the roots', async () => {
    const { path } = store(spilled('b1.txt'));
    putBeside(path, 'tool-results/b1.txt', 'start and end');
    expect((await claude({ home: tempHome() }).text({ path }, request)).text).toBe('start and end');
  });

  test.each(['/gone.txt', '../secret.txt', '..', 'hook-1-stdout.txt'])(
    'keeps its preview if it names %s',
    async (name) => {
      const { reader, path } = store(spilled(name));
      for (const file of ['secret.txt', 'tool-results/hook-1-stdout.txt']) putBeside(path, file, 'hidden');
      expect(await reader.text(ID, request)).toMatchObject({ text: 'start', partial: true });
    },
  );

  test('is refused if it is a link out of the folder', async () => {
    const { reader, path } = store(spilled('b1.txt'));
    symlinkSync(path, join(dirname(putBeside(path, 'tool-results/other.txt', '')), 'b1.txt'));
    await expect(reader.text(ID, request)).rejects.toMatchObject({ code: 'access_denied' });
  });
});

test('folds tasks into the current plan, however far back they were made', async () => {
  const records = [user('r0', null)];
  const step = (name, input, block = {}, toolUseResult?) => {
    const [last, at] = [records.at(-1).uuid, records.length];
    records.push(call(`c${at}`, last, name, input), result(`r${at}`, `c${at}`, block, { toolUseResult }));
  };
  const work = () => {
    for (let count = 0; count < 40; count++) step('Bash', {}, { content: 'x'.repeat(20_000) });
  };
  step('TaskCreate', { subject: 'Count' }, {}, { task: { id: '1' } });
  step('TaskCreate', { subject: 'Price' }, { content: 'Task #2 created successfully: Price' });
  step('TaskCreate', { subject: 'Paint' }, {}, { task: { id: '3' } });
  work();
  step('TaskUpdate', { taskId: '1', status: 'completed' });
  step('TaskUpdate', { taskId: '3', status: 'deleted' });
  step('TaskUpdate', { taskId: 2, status: 'in_progress' });
  step('TaskUpdate', { taskId: '2', subject: 'Price mugs' });
  step('TaskUpdate', { taskId: '2', status: 'completed' }, {}, { success: false });
  work();
  expect((await store(records).reader.page(ID, { limit: 1 })).plan).toEqual([
    { text: 'Count', status: 'done' },
    { text: 'Price mugs', status: 'active' },
  ]);
});

describe('a running subagent', () => {
  const launch = ({ path, put }) => {
    const meta = { agentType: 'Explore', description: 'Count the stock', toolUseId: 'call-c' };
    putBeside(path, 'subagents/agent-a1.meta.json', JSON.stringify(meta));
    put(`${ID}/subagents/agent-a1`, [user('s', null, 'Open stock.csv and…', { isSidechain: true })]);
  };

  test('is linked to its call, also in a feed while the transcript is unchanged', async () => {
    const made = store([user('u', null), call('c', 'u', 'Agent', { description: 'Count the stock' })]);
    const viewer = follow(made.reader, ID);
    await viewer.settle();
    expect(viewer.entries[1].tools[0].subagent).toBeUndefined();
    launch(made);
    await viewer.settle();
    expect(viewer.entries[1].tools[0]).toMatchObject({ status: 'pending', subagent: 'agent-a1' });
  });

  test("is listed under its parent with its call, beside an older release's", async () => {
    const made = store([user('u', null)]);
    launch(made);
    made.put('agent-old', [user('s', null, 'Look', { isSidechain: true })]);
    made.put('agent-other', [user('s', null, 'Look', { isSidechain: true, sessionId: 'other' })]);
    const { sessions } = await made.reader.sessions({ parent: ID });
    expect(sessions.sort((a, b) => a.id.localeCompare(b.id))).toMatchObject([
      { id: 'agent-a1', title: 'Count the stock', agent: 'Explore', parentCall: 'call-c' },
      { id: 'agent-old', title: 'Look' },
    ]);
  });
});

test.each([
  ['discounts', { branch: 'discounts' }],
  ['HEAD', undefined],
])('gives the last git branch: %s', async (gitBranch, git) => {
  const { reader } = store([user('u', null, 'Hi', { gitBranch: 'main' }), link('l', 'u', { gitBranch })]);
  expect((await reader.session(ID)).git).toEqual(git);
});

test.each([
  ['/branch', { forkedFrom: { sessionId: 'parent' } }, [], 'parent'],
  ['--fork-session', {}, ['grandparent', 'parent'], 'parent'],
  ['a continuation', { sessionKind: 'bg' }, ['earlier'], undefined],
])('says what a copy made by %s was forked from', async (_, fields, origins, forkedFrom) => {
  const copies = origins.map((requestSessionId) => ({ ...assistant(requestSessionId, 'u'), requestSessionId }));
  expect((await store([user('u', null, 'Hi', fields), ...copies]).reader.session(ID)).forkedFrom).toBe(forkedFrom);
});

test('gives the command that resumes a session', async () => {
  const { resume } = await store([user('u', null)]).reader.locate(ID);
  expect(resume).toEqual({ argv: ['claude', '--resume', ID], cwd: '/home/dev/shop' });
});
