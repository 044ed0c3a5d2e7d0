import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { codex } from '../src/index.ts';
import {
  answered,
  called,
  callsOf,
  completed,
  entriesOf,
  event,
  header,
  ID,
  item,
  lines,
  OTHER,
  put,
  ran,
  returned,
  rollout,
  said,
} from './rollout.ts';

const PATCH = '*** Begin Patch\n*** Update File: a.ts\n@@\n-old\n+new\n*** Delete File: b.ts\n*** End Patch\n';
const patched = item('custom_tool_call', { call_id: 'c', name: 'apply_patch', input: PATCH });
const fromPatch = (directory: string) => [
  {
    path: `${directory}/a.ts`,
    op: 'update',
    diff: '@@ -1,1 +1,1 @@\n-old\n+new\n',
    numbered: false,
    added: 1,
    removed: 1,
  },
  { path: `${directory}/b.ts`, op: 'delete' },
];
const context = (cwd: string) => ({ type: 'turn_context', payload: { cwd } });

describe('changes', () => {
  const diff = '@@ -8,2 +8,2 @@\n \tkept\r\n-old\n\\ No newline at end of file\n+new\r\n';
  const changes = {
    '/a': { type: 'update', unified_diff: diff, move_path: null },
    '/b': { type: 'add', content: 'one\n' },
    '/c': { type: 'delete', content: 'gone\n' },
    '/d': { type: 'update', unified_diff: '', move_path: '/e' },
  };

  test.each([
    [patched, completed('FileChange', { id: 'c', changes, status: 'completed' })],
    [patched, event('patch_apply_end', { call_id: 'c', changes, success: true })],
    [called('exec'), completed('FileChange', { id: 'exec-1', changes, status: 'completed' })],
  ])('gives the stored diff of each file (%#)', async (call, ending) => {
    const last = (await callsOf(call, ending, returned('Exit code: 0\nWall time: 0 seconds\nOutput:\n'))).at(-1);
    expect(last.changes).toEqual([
      { path: '/a', op: 'update', diff, numbered: true, added: 1, removed: 1 },
      { path: '/b', op: 'add', diff: '@@ -0,0 +1,1 @@\n+one\n', numbered: true, added: 1, removed: 0 },
      { path: '/c', op: 'delete', diff: '@@ -1,1 +0,0 @@\n-gone\n', numbered: true, added: 0, removed: 1 },
      { path: '/d', op: 'move', to: '/e' },
    ]);
    expect([last.exitCode, last.durationMs]).toEqual([undefined, undefined]);
  });

  test.each([
    ['pending', []],
    ['error', [returned('apply_patch verification failed: no such line')]],
    ['denied', [completed('FileChange', { id: 'c', changes: {}, status: 'declined' })]],
    ['ok', [completed('FileChange', { id: 'c', changes: { '/a': { unified_diff: '@@ -1,9 +1,9 @@\n-cut' } } })]],
  ])('falls back on the patch for a call that is %s', async (status, records) => {
    expect(await callsOf(patched, ...records)).toMatchObject([
      { status, title: 'a.ts, b.ts', changes: fromPatch('/srv/app') },
    ]);
  });

  test.each([
    [called('apply_patch', { input: PATCH }), '/srv/app'],
    [called('shell', { command: ['apply_patch', PATCH], workdir: '/lib' }), '/lib'],
    [called('shell', { command: ['bash', '-lc', `apply_patch <<'EOF'\n${PATCH}EOF\n`] }), '/srv/app'],
    [
      called('exec_command', { cmd: `cd 'my ui' && apply_patch <<EOF\n${PATCH}EOF`, workdir: 'web' }),
      '/srv/app/web/my ui',
    ],
  ])('reads the patch in call %# as an edit', async (call, directory) => {
    expect(await callsOf(call)).toMatchObject([{ kind: 'edit', title: 'a.ts, b.ts', changes: fromPatch(directory) }]);
  });

  test.each([`cat <<EOF\n${PATCH}EOF`, `apply_patch <<EOF\n${PATCH}EOF\nmake`])('keeps %j a command', async (cmd) => {
    const [call] = await callsOf(called('exec_command', { cmd }));
    expect([call.kind, call.changes]).toEqual(['execute', undefined]);
  });

  test('takes relative paths from the directory of their own turn', async () => {
    const calls = await callsOf(context('/old'), patched, context('/new'), said('Again'), patched);
    expect(calls.map(({ changes }) => changes)).toEqual([fromPatch('/old'), fromPatch('/new')]);
  });
});

