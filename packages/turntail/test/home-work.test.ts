// What a call costs in a store of many sessions, counted at two sizes.
import { appendFileSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readerSet } from '@turntail/core/internal';
import {
  collect,
  follow,
  plainTurns,
  prompt,
  reply,
  stage,
  tempHome,
  tool,
  undo,
  writeSession,
} from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createHistory, exportAll, search, searchSteps } from '../src/index.ts';
import { PROVIDERS } from '../src/providers.ts';
import { turntail } from './command-line.ts';
import { idsIn, manySessions, pagedIds, settle } from './many-sessions.ts';
import { workOf } from './work-of.ts';

const KINDS = ['parsed', 'bytes', 'opened', 'statuses', 'names'];
const subjectOf = (provider) => ({
  reader: (options) => createHistory(options).reader(provider),
  writer: writerFor(provider),
});

/** Names each kind of work of which there was more than so many times another amount. */
const excess = (work, times, base, slack = 0) =>
  KINDS.filter((kind) => work[kind] > times * base[kind] + slack).map(
    (kind) => `${kind}: ${work[kind]}, ${base[kind]}`,
  );

/** A store with a directory for every fourth session, and Codex's threads named. */
async function storeOf(provider, count) {
  const store = await manySessions(provider, count, (seed) => `/srv/app${seed >> 2}`);
  if (provider === 'codex') nameThreads(store, store.ids);
  await settle();
  return store;
}

function nameThreads({ home }, ids, name = 'Named') {
  const lines = ids.map((id) => `${JSON.stringify({ id, thread_name: `${name} ${id}` })}\n`);
  appendFileSync(join(home, '.codex', 'session_index.jsonl'), lines.join(''));
}

test.each(Object.keys(PROVIDERS))('asks only whether its roots exist when %s is not installed', async (provider) => {
  const reader = PROVIDERS[provider]({ home: tempHome() });
  const resolve = vi.spyOn(realpathSync, 'native');
  onTestFinished(() => resolve.mockRestore());
  const { statuses, ...rest } = await workOf(async () => expect((await reader.sessions()).sessions).toEqual([]));
  expect(rest).toEqual({ parsed: 0, bytes: 0, opened: 0, names: 0 });
  const calls = statuses + resolve.mock.calls.length;
  expect(calls).toBeGreaterThan(0);
  expect(calls).toBeLessThanOrEqual(Math.min(20, 3 * reader.source.roots.length));
});

test.each(Object.keys(PROVIDERS))(
  'does no more for each %s session in a store ten times as large',
  async (provider) => {
    const costs = [];
    for (const count of [8, 80]) {
      const { ids, reader } = await storeOf(provider, count);
      const exported = await workOf(async () =>
        expect((await collect(exportAll([reader()]))).join()).toContain(ids[0]),
      );
      const searched = await workOf(async () => {
        const steps = await collect(searchSteps(reader(), { query: 'Question' }));
        expect(steps.flatMap(({ hits }) => hits)).toHaveLength(count);
      });
      const paged = await workOf(async () => expect(await pagedIds(reader(), { limit: 4 })).toHaveLength(count));
      costs.push({ exported, searched, paged });
    }
    const [small, large] = costs;
    for (const call in small) expect(excess(large[call], 15, small[call], 80), call).toEqual([]);
  },
);

test.each(['claude', 'pi', 'qwen'])('lists %s again by reading only the file that changed', async (provider) => {
  const { reader: create } = await storeOf(provider, 20);
  const reader = create();
  const list = () => reader.sessions({ limit: Infinity });
  const first = await list();
  expect(await workOf(async () => expect(await list()).toEqual(first))).toMatchObject({ parsed: 0, opened: 0 });

  const [path] = (await reader.locate(first.sessions[3].id)).paths;
  writeFileSync(path, readFileSync(path, 'utf8').replaceAll('Question', 'Puzzling'));
  await settle();
  const work = await workOf(async () => expect((await list()).sessions[3].title).toContain('Puzzling'));
  expect(work.opened).toBe(1);
});

