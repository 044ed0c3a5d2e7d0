import { join } from 'node:path';
import { follow } from '@turntail/testing';
import { openState } from '@turntail/writers/hermes-store';
import { describe, expect, test } from 'vitest';
import { calls, result, says, storeOf, user } from './hand-written.ts';

async function callOf(name, input, outcome?) {
  const rows = [calls('c', name, input), ...(outcome ? [result('c', JSON.stringify(outcome))] : [])];
  return (await storeOf(rows).read())[0].tools[0];
}

describe('changes', () => {
  const input = { mode: 'replace', path: 'a.js', old_string: 'x', new_string: 'y' };
  const stored = (hunk) => ({ success: true, diff: `--- a/a.js\n+++ b/a.js\n${hunk}` });
  const fromInput = { path: '/shop/a.js', diff: '@@ -1,1 +1,1 @@\n-x\n+y\n', numbered: false };

  test('prefers the stored diff, and the path that Hermes resolved', async () => {
    const hunk = '@@ -7,2 +7,2 @@\n \ta\r\n-x\r\n+y\r\n';
    const { changes } = await callOf('patch', input, { ...stored(hunk), resolved_path: '/shop/src/a.js' });
    expect(changes).toEqual([
      { path: '/shop/src/a.js', op: 'update', diff: hunk, numbered: true, added: 1, removed: 1 },
    ]);
  });

  test('marks a last line that has no line break', async () => {
    const { changes } = await callOf('patch', input, stored('@@ -7,2 +7,2 @@\n-x\n+y\n }'));
    expect(changes[0].diff).toBe('@@ -7,2 +7,2 @@\n-x\n+y\n }\n\\ No newline at end of file\n');
  });

  test.each([
    ['has not ended', undefined],
    ['failed', { success: false, error: 'Could not find a match' }],
    ['has two lines of its diff run together', stored('@@ -6,2 +6,2 @@\n a\n-x+y')],
    ['has the only line of its file run together', stored('@@ -1 +1 @@\n-x+y')],
  ])('goes by the input of a call that %s', async (_, outcome) => {
    expect((await callOf('patch', input, outcome)).changes).toMatchObject([fromInput]);
  });

  test('gives none where Hermes found the edit made already', async () => {
    expect((await callOf('patch', input, { success: true, no_change: true })).changes).toBeUndefined();
  });

  test('reads a write, and each operation of a patch', async () => {
    expect((await callOf('write_file', { path: '/n', content: 'a\n' }, { bytes_written: 2 })).changes).toMatchObject([
      { path: '/n', op: 'add', diff: '@@ -0,0 +1,1 @@\n+a\n', numbered: true },
    ]);
    const patch =
      '*** Begin Patch\n*** Add File: n\n+a\n*** Update File: u\n-x\n+y\n*** Move File: m -> t\n*** Delete File: d\n*** End Patch';
    const diff = [
      '--- /dev/null\n+++ b/n\n+a',
      '--- a/u\n+++ b/u\n@@ -4 +4 @@\n-x\n+y\n',
      '# Moved: m -> t',
      '--- a/d\n+++ /dev/null\n@@ -1 +0,0 @@\n-z\n',
    ].join('\n');
    expect((await callOf('patch', { mode: 'patch', patch }, { success: true, diff })).changes).toMatchObject([
      { path: '/shop/n', op: 'add', added: 1 },
      { path: '/shop/u', op: 'update', diff: '@@ -4,1 +4,1 @@\n-x\n+y\n', numbered: true },
      { path: '/shop/m', op: 'move', to: '/shop/t' },
      { path: '/shop/d', op: 'delete', removed: 1 },
    ]);
  });
});

test.each([
  ['terminal', { output: '', exit_code: 2, error: null }, 2, undefined],
  ['terminal', { output: '', exit_code: 0, error: null }, 0, undefined],
  ['terminal', { output: '', exit_code: -1, error: 'BLOCKED: no', status: 'blocked' }, undefined, undefined],
  ['terminal', { output: '[Command interrupted]', exit_code: 130 }, undefined, undefined],
  ['execute_code', { status: 'success', exit_code: 0, duration_seconds: 1.25 }, 0, 1250],
  ['video_analyze', { duration_seconds: 90 }, undefined, undefined],
])('gives the exit code and time of %s with %j', async (name, outcome, exitCode, durationMs) => {
  const call = await callOf(name, {}, outcome);
  expect([call.exitCode, call.durationMs]).toEqual([exitCode, durationMs]);
});

