import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { assistant, bytesOf, call, ID, link, result, store, user } from '../../reader-claude/test/store.ts';
import { workOf } from '../../turntail/test/work-of.ts';
import { createSessionList, sessionTree } from '../src/client/index.ts';
import { createFeed } from '../src/index.ts';
import { agents, board } from './board-rig.ts';
import { feedOnFakeClock, pass, prompt, reply, tool } from './rig.ts';

/** Lets a write grow old enough for its status to be trusted. */
const age = () => sleep(40).then(() => pass());
const turn = (text) => [prompt(text), reply('Done')];

async function opened(feed, reader, options = {}) {
  const viewer = board(feed.sessions(reader, { latest: true, ...options }));
  await pass(0);
  return viewer;
}

function many(provider, count) {
  const home = agents(provider);
  return { ...home, sessions: Array.from({ length: count }, (_, index) => home.start(...turn(`Task ${index}.`))) };
}

describe('the work of a live list', () => {
  test.for(['claude', 'codex', 'kimi'])('for one write to %s does not grow with the store', async (provider) => {
    const feed = feedOnFakeClock();
    const costs = [];
    for (const count of [4, 40]) {
      const { sessions, reader } = many(provider, count);
      await sleep(40);
      const viewer = await opened(feed, reader());
      sessions[0].write(prompt('More'));
      await sleep(40);
      const { parsed, opened: files } = await workOf(() => pass(1000));
      expect(viewer.entries[0]).toMatchObject({ id: sessions[0].id, latest: { activity: 'working' } });
      costs.push({ parsed, files });
      viewer.subscription.close();
    }
    expect(costs[1]).toEqual(costs[0]);
  });

  test('for a session that goes on growing takes no listing, unless more than its time changes', async () => {
    const { path, reader } = store([user('p', null)]);
    const viewer = await opened(feedOnFakeClock(), reader);
    const listings = vi.spyOn(reader, 'sessions').mock.calls;
    async function listingsFor(record) {
      listings.length = 0;
      appendFileSync(path, bytesOf([record]));
      await age();
      const count = listings.length;
      expect(viewer.entries).toEqual((await reader.sessions({ latest: true })).sessions);
      return count;
    }
    await listingsFor(call('c', 'p'));
    expect([await listingsFor(result('r', 'c')), await listingsFor(assistant('a', 'r'))]).toEqual([0, 0]);
    expect(await listingsFor({ type: 'custom-title', customTitle: 'Named', sessionId: ID })).toBe(1);
    rmSync(path);
    await age();
    expect(viewer.entries).toEqual([]);
  });

  test("for a long Claude Code session searches its start for a fork's copies only once", async () => {
    const long = assistant('long', 'p', { type: 'text', text: 'Long. '.repeat(60_000) });
    const asked = user('q', 'a', 'Go on', { gitBranch: 'main' });
    const { path, reader } = store([user('p', null), long, user('m', 'long'), assistant('a', 'm'), asked]);
    const viewer = await opened(feedOnFakeClock(), reader);
    async function bytesFor(record) {
      appendFileSync(path, bytesOf([record]));
      return (await workOf(age)).bytes;
    }
    await bytesFor(call('c', 'q'));
    await bytesFor(result('r', 'c'));
    expect(await bytesFor(call('d', 'r', 'Bash', { command: 'make' }))).toBeLessThan(128 * 1024);
    expect(viewer.entries[0].latest.text).toBe('make');
  });

  test.for(['codex', 'pi'])("for a write to %s opens the session's file once", async (provider) => {
    const { sessions, reader } = many(provider, 1);
    const viewer = await opened(feedOnFakeClock(), reader());
    async function filesFor(action) {
      sessions[0].write(action);
      return (await workOf(age)).opened;
    }
    await filesFor(prompt('More'));
    await filesFor(tool('ls'));
    expect(await filesFor(reply('Listed'))).toBe(1);
    expect(viewer.entries[0].latest).toMatchObject({ activity: 'idle', text: 'Listed' });
  });

  test('for a Claude Code fork finds a copy that comes in two writes, after lines that hold none', async () => {
    const long = user('m', 'p', 'Long. '.repeat(20_000));
    const { path, reader } = store([user('p', null), long, user('q', 'm')]);
    const viewer = await opened(feedOnFakeClock(), reader);
    const copy = Buffer.from(bytesOf([{ ...assistant('a', 'r'), requestSessionId: 'parent' }]));
    for (const bytes of [bytesOf([user('r', 'q')]), copy.subarray(0, -2), copy.subarray(-2)]) {
      expect(viewer.entries[0].forkedFrom).toBeUndefined();
      appendFileSync(path, bytes);
      await age();
    }
    expect(viewer.entries[0].forkedFrom).toBe('parent');
  });

  test('with no agent installed checks a missing folder once for all below it, and sees the first session at once', async () => {
    const { home, start, reader } = agents('claude');
    const viewer = await opened(feedOnFakeClock(), reader());
    await pass(1000);
    const tops = new Set(reader().source.roots.map((root) => relative(home, root).split(sep)[0]));
    expect((await workOf(() => pass())).statuses).toBe(tops.size);
    const { id } = start(...turn('First'));
    await age();
    expect(viewer.ids()).toEqual([id]);
  });

  test('at an idle tick is bounded, and every session is still reached in turn', async () => {
    const { sessions, reader } = many('claude', 500);
    await sleep(40);
    const viewer = await opened(feedOnFakeClock({ limits: { paths: 100 } }), reader(), { limit: 2 });
    const idle = await workOf(() => pass());
    expect(idle).toMatchObject({ parsed: 0, opened: 0 });
    expect(idle.statuses).toBeLessThanOrEqual(256);
    sessions[0].write(...turn('Resumed'));
    await pass(2500);
    expect([viewer.ids()[0], viewer.takeEvents()]).toEqual([sessions[0].id, [[sessions[0].id, 'finished']]]);
  });

  test.for(['claude', 'codex', 'pi'])(
    'for a new session among many of %s checks it at every tick',
    async (provider) => {
      const { start, reader } = many(provider, 500);
      await sleep(40);
      const viewer = await opened(feedOnFakeClock(), reader(), { limit: 1 });
      const session = start(...turn('First'));
      await age();
      expect(viewer.ids()).toEqual([session.id]);
      session.write(prompt('Second'));
      await age();
      expect(viewer.entries[0].latest.prompt).toBe('Second');
    },
  );

  test('is shared by lists with other limits and words, which count as one source', async () => {
    const { sessions, reader: open } = many('claude', 6);
    await sleep(40);
    const [feed, reader] = [feedOnFakeClock({ limits: { sources: 1 } }), open()];
    const first = await opened(feed, reader);
    const write = async (session) => {
      session.write(...turn('More'));
      await sleep(40);
      return (await workOf(() => pass())).parsed;
    };
    const alone = await write(sessions[0]);
    let others;
    const joining = await workOf(async () => {
      others = [await opened(feed, reader, { limit: 1 }), await opened(feed, reader, { match: 'TASK 2.' })];
    });
    expect([joining.parsed, await write(sessions[1])]).toEqual([0, alone]);
    expect(others.map((viewer) => viewer.ids())).toEqual([[sessions[1].id], [sessions[2].id]]);
    expect([first, ...others].map((viewer) => viewer.takeEvents().length)).toEqual([2, 1, 0]);
    expect(() => feed.sessions(reader, { cwd: '/other' })).toThrow(/limits.sources/);
  });

  test('is not done again for a list that follows a closed one, which misses no write between them', async () => {
    const { sessions, reader: open } = many('claude', 20);
    await sleep(40);
    const [feed, reader] = [feedOnFakeClock(), open()];
    const cold = await workOf(async () => (await opened(feed, reader)).subscription.close());
    sessions[3].write(...turn('Meanwhile'));
    let viewer;
    const warm = await workOf(async () => {
      viewer = await opened(feed, reader, { match: 'task' });
    });
    expect(warm.opened).toBeLessThan(cold.opened / 4);
    await age();
    expect([viewer.entries[0].latest.prompt, viewer.takeEvents()]).toEqual(['Meanwhile', []]);
  });
});

