import { notice } from '@turntail/core/provider';
import { describe, expect, test } from 'vitest';
import { stats, trace } from '../src/index.ts';
import { call, memory, response, user } from './memory.ts';

const traced = (entries, options = {}) => trace(memory({ s: entries }).reader, 's', options);
const on = (kind, path, more = {}) => call(kind, { path }, more);

test('has an event for each call that ended, and a denial is an error with no targets', async () => {
  const statuses = ['ok', 'pending', 'error', 'interrupted', 'denied', 'unknown'];
  const { events, stats } = await traced([response(statuses.map((status) => on('edit', 'a.js', { status })))]);
  expect(events.map(({ seq, isError, outcomeKnown, summary }) => [seq, isError, outcomeKnown, summary])).toEqual([
    [0, false, true, 'edit -> 1 targets, 0 outside'],
    [1, true, true, 'edit -> 1 targets, 0 outside error'],
    [2, true, true, 'edit -> 0 targets, 0 outside error'],
    [3, false, undefined, 'edit -> 1 targets, 0 outside'],
  ]);
  expect(stats.observability).toEqual({ reads: 'unavailable', errors: 'estimated' });
});

test('says that errors are unavailable from an agent that stores no outcomes', async () => {
  const { stats } = await traced([response([on('read', 'a.js', { status: 'unknown' })])]);
  expect(stats.observability.errors).toBe('unavailable');
});

test('counts bytes before clipping, and cuts notes and commands by code point', async () => {
  const long = call('execute', { command: '🙂'.repeat(97) }, { output: 'é'.repeat(500_000) });
  const { events, marks } = await traced([user('🙂'.repeat(2001)), response([long])]);
  expect(events[0]).toMatchObject({ resultBytes: 1e6, summary: `${'🙂'.repeat(93)}... -> 0 targets, 0 outside` });
  expect(marks[0].note).toBe(`${'🙂'.repeat(1999)}…`);
});

test('places marks between events, and adds everything up', async () => {
  const { marks, stats } = await traced([
    user(' Fix it '),
    response([call('search', {}, { output: 'a.js\nc.js' }), on('read', 'a.js'), on('read', 'a.js')]),
    response([on('edit', 'a.js'), on('read', 'a.js'), on('read', 'b.js'), on('edit', 'a.js')]),
    notice('compaction', 'n'),
    response([call('execute', { command: 'npm run test' }, { status: 'error' }), call('agent', { prompt: 'Look' })]),
    response([on('edit', 'a.js')]),
    user('Thanks'),
  ]);
  expect(marks).toEqual([
    { seq: 0, type: 'user-message', note: 'Fix it' },
    { seq: 7, type: 'compaction' },
    { seq: 8, type: 'subagent', note: 'agent' },
    { seq: 10, type: 'user-message', note: 'Thanks' },
  ]);
  expect(stats).toEqual({
    filesInRepo: 0,
    fovea: 2,
    parafovea: 1,
    edited: 1,
    eventsBeforeFirstEdit: 3,
    regressionRate: 0.25,
    errorRate: 0.1,
    actions: { search: 1, read: 4, edit: 3, exec: 0, verify: 1, other: 1 },
    errors: { search: 0, read: 0, edit: 0, exec: 0, verify: 1, other: 0 },
    maxEditsPerFile: 3,
    churnFiles: 1,
    userTurns: 2,
    compactions: 1,
    subagents: 1,
    resultBytes: 9,
    editsAfterLastVerify: 1,
    observability: { reads: 'exact', errors: 'exact' },
  });
});

test('names the entry and call of each event only on request, and as a page does', async () => {
  const calls = [
    on('read', 'a.js', { id: 'an odd id' }),
    on('read', 'b.js', { status: 'pending' }),
    on('read', 'c.js'),
  ];
  const { reader } = memory({ s: [response(calls)] }, { git: { commit: 'abc123' } });
  const [{ id, tools }] = (await reader.page('s')).entries;
  expect(await trace(reader, 's')).not.toHaveProperty('calls');
  expect(await trace(reader, 's', { calls: true })).toMatchObject({
    session: { commit: 'abc123' },
    calls: [tools[0], tools[2]].map((shown) => ({ entry: id, call: shown.id })),
  });
});

test("numbers targets by a host's files, for that answer alone", async () => {
  const { reader } = memory({ s: [response([on('read', 'a.js'), on('read', 'new.js')])] });
  const ids = ({ events, stats }) => [stats.filesInRepo, ...events.map(({ targets }) => targets[0].fileId)];
  expect(ids(await trace(reader, 's', { files: ['./a.js', 'b.js'] }))).toEqual([2, 0, undefined]);
  expect(ids(await trace(reader, 's'))).toEqual([0, undefined, undefined]);
});