test('gives the choices of a question that allows several', async () => {
  const input = { question: 'Which?', choices: ['A', 'B', 'C'], multi_select: true };
  expect(await callOf('clarify', input, { user_response: ['A', 'C'] })).toMatchObject({
    output: 'A, C',
    questions: [{ answer: 'A, C', chosen: ['A', 'C'] }],
  });
});

test('gives the images of a prompt and a result, and marks one that is only a link', async () => {
  const image = (url) => `\0json:${JSON.stringify([{ type: 'image_url', image_url: { url } }])}`;
  const inline = image('data:image/png;base64,AQID');
  const rows = [user(inline), calls('c', 'vision_analyze'), result('c', inline), user(image('https://example.com/a'))];
  const { read, reader } = storeOf(rows, '0.20', { images: true });
  const images = [{ mediaType: 'image/png', bytes: 3 }];
  expect(await read()).toMatchObject([{ images }, { tools: [{ images }] }, { omitted: ['image'] }]);
  expect([...(await reader.image('s', { entry: '2', tool: 'c', index: 0 })).data]).toEqual([1, 2, 3]);
});

test.each(['0.16', '0.20'])('finds the plan far back in %s, and takes it back with an undo', async (layout) => {
  const todo = (content, tool_name) => [
    calls(content, 'todo'),
    { ...result(content, `{"todos": [{"content": "${content}", "status": "in_progress"}]}`), tool_name },
  ];
  const later = Array.from({ length: 300 }, () => says('later'));
  const { db, reader } = storeOf([...todo('Design', null), ...todo('Build', 'todo'), ...later], layout);
  const planOf = async () => (await reader.page('s', { limit: 1, view: 'conversation' })).plan;
  expect(await planOf()).toEqual([{ text: 'Build', status: 'active' }]);
  db.exec('UPDATE messages SET active = 0 WHERE id > 2');
  expect(await planOf()).toEqual([{ text: 'Design', status: 'active' }]);
});

describe('sessions', () => {
  test('links a subagent to the call with its goal, as soon as it starts', async () => {
    const { add, session, message, reader } = storeOf([user('Go'), calls('c', 'delegate_task', { goal: 'Count' })]);
    add([result('c', '{"status": "dispatched"}'), says('On it'), user('Thanks')]);
    function start(id, goal, started_at) {
      session({ id, source: 'subagent', parent_session_id: 's', started_at });
      message({ session_id: id, ...user(goal), timestamp: started_at });
    }
    start('earlier', 'Count', 900);
    const viewer = follow(reader, 's');
    await viewer.settle();
    start('other', 'Sort', 1021);
    await viewer.settle();
    start('child', 'Count', 1022);
    await viewer.settle();

    expect(viewer.entries[1].tools[0].subagent).toBe('child');
    const { sessions } = await reader.sessions({ parent: 's' });
    expect(sessions.map(({ id, title, parentCall }) => [id, title, parentCall])).toEqual([
      ['child', 'Count', 'c'],
      ['other', 'Sort', undefined],
      ['earlier', 'Count', undefined],
    ]);
  });

  test("gives a branch's origin and git branch, and no origin for a fresh start", async () => {
    const { session, reader } = storeOf([user('Go')]);
    session({ id: 'b', parent_session_id: 's', model_config: '{"_branched_from": "s"}', git_branch: 'main' });
    session({ id: 'r', parent_session_id: 's', model_config: '{"_reset_from": "s"}' });
    expect(await reader.session('b')).toMatchObject({ forkedFrom: 's', git: { branch: 'main' } });
    const { forkedFrom, git } = await reader.session('r');
    expect([forkedFrom, git]).toEqual([undefined, undefined]);
  });

  test('resumes a session in its own profile', async () => {
    const { home, reader } = storeOf([user('Go')]);
    const profile = openState(join(home, '.hermes', 'profiles', 'work'), '0.20');
    profile.session({ id: 'w' });
    profile.db.close();
    expect((await reader.locate('s')).resume).toEqual({ argv: ['hermes', '--resume', 's'], cwd: '/shop' });
    expect((await reader.locate('w')).resume.argv).toEqual(['hermes', '--profile', 'work', '--resume', 'w']);
  });
});
