import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { store, thread, timeOf } from './hand-written.ts';

const REPLACED = { op: 'update', diff: '@@ -1,1 +1,1 @@\n-a\n+b\n', numbered: false };
const HUNK = '@@ -4,1 +4,1 @@\n-a\n+b\n';

describe('state.sqlite', () => {
  async function callOf(data, options?) {
    const { act, calls } = thread(options);
    act('tool.completed', { data });
    return (await calls())[0];
  }

  test.each([
    ["Claude's edit", { toolName: 'Edit', input: { file_path: '/f', old_string: 'a', new_string: 'b' } }, REPLACED],
    [
      'a multi-edit',
      { toolName: 'MultiEdit', input: { file_path: '/f', edits: [{ old_string: 'a', new_string: 'b' }] } },
      REPLACED,
    ],
    ['a write', { toolName: 'Write', input: { file_path: '/f', content: 'a\n' } }, { op: 'add', added: 1 }],
    [
      "OpenCode's edit",
      { tool: 'edit', state: { input: { filePath: '/f', oldString: 'a', newString: 'b' } } },
      REPLACED,
    ],
    ['a patch', { tool: 'apply_patch', state: { input: { patchText: '*** Delete File: /f' } } }, { op: 'delete' }],
    ["Cursor's edit", { kind: 'edit', content: [{ type: 'diff', path: '/f', oldText: 'a', newText: 'b' }] }, REPLACED],
  ])('gives the change of %s', async (_, data, change) => {
    expect((await callOf(data)).changes).toMatchObject([{ path: '/f', ...change }]);
  });

  test("gives each file of Codex's change", async () => {
    const changes = [
      { path: '/a', kind: { type: 'add' }, diff: 'a\n' },
      { path: '/m', kind: { type: 'update', move_path: '/t' }, diff: `${HUNK}\n\nMoved to: /t` },
      { path: '/d', kind: { type: 'delete' }, diff: 'a\nb\n' },
    ];
    expect((await callOf({ item: { type: 'fileChange', changes } })).changes).toMatchObject([
      { path: '/a', op: 'add', added: 1 },
      { path: '/m', op: 'move', to: '/t', diff: HUNK, numbered: true },
      { path: '/d', op: 'delete', removed: 2 },
    ]);
  });

  test.each([
    [{ toolName: 'Bash', result: { content: 'Exit code 2\nno', is_error: true } }, 2, undefined],
    [{ toolName: 'Bash', result: { content: 'Exit code 2', is_error: false } }, undefined, undefined],
    [{ item: { type: 'commandExecution', status: 'completed', exitCode: 0, durationMs: 40 } }, 0, 40],
    [{ tool: 'bash', state: { status: 'completed', metadata: { exit: 1 }, time: { start: 5, end: 9 } } }, 1, 4],
    [{ kind: 'execute', rawOutput: { stdout: '', exitCode: 3 } }, 3, undefined],
  ])('gives the exit code and time of %j', async (data, exitCode, durationMs) => {
    const call = await callOf(data);
    expect([call.exitCode, call.durationMs]).toEqual([exitCode, durationMs]);
  });

  test("gives a result's image, and a prompt's from the folder of attachments alone", async () => {
    const images = [{ mediaType: 'image/png', bytes: 3 }];
    const content = [{ type: 'image', source: { media_type: 'image/png', data: 'AQID' } }];
    expect((await callOf({ toolName: 'Read', result: { content } }, { images: true })).images).toEqual(images);

    const { home, say, entries, reader } = thread({ images: true });
    mkdirSync(join(home, 'userdata', 'attachments'));
    for (const name of ['attachments/t-1.png', 'outside.png']) writeFileSync(join(home, 'userdata', name), 'abc');
    const attachments_json = ['t-1', '../outside', 'gone'].map((id) => ({ type: 'image', id, mimeType: 'image/png' }));
    say('user', 'Look', { id: 'm', attachments_json });
    expect(await entries()).toMatchObject([{ images, omitted: ['image'] }]);
    expect([...(await reader.image('t', { entry: 'm', index: 0 })).data]).toEqual([97, 98, 99]);
  });

  test.each([true, false])('gives the reason that a turn failed, where it has a reply: %s', async (hasReply) => {
    const { say, act, commit, entries } = thread();
    say('user', 'Go', { id: 'm', at: 0, turn_id: null });
    if (hasReply) say('assistant', 'Well');
    act('runtime.error', { message: "You've hit your usage limit" });
    commit('projection_turns', { state: 'error', pending_message_id: 'm', requested_at: timeOf(0) });
    expect((await entries()).at(-1)).toMatchObject({ kind: 'error', reason: 'rate_limit' });
  });

  test('gives the git branch, and the choices of a question that allows several', async () => {
    const { act, run, calls, reader } = thread();
    run("UPDATE projection_threads SET branch = 'main'");
    const options = [{ label: 'A', description: 'First' }, { label: 'B' }];
    act('user-input.requested', {
      requestId: 'r',
      questions: [{ id: 'q', question: 'Which?', options, multiSelect: true }],
    });
    act('user-input.resolved', { requestId: 'r', answers: { q: ['B'] } });
    expect((await calls())[0].questions).toMatchObject([{ descriptions: ['First', ''], chosen: ['B'] }]);
    expect((await reader.session('t')).git).toEqual({ branch: 'main' });
  });
});

