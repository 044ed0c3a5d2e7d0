import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { turns } from '@turntail/core';
import { readAll, tempHome } from '@turntail/testing';
import { databaseIn } from '@turntail/writers/opencode-database';
import { describe, expect, test } from 'vitest';
import { opencode } from '../src/index.ts';
import { handWritten, text } from './hand-written.ts';

const tool = (name, state) => ({ type: 'tool', tool: name, callID: 'c', state: { input: {}, ...state } });
const done = (fields) => ({ status: 'completed', output: 'out', ...fields });
const failed = (error) => ({ status: 'error', error });

describe('calls', () => {
  const questions = [{ question: 'Which?', options: [{ label: 'A' }, { label: 'B' }] }];
  test.each([
    ['bash', done({ metadata: { exit: 2 } }), { status: 'error' }],
    ['bash', done({ output: 'User aborted the command', metadata: { exit: null } }), { status: 'interrupted' }],
    ['bash', { status: 'running', metadata: { output: 'so far' } }, { status: 'pending', output: 'so far' }],
    ['bash', failed('The user has specified a rule which prevents this'), { status: 'denied' }],
    ['shell', failed({ type: 'aborted', message: 'The user declined this tool call' }), { status: 'denied' }],
    ['shell', failed({ type: 'permission.rejected', message: 'keep it' }), { status: 'denied', output: 'keep it' }],
    ['shell', failed({ type: 'aborted', message: 'Tool execution interrupted' }), { status: 'interrupted' }],
    ['shell', { status: 'streaming', input: '{"comm' }, { status: 'pending', input: {}, title: 'shell' }],
    ['invalid', done(), { status: 'error' }],
    ['read', done({ attachments: [{ url: 'data:' }] }), { omitted: ['image'] }],
    [
      'read',
      done({ output: 'code\n<system-reminder>\nRules', metadata: { loaded: ['AGENTS.md'] } }),
      { output: 'code' },
    ],
    ['task', done({ metadata: { sessionId: 'child' } }), { kind: 'agent', subagent: 'child' }],
    ['subagent', done({ metadata: { sessionID: 'child' } }), { kind: 'agent', subagent: 'child' }],
    [
      'question',
      done({ input: { questions }, metadata: { answers: [['A', 'B']] } }),
      { title: 'Which?', questions: [{ question: 'Which?', options: ['A', 'B'], answer: 'A, B' }] },
    ],
    [
      'todowrite',
      done({ input: { todos: [{ content: 'Pay', status: 'in_progress' }] } }),
      { plan: [{ text: 'Pay', status: 'active' }] },
    ],
  ])('reads %s in the state %j', async (name, state, expected) => {
    const { add, entries } = handWritten('v1');
    add('assistant', {}, [tool(name, state)]);
    expect(await entries()).toMatchObject([{ tools: [expected] }]);
  });

  test('keeps a call running behind a queued prompt, until a later response', async () => {
    const { add, ask, reader } = handWritten('v1');
    add('assistant', {}, [tool('bash', { status: 'running' })]);
    ask('queued');
    const status = async () => (await readAll(reader(), 's', { limit: 1 }))[0].tools[0].status;
    expect(await status()).toBe('pending');
    add('assistant');
    expect(await status()).toBe('interrupted');
  });

  test('ends a turn at a refusal without feedback', async () => {
    const { add, ask, reader } = handWritten('v1');
    ask('remove it');
    const refusal = failed('The user rejected permission to use this specific tool call.');
    add('assistant', { finish: 'tool-calls' }, [tool('bash', refusal)]);
    expect((await turns(reader(), 's')).turns).toMatchObject([{ complete: true }]);
  });
});