describe('a live list', () => {
  test('fills up after a deletion, lengthens on request, and keeps the added sessions current', async () => {
    const { sessions, reader } = many('pi', 7);
    const viewer = await opened(feedOnFakeClock(), reader(), { limit: 2 });
    const shown = () => viewer.ids().map((id) => sessions.findIndex((session) => session.id === id));
    for (const { files } of sessions.slice(5)) rmSync(files()[0]);
    await age();
    expect(shown()).toEqual([4, 3]);
    await viewer.subscription.older();
    await viewer.subscription.older();
    await pass();
    expect([shown(), viewer.updates.at(-1).hasMore]).toEqual([[4, 3, 2, 1, 0], false]);
    rmSync(sessions[1].files()[0]);
    await age();
    expect(shown()).toEqual([4, 3, 2, 0]);
  });

  test('reaches past the 1,000 sessions that a page of a listing holds', async () => {
    const { sessions, reader: open } = many('pi', 1020);
    const [oldest] = sessions;
    await sleep(40);
    const [feed, reader] = [feedOnFakeClock(), open()];
    const whole = await opened(feed, reader, { limit: 2000 });
    expect(whole.ids()).toEqual(sessions.map(({ id }) => id).reverse());
    oldest.write(...turn('Resumed'));
    await pass(5000);
    expect([whole.ids()[0], whole.takeEvents()]).toEqual([oldest.id, [[oldest.id, 'finished']]]);
  });

  test('finds words far down the list, and keeps to a time', async () => {
    const { start, reader: open, now } = agents('claude');
    const oldest = start(prompt('A needle'));
    const sessions = Array.from({ length: 60 }, () => start(prompt('Hay')));
    const [feed, reader, updatedAfter] = [feedOnFakeClock(), open(), now().toISOString()];
    const matching = await opened(feed, reader, { limit: 1, match: 'claude NEEDLE' });
    const none = await opened(feed, reader, { limit: 1, match: 'absent' });
    const recent = await opened(feed, reader, { updatedAfter });
    expect([matching.ids(), none.ids(), recent.ids()]).toEqual([[oldest.id], [], []]);
    sessions[7].write(prompt('Again'));
    await age();
    expect(recent.ids()).toEqual([sessions[7].id]);
    expect(() => feed.sessions(reader, { updatedAfter: 'soon' })).toThrow(/^updatedAfter must be/);
  });

  test('follows a session to the archive, with no event', async () => {
    const { home, sessions, reader } = many('codex', 2);
    const viewer = await opened(feedOnFakeClock(), reader());
    const [path] = sessions[1].files();
    mkdirSync(join(home, '.codex', 'archived_sessions'));
    renameSync(path, path.replace(/sessions.*(?=.rollout)/, 'archived_sessions'));
    await age();
    expect(viewer.entries).toEqual((await reader().sessions({ latest: true })).sessions);
    expect([viewer.entries[0].archived, viewer.takeEvents()]).toEqual([true, []]);
  });

  test('asks again about a session that its filter refused, after a change', async () => {
    const { sessions, reader } = many('pi', 2);
    const allowed = new Set([sessions[0].id]);
    const filter = vi.fn(({ id }) => allowed.has(id));
    const viewer = await opened(feedOnFakeClock(), reader(), { filter });
    allowed.add(sessions[1].id);
    sessions[0].write(prompt('More'));
    await age();
    await pass(5000);
    expect(viewer.ids()).toEqual([sessions[0].id, sessions[1].id]);
    filter.mockClear();
    await pass(20_000);
    expect(filter).not.toHaveBeenCalled();
  });

  test('hears of writes and new sessions from its watch alone', async () => {
    const { sessions, start, reader } = many('claude', 2);
    const feed = createFeed({ watch: true, intervalMs: 3_600_000 });
    onTestFinished(feed.close);
    const viewer = board(feed.sessions(reader(), { latest: true }));
    const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });
    await until(() => expect(viewer.entries).toHaveLength(2));
    const added = start(prompt('New'));
    await until(() => expect(viewer.ids()[0]).toBe(added.id));
    sessions[0].write(prompt('More'));
    await until(() => expect(viewer.entries[0].latest.prompt).toBe('More'));
  });
});