describe('outcomes', () => {
  const duration = { secs: 2, nanos: 500_000_000 };
  const running = returned('Chunk ID: 1\nWall time: 1.0 seconds\nProcess running with session ID 4\nOutput:\n');

  test.each([
    [[running, ran('c', 'failed', { exit_code: 3, duration })], 3, 2500],
    [[returned('Chunk ID: 1\nWall time: 0.25 seconds\nProcess exited with code 0\nOutput:\nExit code: 9')], 0, 250],
    [[returned('{"output":"x","metadata":{"exit_code":2,"duration_seconds":1.5}}')], 2, 1500],
    [[returned('Script completed\nWall time 0.5 seconds\nOutput:\n')], undefined, 500],
    [[running], undefined, undefined],
    [[ran('c', 'declined', { exit_code: -1, duration: { secs: 0, nanos: 0 } })], undefined, undefined],
    [[event('mcp_tool_call_end', { call_id: 'c', duration, result: { Err: 'no' } })], undefined, 2500],
  ])('gives the exit code and duration of call %#', async (records, exitCode, durationMs) => {
    const [call] = await callsOf(called('exec_command'), ...records);
    expect([call.exitCode, call.durationMs]).toEqual([exitCode, durationMs]);
  });

  const copy =
    '<user_shell_command>\n<command>\nmake\n</command>\n<result>\nExit code: 0\nDuration: 1 seconds\nOutput:\nOutput:\ndone\n\n</result>\n</user_shell_command>';

  test.each([
    ran('u', 'completed', { source: 'user_shell', aggregated_output: 'Output:\ndone\n' }),
    item('message', { role: 'user', content: [{ type: 'input_text', text: copy }] }),
  ])('gives what a shell escape printed (%#)', async (record) => {
    expect(await entriesOf(record)).toMatchObject([{ text: '!make', output: 'Output:\ndone\n' }]);
  });

  test.each([
    ['usage_limit_exceeded', 'Please log in', 'rate_limit'],
    ['context_window_exceeded', '', 'context'],
    ['server_overloaded', '', 'overloaded'],
    ['unauthorized', '', 'auth'],
    [{ response_too_many_failed_attempts: { http_status_code: 429 } }, '', 'rate_limit'],
    ['other', 'unexpected status 401', 'auth'],
    ['other', 'It broke', 'other'],
    [null, '', undefined],
  ])('gives the error %j with the message %j the reason %s', async (codex_error_info, message, reason) => {
    const error = { codex_error_info, message };
    const failed = (fields: object) => event('task_complete', { error: fields });
    for (const records of [[failed(error)], [event('error', error)], [event('error', error), failed({})]]) {
      expect((await entriesOf(said('Go'), ...records)).slice(1).map((notice) => notice.reason)).toEqual([reason]);
    }
  });
});

describe('images', () => {
  const image_url = 'data:image/png;base64,AQID';
  const copy = item('message', { role: 'user', content: [{ type: 'input_image', image_url }] });
  const local = { type: 'local_image', path: '/tmp/a.png' };
  const mcp = [{ type: 'image', data: 'AQID', mimeType: 'image/png' }];

  test.each([
    [[copy, completed('UserMessage', { content: [local] })]],
    [[copy, event('user_message', { message: 'See', local_images: ['/tmp/a.png'] })]],
    [[event('user_message', { message: 'See', images: [image_url] })]],
    [[called('view_image'), returned([{ type: 'input_image', image_url }])]],
    [[called('mcp__a__shot'), returned(JSON.stringify(mcp))]],
    [
      [
        called('mcp__a__shot'),
        event('mcp_tool_call_end', { call_id: 'c', result: { Ok: { content: mcp } } }),
        returned([{ type: 'input_image', image_url }]),
      ],
    ],
    [[item('image_generation_call', { id: 'c', result: 'AQID' })]],
  ])('gives the image of records %# once, and only when asked', async (records) => {
    const { home, reader: plain } = rollout(header(), ...records);
    const reader = codex({ home, images: true });
    const [entry] = (await reader.page(ID)).entries;
    const call = entry.tools?.[0];
    const { images, omitted } = call ?? entry;
    expect([images, omitted]).toEqual([[{ mediaType: 'image/png', bytes: 3 }], undefined]);
    expect((await reader.image(ID, { entry: entry.id, tool: call?.id, index: 0 })).data).toEqual(
      Uint8Array.of(1, 2, 3),
    );

    const [marked] = (await plain.page(ID)).entries;
    expect(marked.tools?.[0] ?? marked).toMatchObject({ omitted: ['image'] });
  });

  test('marks an image that only its path names', async () => {
    const { home } = rollout(header(), copy, completed('UserMessage', { content: [local, local] }));
    const { entries } = await codex({ home, images: true }).page(ID);
    expect(entries).toMatchObject([{ images: [{ bytes: 3 }], omitted: ['image'] }]);
  });
});

