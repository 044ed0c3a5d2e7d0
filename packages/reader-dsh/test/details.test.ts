import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { collect, tempHome } from '@turntail/testing';
import { toFrame } from '@turntail/writers/zstd';
import { describe, expect, test } from 'vitest';
import { dsh } from '../src/index.ts';

let seq = 0;
const row = (type, data, time = 1) => ({ type, seq: seq++, time, data, surfaceOp: 'append' });
const text = (text) => ({ type: 'text', text });
const said = (...content) => row('user/message', { content, source: { kind: 'user' } });
const called = (name, input) =>
  row('assistant/message', {
    message: { content: [{ type: 'tool-call', id: 'c', name, arguments: JSON.stringify(input) }] },
  });
const returned = (block, { callId = 'c', isError = false, meta = {}, time = 1 } = {}) =>
  row('tool/result', { message: { source: { callId }, content: [block], isError }, meta }, time);

function put(path, data) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, data);
}

/** Writes a log with a frame for each row. */
function addLog(home, header, rows) {
  const all = [{ type: 'session', version: 4, createdAt: 1, cwd: '/srv/app', ...header }, ...rows];
  const frames = all.map((each) => toFrame(Buffer.from(`${JSON.stringify(each)}\n`)));
  put(join(home, '.dsh/sessions/--srv-app--', header.id, 'session.v4.jsonl.zstd'), Buffer.concat(frames));
}

function store(...rows) {
  const home = tempHome();
  addLog(home, { id: 'session-1' }, rows);
  return { home, reader: dsh({ home, images: true }) };
}

const lastEntry = async (...rows) => (await store(...rows).reader.page('session-1')).entries.at(-1);
const callOf = async (...rows) => (await lastEntry(...rows)).tools[0];

describe('changes', () => {
  const [replaced, inserted] = ['@@ -1,1 +1,1 @@\n-a\n+b\n', '@@ -0,0 +1,1 @@\n+b\n'];

  test.each([
    ['edit', { file_path: 'f', old_string: 'a', new_string: 'b' }, 'update', replaced],
    ['write', { file_path: 'f', content: 'b\n' }, 'add', inserted],
    ['str_replace_editor', { command: 'str_replace', path: 'f', old_str: 'a', new_str: 'b' }, 'update', replaced],
    ['str_replace_editor', { command: 'insert', path: 'f', insert_line: 4, new_str: 'b' }, 'update', inserted],
    ['str_replace_editor', { command: 'create', path: 'f', file_text: 'b\n' }, 'add', inserted],
  ])('takes the change of %s from the input %j where no hunks are stored', async (name, input, op, diff) => {
    const endings = [[], [returned(text('No'), { isError: true })], [returned(text('Done'), { meta: { diffs: [] } })]];
    for (const ending of endings) {
      const { changes } = await callOf(called(name, input), ...ending);
      expect(changes).toMatchObject([{ path: '/srv/app/f', op, diff, numbered: op === 'add' }]);
    }
  });

  test('prefers the stored hunks, which show that a write replaced a file', async () => {
    const diffs = [
      { oldText: 'a\nb\n', newText: 'a\nc' },
      { oldText: null, newText: 'd' },
    ];
    const { changes } = await callOf(
      called('write', { file_path: '/f', content: 'all' }),
      returned(text(''), { meta: { diffs } }),
    );
    const diff = '@@ -1,3 +1,2 @@\n a\n-b\n-\n+c\n@@ -0,0 +1,1 @@\n+d\n';
    expect(changes).toEqual([{ path: '/f', op: 'update', diff, numbered: false, added: 2, removed: 2 }]);
  });

  test('calls a view of a file a read', async () => {
    const { kind, changes } = await callOf(called('str_replace_editor', { command: 'view', path: '/f' }));
    expect([kind, changes]).toEqual(['read', undefined]);
  });
});

test.each([
  ['no\n[exit code: 2]', 'error', 2, undefined],
  ['[exit code: 2]\nyes', 'ok', undefined, undefined],
  ['no\n[killed by signal: SIGKILL]', 'error', undefined, undefined],
  [
    'no\n[exit code: 2]\n\n(Omitted 9 bytes. Full formatted result stored at: /tmp/a.txt. Use read.)',
    'error',
    2,
    ['output'],
  ],
])('reads the outcome of a command that printed %j', async (output, ...expected) => {
  const { status, exitCode, omitted } = await callOf(called('bash', {}), returned(text(output)));
  expect([status, exitCode, omitted]).toEqual(expected);
});

test.each([
  [{ code: 'QUOTA', status: 403 }, 'rate_limit'],
  [{ code: 'AUTH' }, 'auth'],
  [{ code: 'INVALID_CREDENTIAL' }, 'auth'],
  [{ code: 'CONTEXT_WINDOW_EXCEEDED', status: 400 }, 'context'],
  [{ code: 'SERVER', status: 503 }, 'overloaded'],
  [{ code: 'INVALID_REQUEST', status: 400 }, 'other'],
])('gives the error %j the reason %s', async (error, reason) => {
  expect(await lastEntry(row('turn/end', { reason: { kind: 'error', error } }))).toMatchObject({ reason });
});