describe('statev2.sqlite', () => {
  test('gives changes, exit codes, times and the reason of a failure', async () => {
    const { run, item, entries } = store();
    run('a1', 'failed');
    item('a1', 'file_change', { fileName: '/f', oldStr: 'a', newStr: 'b' });
    const changes = [
      { operation: 'move', oldPath: '/m', path: '/t' },
      { operation: 'delete', path: '/d' },
    ];
    item('a1', 'file_change', { fileName: '/t', diffStr: HUNK, changes });
    item('a1', 'command_execution', { input: 'ls', exitCode: 2, startedAt: timeOf(1), completedAt: timeOf(4) });
    item('a1', 'error', { failure: { class: 'usage_limit', message: 'No', code: null } });
    expect(await entries()).toMatchObject([
      { tools: [{ changes: [REPLACED] }] },
      {
        tools: [
          {
            changes: [
              { path: '/m', op: 'move', to: '/t', diff: HUNK, numbered: true },
              { path: '/d', op: 'delete' },
            ],
          },
        ],
      },
      { tools: [{ exitCode: 2, durationMs: 3000 }] },
      { kind: 'error', reason: 'rate_limit' },
    ]);
  });

  test('has the latest plan that is not rolled back, in a fork too', async () => {
    const { thread, run, item, reader } = store();
    for (const id of ['a1', 'a2']) {
      run(id);
      item(id, 'todo_list', { steps: [{ text: id, status: 'running' }] });
    }
    thread('b', {
      forkedFrom: { runId: 'a1' },
      lineage: { parentThreadId: 'a', relationshipToParent: 'fork' },
      branch: 'try',
    });
    const planOf = async (id) => (await reader.page(id, { limit: 1 })).plan;
    expect(await planOf('a')).toEqual([{ text: 'a2', status: 'active' }]);
    expect(await planOf('b')).toEqual([{ text: 'a1', status: 'active' }]);
    run('a2', 'rolled_back');
    expect(await planOf('a')).toEqual([{ text: 'a1', status: 'active' }]);
    expect(await reader.session('b')).toMatchObject({ forkedFrom: 'a', git: { branch: 'try' } });
  });

  test("lists a thread's subagents with their calls", async () => {
    const { thread, run, item, reader } = store();
    run('a1', 'running');
    item('a1', 'subagent', { childThreadId: 'c' }, 'running');
    thread('c', { lineage: { parentThreadId: 'a', relationshipToParent: 'subagent' } });
    thread('d', { lineage: { parentThreadId: 'a', relationshipToParent: 'fork' } });
    expect((await reader.sessions({ parent: 'a' })).sessions).toMatchObject([{ id: 'c', parentCall: 'a-1' }]);
  });
});
