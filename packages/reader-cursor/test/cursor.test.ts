import { appendFileSync, mkdirSync, readFileSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { activityOf, turns } from '@turntail/core';
import { byTurn, follow, readAll, tempHome, testReader } from '@turntail/testing';
import { cursorWriter } from '@turntail/writers/cursor';
import { describe, expect, test } from 'vitest';
import { cursor } from '../src/index.ts';

const fixtures = new URL('../../../fixtures/cursor', import.meta.url);
testReader({ reader: cursor, writer: cursorWriter, fixtures, outcomes: false });

const PROJECT = '.cursor/projects/home-dev-shop';
const FOLDER = `${PROJECT}/agent-transcripts`;
const NESTED = `${FOLDER}/s/s.jsonl`;

const line = (record) => `${JSON.stringify(record)}\n`;
const text = (text) => ({ type: 'text', text });
const user = (whole) => line({ role: 'user', message: { content: [text(whole)] } });
const ask = (typed, context = '') => user(`${context}<user_query>\n${typed}\n</user_query>`);
const answer = (...content) => line({ role: 'assistant', message: { content } });
const use = (name, input) => ({ type: 'tool_use', name, input });
const ended = (status, error?) => line({ type: 'turn_ended', status, error });

function store(files, options = {}) {
  const home = tempHome();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content);
  }
  return { home, path: join(home, NESTED), reader: cursor({ home, ...options }) };
}
const read = (...lines) => readAll(store({ [NESTED]: lines.join('') }).reader, 's', { limit: 1 });

describe('prompts', () => {
  test('keeps tags that were typed, and hides context that mentions them', async () => {
    const typed = 'What is\n<user_query>a</user_query>\nfor?';
    const entries = await read(ask(typed, '<rules>Obey the <user_query> tag. SECRET</rules>\n'));
    expect(entries.map((entry) => entry.text)).toEqual([typed]);
  });

  test('hides what Cursor says in the name of the person, in the title too', async () => {
    const injected = user('<timestamp>x</timestamp>') + ask('Perform any necessary follow-up actions now.');
    const { reader } = store({ [NESTED]: injected + ask('Go') + injected + answer(text('Done')) });
    expect(byTurn(await readAll(reader, 's'))).toEqual([{ prompt: 'Go', replies: ['Done'], tools: [] }]);
    expect((await reader.session('s')).title).toBe('Go');
  });

  const BUILD =
    "Implement the plan as specified, it is attached for your reference. Do NOT edit the plan file itself.\n\nTo-do's from the plan have already been created. Do not create them again.";

  test.each([
    ['The beginning of the above subagent result is already visible to the user. Go on.', []],
    ['The above subagent result is already visible to the user. Go on.', []],
    ['Your previous response was interrupted. Continue from where you left off.', []],
    ['You are the forked subagent; continue executing your task.\n\nFix the tax.', ['Fix the tax.']],
    [`Add tax\n\n${BUILD}`, ['Add tax']],
    [BUILD, []],
    [`${BUILD}\n\nWhy does it say this?`, [`${BUILD}\n\nWhy does it say this?`]],
  ])('keeps only the typed part of %j', async (query, texts) => {
    expect((await read(ask(query))).map((entry) => entry.text)).toEqual(texts);
  });

  test.each([
    ['3:01 PM (UTC-5)', '2026-08-24T20:01:00.000Z'],
    ['12:01 AM (UTC)', '2026-08-24T00:01:00.000Z'],
    ['3:01\u202fPM (UTC+5:30)', '2026-08-24T09:31:00.000Z'],
    ['3:01 PM (UTC-3:30)', '2026-08-24T18:31:00.000Z'],
    ['3:01 PM', undefined],
  ])('reads the stamp %s', async (time, timestamp) => {
    const [entry] = await read(ask('Go', `<timestamp>Monday, Aug 24, 2026, ${time}</timestamp>\n`));
    expect(entry.timestamp).toBe(timestamp);
  });

  test('marks an attached image', async () => {
    expect(await read(ask('', '<image_files>/a.png</image_files>\n'))).toMatchObject([{ omitted: ['image'] }]);
  });
});

