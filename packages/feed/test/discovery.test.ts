import { rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineReader, dependOn } from '@turntail/core/provider';
import { describe, expect, test, vi } from 'vitest';
import { ohMyPi } from '../../reader-pi/src/index.ts';
import { applySessionsUpdate } from '../src/index.ts';
import * as rig from './rig.ts';

const { CLAUDE, feedOnFakeClock, filesIn, PI, pass, plainTurns, prompt, stage, tempHome, view, viewing } = rig;

/** Lets a write grow old enough for its time to be trusted. */
const age = () => sleep(40).then(() => pass());

function addSession(subject, home, text, options = {}) {
  const id = rig.writeSession(subject.writer, home, [prompt(text)], { seed: 1, ...options });
  return { id, path: filesIn(home).find((path) => path.includes(id)) };
}

/** A provider that reads no path, and so cannot say when to look again. */
function silent() {
  const sessions = [{ id: 'a', cwd: '/shop', updatedAt: 1 }];
  const transcriptOf = (session) => ({
    id: session.id,
    paths: [],
    describe: () => session,
    async *walk() {},
    seal: () => '',
    refresh: () => (session.archived ? { type: 'appended' } : undefined),
  });
  const connect = () => ({
    list: () => sessions.map((session) => ({ key: session.id, updatedAt: session.updatedAt, describe: () => session })),
    open: async ({ id }) => transcriptOf(sessions.find((session) => session.id === id)),
  });
  return { sessions, reader: defineReader({ id: 'silent', name: 'Silent', roots: () => [], connect })() };
}

describe.each([
  ['Claude Code', CLAUDE],
  ['Pi', PI],
])("a directory's session in %s", (_name, subject) => {
  test('moves to a newer session and back on a deletion, while one by id stays', async () => {
    const { home, cwd, id, reader: open } = stage(subject, plainTurns(2));
    const [feed, reader] = [feedOnFakeClock(), open()];
    const [viewer, byId] = [await viewing(feed, reader, { cwd }, { limit: 2 }), await viewing(feed, reader, id)];
    await age();
    const { path } = addSession(subject, home, 'Afresh');
    await pass();
    expect(viewer.texts).toEqual(['Afresh']);
    const { cursor } = viewer.updates[0].page;
    await expect(reader.page({ cwd }, { cursor })).rejects.toMatchObject({ code: 'cursor_invalid' });

    rmSync(path);
    await pass();
    expect(viewer.story).toEqual(['reset opened', 'reset session', 'reset session']);
    expect([viewer.updates[2].session.id, byId.story]).toEqual([id, ['reset opened']]);
  });

  test('is not looked for again as it grows, and moves when an older session is resumed', async () => {
    const { home, cwd, reader: open, write } = stage(subject, plainTurns(1));
    const { path } = addSession(subject, home, 'Older');
    utimesSync(path, 1, 1);
    const reader = open();
    const viewer = await viewing(feedOnFakeClock(), reader, { cwd });
    await age();
    const lookUp = vi.spyOn(reader.source, 'open');
    write(plainTurns(1, 2));
    await age();
    await pass(20_000);
    expect([viewer.story, lookUp.mock.calls]).toEqual([['reset opened', 'change'], []]);

    utimesSync(path, new Date(), new Date());
    await pass();
    expect(viewer.texts).toEqual(['Older']);
  });
});

test('looks again every 5 s where a provider reports no path, and at once on an archive', async () => {
  const { sessions, reader } = silent();
  const viewer = await viewing(feedOnFakeClock(), reader, { cwd: '/shop' });
  sessions.push({ id: 'b', cwd: '/shop', updatedAt: 2 });
  await pass(4750);
  expect(viewer.updates).toHaveLength(1);
  await pass();
  sessions[1].archived = true;
  await pass();
  expect(viewer.updates.map(({ session }) => session.id)).toEqual(['a', 'b', 'a']);
});

test('looks again every 5 s where a look-up has more paths than the limit', async () => {
  const { home, cwd, reader } = stage(PI, plainTurns(1));
  await sleep(40);
  const viewer = await viewing(feedOnFakeClock({ limits: { paths: 1 } }), reader(), { cwd });
  addSession(PI, home, 'Afresh');
  await pass(4750);
  expect(viewer.updates).toHaveLength(1);
  await pass();
  expect(viewer.texts).toEqual(['Afresh']);
});

