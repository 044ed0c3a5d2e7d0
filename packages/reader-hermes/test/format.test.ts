import { join } from 'node:path';
import { SUMMARY } from '@turntail/writers/hermes';
import { LAYOUTS } from '@turntail/writers/hermes-schema';
import { openState } from '@turntail/writers/hermes-store';
import { describe, expect, test } from 'vitest';
import { hermes } from '../src/index.ts';
import { calls, gist, result, says, storeOf, user } from './hand-written.ts';

test.each(LAYOUTS)('reads the schema of %s in the order of ids, whatever the clock did', async (layout) => {
  const { read } = storeOf(
    [user('a'), says('b', { timestamp: 5 }), { role: 'system', content: 'x' }, user('c')],
    layout,
  );
  expect(gist(await read())).toEqual(['a', 'b', 'c']);
});

test('shows what was typed, and nothing that was injected', async () => {
  const { read } = storeOf([
    user(
      '[IMPORTANT: The user has invoked the "ship" skill]\nx\nalongside the skill invocation: now\n[Runtime note: x]',
    ),
    user('[System note: x]'),
    user('x', { display_kind: 'auto_continue' }),
    user('x', { display_metadata: JSON.stringify('{"model_only":true}') }),
    user('x\n\n[New message]\nhello<memory-context>x</memory-context>'),
    user('Review the conversation above and update two things: x'),
    says('x'),
    user('go\n\n[Your active task list was preserved]\nx'),
    says('<think>x</think>\nDone'),
    calls('c', 'terminal'),
    result('c', '{"output":"o"}\n\n[OUT-OF-BAND USER MESSAGE]\nstop\n[/OUT-OF-BAND USER MESSAGE]'),
    says('Operation interrupted.', { finish_reason: null }),
    user('\0json:[{"type":"text","text":"look"},{"type":"image_url","image_url":{"url":"x"}}]'),
  ]);
  const entries = await read();
  expect(gist(entries)).toEqual(['/ship now', 'hello', 'go', 'Done', '', 'stop', 'interrupted', 'look']);
  expect(entries.at(-1)?.omitted).toEqual(['image']);
});

test.each([
  ['terminal', '{"output":"a","exit_code":0,"error":null}', { status: 'ok', output: 'a' }],
  [
    'terminal',
    '{"output":"a","exit_code":1}\n\n[Subdirectory context discovered: x]',
    { status: 'error', output: 'a' },
  ],
  ['terminal', '{"output":"[Command interrupted]","exit_code":130}', { status: 'interrupted' }],
  ['terminal', '{"status":"blocked"}', { status: 'denied' }],
  ['terminal', '{"status":"pending_approval"}', { status: 'pending' }],
  ['patch', '{"success":false}', { status: 'error' }],
  ['patch', '[Tool execution skipped]', { status: 'interrupted' }],
  [
    'mcp',
    '<untrusted_tool_result source="m">\nx\n\nError 5\n</untrusted_tool_result>',
    { status: 'error', output: 'Error 5' },
  ],
  ['todo', '{"todos":[{"content":"a","status":"in_progress"}]}', { plan: [{ text: 'a', status: 'active' }] }],
  ['clarify', '{"user_response":"y"}', { questions: [{ question: 'q', options: ['y'], answer: 'y' }] }],
])('reads the outcome of %s from %j', async (name, content, expected) => {
  const { read } = storeOf([calls('c', name, { question: 'q', choices: ['y'] }), result('c', content)]);
  expect(await read()).toMatchObject([{ tools: [expected] }]);
});

test('pairs calls that have no ids by position', async () => {
  const tool_calls = '[{"name":"a","arguments":"{}"},{"name":"b","arguments":"{}"}]';
  const { read } = storeOf([says('', { tool_calls }), result('x', 'one'), result('y', 'two')], '0.3');
  expect(await read()).toMatchObject([{ tools: [{ output: 'one' }, { output: 'two' }] }]);
});

test('skips and counts a row past recordBytes, and gives reasoning on request', async () => {
  const options = { bounds: { recordBytes: 1000 }, reasoning: true };
  const { reader } = storeOf([user('x'.repeat(2000)), says('b', { reasoning: 'why' })], '0.20', options);
  expect(await reader.page('s')).toMatchObject({
    entries: [{ text: 'b', reasoning: 'why' }],
    diagnostics: [{ code: 'oversized_record', count: 1 }],
  });
});