describe.each(['claude', 'codex', 'pi', 'kimi', 'dsh'])('%s', (provider) => {
  test('pages a list for at most twice the cost of listing it at once, and finds a prefix as it does an id', async () => {
    const { home, ids, reader } = await storeOf(provider, 60);
    const atOnce = await workOf(() => reader().sessions({ limit: Infinity }));
    const paged = await workOf(() => pagedIds(reader(), { limit: 10 }));
    expect(excess({ ...paged, statuses: paged.statuses / 2 }, 2, atOnce)).toEqual([]);

    const show = (name, code) =>
      workOf(async () => expect((await turntail(['show', name, '--home', home])).code).toBe(code));
    const byId = await show(ids[7], 0);
    expect((await show(ids[7].slice(0, -4), 0)).opened).toBeLessThanOrEqual(byId.opened + 6);
    expect((await show('no-such-id', 1)).opened).toBeLessThanOrEqual(byId.opened);
  });

  test('opens as many files for the newest sessions, or for one at a path, in a store ten times as large', async () => {
    const costs = [];
    for (const count of [8, 80]) {
      const reader = (await storeOf(provider, count)).reader();
      const newest = await workOf(() => reader.sessions({ limit: 5 }));
      const set = readerSet([reader]);
      const [{ path }] = (await set.listAll(reader)).found;
      const one = await workOf(async () => expect((await set.listAll(reader, { path })).found).toHaveLength(1));
      // Kimi's listing reads each session's state.
      costs.push([newest.opened - (provider === 'kimi' ? count : 0), one.opened, one.statuses]);
    }
    for (const [index, cost] of costs[1].entries()) expect(cost).toBeLessThanOrEqual(costs[0][index] + 8);
  });
});