test('traces a subagent by the id that a page gives its launch', async () => {
  const launch = call('agent', {}, { id: 'an odd id', subagent: 'child' });
  const lost = call('agent', { prompt: 'Look' });
  const { reader } = memory({
    s: [response([launch, lost, call('agent', { timeout: 5 })])],
    child: [response([on('read', 'a.js')])],
  });
  const lens = (await reader.page('s')).entries[0].tools[0].id;
  expect((await trace(reader, 's')).stats).toMatchObject({ subagents: 2, fovea: 0 });
  expect(await trace(reader, 's', { lens })).toMatchObject({ session: { id: 'child' }, stats: { fovea: 1 } });
  await expect(trace(reader, 's', { lens: lost.id })).rejects.toThrow('has no session for the subagent');
  await expect(trace(reader, 's', { lens: 'other' })).rejects.toThrow(`Try "main", "${lost.id}", "${lens}"`);
});

test.each([{ lens: 1 }, { lens: '' }, { root: 'a\0' }, { files: 'a.js' }, { files: [1] }])('refuses %j', (options) =>
  expect(traced([], options)).rejects.toMatchObject({ code: 'invalid_argument' }),
);

describe('the cache', () => {
  test('answers with one change check until the session changes, however many ask at once', async () => {
    const s = [user('One')];
    const { reader, work } = memory({ s });
    const turns = async () => (await trace(reader, 's')).stats.userTurns;
    expect([await turns(), await turns(), work]).toEqual([1, 1, { walks: 1, checks: 1 }]);
    s.push(user('Two'));
    expect([await Promise.all([turns(), turns(), turns()]), work.walks]).toEqual([[2, 2, 2], 2]);
  });

  test('notices a change even if the read of it was aborted, and lets no caller alter an answer', async () => {
    const s = [user('One')];
    const { reader } = memory({ s });
    (await trace(reader, 's')).marks[0].note = 'Altered';
    expect((await trace(reader, 's')).marks[0].note).toBe('One');
    const stop = new AbortController();
    s.push(user('Two'), {
      ...user(''),
      get text() {
        stop.abort('stop');
        return 'Three';
      },
    });
    await expect(trace(reader, 's', { signal: stop.signal })).rejects.toBe('stop');
    expect((await trace(reader, 's')).marks.map(({ note }) => note)).toEqual(['One', 'Two', 'Three']);
  });

  test('forgets the least recently used answers', async () => {
    const ids = Array.from({ length: 33 }, (_, index) => `s${index}`);
    const { reader, work } = memory(Object.fromEntries(ids.map((id) => [id, []])));
    for (const id of [...ids, 's1']) await stats(reader, id);
    expect(work.walks).toBe(33);
    await stats(reader, 's0');
    expect(work.walks).toBe(34);
  });

  test("follows a directory's current session, and reports one that is gone", async () => {
    const sessions = { old: [] };
    const { reader } = memory(sessions);
    const ref = { cwd: '/home/dev/shop' };
    await Promise.all([trace(reader, ref), trace(reader, 'old')]);
    sessions.new = [];
    expect((await trace(reader, ref)).session.id).toBe('new');
    delete sessions.old;
    await expect(trace(reader, 'old')).rejects.toMatchObject({ code: 'not_found' });
  });

  test("does not let one caller's abort fail another", async () => {
    const { reader } = memory({ s: [user('One')] });
    const both = [stats(reader, 's', { signal: AbortSignal.abort('stop') }), stats(reader, 's')];
    expect(await Promise.allSettled(both)).toMatchObject([{ reason: 'stop' }, { value: { turns: 1 } }]);
  });
});

describe('stats', () => {
  test('counts turns, calls by outcome, tokens by model and time', async () => {
    const { reader } = memory({
      s: [
        response([], { text: 'From a summary', model: 'b', usage: { input: 1 } }),
        user('Go', { timestamp: '2026-01-01T00:00:00Z' }),
        response([on('read', 'a'), on('read', 'b', { status: 'denied' })], { model: 'a', usage: { output: 5 } }),
        response([on('edit', 'a')], { model: 'b', usage: { input: 2 }, timestamp: '2026-01-01T00:01:00Z' }),
        notice('interrupted', 'n'),
      ],
    });
    expect(await stats(reader, 's')).toEqual({
      turns: 2,
      entries: { total: 5, user: 1, assistant: 3, notice: 1 },
      toolCalls: 3,
      tools: [
        { name: 'read', calls: 2, outcomes: { ok: 1, denied: 1 } },
        { name: 'edit', calls: 1, outcomes: { ok: 1 } },
      ],
      models: [
        { model: 'b', responses: 2, usage: { input: 3 } },
        { model: 'a', responses: 1, usage: { output: 5 } },
      ],
      usage: { input: 3, output: 5 },
      usageCovers: 'branch',
      startedAt: '2026-01-01T00:00:00.000Z',
      endedAt: '2026-01-01T00:01:00.000Z',
      durationMs: 60_000,
    });
  });

  test("falls back on a session's own totals, and invents no duration", async () => {
    const counted = await stats(memory({ s: [user('Go')] }, { usage: { input: 9 } }).reader, 's');
    expect(counted).toMatchObject({ usage: { input: 9 }, usageCovers: 'session' });
    expect(counted).not.toHaveProperty('durationMs');
  });
});
