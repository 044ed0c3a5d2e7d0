import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { kimi } from '../src/index.ts';
import { append, begin, CWD, call, event, header, result, say, storeOf, times, turn, user } from './lines.ts';

const step = (name, args, ...after) => [header(), begin('x'), call('x', 'c', name, args), ...after];
const lastEntry = async (reader) => (await reader.page('s')).entries.at(-1);
const callOf = async (...given) => (await lastEntry(storeOf(step(...given)).reader)).tools[0];

test.each([
  ['Edit', { old_string: 'a\nb', new_string: 'a\nc' }, 'update', '@@ -1,2 +1,2 @@\n a\n-b\n+c\n', false],
  ['Write', { content: 'a\n' }, 'add', '@@ -0,0 +1,1 @@\n+a\n', true],
  ['Write', { content: 'a\n', mode: 'append' }, 'update', '@@ -0,0 +1,1 @@\n+a\n', false],
])('gives the change of %s with %j, whatever its outcome', async (name, args, op, diff, numbered) => {
  for (const ending of [[], [result('c', 'Done')], [result('c', 'No', true)]]) {
    const { changes } = await callOf(name, { path: 'a.ts', ...args }, ending);
    expect(changes).toMatchObject([{ path: `${CWD}/a.ts`, op, diff, numbered }]);
  }
});

test.each([
  ['no\nCommand failed with exit code: 3.', true, 3],
  ['Command failed with exit code: 3.', false, undefined],
  ['Command failed with exit code: 3.\nCommand killed by timeout (5s)', true, undefined],
])('reads the exit code and the duration of %j', async (output, isError, code) => {
  const ended = event('tool.result', { toolCallId: 'c', result: { output, isError, durationMs: 92 } });
  const { exitCode, durationMs } = await callOf('Bash', {}, ended);
  expect([exitCode, durationMs]).toEqual([code, 92]);
});

test('gives what a shell escape printed', async () => {
  const shell = (text, phase) => user(text, { kind: 'shell_command', phase });
  const { reader } = storeOf([
    header(),
    shell('<bash-input>\nmake\n</bash-input>', 'input'),
    shell('<bash-stdout>a &lt; b</bash-stdout><bash-stderr>failed\n</bash-stderr>', 'output'),
  ]);
  expect(await lastEntry(reader)).toMatchObject({ text: '!make', output: 'a < b\nfailed\n', endsTurn: true });
});

test.each([
  [{ code: 'provider.rate_limit', details: { statusCode: 403 } }, 'rate_limit'],
  [{ code: 'provider.auth_error' }, 'auth'],
  [{ code: 'auth.login_required' }, 'auth'],
  [{ code: 'context.overflow' }, 'context'],
  [{ code: 'provider.api_error', details: { statusCode: 529 } }, 'overloaded'],
  [{ code: 'provider.api_error', message: 'Bad request' }, 'other'],
  [undefined, undefined],
])('gives the error %j the reason %s', async (error, reason) => {
  const { reader } = storeOf([header(), user('Go'), { type: 'turn.ended', reason: 'failed', error }]);
  const notice = await lastEntry(reader);
  expect([notice.kind, notice.reason]).toEqual(['error', reason]);
});

test('gives the descriptions of options, and those that were chosen', async () => {
  const options = [{ label: 'Euro', description: 'Europe' }, { label: 'Yen' }, { label: 'Won' }];
  const questions = [{ question: 'Which?', options, multi_select: true }];
  expect(
    await callOf('AskUserQuestion', { questions }, result('c', '{"answers":{"Which?":"Euro, Won"}}')),
  ).toMatchObject({
    questions: [{ descriptions: ['Europe', '', ''], chosen: ['Euro', 'Won'] }],
  });
});

test('gives the current plan from before the page', async () => {
  const { reader } = storeOf([
    step('TodoList', { todos: [{ title: 'Fix', status: 'done' }] }, result('c', 'Set')),
    times(3, turn),
  ]);
  expect((await reader.page('s', { limit: 1 })).plan).toEqual([{ text: 'Fix', status: 'done' }]);
});

