import { follow } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { handWritten, text } from './hand-written.ts';

const tool = (name, state, callID = 'c') => ({ type: 'tool', tool: name, callID, state });
const done = (input, metadata = {}, more = {}) => ({ status: 'completed', input, output: 'ok', metadata, ...more });
const patch = (...lines) => `Index: a.js\n===\n--- a.js\n+++ a.js\n${lines.join('\n')}\n`;
const replace = (oldString, newString) => ({ filePath: 'a.js', oldString, newString });
const PIXELS = Buffer.from([1, 2, 3]);
const PNG_URL = `data:image/png;base64,${PIXELS.toString('base64')}`;

async function callOf(name, state, options?) {
  const { add, entries } = handWritten('v1');
  add('assistant', {}, [tool(name, state)]);
  return (await entries(options))[0].tools[0];
}
const changesOf = async (name, state) => (await callOf(name, state)).changes;

describe('changes', () => {
  const trimmed = patch('@@ -7,4 +7,4 @@', ' if (open) {', '-\tsell(1);', '+\tsell(2);', ' ', ' }');

  test('puts back the indentation that OpenCode took off its patch', async () => {
    const input = replace('if (open) {\n\t\t\tsell(1);', 'if (open) {\n\t\t\tsell(2);');
    expect(await changesOf('edit', done(input, { diff: trimmed }))).toEqual([
      {
        path: '/shop/a.js',
        op: 'update',
        diff: '@@ -7,4 +7,4 @@\n \t\tif (open) {\n-\t\t\tsell(1);\n+\t\t\tsell(2);\n \n \t\t}\n',
        numbered: true,
        added: 1,
        removed: 1,
      },
    ]);
  });

  test.each([
    ['may start inside the indentation', replace('\t\tsell(1);', '\t\tsell(2);')],
    ['was matched loosely', replace('if (open) {\n\t\tsell(1);', 'if (open) {\n\t\t\tsell(2);')],
  ])('gives no line numbers where the input %s', async (_, input) => {
    expect(await changesOf('edit', done(input, { diff: trimmed }))).toMatchObject([
      { diff: '@@ -1,4 +1,4 @@\n if (open) {\n-\tsell(1);\n+\tsell(2);\n \n }\n', numbered: false },
    ]);
  });

  test("takes 2.x's patch of an edit as it is, with its line endings", async () => {
    const hunk = [
      '@@ -7,2 +7,2 @@',
      '   a\r',
      '-  b',
      '\\ No newline at end of file',
      '+  c',
      '\\ No newline at end of file',
    ];
    const state = done({ path: 'a.js', oldString: 'b', newString: 'c' }, { files: [{ patch: patch(...hunk) }] });
    expect(await changesOf('edit', state)).toMatchObject([{ diff: `${hunk.join('\n')}\n`, numbered: true }]);
  });

  test('gives only the lines around a change, of a file that is stored whole', async () => {
    const file = (word) => `far\n1\n2\n3\n  ${word}\n`;
    const [change] = await changesOf(
      'edit',
      done(replace('x', 'y'), { filediff: { before: file('x'), after: file('y') } }),
    );
    expect(change).toMatchObject({ diff: '@@ -2,4 +2,4 @@\n 1\n 2\n 3\n-  x\n+  y\n', numbered: true });
  });

  test.each([
    ['running', { status: 'running', input: replace('x', 'y') }],
    ['failed', { status: 'error', error: 'oldString not found', input: replace('x', 'y') }],
    ['stored with a damaged patch', done(replace('x', 'y'), { diff: patch('@@ -7,9 +7,9 @@', '-x') })],
  ])('goes by the input of a call that is %s', async (_, state) => {
    expect(await changesOf('edit', state)).toMatchObject([{ diff: '@@ -1,1 +1,1 @@\n-x\n+y\n', numbered: false }]);
  });

  test('reads each file of a patch', async () => {
    const patchText = [
      '*** Begin Patch',
      '*** Add File: new.txt',
      '+  hello',
      '*** Update File: a.js',
      '*** Move to: b.js',
      '@@',
      '-    one()',
      '+    two()',
      '*** Delete File: old.txt',
      '*** End Patch',
    ].join('\n');
    const files = [
      { patch: patch('@@ -0,0 +1,1 @@', '+hello') },
      { patch: patch('@@ -9,2 +9,2 @@', ' f:', '-  one()', '+  two()') },
      { patch: patch('@@ -1,1 +0,0 @@', '-bye') },
    ];
    expect(await changesOf('apply_patch', done({ patchText }, { files }))).toMatchObject([
      { path: '/shop/new.txt', op: 'add', diff: '@@ -0,0 +1,1 @@\n+  hello\n', numbered: true },
      { path: '/shop/a.js', op: 'move', to: '/shop/b.js', diff: '@@ -9,2 +9,2 @@\n   f:\n-    one()\n+    two()\n' },
      { path: '/shop/old.txt', op: 'delete', removed: 1 },
    ]);
  });

  test('reads a write, and each step of a multi-edit', async () => {
    const write = { filePath: '/a', content: 'y\n' };
    expect(await changesOf('write', done(write, { exists: true }))).toMatchObject([{ op: 'add', added: 1 }]);
    expect(
      await changesOf('write', done(write, { exists: true, diff: patch('@@ -1 +1 @@', '-x', '+y') })),
    ).toMatchObject([{ op: 'update', added: 1, removed: 1, numbered: true }]);
    const results = [{ diff: patch('@@ -1 +1 @@', '-a b', '+c b') }, { diff: patch('@@ -1 +1 @@', '-c b', '+c d') }];
    const steps = await changesOf(
      'multiedit',
      done({ filePath: '/a', edits: [replace('a', 'c'), replace('b', 'd')] }, { results }),
    );
    expect(steps.map(({ diff }) => diff)).toEqual(['@@ -1,1 +1,1 @@\n-a b\n+c b\n', '@@ -1,1 +1,1 @@\n-c b\n+c d\n']);
  });
});

