// Sessions are ordered by when their conversations last went on, whatever has happened to their files since.
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { encodeCursor, readerSet } from '@turntail/core/internal';
import { filesIn, plainTurns, writeSession } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { describe, expect, test } from 'vitest';
import { PROVIDERS } from '../src/providers.ts';
import { idsIn, manySessions, pagedIds, stamp, startOf } from './many-sessions.ts';

const LATER = startOf(100_000);
const transcriptOf = ({ filesOf }, id) => filesOf(id).find((path) => path.endsWith('.jsonl'));

/** Gives each file the time of a copy that went from the newest session to the oldest. */
function restamp({ home, ids }) {
  for (const path of filesIn(home)) stamp(path, LATER - 1000 * ids.findIndex((id) => path.includes(id)));
}

// The transcripts of Cursor's writer hold no times.
test.each(Object.keys(PROVIDERS).filter((id) => id !== 'cursor'))(
  'keeps the order of a copied %s store',
  async (provider) => {
    const store = await manySessions(provider, 4);
    restamp(store);
    const reader = store.reader();
    const { sessions } = await reader.sessions();
    expect(idsIn({ sessions })).toEqual(store.ids.toReversed());
    const minutes = sessions.map(({ updatedAt }) => Math.floor((Date.parse(updatedAt) - startOf(0)) / 60_000));
    expect(minutes).toEqual([3, 2, 1, 0]);
    expect(await pagedIds(reader, { limit: 1 })).toEqual(idsIn({ sessions }));
    expect(await store.reader().session({ cwd: '/srv/app' })).toEqual(sessions[0]);
  },
);

test("goes by a Cursor prompt's stamp, unless the file's time can be of the same turn", async () => {
  const store = await manySessions('cursor', 1);
  const path = transcriptOf(store, store.ids[0]);
  const stamped = '<timestamp>Thursday, Jan 1, 2026, 3:01 PM (UTC)</timestamp><user_query>';
  writeFileSync(path, readFileSync(path, 'utf8').replace('<user_query>', stamped));
  const updatedAt = async (time) => {
    stamp(path, time);
    return (await store.reader().sessions()).sessions[0].updatedAt;
  };
  expect(await updatedAt('2026-01-01T15:20:00Z')).toBe('2026-01-01T15:20:00.000Z');
  expect(await updatedAt('2026-03-01T00:00:00Z')).toBe('2026-01-01T15:01:00.000Z');
});

const timestamp = new Date(LATER).toISOString();
test.each([
  ['claude', { type: 'custom-title', customTitle: 'Renamed', timestamp }],
  ['qoder', { type: 'custom-title', customTitle: 'Renamed', timestamp }],
  ['pi', { type: 'session_info', name: 'Renamed', timestamp }],
  ['omp', { type: 'title_change', title: 'Renamed', timestamp }],
  ['codex', { type: 'event_msg', payload: { type: 'thread_name_updated', thread_name: 'Renamed' }, timestamp }],
])('leaves a renamed %s session in its place', async (provider, record) => {
  const store = await manySessions(provider, 2);
  const reader = store.reader();
  const before = await reader.sessions();
  appendFileSync(transcriptOf(store, store.ids[0]), `${JSON.stringify(record)}\n`);
  const timesIn = ({ sessions }) => sessions.map(({ id, updatedAt }) => [id, updatedAt]);
  expect(timesIn(await reader.sessions())).toEqual(timesIn(before));
  expect((await reader.session({ cwd: '/srv/app' })).id).toBe(store.ids[1]);
});

test.each(['cline', 'pi', 'omp', 'omo'])('dates a %s fork by when its copy was made', async (provider) => {
  const store = await manySessions(provider, 2);
  const [source] = store.ids;
  const fork = provider === 'cline' ? `${LATER}_abcde` : source.replace(/.{4}$/, 'abcd');
  for (const path of store.filesOf(source)) {
    const copy = path.replaceAll(source, fork).replace(/\d{4}-\d\d-\d\dT[\d-]+Z/, timestamp.replace(/[:.]/g, '-'));
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, readFileSync(path, 'utf8').replaceAll(source, fork));
    stamp(copy, LATER + 5000);
  }
  const { sessions } = await store.reader().sessions();
  expect(sessions).toMatchObject([{ id: fork, updatedAt: timestamp }, { id: store.ids[1] }, { id: source }]);
  expect(await store.reader().session({ cwd: '/srv/app' })).toEqual(sessions[0]);
});