describe('events', () => {
  const at = (second) => ({ timestamp: new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString() });
  const question = { questions: [{ question: 'Which?', options: [] }] };

  async function claudeBoard(records) {
    const staged = store(records);
    const viewer = await opened(feedOnFakeClock(), staged.reader);
    const kinds = async () => {
      await age();
      return viewer.takeEvents().map(([, kind]) => kind);
    };
    const add = (...more) => {
      appendFileSync(staged.path, bytesOf(more));
      return kinds();
    };
    return { ...staged, viewer, kinds, add };
  }

  test('announce a wait, a failure and a finish once each, and no interrupt', async () => {
    const { add } = await claudeBoard([user('p', null)]);
    const title = { type: 'custom-title', customTitle: 'Named', sessionId: ID };
    expect(await add(call('q', 'p', 'AskUserQuestion', question))).toEqual(['waiting']);
    expect(await add(title)).toEqual([]);
    expect(await add(result('r', 'q'), call('q2', 'r', 'AskUserQuestion', question))).toEqual(['waiting']);
    expect(await add(result('r2', 'q2'), { ...assistant('e', 'r2'), isApiErrorMessage: true })).toEqual(['failed']);
    expect(await add(user('p2', 'e'), user('i', 'p2', '[Request interrupted by user]'))).toEqual([]);
    expect(await add(user('p3', 'i'), assistant('a', 'p3'))).toEqual(['finished']);
    expect(await add(link('h', 'a'), title)).toEqual([]);
  });

  test('announce no turn that an undo uncovers, or that a prompt steers', async () => {
    const first = [user('p', null, 'One', at(1)), { ...assistant('a', 'p'), ...at(2) }];
    const { add, kinds, path, viewer } = await claudeBoard([...first, user('p2', 'a', 'Two', at(3))]);
    expect(await add({ ...call('c', 'p2'), ...at(4) }, result('r', 'c'), user('p3', 'r', 'Also', at(5)))).toEqual([]);
    writeFileSync(path, bytesOf(first));
    expect([await kinds(), viewer.entries[0].latest.outcome]).toEqual([[], 'finished']);
  });

  test('announce no old session that is copied in, and nothing that a fork copies', async () => {
    const { sessions, reader } = many('claude', 2);
    const [old] = sessions[0].files();
    renameSync(old, `${old}.away`);
    const viewer = await opened(feedOnFakeClock(), reader());
    sessions[1].write(...turn('More'));
    await age();
    expect(viewer.takeEvents()).toHaveLength(1);
    copyFileSync(`${old}.away`, old);
    const [source] = sessions[1].files();
    const forkedFrom = { sessionId: sessions[1].id };
    const copies = readFileSync(source, 'utf8')
      .trim()
      .split('\n')
      .map((line) => ({ ...JSON.parse(line), sessionId: ID, forkedFrom }));
    writeFileSync(join(dirname(source), `${ID}.jsonl`), bytesOf(copies));
    await age();
    expect([viewer.entries.length, viewer.takeEvents()]).toEqual([3, []]);
  });

  test("announce nothing in the copy that Cline's undo makes, until a turn of its own", async () => {
    const { sessions, reader, now } = many('cline', 1);
    const [source] = sessions;
    const viewer = await opened(feedOnFakeClock(), reader());
    source.write(...turn('More'));
    await age();
    expect(viewer.takeEvents()).toEqual([[source.id, 'finished']]);

    const madeAt = now();
    const id = `${madeAt.getTime()}_abcde`;
    const [manifest, messages] = source.files().sort();
    const copy = (path, change) => {
      const stored = JSON.parse(readFileSync(path, 'utf8').replaceAll(source.id, id));
      mkdirSync(dirname(path.replaceAll(source.id, id)), { recursive: true });
      writeFileSync(path.replaceAll(source.id, id), JSON.stringify({ ...stored, ...change }));
    };
    copy(manifest, { started_at: madeAt });
    copy(messages);
    await age();
    expect([viewer.ids(), viewer.takeEvents()]).toEqual([[id, source.id], []]);
    source.write(...turn('Instead'));
    copy(messages);
    await age();
    expect(viewer.takeEvents()).toContainEqual([id, 'finished']);
  });

  test('announce a finish that the store does not mark only once it has stood, or a prompt has followed', async () => {
    const { sessions, reader } = many('gemini', 1);
    const [{ id, write }] = sessions;
    const viewer = await opened(feedOnFakeClock(), reader());
    const eventsAfter = (ms) => age().then(() => pass(ms).then(viewer.takeEvents));
    write(...turn('Build it'));
    expect([await eventsAfter(0), viewer.entries[0].latest.activity]).toEqual([[], 'idle']);
    write(tool({ command: 'make', output: 'ok' }));
    expect(await eventsAfter(1000)).toEqual([]);

    write(reply('Built'));
    expect(await eventsAfter(0)).toEqual([]);
    expect([await eventsAfter(1000), await eventsAfter(1000)]).toEqual([[[id, 'finished']], []]);

    write(...turn('Test it'));
    expect(await eventsAfter(0)).toEqual([]);
    write(prompt('Ship it'));
    expect([await eventsAfter(0), await eventsAfter(1000)]).toEqual([[[id, 'finished']], []]);
  });

  // A write to `meta.json` makes the list read the whole store again.
  test.for(['.jsonl', 'meta.json'])('tell a restamped %s from a turn where the store has no times', async (ending) => {
    const { sessions, start, reader } = many('cursor', 4);
    for (const [index, { files }] of sessions.entries()) {
      for (const path of files()) utimesSync(path, index + 1, index + 1);
    }
    await sleep(40);
    const viewer = await opened(feedOnFakeClock(), reader(), { limit: 1 });
    const restamped = sessions[0].files().find((path) => path.endsWith(ending));
    utimesSync(restamped, new Date(), new Date());
    sessions[1].write(...turn('More'));
    const added = start(...turn('New'));
    await age();
    await age();
    expect(viewer.takeEvents().sort()).toEqual([sessions[1], added].map(({ id }) => [id, 'finished']).sort());
  });

  test('are kept for a consumer that is behind', async () => {
    const { sessions, reader } = many('pi', 1);
    const slow = feedOnFakeClock().sessions(reader(), { latest: true });
    await pass(0);
    for (const text of ['One', 'Two']) {
      sessions[0].write(...turn(text));
      await age();
    }
    const viewer = board(slow);
    await pass();
    expect([viewer.story, viewer.takeEvents().length]).toEqual([['reset', 'change'], 2]);
  });

  test.runIf(process.platform === 'linux')(
    'follow the register: a permission prompt, a question and a kill',
    async () => {
      const child = spawn('sleep', ['600']);
      onTestFinished(() => void child.kill());
      const { home, add, kinds, viewer } = await claudeBoard([user('p', null), call('c', 'p')]);
      const { pid } = child;
      const procStart = readFileSync(`/proc/${pid}/stat`, 'latin1').split(' ')[21];
      const register = (status, statusUpdatedAt) => {
        mkdirSync(join(home, '.claude', 'sessions'), { recursive: true });
        const record = { pid, procStart, sessionId: ID, status, statusUpdatedAt };
        writeFileSync(join(home, '.claude', 'sessions', `${pid}.json`), JSON.stringify(record));
        return kinds();
      };
      const card = () => viewer.entries[0].latest;

      expect([await register('busy', 1), card().running]).toEqual([[], true]);
      expect([await register('waiting', 2), card().waitingFor]).toEqual([['waiting'], 'approval']);
      expect([await register('waiting', 2), await register('busy', 3)]).toEqual([[], []]);
      // The register tells of a question before the transcript does.
      expect(await register('waiting', 4)).toEqual(['waiting']);
      expect([await add(result('r', 'c'), call('q', 'r', 'AskUserQuestion', question)), card().waitingFor]).toEqual([
        [],
        'question',
      ]);
      await age();
      child.kill('SIGKILL');
      await once(child, 'exit');
      await pass(1000);
      expect([await kinds(), card()]).toMatchObject([[], { activity: 'idle', outcome: 'interrupted', running: false }]);
    },
  );
});