describe('replies', () => {
  test('strips the mark of removed reasoning only where Cursor puts it', async () => {
    const texts = ['[REDACTED]', 'Yes.\n\n[REDACTED]', 'The key is [REDACTED]'];
    const entries = await read(...texts.map((one) => answer(text(one))));
    expect(entries.map((entry) => entry.text)).toEqual(['Yes.', 'The key is [REDACTED]']);
  });

  test.each([
    ['nothing', '', 'pending', undefined],
    ['a response', answer(text('Done')), 'unknown', undefined],
    ['success', ended('success') + ask('Next'), 'unknown', undefined],
    ['a prompt', ask('Next'), 'interrupted', undefined],
    ['a stop', ended('error', 'User aborted request'), 'interrupted', 'interrupted'],
    ['a failure', ended('error', 'SECRET'), 'interrupted', 'error'],
  ])('knows what became of a call that is followed by %s', async (_, rest, status, kind) => {
    const entries = await read(ask('Go'), answer(use('Shell', { command: 'ls' })), rest);
    expect(entries[1].tools[0].status).toBe(status);
    expect(entries.find(({ role }) => role === 'notice')?.kind).toBe(kind);
    expect(JSON.stringify(entries)).not.toContain('SECRET');
  });

  test('calls a turn complete when its marker follows a call', async () => {
    const { reader } = store({ [NESTED]: ask('Go') + answer(use('Shell', {})) + ended('success') });
    expect((await turns(reader, 's')).turns).toMatchObject([{ complete: true }]);
  });

  const followUp = ask('Briefly inform the user about the task result.');

  test.each([
    ['a follow-up', answer(text('Started')) + ended('success') + followUp, 'working'],
    ['a follow-up to a failure', answer(text('Started')) + ended('error') + followUp, 'working'],
    ['an answered follow-up', answer(text('Started')) + followUp + answer(text('Done')) + ended('success'), 'idle'],
    ['an offered plan', answer(use('CreatePlan', { name: 'Tax' })), 'waiting'],
  ])('knows what the agent does after %s', async (_, rest, activity) => {
    expect(activityOf(await read(ask('Go'), rest))).toBe(activity);
  });

  test('marks a reply that another follows as not final, and names the server of an MCP call', async () => {
    const call = use('CallMcpTool', { server: 'db', toolName: 'query' });
    const entries = await read(answer(text('Looking')), answer(call), ended('success'));
    expect(entries).toMatchObject([{ endsTurn: false }, { endsTurn: true, tools: [{ server: 'db', title: 'query' }] }]);
  });

  test('reads questions, whole plans and patches', async () => {
    const todos = [{ id: '1', content: 'Test', status: 'in_progress' }];
    const [{ tools }] = await read(
      answer(
        use('AskQuestion', { questions: [{ prompt: 'Which?', options: [{ id: 'a', label: 'Euro' }] }] }),
        use('TodoWrite', { merge: false, todos }),
        use('TodoWrite', { merge: true, todos }),
        use('ApplyPatch', '*** Begin Patch\n*** Update File: src/a.js\n@@'),
      ),
    );
    expect(tools[0]).toMatchObject({ title: 'Which?', questions: [{ question: 'Which?', options: ['Euro'] }] });
    expect([tools[1].plan, tools[2].plan]).toEqual([[{ text: 'Test', status: 'active' }], undefined]);
    expect(tools[3]).toMatchObject({ kind: 'edit', title: 'src/a.js' });
  });
});