describe('outcomes', () => {
  const time = { start: 100, end: 350 };

  test("gives a command's exit code and time, and neither for one that was stopped", async () => {
    expect(await callOf('bash', done({}, { exit: 2 }, { time }))).toMatchObject({ exitCode: 2, durationMs: 250 });
    const stopped = await callOf('bash', done({}, { exit: null }, { time, output: 'User aborted the command' }));
    expect([stopped.status, stopped.exitCode, stopped.durationMs]).toEqual(['interrupted', undefined, undefined]);
  });

  test("counts a 2.x call's time from when it ran", async () => {
    const { add, entries } = handWritten('v2');
    const call = {
      type: 'tool',
      id: 'c',
      name: 'shell',
      state: done({}),
      time: { created: 1, ran: 40, completed: 100 },
    };
    add('assistant', { content: [call] });
    expect((await entries())[0].tools[0].durationMs).toBe(60);
  });

  test('marks an output that OpenCode cut, and not a file that was read in part', async () => {
    expect((await callOf('bash', done({}, { truncated: true }))).omitted).toEqual(['output']);
    expect((await callOf('read', done({}, { truncated: true }))).omitted).toBeUndefined();
  });

  test.each([
    [{ name: 'ProviderAuthError', data: { message: 'No' } }, 'auth'],
    [{ name: 'ContextOverflowError' }, 'context'],
    [{ name: 'APIError', data: { statusCode: 429, message: 'No' } }, 'rate_limit'],
    [{ name: 'APIError', data: { statusCode: 400, message: 'prompt is too long' } }, 'context'],
    [{ type: 'provider.internal', status: 529 }, 'overloaded'],
    [{ type: 'provider.invalid-request', status: 400, message: 'No' }, 'other'],
  ])('gives the reason of %j', async (error, reason) => {
    const { add, ask, entries } = handWritten('v2');
    add('assistant', { error });
    ask('again');
    add('idle', { outcome: 'failed', error });
    const notice = { kind: 'error', reason, text: 'The model request failed' };
    expect(await entries()).toMatchObject([notice, { role: 'user' }, notice]);
  });

  test('gives what a shell escape printed', async () => {
    const [v1, v2] = [handWritten('v1'), handWritten('v2')];
    v1.add('user', {}, [text('The following tool was executed by the user', { synthetic: true })]);
    v1.add('assistant', {}, [tool('bash', done({ command: 'ls' }))]);
    v2.add('shell', { command: 'ls', output: { output: 'ok' } });
    for (const { entries } of [v1, v2]) expect(await entries()).toMatchObject([{ text: '!ls', output: 'ok' }]);
  });

  test('gives the descriptions of options, and the choices where there may be several', async () => {
    const options = [{ label: 'A', description: 'First' }, { label: 'B' }, { label: 'C' }];
    const state = done({ questions: [{ question: 'Which?', options, multiple: true }] }, { answers: [['A', 'C']] });
    expect((await callOf('question', state)).questions).toMatchObject([
      { descriptions: ['First', '', ''], chosen: ['A', 'C'] },
    ]);
  });
});