describe('Codex', () => {
  const cwd = '/srv/app0';

  test('parses one line and the name of a thread in another directory, and none when asked again', async () => {
    const { ids, reader: open } = await storeOf('codex', 100);
    const reader = open();
    const list = async () => expect(idsIn(await reader.sessions({ cwd }))).toEqual(ids.slice(0, 4).reverse());
    expect((await workOf(list)).parsed).toBeLessThanOrEqual(2 * 100 + 4 * 15);
    const again = await workOf(list);
    expect(again.parsed).toBeLessThanOrEqual(4 * 15);
    expect(again.names).toBe(0);
  });

  test('lists a legacy fork under its own directory, and not that of the turns it copied', async () => {
    const { ids, filesOf, reader } = await storeOf('codex', 1);
    const [path] = filesOf(ids[0]);
    const forked = readFileSync(path, 'utf8').replace(`"cwd":"${cwd}"`, '"forked_from_id":"source","cwd":"/srv/fork"');
    writeFileSync(path, forked.replaceAll(/"turn_id":"\w/g, '"turn_id":"0'));
    expect(idsIn(await reader().sessions({ cwd: '/srv/fork' }))).toEqual(ids);
    expect(idsIn(await reader().sessions({ cwd }))).toEqual([]);
  });

  test('sees a new name, a new thread and an archived one in a store that it knows', async () => {
    const store = await storeOf('codex', 8);
    const { home, ids } = store;
    const reader = store.reader();
    await reader.sessions();
    nameThreads(store, [ids[3]], 'Renamed');
    expect((await reader.session({ cwd })).title).toBe(`Renamed ${ids[3]}`);

    const [{ ref, path }] = (await readerSet([reader]).listAll(reader, { cwd })).found;
    mkdirSync(join(home, '.codex', 'archived_sessions'));
    renameSync(path, join(home, '.codex', 'archived_sessions', basename(path)));
    expect(await reader.session(ref)).toMatchObject({ id: ids[3], archived: true });
    await settle();
    await reader.sessions();
    const added = writeSession(writerFor('codex'), home, plainTurns(1), { cwd, seed: 3000 });
    expect((await reader.session({ cwd })).id).toBe(added);
  });

  test("repeats no look-up of a directory's thread when one elsewhere grows, and still moves to another", async () => {
    const { ids, filesOf, reader: open } = await storeOf('codex', 12);
    const reader = open();
    const viewer = follow(reader, { cwd });
    const isOn = (id) => () => viewer.updates.at(-1)?.session?.id === id;
    await viewer.until(isOn(ids[3]));
    const lookUp = vi.spyOn(reader.source, 'open');
    const resume = (id, day, directory) => {
      const timestamp = `2026-01-0${day}T00:00:00Z`;
      const records = [
        { timestamp, type: 'turn_context', payload: { cwd: directory } },
        { timestamp, type: 'event_msg', payload: { type: 'user_message', message: 'Again' } },
      ];
      appendFileSync(filesOf(id)[0], records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    };
    for (const id of ids.slice(4)) resume(id, 2, '/srv/other');
    await sleep(200);
    expect(lookUp).not.toHaveBeenCalled();

    resume(ids[0], 3, cwd);
    await viewer.until(isOn(ids[0]));

    // A thread that is resumed here from another directory is noticed within a minute.
    await sleep(200);
    resume(ids[11], 4, cwd);
    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + 60_000);
    onTestFinished(() => clock.mockRestore());
    await viewer.until(isOn(ids[11]));
  });
});

describe('a search', () => {
  /** Each reading of the clock takes so long that a step does very little. A pause still ends. */
  function slowClock() {
    let time = performance.now();
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => (time += 9));
    onTestFinished(() => clock.mockRestore());
  }

  test('opens a thread that was undone many times once, however many steps it takes', async () => {
    const script = Array.from({ length: 40 }, (_, turn) => [prompt('Wrong'), undo(1, `Right ${turn}`), reply('Done')]);
    const { id, reader } = stage(subjectOf('codex'), [...plainTurns(1), ...script.flat()]);
    await settle();
    const read = await workOf(() => collect(reader().entries(id, { order: 'newest' })));
    const searcher = reader();
    const opened = vi.spyOn(searcher.source, 'open');
    slowClock();
    let steps;
    const searched = await workOf(async () => {
      steps = await collect(searchSteps(searcher, { query: 'Right', session: id }));
    });
    expect(steps.length).toBeGreaterThan(40);
    expect(steps.flatMap(({ hits }) => hits)).toHaveLength(40);
    // Once to find the session, and once to read it.
    expect(opened).toHaveBeenCalledTimes(2);
    expect(searched.parsed).toBeLessThanOrEqual(2 * read.parsed + 2 * steps.length);
  });

  test.each(['claude', 'codex', 'opencode'])('leaves out what is undone in %s between two steps', async (provider) => {
    const { id, reader: open, write } = stage(subjectOf(provider), plainTurns(6));
    const reader = open();
    slowClock();
    const options = { query: 'Question', session: id };
    const first = await search(reader, options);
    write([undo(3, 'Instead')]);
    const rest = await collect(searchSteps(reader, { ...options, cursor: first.cursor }));
    expect(rest.flatMap(({ hits }) => hits).map(({ excerpt }) => excerpt)).toEqual(
      plainTurns(3)
        .filter(({ type }) => type === 'prompt')
        .map(({ text }) => text)
        .reverse(),
    );
  });
});

// In T3 Code, the end of a turn changes every row of it.
test.each(Object.keys(PROVIDERS).filter((id) => id !== 't3'))(
  'parses no more for the reply that ends a long %s turn than a short one',
  async (provider) => {
    const costs = [];
    for (const length of [70, 190]) {
      const calls = Array.from({ length }, (_, index) => tool({ command: `echo ${index}`, output: 'done' }));
      const { id, reader, write } = stage(subjectOf(provider), [prompt('Go'), ...calls]);
      const viewer = follow(reader(), id, { limit: 200 });
      await viewer.until(() => viewer.entries.length > 0);
      write([tool({ command: 'warm', output: 'done' })]);
      await viewer.settle();
      const { parsed } = await workOf(async () => {
        write([reply('Finished')]);
        await viewer.until(() => viewer.entries.at(-1).text === 'Finished');
      });
      viewer.subscription.close();
      costs.push(parsed);
    }
    expect(costs[1]).toBeLessThanOrEqual(Math.min(costs[0] + 10, 40));
  },
);