describe('details', () => {
  const [replaced, inserted] = ['@@ -1,1 +1,1 @@\n-a\n+b\n', '@@ -0,0 +1,1 @@\n+b\n'];
  const patch = '*** Begin Patch\n*** Update File: /f\n@@\n-a\n+b\n*** End Patch';

  test.each([
    ['StrReplace', { path: '/f', old_string: 'a', new_string: 'b' }, 'update', replaced, false],
    ['ApplyPatch', patch, 'update', replaced, false],
    ['ApplyPatch', { patch }, 'update', replaced, false],
    ['Write', { file_path: '/f', contents: 'b\n' }, 'add', inserted, true],
    ['EditNotebook', { target_notebook: '/f', old_string: '', new_string: 'b' }, 'update', inserted, false],
    ['Delete', { path: '/f' }, 'delete', undefined, undefined],
  ])('gives the change of %s with %j', async (name, input, ...expected) => {
    const [{ tools }] = await read(answer(use(name, input)));
    expect(tools[0].changes.map(({ path, op, diff, numbered }) => [path, op, diff, numbered])).toEqual([
      ['/f', ...expected],
    ]);
  });

  test('numbers no lines of a file that the text layout has trimmed', async () => {
    const { reader } = store({ [`${FOLDER}/s.txt`]: 'assistant:\n[Tool call] Write\n  path: /f\n  contents: b\n' });
    const [{ tools }] = (await reader.page('s')).entries;
    expect(tools[0].changes).toMatchObject([{ op: 'add', diff: inserted, numbered: false }]);
  });

  test.each(['TodoWrite', 'CreatePlan'])('merges later todos into the list of %s', async (name) => {
    const merged = (...todos) => answer(use('TodoWrite', { merge: true, todos }));
    const lines = [
      answer(use('TodoWrite', { todos: [{ id: 'old', content: 'Replaced' }] })),
      answer(
        use(name, {
          todos: [
            { id: 'a', content: 'Read', status: 'completed' },
            { id: 'b', content: 'Fix' },
          ],
        }),
      ),
      merged({ id: 'b', status: 'completed' }, { id: 'unknown', status: 'completed' }),
      merged({ id: 'c', content: 'Test', status: 'in_progress' }, { id: 'a', content: 'Read all' }),
      answer(text('Done')),
    ];
    expect((await store({ [NESTED]: lines.join('') }).reader.page('s', { limit: 1 })).plan).toEqual([
      { text: 'Read all', status: 'done' },
      { text: 'Fix', status: 'done' },
      { text: 'Test', status: 'active' },
    ]);
  });

  test('titles an offered plan by its text, and gives an error its reason', async () => {
    const entries = await read(
      answer(use('CreatePlan', { name: 'Tax', plan: 'Add tax to totals' })),
      ended('error', '[resource_exhausted] Error'),
    );
    expect(entries).toMatchObject([
      { tools: [{ title: 'Add tax to totals' }] },
      { kind: 'error', reason: 'rate_limit' },
    ]);
  });

  test("gives a command to resume the command line's sessions, and not the editor's", async () => {
    const meta = { '.cursor/chats/0f/s/meta.json': '{"cwd":"/home/dev/shop"}' };
    const resumeOf = async (files) => (await store({ [NESTED]: ask('Go'), ...files }).reader.locate('s')).resume;
    expect(await resumeOf(meta)).toEqual({ argv: ['cursor-agent', '--resume', 's'], cwd: '/home/dev/shop' });
    expect(await resumeOf({})).toBeUndefined();
  });

  test("lists one session's subagents", async () => {
    const subagents = {
      [`${FOLDER}/s/subagents/a.jsonl`]: ask('Count'),
      [`${FOLDER}/t/subagents/b.jsonl`]: ask('Pack'),
    };
    const { sessions } = await store({ [NESTED]: ask('Go'), ...subagents }).reader.sessions({ parent: 's' });
    expect(sessions).toMatchObject([{ id: 'a', parent: 's', title: 'Count' }]);
  });
});