describe('the session list', () => {
  test('tells of sessions that are added, updated and removed, over several readers', async () => {
    const { home, cwd, id, write } = stage(PI, plainTurns(1));
    const readers = [PI.reader({ home }), CLAUDE.reader({ home })];
    const list = view(feedOnFakeClock().sessions(readers, { cwd }), applySessionsUpdate);
    await age();
    const added = addSession(CLAUDE, home, 'New');
    addSession(CLAUDE, home, 'Elsewhere', { cwd: '/other', seed: 2 });
    await age();
    // The added session's records are dated a minute later, and each record here takes a second.
    write(plainTurns(40, 2));
    await age();
    expect(list.entries.map((session) => session.id)).toEqual([id, added.id]);
    rmSync(added.path);
    await age();
    expect(list.updates).toMatchObject([
      { type: 'reset', sessions: [{ id }] },
      { added: [{ id: added.id, title: 'New' }], updated: [], removed: [] },
      { added: [], updated: [{ id }], removed: [] },
      { added: [], updated: [], removed: [{ provider: 'claude', id: added.id }] },
    ]);
  });

  test('describes only the session whose file has appeared, and keeps to its limit', async () => {
    const home = tempHome();
    const first = addSession(PI, home, 'First');
    addSession(CLAUDE, home, 'Oldest');
    for (const path of filesIn(home)) utimesSync(path, 1, path === first.path ? 2 : 1);
    const readers = [PI.reader({ home }), CLAUDE.reader({ home })];
    const list = view(feedOnFakeClock().sessions(readers, { limit: 1 }), applySessionsUpdate);
    await age();
    await age();
    const listings = readers.map((reader) => vi.spyOn(reader, 'sessions').mock.calls);
    await pass(20_000);
    expect(listings).toEqual([[], []]);
    const second = addSession(PI, home, 'Second', { seed: 2 });
    await pass();
    expect(listings.map((calls) => calls.map(([{ path, idPrefix }]) => path ?? idPrefix))).toEqual([
      [second.path, second.id],
      [],
    ]);
    expect(list.updates.at(-1)).toMatchObject({
      added: [{ title: 'Second' }],
      removed: [{ id: first.id }],
      hasMore: true,
    });
  });

  test("shows a commit that becomes visible only after its database's log was written", async () => {
    const { sessions, reader } = silent();
    const log = join(tempHome(), 'store.log');
    writeFileSync(log, 'A commit');
    await sleep(40);
    const logged = { ...reader, sessions: (query) => dependOn(log) ?? reader.sessions(query) };
    const list = view(feedOnFakeClock().sessions(logged), applySessionsUpdate);
    await pass();
    sessions.push({ id: 'late', updatedAt: 2 });
    await pass(2000);
    expect(list.entries.map(({ id }) => id)).toEqual(['late', 'a']);
  });

  test('does not list again after a recent write to a plain file', async () => {
    const file = join(tempHome(), 'notes-wal');
    writeFileSync(file, 'Text');
    await sleep(40);
    const { reader } = silent();
    const sessions = vi.fn((query) => dependOn(file, 'immediate') ?? reader.sessions(query));
    view(feedOnFakeClock().sessions({ ...reader, sessions }), applySessionsUpdate);
    await pass();
    await pass(4000);
    expect(sessions).toHaveBeenCalledOnce();
  });

  test.for([undefined, () => true])('lists a session once where two readers share a root', async (filter) => {
    const home = tempHome();
    const first = addSession(PI, home, 'First');
    const { roots } = PI.reader({ home }).source;
    const readers = [ohMyPi({ home, roots }), PI.reader({ home })];
    expect((await readers[0].sessions()).sessions).toHaveLength(1);
    const list = view(feedOnFakeClock().sessions(readers, { filter }), applySessionsUpdate);
    await age();
    const second = addSession(PI, home, 'Second', { seed: 2 });
    await age();
    await age();
    expect(list.entries.map(({ provider, id }) => `${provider} ${id}`)).toEqual([`pi ${second.id}`, `pi ${first.id}`]);
  });

  test('applies its filter before its limit', async () => {
    const { sessions, reader } = silent();
    sessions.push({ id: 'refused', updatedAt: 2 });
    const list = view(
      feedOnFakeClock().sessions(reader, { limit: 1, filter: ({ id }) => id === 'a' }),
      applySessionsUpdate,
    );
    await pass();
    expect(list.updates).toMatchObject([{ sessions: [{ id: 'a' }], hasMore: false }]);
  });

  test('sums up for a slow viewer, and releases its timer', async () => {
    const { sessions, reader } = silent();
    const slow = feedOnFakeClock().sessions(reader);
    for (const id of ['b', 'c']) {
      await pass(5000);
      sessions.push({ id, updatedAt: 2 });
    }
    const list = view(slow, applySessionsUpdate);
    await pass();
    expect([list.story, list.entries.length]).toEqual([['reset', 'change'], 3]);
    slow.close();
    expect(vi.getTimerCount()).toBe(0);
  });
});