test.each(['v1', 'v2'])('gives the images of a %s prompt and result, only when asked', async (version) => {
  const { add, entries, reader } = handWritten(version);
  const mime = 'image/png';
  const isOld = version === 'v1';
  const asked = isOld
    ? add('user', {}, [{ type: 'file', mime, url: PNG_URL }])
    : add('user', { text: '', files: [{ mime, data: PIXELS.toString('base64') }] });
  const files = isOld ? { attachments: [{ mime, url: PNG_URL }] } : { content: [{ type: 'file', mime, uri: PNG_URL }] };
  const answered = add('assistant', {}, [tool('read', done({}, {}, files))]);

  const [without, images] = [{ omitted: ['image'] }, { images: [{ mediaType: mime, bytes: 3 }] }];
  expect(await entries()).toMatchObject([without, { tools: [without] }]);
  expect(await entries({ images: true })).toMatchObject([images, { tools: [images] }]);
  for (const place of [{ entry: asked }, { entry: answered, tool: 'c' }]) {
    expect([...(await reader({ images: true }).image('s', { ...place, index: 0 })).data]).toEqual([1, 2, 3]);
  }
});

test('finds the plan far back, and takes it back with an undo', async () => {
  const { add, ask, run, undo, reader } = handWritten('v1');
  function setPlan(content, time) {
    add('assistant', {}, [tool('todowrite', done({ todos: [{ content, status: 'in_progress' }] }))], time);
    run("REPLACE INTO todo VALUES ('s', ?, 0, ?, 1)", content, time + 1);
  }
  const planOf = async (options?) => (await reader(options).page('s', { limit: 1, view: 'conversation' })).plan;
  const first = ask('one', 10);
  expect(await planOf()).toBeUndefined();
  setPlan('Design', 20);
  const second = ask('two', 30);
  setPlan('Build', 40);
  for (let count = 0; count < 100; count++) add('assistant', {}, [text('later')]);

  expect(await planOf({ bounds: { planBytes: 1024 } })).toEqual([{ text: 'Build', status: 'active' }]);
  undo({ messageID: second });
  expect(await planOf()).toEqual([{ text: 'Design', status: 'active' }]);
  undo({ messageID: first });
  expect(await planOf()).toBeUndefined();
});

describe('sessions', () => {
  const COLUMNS = 'id, parent_id, directory, title, time_created, time_updated';
  const launch = (id, description) => ({
    type: 'tool',
    id,
    name: 'subagent',
    time: { created: 1000 },
    state: { status: 'running', input: { description, agent: 'explore' }, metadata: {} },
  });

  test("names a 1.x subagent's call and kind, past a queued prompt", async () => {
    const { add, ask, run, reader } = handWritten('v1');
    const state = { status: 'running', input: { subagent_type: 'explore' }, metadata: { sessionId: 'child' } };
    add('assistant', {}, [tool('task', state, 'launch')]);
    ask('queued');
    run(
      `INSERT INTO session (${COLUMNS}) VALUES ('child', 's', '/shop', 'Count', 1500, 1), ('other', 't', '/shop', '', 1, 1)`,
    );
    expect((await reader().sessions({ parent: 's' })).sessions).toMatchObject([
      { id: 'child', title: 'Count', parentCall: 'launch', agent: 'explore' },
    ]);
    expect((await reader().locate('child')).resume).toBeUndefined();
  });

  test('links a running 2.x subagent to its call as soon as it exists', async () => {
    const { add, database, reader } = handWritten('v2');
    const create = (id, title, time) =>
      database.prepare(`INSERT INTO session_v2 (${COLUMNS}) VALUES (?, 's', '/shop', ?, ?, 1)`).run(id, title, time);
    create('earlier', 'Count', 900);
    add('assistant', { content: [launch('a', 'Count'), launch('b', 'Same'), launch('c', 'Same')] });
    const following = follow(reader(), 's');
    await following.settle();
    create('child', 'Count', 1100);
    create('twin', 'Same', 1100);

    await following.settle();
    const [{ tools }] = following.entries;
    expect(tools.map(({ subagent }) => subagent)).toEqual(['child', undefined, undefined]);
    expect(await reader().session('child')).toMatchObject({ parentCall: 'a', agent: 'explore' });
    expect((await reader().session('twin')).parentCall).toBeUndefined();
  });

  test('says what a 2.x session was forked from, and how to resume it', async () => {
    const { run, reader } = handWritten('v2');
    run("UPDATE session_v2 SET fork_session_id = 'origin', agent = 'build'");
    const { forkedFrom, agent } = await reader().session('s');
    expect([forkedFrom, agent]).toEqual(['origin', undefined]);
    expect((await reader().locate('s')).resume).toEqual({ argv: ['opencode', '--session', 's'], cwd: '/shop' });
  });
});