describe('live updates', () => {
  const start = ask('One') + answer(text('Done'));

  test.each([
    ['success', ended('success')],
    ['a stop', ended('aborted', 'User aborted request')],
  ])('sends a prompt written over the marker of %s as a change', async (_, marker) => {
    const { reader, path } = store({ [NESTED]: start + marker });
    const viewer = follow(reader, 's');
    await viewer.settle();
    // The overwrite is seen half done, with the end of the marker still there.
    writeFileSync(path, start + ask('Two').slice(0, 20), { flag: 'r+' });
    await viewer.settle();
    writeFileSync(path, start + ask('Two'), { flag: 'r+' });
    await viewer.settle();
    expect(viewer.entries.map((entry) => entry.text)).toEqual(['One', 'Done', 'Two']);
    expect(new Set(viewer.updates.slice(1).map(({ type }) => type))).toEqual(new Set(['change']));
  });

  test('resets when a cancelled turn is removed', async () => {
    const { reader, path } = store({ [NESTED]: start + ask('Two') });
    const viewer = follow(reader, 's');
    await viewer.settle();
    const page = await reader.page('s', { limit: 1 });
    truncateSync(path, start.length);
    appendFileSync(path, ask('Instead'));
    await viewer.settle();
    expect(viewer.updates.at(-1).type).toBe('reset');
    await expect(reader.page('s', { cursor: page.cursor })).rejects.toMatchObject({ code: 'cursor_stale' });
  });

  test('notices an edit that leaves the size and the last line as they were', async () => {
    const { reader, path } = store({ [NESTED]: start + answer(text('x'.repeat(900))) + ended('success') });
    const viewer = follow(reader, 's');
    await viewer.settle();
    writeFileSync(path, readFileSync(path, 'utf8').replace('One', 'Uno'), { flag: 'r+' });
    await viewer.until(() => viewer.entries[0].text === 'Uno');
  });
});

describe('the store', () => {
  test('prefers the nested layout to the flat one, and that to text, whichever was touched last', async () => {
    const old = 'user:\n<user_query>\nText\n</user_query>\n';
    const { home, reader } = store({
      [`${FOLDER}/a/a.jsonl`]: ask('Nested'),
      [`${FOLDER}/a.jsonl`]: ask('Flat'),
      [`${FOLDER}/b/subagents/child.jsonl`]: ask('Child'),
      [`${FOLDER}/b.jsonl`]: ask('Flat'),
      [`${FOLDER}/b.txt`]: old,
      [`${FOLDER}/c.txt`]: old,
    });
    for (const name of ['a/a.jsonl', 'b.jsonl']) utimesSync(join(home, FOLDER, name), 1, 1);
    const { sessions } = await reader.sessions();
    expect(sessions.map(({ id, title }) => `${id} ${title}`).sort()).toEqual(['a Nested', 'b Flat', 'c Text']);
    expect(await reader.session('child')).toMatchObject({ parent: 'b', title: 'Child' });
    expect((await reader.sessions({ subagents: true })).sessions).toHaveLength(4);
  });

  test('lists no copy of a transcript', async () => {
    const [a, b, c] = [...'abc'].map((digit) => `${digit.repeat(8)}-0000-4000-8000-000000000000`);
    const names = [
      a,
      `${a}.sync-conflict-20260101-120000-ABCDEFG`,
      b,
      `${b} (1)`,
      `s/subagents/${c}`,
      `s/subagents/${c} copy`,
    ];
    const { reader } = store(Object.fromEntries(names.map((name) => [`${FOLDER}/${name}.jsonl`, ask('Go')])));
    const { sessions } = await reader.sessions({ subagents: true });
    expect(sessions.map(({ id }) => id).sort()).toEqual([a, b, c]);
  });

  test('gives no directory unless one is recorded, and still lists the session by its folder', async () => {
    const { reader } = store({ [NESTED]: ask('Go') });
    expect(await reader.session({ cwd: '/home/dev/shop' })).not.toHaveProperty('cwd');
    expect((await reader.sessions({ cwd: '/home/dev' })).sessions).toEqual([]);

    const trust = { [`${PROJECT}/.workspace-trusted`]: '{"workspacePath":"/home/dev-shop"}' };
    const trusted = store({ [NESTED]: ask('Go'), ...trust }).reader;
    expect((await trusted.session('s')).cwd).toBe('/home/dev-shop');
    expect((await trusted.sessions({ cwd: '/home/dev/shop' })).sessions).toEqual([]);
  });

  test('finds the two halves of a store that the environment has moved', async () => {
    const { home } = store({
      'data/projects/p/agent-transcripts/s.jsonl': ask('Go'),
      'xdg/cursor/chats/0a/s/meta.json': '{"title":"Named","cwd":"/p"}',
    });
    const env = { CURSOR_DATA_DIR: join(home, 'data'), XDG_CONFIG_HOME: join(home, 'xdg') };
    expect(await cursor({ home, env }).session('s')).toMatchObject({ title: 'Named', cwd: '/p' });
  });

  test.each([
    ['s.jsonl', line({ type: 'session', version: 3 })],
    ['s.txt', 'Some notes\n'],
  ])('refuses a file %s of another format', async (name, content) => {
    const { reader } = store({ [`${FOLDER}/${name}`]: content });
    await expect(reader.page('s')).rejects.toMatchObject({ code: 'unsupported_format' });
  });
});