test('gives the current plan from before the page, and the descriptions of options', async () => {
  const options = [{ label: 'Yes', description: 'Ship it' }, { label: 'No' }];
  const { reader } = rollout(
    header(),
    called('update_plan', { plan: [{ step: 'Fix', status: 'in_progress' }] }),
    returned('Plan updated'),
    said('Go on'),
    called('request_user_input', { questions: [{ id: 'q', question: 'Now?', options }] }),
  );
  expect(await reader.page(ID, { limit: 1 })).toMatchObject({
    plan: [{ text: 'Fix', status: 'active' }],
    entries: [{ tools: [{ questions: [{ descriptions: ['Ship it', ''] }] }] }],
  });
});

describe('sessions', () => {
  test('gives the git state, the source of a fork and the command that resumes it', async () => {
    const git = { branch: 'main', commit_hash: 'abc123', repository_url: 'https://token@example.com/shop' };
    const { reader } = rollout(header({ git, forked_from_id: OTHER }), said('Go'));
    const session = await reader.session(ID);
    expect([session.git, session.forkedFrom]).toEqual([{ branch: 'main', commit: 'abc123' }, OTHER]);
    expect((await reader.locate(ID)).resume).toEqual({ argv: ['codex', 'resume', ID], cwd: '/srv/app' });
  });

  const at = (minute: number, records: object[]) =>
    records.map((record) => ({ timestamp: `2026-01-01T00:0${minute}:00.000Z`, ...record }));
  /** Enough that the launch is far from both ends of its file. */
  const filler = Array(40).fill(answered('x'.repeat(100_000)));
  const spawn = called('spawn_agent', { message: 'Count' });

  test.each([
    ['c', [spawn, completed('SubAgentActivity', { id: 'c', kind: 'started', agent_thread_id: OTHER })]],
    ['c', [spawn, returned(JSON.stringify({ agent_id: OTHER }))]],
    [
      'exec-1',
      [
        called('exec'),
        completed('CollabAgentToolCall', {
          id: 'exec-1',
          tool: 'spawn_agent',
          prompt: 'Count',
          receiver_thread_ids: [OTHER],
        }),
      ],
    ],
    [
      'exec-1',
      [called('exec'), event('collab_agent_spawn_end', { call_id: 'exec-1', prompt: 'Count', new_thread_id: OTHER })],
    ],
  ])('links a subagent and the call %s that launched it (%#)', async (parentCall, launch) => {
    expect((await callsOf(...launch)).at(-1)).toMatchObject({ id: parentCall, subagent: OTHER });

    const { home, reader } = rollout(header(), ...at(1, filler), ...at(3, launch), ...at(4, filler));
    const source = { subagent: { thread_spawn: { parent_thread_id: ID } } };
    const meta = {
      id: OTHER,
      timestamp: '2026-01-01T00:02:00.000Z',
      source,
      forked_from_id: ID,
      agent_nickname: 'Wren',
    };
    put(
      join(home, `.codex/sessions/2026/01/01/rollout-2026-01-01T00-02-00-${OTHER}.jsonl`),
      lines(header(meta), said('Copied')),
    );

    const { sessions } = await reader.sessions({ parent: ID });
    expect(sessions).toMatchObject([{ id: OTHER, parent: ID, parentCall, agent: 'Wren', title: 'Count' }]);
    expect(sessions[0].forkedFrom).toBeUndefined();
    expect(await reader.session(OTHER)).toEqual(sessions[0]);
  });
});