describe("a list's store", () => {
  test('tells of events, lengthens, and is as long again after a pause', async () => {
    const { sessions, reader: open } = many('pi', 5);
    const [feed, reader] = [feedOnFakeClock(), open()];
    const list = createSessionList((signal, limit = 2) => feed.sessions(reader, { latest: true, limit, signal }));
    const heard = vi.fn();
    onTestFinished(list.onEvent(heard));
    const length = () => pass(0).then(() => list.getSnapshot().sessions.length);
    expect(await length()).toBe(2);
    sessions[0].write(...turn('More'));
    await age();
    const { id } = sessions[0];
    expect(heard.mock.calls).toMatchObject([
      [
        { provider: 'pi', id, kind: 'finished' },
        { id, latest: { prompt: 'More' } },
      ],
    ]);

    await Promise.all([list.older(), list.older()]);
    expect(await length()).toBe(4);
    list.pause();
    list.resume();
    expect(await length()).toBe(4);
    list.reload();
    expect(await length()).toBe(2);
  });

  test('puts subagents under their parents', () => {
    const named = ([id, parent, resumeId]) => ({ provider: 'p', id, parent, resumeId });
    const rows = [
      ['leaf', 'child'],
      ['alone'],
      ['orphan', 'gone'],
      ['child', 'next'],
      ['main', undefined, 'next'],
      ['x', 'y'],
      ['y', 'x'],
    ];
    const outline = ({ session, subagents }) =>
      subagents.length ? { [session.id]: subagents.map(outline) } : session.id;
    expect(sessionTree(rows.map(named)).map(outline)).toEqual([
      { main: [{ child: ['leaf'] }] },
      'alone',
      'orphan',
      { y: ['x'] },
    ]);
  });
});