test.each([
  ['Forked from "Sale".', 0],
  ['Forked this session into "Sale".', 1],
])("dates a Copilot fork by its notice, and not the fork's source: %s", async (message, newest) => {
  const store = await manySessions('copilot', 2);
  const path = transcriptOf(store, store.ids[0]);
  const notice = { type: 'session.info', data: { infoType: 'fork', message }, id: 'notice', timestamp };
  appendFileSync(path, `${JSON.stringify(notice)}\n`);
  stamp(path, LATER);
  expect((await store.reader().session({ cwd: '/srv/app' })).id).toBe(store.ids[newest]);
});

describe.each(['claude', 'codex'])('%s', (provider) => {
  test('dates no session later than its file', async () => {
    const store = await manySessions(provider, 2);
    stamp(transcriptOf(store, store.ids[1]), 5000);
    const { sessions } = await store.reader().sessions();
    expect(sessions.at(-1)).toMatchObject({ id: store.ids[1], updatedAt: new Date(5000).toISOString() });
  });

  test('gives on a later page what a new process would, after a deletion and a resume', async () => {
    const store = await manySessions(provider, 6);
    const { ids } = store;
    const reader = store.reader();
    const { cursor } = await reader.sessions({ limit: 2 });
    rmSync(transcriptOf(store, ids[2]));
    const resumed = transcriptOf(store, ids[1]);
    writeFileSync(resumed, readFileSync(resumed, 'utf8').replaceAll('"2026-01-01T', '"2026-01-02T'));
    const rest = await reader.sessions({ cursor });
    expect(idsIn(rest)).toEqual([ids[3], ids[0]]);
    expect(await store.reader().sessions({ cursor })).toEqual(rest);
  });

  test('goes on by the times of files from the cursor of a release that ordered by those', async () => {
    const store = await manySessions(provider, 3);
    restamp(store);
    const scope = { providers: [provider], filter: { descendants: false, subagents: false } };
    const cursor = encodeCursor(scope, [LATER, provider, store.ids[0]]);
    expect(idsIn(await store.reader().sessions({ cursor }))).toEqual(store.ids.slice(1));
  });
});

test.each(['claude', 'codex', 'pi'])(
  "names a %s file that cannot be read and may be a directory's latest",
  async (provider) => {
    const store = await manySessions(provider, 3);
    const [oldest, middle, newest] = store.ids.map((id) => transcriptOf(store, id));
    const reader = store.reader();
    const damage = (path, seed) => {
      writeFileSync(path, 'not a transcript\n');
      stamp(path, startOf(seed + 1) - 1);
    };
    damage(oldest, 0);
    expect((await reader.page({ cwd: '/srv/app' })).entries).toHaveLength(3);

    damage(newest, 2);
    const named = { code: 'unsupported_format', message: expect.stringContaining(store.ids[2]) };
    await expect(reader.page({ cwd: '/srv/app' })).rejects.toMatchObject(named);
    const listed = await reader.sessions({ cwd: '/srv/app' });
    expect([idsIn(listed), listed.problems]).toMatchObject([[store.ids[1]], [named, {}]]);
    rmSync(middle);
    await expect(reader.page({ cwd: '/srv/app' })).rejects.toMatchObject(named);
  },
);

test.each(Object.keys(PROVIDERS))(
  'describes a %s session again by its path, its id or its reference',
  async (provider) => {
    const { home, ids, reader: open } = await manySessions(provider, 3);
    const reader = open();
    const listAll = async (query) => (await readerSet([reader]).listAll(reader, query)).found;
    const all = await listAll();
    const [, one] = all;
    const sessionsIn = (found) => found.map(({ session }) => session);
    expect(sessionsIn(await listAll({ path: one.path }))).toEqual(
      sessionsIn(all.filter(({ path }) => path === one.path)),
    );
    expect(sessionsIn(await listAll({ idPrefix: ids[1].slice(0, -1) }))).toEqual([one.session]);
    expect(await reader.session(one.ref)).toEqual(one.session);

    const added = writeSession(writerFor(provider), home, plainTurns(1), { seed: 9, cwd: '/srv/app' });
    const [{ path }] = await listAll({ idPrefix: added });
    expect(await listAll({ path: dirname(path) })).toContainEqual(
      expect.objectContaining({ path, ref: { id: added } }),
    );
  },
);