describe('saved outputs', () => {
  const LOG = 'agents/main/tasks/bash-1/output.log';
  const preview = (path, heading = '[preview: chars [0, 5)]') =>
    `Tool output exceeded 50000 characters; saved.\noutput_path: ${path}\n\n${heading}\nStart`;
  const textOf = async (reader, ref = 's') => (await reader.text(ref, { entry: 'x', tool: 'c' })).text;

  test.each([
    [LOG, preview(`/old/home/${LOG}`)],
    [LOG, preview(`C:\\old\\${LOG.replaceAll('/', '\\')}`)],
    ['agents/main/tool-results/Grep-1.txt', preview('/old/agents/main/tool-results/Grep-1.txt', '[preview]')],
    [LOG, `Start\n[Per-line truncation occurred; saved.\noutput_path: /old/${LOG}\nnext_step: Read it.]`],
    [
      LOG,
      `Start\n\n[Full output saved]\ntask_id: t\noutput_path: /old/${LOG}\noutput_size_bytes: 9\nnext_step: Read it.`,
    ],
  ])('reads all of %s from the folder where the session now lies (%#)', async (name, output) => {
    const { reader, folder, journal } = storeOf(step('Bash', {}, result('c', output)));
    expect((await lastEntry(reader)).tools).toMatchObject([{ output: 'Start', omitted: ['output'] }]);
    append(join(folder, name), ['Start to end']);
    expect(await textOf(reader)).toBe('Start to end');
    expect(await textOf(kimi({ roots: [] }), { path: journal })).toBe('Start to end');
  });

  test('keeps the exit code of a command whose output was saved', async () => {
    const output = `${preview(`/${LOG}`)}\n\nCommand failed with exit code: 2.\ntask_id: t\noutput_size_bytes: 9`;
    expect(await callOf('Bash', {}, result('c', output, true))).toMatchObject({ exitCode: 2 });
  });

  test("reads no other file of the session's folder", async () => {
    const named = storeOf(step('Bash', {}, result('c', preview('/old/agents/main/wire.jsonl'))));
    expect(await textOf(named.reader)).toBe('Start');

    const { reader, folder, journal } = storeOf(step('Bash', {}, result('c', preview(`/old/${LOG}`))));
    append(join(folder, LOG, '..', 'other'), []);
    symlinkSync(journal, join(folder, LOG));
    await expect(textOf(reader)).rejects.toMatchObject({ code: 'access_denied' });
  });
});

describe('images', () => {
  const image = (url) => ({ type: 'image_url', imageUrl: { url } });

  function storeWith(url, key = 'f_1.png') {
    const store = storeOf(
      [header(), user([image(url)]), step('ReadMediaFile', {}, result('c', [image(url)])).slice(1)],
      { images: true },
    );
    append(join(store.folder, 'agents/main/blobs/a1b2'), ['abc']);
    append(join(store.folder, 'media/f_1.png'), ['abc']);
    append(join(store.folder, 'media/meta/f_1.json'), [{ key, mediaType: 'image/png' }]);
    return store.reader;
  }

  test.each(['data:image/png;base64,YWJj', 'blobref:image/png;a1b2', 'kimi-file://f_1'])('reads %s', async (url) => {
    const reader = storeWith(url);
    const [prompt, { tools }] = (await reader.page('s')).entries;
    const images = [{ mediaType: 'image/png', bytes: 3 }];
    expect([prompt.images, prompt.omitted, tools[0].images]).toEqual([images, undefined, images]);
    const { data } = await reader.image('s', { entry: prompt.id, index: 0 });
    expect(Buffer.from(data).toString()).toBe('abc');
  });

  test.each([
    ['kimi-file://f_2', undefined],
    ['kimi-file://f_1', '../state.json'],
    ['blobref:image/png;../wire.jsonl', undefined],
    ['https://example.com/a.png', undefined],
  ])('only marks %s', async (url, key) => {
    const [prompt] = (await storeWith(url, key).page('s')).entries;
    expect([prompt.images, prompt.omitted]).toEqual([undefined, ['image']]);
  });
});

describe('sessions', () => {
  test('gives the source of a fork, and the command that resumes it', async () => {
    const { reader, folder } = storeOf([header()]);
    writeFileSync(join(folder, 'state.json'), JSON.stringify({ cwd: CWD, forkedFrom: 'r' }));
    expect((await reader.sessions()).sessions).toMatchObject([{ forkedFrom: 'r' }]);
    expect((await reader.locate('s')).resume).toEqual({ argv: ['kimi', '--session', 's'], cwd: CWD });
  });

  const at = (time, records) => records.map((record) => ({ ...record, time }));
  /** Enough that the launch is far from both ends of its journal. */
  const filler = times(40, () => say('x', 'x'.repeat(100_000)));
  const spawned = (subagentId, parentToolCallId) => ({
    type: 'subagent.spawned',
    subagentId,
    parentToolCallId,
    subagentName: 'coder',
    description: 'Count',
  });

  test.each([
    [[spawned('agent-10', 'other'), spawned('agent-1', 'c'), spawned('agent-1', 'resumed')]],
    [
      [
        call('x', 'c', 'Agent', { description: 'Count', subagent_type: 'coder' }),
        result('c', 'agent_id: agent-1\n\nDone'),
      ],
    ],
  ])('lists a subagent with its title, kind and call (%#)', async (launch) => {
    const { reader, folder } = storeOf([header(), begin('x'), at(1, filler), at(3, launch), at(4, filler)]);
    writeFileSync(join(folder, 'state.json'), JSON.stringify({ cwd: CWD, agents: { main: {}, 'agent-1': {} } }));
    append(join(folder, 'agents/agent-1/wire.jsonl'), [{ ...header(), created_at: 2 }]);

    const { sessions } = await reader.sessions({ parent: 's' });
    expect(sessions).toMatchObject([{ id: 's:agent-1', parent: 's', parentCall: 'c', title: 'Count', agent: 'coder' }]);
    expect(await reader.session('s:agent-1')).toEqual(sessions[0]);
  });
});
