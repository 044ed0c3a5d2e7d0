import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { claude } from '../src/index.ts';
import { assistant, call, ID, store, user } from './store.ts';

const OPEN = [user('p', null), call('c', 'p')];
const SINCE = Date.UTC(2026, 0, 1, 0, 0, 5);
const startOf = (pid) => readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ')[1].split(' ')[19];

/** A process that stands in for the agent, and a store whose register it can be written into. */
function agent(records = OPEN) {
  const child = spawn('sleep', ['600']);
  onTestFinished(() => void child.kill());
  const staged = store(records);
  const folder = join(staged.home, '.claude', 'sessions');
  const machine = existsSync('/etc/machine-id') ? readFileSync('/etc/machine-id', 'latin1').trim() : '';
  const own = {
    pid: child.pid,
    sessionId: ID,
    cwd: '/nowhere/shop',
    procStart: startOf(child.pid),
    pidDomain: `linux:${machine}:${readlinkSync('/proc/self/ns/pid')}`,
    startedAt: Date.UTC(2025, 0, 1),
    status: 'busy',
    statusUpdatedAt: SINCE,
  };
  const file = join(folder, `${child.pid}.json`);
  mkdirSync(folder);
  return {
    ...staged,
    folder,
    file,
    pid: child.pid,
    register: (fields = {}, path = file) => writeFileSync(path, JSON.stringify({ ...own, ...fields })),
    kill: () => child.kill('SIGKILL') && once(child, 'exit'),
    card: async (id = ID, reader = staged.reader) => (await reader.session(id, { latest: true })).latest,
  };
}

const state = ({ activity, running, waitingFor, outcome }) =>
  [activity, waitingFor ?? outcome, running].filter((word) => word !== undefined).join(' ');

describe.runIf(process.platform === 'linux')('the register of processes', () => {
  test('follows a process through work, a permission prompt and a kill', async () => {
    const { register, kill, card, reader } = agent();
    register();
    expect(state(await card())).toBe('working true');
    register({ status: 'waiting', waitingFor: 'permission prompt' });
    const waiting = { activity: 'waiting', waitingFor: 'approval', text: 'ls', since: new Date(SINCE).toISOString() };
    expect(await card()).toMatchObject(waiting);
    expect((await reader.sessions({ latest: true })).sessions[0].latest).toMatchObject(waiting);
    await kill();
    expect(state(await card())).toBe('idle interrupted false');
  });

  test.for([
    ['a reused pid', { procStart: '1' }, 'idle interrupted false'],
    ['another machine', { pidDomain: 'linux:0123:pid:[4026531836]', status: 'waiting' }, 'working'],
    ['a Mac', { pidDomain: 'darwin' }, 'working'],
    ['an early release on a Mac', { pidDomain: undefined, procStart: 'Thu Jan  1 00:00:00 2026', cwd: '/' }, 'working'],
    ['an early release, alive', { pidDomain: undefined }, 'working true'],
    ['an early release, dead here', { pidDomain: undefined, procStart: '1', cwd: '/' }, 'idle interrupted false'],
    ['an early release, from elsewhere', { pidDomain: undefined, procStart: '1' }, 'working'],
    ['no start time', { procStart: undefined }, 'working'],
    ['a pid that names a group', { pid: 0 }, 'idle interrupted false'],
    ['a wait with no reason', { status: 'waiting' }, 'waiting approval true'],
    ['a form to fill in', { status: 'waiting', waitingFor: 'input needed' }, 'waiting question true'],
    ["the person's own dialog", { status: 'waiting', waitingFor: 'dialog open' }, 'working true'],
    ['a status that lags behind a prompt', { status: 'idle' }, 'working true'],
    ['a resume after a crash', { status: 'idle', startedAt: SINCE }, 'idle interrupted true'],
    ['a resume that has no status yet', { status: undefined, startedAt: SINCE }, 'idle interrupted true'],
    ['a process that never has a status', { status: undefined }, 'working true'],
  ])('reads %s', async ([, fields, expected]) => {
    const { register, card } = agent();
    register(fields);
    expect(state(await card())).toBe(expected);
  });

  test.for(['', '{"pid":'])('goes by the last whole record while a file holds %j', async (partial) => {
    const { register, card, file, home, kill } = agent();
    register({ status: 'waiting' });
    await card();
    writeFileSync(file, partial);
    expect(state(await card())).toBe('waiting approval true');
    // To a reader that has not seen it whole, it could be any session's.
    vi.stubEnv('CLAUDE_CONFIG_DIR', join(home, '.claude'));
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(state(await card(ID, claude({ home })))).toBe('working');
    await kill();
    expect(state(await card())).toBe('idle interrupted false');
  });

  test('names a folder of records that cannot be listed, and still gives the cards', async () => {
    const { folder, reader } = agent();
    rmSync(folder, { recursive: true });
    symlinkSync(folder, folder);
    const { sessions, problems } = await reader.sessions({ latest: true });
    expect([state(sessions[0].latest), problems]).toMatchObject(['working', [{ sideFile: 'sessions' }]]);
  });

  test('keeps the outcome of a turn that ended before its process did', async () => {
    const { register, card } = agent([user('p', null), assistant('a', 'p')]);
    register({ procStart: '1' });
    expect(state(await card())).toBe('idle finished false');
  });

  test('lets a live process speak for a session that a dead one had', async () => {
    const { register, card, folder } = agent();
    for (const pid of [1, 99_999_999]) register({ pid, procStart: 'none' }, join(folder, `${pid}.json`));
    register();
    expect(state(await card())).toBe('working true');
  });

  test("takes a missing record for an exit only in this machine's register", async () => {
    const { register, card, file, folder, home } = agent();
    expect(state(await card())).toBe('working');
    register();
    await card();
    rmSync(file);
    expect(state(await card())).toBe('idle interrupted false');

    vi.stubEnv('CLAUDE_CONFIG_DIR', join(home, '.claude'));
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(state(await card(ID, claude({ home })))).toBe('idle interrupted false');
    // The session has been active since the last exit, so whatever runs it keeps no record.
    utimesSync(folder, 1, 1);
    expect(state(await card())).toBe('working');
  });

  test("gives a subagent its parent's process, but not its wait", async () => {
    const { register, card, put, kill } = agent();
    put(`${ID}/subagents/agent-a1`, [user('s', null, 'Look', { isSidechain: true })]);
    register({ status: 'waiting' });
    expect(state(await card('agent-a1'))).toBe('working true');
    await kill();
    expect(state(await card('agent-a1'))).toBe('idle interrupted false');
  });

  test('reads no register outside the roots that a host gives', async () => {
    const { register, card, home } = agent();
    register();
    const under = (...names) => claude({ home: join(home, 'other'), roots: [join(home, ...names)] });
    expect(state(await card(ID, under('.claude', 'projects')))).toBe('working');
    expect(state(await card(ID, under('.claude')))).toBe('working true');
  });

  test.runIf(existsSync('/bin/ps'))('tells a reused pid by `ps` on macOS', async () => {
    const { register, card, pid } = agent();
    const procStart = String(execFileSync('/bin/ps', ['-o', 'lstart=', '-p', `${pid}`], { env: { TZ: 'UTC' } }));
    const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
    onTestFinished(() => platform.mockRestore());
    register({ pidDomain: 'darwin', procStart });
    expect(state(await card())).toBe('working true');
    register({ pidDomain: 'darwin', procStart: 'Thu Jan  1 00:00:00 2026' });
    expect(state(await card())).toBe('idle interrupted false');
  });
});
