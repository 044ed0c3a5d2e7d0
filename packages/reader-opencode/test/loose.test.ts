import { fork } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { follow, readAll, tempHome } from '@turntail/testing';
import { databaseIn } from '@turntail/writers/opencode-database';
import { storageIn } from '@turntail/writers/opencode-files';
import { expect, onTestFinished, test } from 'vitest';
import { kilo, opencode } from '../src/index.ts';
import { planPrune } from '../src/native/index.ts';
import { handWritten, text } from './hand-written.ts';

/** The same records, as loose files and as Kilo's first database holds them. */
const [LOOSE, EARLY] = ['json-derived', 'early'].map((name) =>
  fileURLToPath(new URL(`../../../fixtures/kilo/${name}/home`, import.meta.url)),
);
const COMPACTED = 'ses_d4e570362fferrg1c2Px88hQaZ';
const START = Date.UTC(2025, 9, 1);

function open(factory, options) {
  const reader = factory(options);
  onTestFinished(() => reader.close());
  return reader;
}

/** A session `s` whose files a test spells out. */
function looseStore(created = START) {
  const home = tempHome();
  const pathOf = (name) => join(storageIn(home), `${name}.json`);
  function put(name, record) {
    mkdirSync(dirname(pathOf(name)), { recursive: true });
    writeFileSync(pathOf(name), typeof record === 'string' ? record : JSON.stringify(record));
  }
  const session = (more = {}, id = 's') => put(`session/p/${id}`, { directory: '/shop', time: { created }, ...more });
  let time = created;
  function add(role, parts) {
    time += 1000;
    const id = `msg_${(time % 2 ** 36).toString(16).padStart(9, '0')}001`;
    put(`message/s/${id}`, { role, time: { created: time } });
    for (const [index, part] of parts.entries()) put(`part/${id}/prt_${index}`, part);
    return id;
  }
  session();
  const reader = (options?) => open(opencode, { home, ...options });
  const texts = async () => (await readAll(reader(), 's', { limit: 1 })).map((entry) => entry.text);
  return { home, pathOf, put, session, add, reader, texts, ask: (words) => add('user', [text(words)]) };
}

test('gives the entries, session and requests that the database gives for the same records', async () => {
  const [fromFiles, fromDatabase] = await Promise.all(
    [LOOSE, EARLY].map(async (home) => {
      const reader = open(kilo, { home: tempHome(home) });
      const requests = [];
      await (await reader.source.open(COMPACTED)).spend((request) => requests.push(request));
      // The time in an id can be a moment before that in its record.
      const { updatedAt, ...session } = await reader.session(COMPACTED);
      return { entries: await readAll(reader, COMPACTED), session, second: updatedAt.slice(0, 19), requests };
    }),
  );
  expect(fromFiles.requests).toHaveLength(5);
  expect(fromFiles).toEqual(fromDatabase);
});

test('lets the database win, lists what it lacks, and moves a feed to it', async () => {
  const { home, session, ask, reader } = looseStore();
  ask('from the files');
  session({}, 'left');
  const viewer = follow(reader(), 's');
  await viewer.settle();
  const imported = handWritten('v1');
  imported.ask('from the database');
  imported.database.close();
  renameSync(databaseIn(imported.home), databaseIn(home));

  await viewer.until(() => viewer.entries[0]?.text === 'from the database');
  const { sessions } = await reader().sessions();
  expect(sessions.map(({ id, title }) => [id, title])).toEqual([
    ['left', undefined],
    ['s', 'from the database'],
  ]);
});

test('shows no stale files in the place of a database that cannot be read', async () => {
  const { home, reader } = looseStore();
  writeFileSync(databaseIn(home), 'broken '.repeat(100));
  expect(await reader().sessions()).toMatchObject({ sessions: [], problems: [{ code: 'unsupported_format' }] });
  await expect(reader().page('s')).rejects.toMatchObject({ code: 'unsupported_format' });
});

test('keeps the order of messages, and an undo, across the wrap of their ids', async () => {
  const { ask, session, texts } = looseStore(26 * 2 ** 36 - 2500);
  const ids = ['one', 'two', 'three', 'four'].map(ask);
  expect(ids.toSorted()).not.toEqual(ids);
  expect(await texts()).toEqual(['one', 'two', 'three', 'four']);
  session({ revert: { messageID: ids[1] } });
  expect(await texts()).toEqual(['one']);
});