describe('messages', () => {
  test('shows a 1.x shell escape as one command', async () => {
    const { add, entries } = handWritten('v1');
    add('user', {}, [text('The following tool was executed by the user', { synthetic: true })]);
    add('assistant', {}, [tool('bash', done({ input: { command: 'ls' } }))]);
    expect(await entries()).toMatchObject([{ kind: 'command', text: '!ls' }]);
  });

  test('says once how a 2.x turn stopped, and nothing of a retry', async () => {
    const { add, ask, reader } = handWritten('v2');
    add('assistant', { content: [text('half')], error: { type: 'provider.transport' }, retry: {} });
    add('assistant', { content: [text('cut')], error: { type: 'aborted' } });
    add('idle', { outcome: 'interrupted' });
    ask('again');
    add('idle', { outcome: 'failed', error: { message: 'raw' } });
    const entries = await readAll(reader(), 's', { limit: 1 });
    expect(entries.map((entry) => entry.kind ?? entry.text)).toEqual(['half', 'cut', 'interrupted', 'again', 'error']);
  });

  test('lets rows of parts stand in for 2.x content', async () => {
    const { add, texts } = handWritten('v2');
    add('assistant', { content: [text('stale')] }, [text('one'), text('two')]);
    expect(await texts()).toEqual(['one\n\ntwo']);
  });

  test('counts reasoning as output, and exports it only on request', async () => {
    const { add, entries } = handWritten('v2');
    const tokens = { input: 1, output: 2, reasoning: 3, cache: { read: 4, write: 5 } };
    add('assistant', { tokens, content: [{ type: 'reasoning', text: 'hm' }] });
    const [entry] = await entries();
    expect([entry.usage, entry.reasoning]).toEqual([{ input: 1, output: 5, cacheRead: 4, cacheWrite: 5 }, undefined]);
    expect(await entries({ reasoning: true })).toMatchObject([{ reasoning: 'hm' }]);
  });

  test.each(['v1', 'v2'])('reads 256 parts of a %s message, and marks the rest', async (version) => {
    const { add, entries } = handWritten(version);
    for (const length of [256, 257])
      add(
        'assistant',
        {},
        Array.from({ length }, () => text('x')),
      );
    const read = await entries({ bounds: { blocksPerEntry: 1000 } });
    expect(read.map((entry) => [entry.text.split('\n\n').length, entry.omitted])).toEqual([
      [256, undefined],
      [256, ['blocks']],
    ]);
  });

  test('skips and counts what is too large or malformed', async () => {
    const { add, ask, run, reader } = handWritten('v1');
    add('assistant', {}, [text('kept'), text('x'.repeat(300))]);
    run("UPDATE message SET data = '{' WHERE id = ?", ask('torn'));
    expect(await reader({ bounds: { recordBytes: 200 } }).page('s')).toMatchObject({
      entries: [{ text: 'kept', omitted: ['blocks'] }],
      diagnostics: [
        { code: 'malformed_record', count: 1 },
        { code: 'oversized_record', count: 1 },
      ],
    });
  });

  test.each(['v1', 'v1-unindexed'])('pages %s messages by time, then by id', async (version) => {
    const { ask, reader } = handWritten(version);
    const numbers = Array.from({ length: 150 }, (_, index) => String(index));
    for (const number of numbers) ask(number, 5000);
    ask('early', 1);
    expect((await readAll(reader(), 's', { limit: 70 })).map((entry) => entry.text)).toEqual(['early', ...numbers]);
  });
});

describe('a staged undo', () => {
  test('can cut inside a message', async () => {
    const { add, ask, undo, texts } = handWritten('v1');
    const messageID = add('assistant', {}, [text('kept'), text('undone')]);
    ask('later');
    undo({ messageID, partID: `${messageID}_1001` });
    expect(await texts()).toEqual(['kept']);
  });

  test('stays hidden while 1.x deletes its messages one by one', async () => {
    const { ask, undo, run, reader } = handWritten('v1');
    const [, messageID] = ['kept', 'undone', 'also undone'].map((words) => ask(words));
    undo({ messageID });
    run('DELETE FROM message WHERE id = ?', messageID);
    expect(await reader().page('s')).toMatchObject({ entries: [{ text: 'kept' }], branch: 'unverified' });
  });
});

describe('stores', () => {
  test('names an untitled session after its first prompt, unless that is undone', async () => {
    const { ask, run, undo, reader } = handWritten('v1');
    const messageID = ask('Fix the cart');
    run("UPDATE session SET title = 'New session - 2026-01-01T00:00:00.000Z'");
    expect((await reader().session('s')).title).toBe('Fix the cart');
    undo({ messageID });
    expect((await reader().session('s')).title).toBeUndefined();
  });

  test('lists subagents on request, and marks what is archived', async () => {
    const { run, reader } = handWritten('v2');
    run("INSERT INTO session_v2 VALUES ('child', 's', '/shop', 'Help', NULL, 2, 2, 3, NULL, NULL)");
    expect((await reader().sessions()).sessions).toMatchObject([{ id: 's' }]);
    expect((await reader().sessions({ subagents: true })).sessions[0]).toMatchObject({ parent: 's', archived: true });
  });

  test.each([
    ['.local/share/opencode/opencode-dev.db', () => ({})],
    ['.local/share/opencode/mine.db', () => ({ OPENCODE_DB: 'mine.db' })],
    ['other/mine.db', (home) => ({ OPENCODE_DB: join(home, 'other/mine.db') })],
    ['data/opencode/opencode.db', (home) => ({ XDG_DATA_HOME: join(home, 'data') })],
  ])('finds %s', async (path, env) => {
    const { home, database, reader } = handWritten('v2');
    database.close();
    mkdirSync(dirname(join(home, path)), { recursive: true });
    renameSync(databaseIn(home), join(home, path));
    expect((await reader({ env: env(home) }).sessions()).sessions).toHaveLength(1);
  });

  test('says that a folder for each project is not supported', async () => {
    const home = tempHome();
    mkdirSync(join(dirname(databaseIn(home)), 'project/shop'), { recursive: true });
    const problem = { code: 'unsupported_format', message: expect.stringContaining('a folder for each project') };
    expect((await opencode({ home }).sessions()).problems).toMatchObject([problem]);
    await expect(opencode({ home }).page('s')).rejects.toMatchObject(problem);
  });

  test('refuses other tables and a path, and reads past a broken database', async () => {
    const { home, database, reader } = handWritten('v1');
    await expect(reader().page({ path: databaseIn(home) })).rejects.toMatchObject({ code: 'invalid_argument' });
    writeFileSync(join(dirname(databaseIn(home)), 'opencode-dev.db'), 'broken '.repeat(100));
    expect(await reader().sessions()).toMatchObject({ sessions: [{}], problems: [{ code: 'unsupported_format' }] });
    database.exec('DROP TABLE session');
    await expect(reader().page('s')).rejects.toThrow('neither OpenCode 1.x nor 2.x');
  });
});