describe('copies', () => {
  const archived = (rows) => rows.map((row) => ({ ...row, active: 0, compacted: 1 }));
  const together = (rows) => rows.map((row, index) => ({ ...row, timestamp: 1065 + index / 1e6 }));
  const again = [user('continue'), says('ok')];
  const before = archived([user('a'), says('b'), ...again, ...again]);

  test('keeps a turn that only looks like more of the tail', async () => {
    const { read } = storeOf([...before, ...together([user('a'), user(SUMMARY), ...again]), ...again]);
    expect(gist(await read()).join()).toBe('a,b,continue,ok,continue,ok,compaction,continue,ok');
  });

  test('hides the originals of a tail that was undone', async () => {
    const undone = again.map((row) => ({ ...row, active: 0 }));
    const { read } = storeOf([...before, ...together([says(SUMMARY), ...undone]), user('c')]);
    expect(gist(await read()).join()).toBe('a,b,continue,ok,compaction,c');
  });

  test('shows the message in a summary only if it is not a copy', async () => {
    const merged = together([user(`${SUMMARY}\ncontinue`), says('ok')]);
    expect(gist(await storeOf([...before, ...merged]).read()).slice(6)).toEqual(['compaction']);
    expect(gist(await storeOf(merged).read())).toEqual(['compaction', 'continue', 'ok']);
  });
});

describe('sessions', () => {
  test('lists a chain once with its totals, a branch and a reset apart, and subagents on request', async () => {
    const { db, session, reader } = storeOf([user('First')]);
    db.exec("UPDATE sessions SET end_reason = 'compression', ended_at = 50, input_tokens = 5, cache_read_tokens = 1");
    const child = (id, parent_session_id, more) => session({ id, parent_session_id, started_at: 60, ...more });
    child('heir', 's', { input_tokens: 2, output_tokens: 3, ended_at: 70, model_config: '{"_branched_from":"other"}' });
    child('unmarked', 's', { started_at: 20 });
    child('delegate', 'heir', { model_config: '{"_delegate_from":"heir"}' });
    child('branch', 's', { model_config: '{"_branched_from":"s"}' });
    child('reset', 'heir', { model_config: '{"_reset_from":"heir"}' });
    session({ id: 'board', source: 'kanban' });

    const parents = (await reader.sessions({ subagents: true })).sessions.map(({ id, parent }) => [id, parent ?? null]);
    expect(Object.fromEntries(parents)).toEqual({ s: null, branch: null, reset: null, unmarked: 's', delegate: 's' });
    expect(await reader.session('heir')).toMatchObject({
      id: 's',
      resumeId: 'heir',
      title: 'First',
      cwd: '/shop',
      usage: { input: 7, output: 3, cacheRead: 1 },
    });
  });

  test('refuses a session of another directory, but not one that records none', async () => {
    const { session, reader } = storeOf([]);
    session({ id: 'nowhere' });
    await expect(reader.page({ id: 's', cwd: '/other' })).rejects.toMatchObject({ code: 'not_found' });
    expect((await reader.page({ id: 'nowhere', cwd: '/other' })).entries).toEqual([]);
    await expect(reader.page({ path: '/state.db' })).rejects.toMatchObject({ code: 'invalid_argument' });
  });

  test('finds every profile from any of them, and reports one that it cannot read', async () => {
    const { home } = storeOf([]);
    const profile = (name) => join(home, '.hermes', 'profiles', name);
    const [work, foreign] = [openState(profile('work'), '0.13'), openState(profile('foreign'), '0.13')];
    work.session({ id: 'w' });
    foreign.db.exec('DROP TABLE messages');
    const reader = hermes({ home: profile('absent'), env: { HERMES_HOME: profile('work') } });
    const { sessions, problems } = await reader.sessions();
    for (const open of [reader, work.db, foreign.db]) open.close();
    expect(sessions.map(({ id }) => id).sort()).toEqual(['s', 'w']);
    expect(problems).toMatchObject([{ code: 'unsupported_format' }]);
  });
});

test('shows on the card a command that awaits approval, until the conversation goes on', async () => {
  const { reader, add } = storeOf([user('Go'), calls('c', 'terminal'), result('c', '{"status":"pending_approval"}')]);
  const card = async () => (await reader.session('s', { latest: true })).latest;
  expect(await card()).toMatchObject({ activity: 'waiting', waitingFor: 'approval' });
  add([user('Go on')]);
  expect(await card()).toMatchObject({ activity: 'working' });
});