describe('the text layout', () => {
  const transcript = `user:
<rules>SECRET</rules>
<user_query>
Read it
</user_query>

assistant:
Reading.
[Thinking] SECRET
  more SECRET
[Tool call] Read
  path: src/a.js
[Tool call] Shell
  {"command":"ls"}
[Tool result] Read
  one
    two
[Tool result] Shell

assistant:
Done.`;

  test.each([
    ['Unix', transcript],
    ['Windows', `\uFEFF${transcript.replaceAll('\n', '\r\n')}`],
  ])('reads prompts, replies and calls as saved on %s', async (_, content) => {
    const entries = await readAll(store({ [`${FOLDER}/s.txt`]: content }).reader, 's', { limit: 1 });
    const tools = [
      { title: 'src/a.js', status: 'unknown', output: 'one\n  two' },
      { input: { command: 'ls' }, status: 'unknown' },
    ];
    expect(byTurn(entries)).toMatchObject([{ prompt: 'Read it', replies: ['Reading.', 'Done.'], tools }]);
    expect(JSON.stringify(entries)).not.toContain('SECRET');
  });

  const reply = (message, options?) =>
    readAll(store({ [`${FOLDER}/s.txt`]: `assistant:\n${message}\n` }, options).reader, 's');

  test('leaves out, and marks, the lines that may be either reasoning or a reply', async () => {
    const message = '[Thinking] One\n\nTwo\n  - three\nFour';
    expect(await reply(message)).toEqual([expect.objectContaining({ text: '', omitted: ['text'] })]);
    expect(await reply(message, { reasoning: true })).toMatchObject([{ text: '', reasoning: message.slice(11) }]);
  });

  test('keeps the further lines of a value with their call or result', async () => {
    const contents = '# Hours\n\nopen: nine\n  path: /\n    deep: yes';
    const call = `[Tool call] Write\n  path: a.md\n  contents: ${contents}\n  mode: new\n\n`;
    const [entry] = await reply(`${call}[Tool result] Write\n  Wrote\n\n5 lines`);
    expect(entry).toMatchObject({ text: '', tools: [{ title: 'a.md', output: 'Wrote\n\n5 lines' }] });
    expect(entry.tools[0].input).toEqual({ path: 'a.md', contents, mode: 'new' });
  });

  test('reads a reply after a result that has no output', async () => {
    expect(await reply('[Tool call] LS\n[Tool result] LS\n\nIt is empty.')).toMatchObject([{ text: 'It is empty.' }]);
  });

  test('does not take attached text for a reply', async () => {
    const content = transcript.replace('<rules>SECRET', '<rules>\nassistant:\nSECRET');
    const page = await store({ [`${FOLDER}/s.txt`]: content }).reader.page('s');
    expect(JSON.stringify(page)).not.toContain('SECRET');
    expect(page.diagnostics).toEqual([{ code: 'malformed_record', count: 1 }]);
  });

  test('skips a message that is too long to hold', async () => {
    const content = `${transcript}\n${`${'x'.repeat(1024 * 1024)}\n`.repeat(9)}`;
    const page = await store({ [`${FOLDER}/s.txt`]: content }).reader.page('s');
    expect([page.entries.length, page.diagnostics]).toEqual([2, [{ code: 'oversized_record', count: 1 }]]);
  });
});