test('reads an image from the folder of attachments, and marks one that is not there', async () => {
  const digest = 'ab'.repeat(32);
  const image = (attachmentId) => ({ type: 'image', attachment: { attachmentId, mediaType: 'image/png' } });
  const [stored, ...others] = [`sha256:${digest}`, `sha256:${'0'.repeat(64)}`, 'sha256:../../x'].map(image);
  const { home, reader } = store(said(stored, ...others), called('read_image', {}), returned(stored));
  put(join(home, '.dsh/attachments/v1/objects/ab', digest), 'abc');

  const { entries } = await reader.page('session-1');
  const images = [{ mediaType: 'image/png', bytes: 3 }];
  expect(entries).toMatchObject([{ images, omitted: ['image'] }, { tools: [{ images }] }]);
  const { data } = await reader.image('session-1', { entry: entries[0].id, index: 0 });
  expect(Buffer.from(data).toString()).toBe('abc');
});

test('gives the current plan from before the page, and the options that were chosen', async () => {
  const options = [{ label: 'Euro', description: 'Europe' }, { label: 'Yen' }];
  const { reader } = store(
    called('todo_write', { todos: [{ content: 'Fix', status: 'in_progress' }] }),
    row('todo/write', { todos: [{ content: 'Fix', status: 'in_progress' }] }),
    returned(text('Set')),
    called('ask_user_question', { questions: [{ id: 'q', question: 'Which?', options, multi_select: true }] }),
    returned(text('{"answers":[{"id":"q","selected":["Yen"],"custom":"Won"}]}')),
  );
  expect(await reader.page('session-1', { limit: 1 })).toMatchObject({
    plan: [{ text: 'Fix', status: 'active' }],
    entries: [{ tools: [{ questions: [{ descriptions: ['Europe', ''], chosen: ['Yen'], answer: 'Yen, Won' }] }] }],
  });
});

test('has no plan once the next turn has started', async () => {
  const { reader } = store(row('todo/write', { todos: [{ content: 'Fix' }] }), row('turn/start', {}), said(text('Go')));
  expect((await reader.page('session-1')).plan).toBeUndefined();
});

test.each([
  ['first', 100],
  ['second', 200],
  ['third', undefined],
])('finds the context window of the %s model', async (model, size) => {
  const reply = row('assistant/message', { message: { content: [], source: { model } }, usage: { inputTokens: 1 } });
  const context = (model, contextWindow) => row('request/context', { model, contextWindow });
  const session = await store(context('first', 100), context('second', 200), reply).reader.source.open('session-1');
  const [newest] = await collect(session.walk());
  expect([newest.model, newest.contextWindow]).toEqual([model, size]);
});

describe('sessions', () => {
  async function recorded(name) {
    const reader = dsh({ home: fileURLToPath(new URL(`../../../fixtures/dsh/${name}/home`, import.meta.url)) });
    return { reader, sessions: (await reader.sessions()).sessions };
  }

  test('names the source of a fork', async () => {
    const { sessions } = await recorded('branch');
    const source = sessions.find(({ forkedFrom }) => !forkedFrom);
    expect(sessions.flatMap(({ forkedFrom }) => forkedFrom ?? [])).toEqual([source.id]);
  });

  test.each([
    ['subagent', 'Count stock'],
    ['subagent-background', 'Count kettles'],
  ])('lists the subagent of %s with its title and call', async (name, title) => {
    const {
      reader,
      sessions: [{ id }],
    } = await recorded(name);
    const { sessions } = await reader.sessions({ parent: id });
    expect(sessions).toMatchObject([{ parent: id, title, parentCall: 'call_1_0' }]);
    expect(sessions[0].forkedFrom).toBeUndefined();
  });

  const begun = (callId, description, time = 2) =>
    row('tool/call', { callId, arguments: JSON.stringify({ description, prompt: 'Go' }) }, time);
  const filler = (time) => Array.from({ length: 40 }, () => row('assistant/chunk', { text: 'x'.repeat(20_000) }, time));

  test.each([
    [
      'b',
      [
        begun('a', 'Count'),
        returned(text(''), { callId: 'a', time: 2 }),
        begun('b', 'Count'),
        begun('c', 'Pack'),
        begun('d', 'Count', 4),
      ],
    ],
    [
      'a',
      [begun('a', 'Count'), begun('b', 'Count'), returned(text('started subagent child'), { callId: 'a', time: 4 })],
    ],
    [undefined, [begun('a', 'Count'), begun('b', 'Count')]],
  ])('takes %s for the call that launched a subagent, far from both ends of the log', async (parentCall, launch) => {
    const { home, reader } = store(...filler(1), ...launch, ...filler(5));
    const header = { id: 'child', createdAt: 3, origin: 'subagent', parentSession: 'session-1' };
    addLog(home, header, [row('subagent/descriptor', { label: 'Count' }), said(text('Go'))]);
    expect((await reader.session('child')).parentCall).toBe(parentCall);
  });
});