test('follows an undo inside an old message, and its redo', async () => {
  const { ask, add, session, reader } = looseStore();
  ask('Go');
  const messageID = add('assistant', [text('kept'), text('undone')]);
  for (let count = 0; count < 12; count++) ask('later');
  const viewer = follow(reader(), 's');
  await viewer.settle();
  session({ revert: { messageID, partID: 'prt_1' } });
  await viewer.settle();
  expect(viewer.entries.map((entry) => entry.text)).toEqual(['Go', 'kept']);
  session();
  await viewer.settle();
  expect([viewer.entries.length, viewer.entries[1].text]).toEqual([14, 'kept\n\nundone']);
});

test('loses only the file that is damaged or too large, and says so', async () => {
  const { ask, add, put, pathOf, reader } = looseStore();
  const emptied = `message/s/${ask('lost')}`;
  put(emptied, '');
  utimesSync(pathOf(emptied), 1, 1);
  const id = add('assistant', [`\uFEFF${JSON.stringify(text('kept'))}`, '{"type": "te', text('x'.repeat(5000))]);
  put(`part/${id}/prt_0 (conflicted copy)`, text('copy'));
  expect(await reader({ bounds: { recordBytes: 4096 } }).page('s')).toMatchObject({
    entries: [{ text: 'kept', omitted: ['blocks'] }],
    diagnostics: [
      { code: 'malformed_record', count: 2 },
      { code: 'oversized_record', count: 1 },
    ],
  });
  put('session/p/s', '[]');
  expect((await reader().sessions()).sessions).toMatchObject([{ id: 's', problem: 'unsupported_format' }]);
});

test("finds the plan and a subagent's call, and refuses to plan a prune", async () => {
  const { add, ask, put, session, reader } = looseStore();
  const call = (tool, state) => ({ type: 'tool', tool, callID: tool, state });
  add('assistant', [call('todowrite', { status: 'completed', input: { todos: [{ content: 'Count' }] } })]);
  put('todo/s', []);
  add('assistant', [
    call('task', { status: 'running', input: { subagent_type: 'explore' }, metadata: { sessionId: 'c' } }),
  ]);
  session({ parentID: 's', time: { created: START + 2500 } }, 'c');
  ask('later');
  expect((await reader().page('s', { limit: 1 })).plan).toEqual([{ text: 'Count', status: 'pending' }]);
  expect((await reader().sessions({ parent: 's' })).sessions).toMatchObject([{ parentCall: 'task', agent: 'explore' }]);
  await expect(planPrune(reader(), 's')).rejects.toThrow('loose JSON files');
});

test('reads as many bytes for the newest page of a long session as of a short one', async () => {
  const bytes = [];
  for (const length of [20, 200]) {
    const { ask, reader } = looseStore();
    for (let count = 0; count < length; count++) ask('same');
    const walk = (await reader().source.open('s')).walk();
    let entries = 0;
    for await (const step of walk) if ('role' in step && ++entries > 10) break;
    bytes.push(walk.bytes);
  }
  expect(bytes[1]).toBe(bytes[0]);
});

test('follows another process that rewrites the files in place, with no reset', { timeout: 60_000 }, async () => {
  const home = tempHome();
  const [from, to] = [storageIn(LOOSE, 'kilo'), storageIn(home, 'kilo')];
  cpSync(join(from, 'session'), join(to, 'session'), { recursive: true });
  const viewer = follow(open(kilo, { home }), COMPACTED);
  await viewer.settle();
  const child = fork(new URL('rewrite-files.mjs', import.meta.url), [from, to], { execArgv: [] });
  onTestFinished(() => void child.kill());
  expect(await once(child, 'exit')).toEqual([0, null]);
  await viewer.settle();

  expect(viewer.entries).toEqual(await readAll(open(kilo, { home: LOOSE }), COMPACTED));
  expect(new Set(viewer.updates.slice(1).map(({ type }) => type))).toEqual(new Set(['change']));
  rmSync(join(to, 'session'), { recursive: true });
  await viewer.settle({ failsWith: 'not_found' });
});
