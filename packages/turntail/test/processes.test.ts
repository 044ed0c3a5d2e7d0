// The agents that name their process beside each session. Claude Code's register is tested with its reader.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { agents, board } from '../../feed/test/board-rig.ts';
import { feedOnFakeClock, pass, prompt, tempHome } from '../../feed/test/rig.ts';
import { createHistory } from '../src/index.ts';
import { turntail } from './command-line.ts';

const HOUR_MS = 3_600_000;

/** Each writes what the agent does when a process opens the session in a file. */
const RECORDS = {
  copilot(path, pid, at) {
    const lock = join(dirname(path), `inuse.${pid}.lock`);
    writeFileSync(lock, `${pid}\n`);
    utimesSync(lock, at / 1000, at / 1000);
  },
  qwen(path, pid, at, more) {
    const runtime = { pid, hostname: hostname(), started_at: at / 1000, ...more };
    writeFileSync(path.replace('.jsonl', '.runtime.json'), JSON.stringify(runtime));
  },
  cline(path, pid, at, more) {
    writeFileSync(path.replace('.messages', ''), JSON.stringify({ pid, started_at: new Date(at), ...more }));
  },
};

/** An open turn in this machine's own store, and a process that stands in for the agent. */
function working(provider, argv0 = provider) {
  const { home, start, reader: open } = agents(provider);
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { id, files } = start(prompt('Go'));
  const path = files().find((file) => /(jsonl|messages\.json)$/.test(file));
  const child = spawn('sleep', ['600'], { argv0 });
  onTestFinished(() => void child.kill());
  const reader = open();
  return {
    home,
    path,
    pid: child.pid,
    reader,
    record: (at = Date.now(), more = {}) => RECORDS[provider](path, child.pid, at, more),
    kill: () => child.kill('SIGKILL') && once(child, 'exit'),
    card: async (from = reader) => stateOf(await from.session(id, { latest: true })),
  };
}

const stateOf = ({ latest }) => `${latest.outcome ?? latest.activity} ${latest.running}`;

describe.runIf(process.platform === 'linux').each([
  ['copilot', 'interrupted false'],
  ['qwen', 'interrupted false'],
  // Cline may have resumed the session under a pid that it does not record.
  ['cline', 'working undefined'],
])('the process of %s', (provider, whenDead) => {
  test('is followed by a live list from its start until it is killed', async () => {
    const { reader, record, kill } = working(provider);
    const viewer = board(feedOnFakeClock().sessions(reader, { latest: true }));
    await pass(1500);
    expect(stateOf(viewer.entries[0])).not.toMatch(/true/);
    record();
    await pass(1500);
    expect(stateOf(viewer.entries[0])).toBe('working true');
    await kill();
    await pass(1500);
    expect([stateOf(viewer.entries[0]), viewer.takeEvents()]).toEqual([whenDead, []]);
  });

  test('is not one that has reused its pid', async () => {
    const { record, card } = working(provider);
    record(Date.now() - HOUR_MS);
    expect(await card()).toBe(whenDead);
  });

  test('is not another program, whose pid is the same as that in a container', async () => {
    const { record, card } = working(provider, 'other');
    record();
    expect(await card()).toBe('working undefined');
  });

  test('is unknown in a copy of the store', async () => {
    const { record, card } = working(provider);
    record();
    const home = tempHome();
    cpSync(homedir(), home, { recursive: true });
    const history = createHistory({ home });
    onTestFinished(history.close);
    expect([await card(), await card(history.reader(provider))]).toEqual(['working true', 'working undefined']);
  });
});

test.runIf(process.platform === 'linux').for([
  ['qwen', { hostname: 'another-machine' }, 'working undefined'],
  ['cline', { ended_at: '2026-01-01T00:00:09Z' }, 'interrupted false'],
])('%s with %o in its record is %s', async ([provider, more, state]) => {
  const { record, card } = working(provider);
  record(Date.now(), more);
  expect(await card()).toBe(state);
});

describe.runIf(process.platform === 'linux').each([
  ['claude', ({ home, pid }) => join(home, '.claude', 'sessions', `${pid}.json`), '*.json'],
  ['qwen', ({ path }) => path.replace('.jsonl', '.runtime.json'), '*.runtime.json'],
])('a damaged record of a process of %s', (provider, recordOf, inDoctor) => {
  function damaged() {
    const agent = working(provider);
    const file = recordOf(agent);
    mkdirSync(dirname(file), { recursive: true });
    function write(content, at = Date.now() - HOUR_MS) {
      writeFileSync(file, content);
      utimesSync(file, at / 1000, at / 1000);
    }
    const problems = async () => (await agent.reader.sessions({ latest: true })).problems;
    return { ...agent, file, write, problems };
  }

  test.for([
    ['', 'corrupt'],
    ['{"pid":', 'corrupt'],
    ['\0\0\0', 'corrupt'],
    ['{"process":1}', 'unsupported_format'],
    [' '.repeat(300_000), 'too_large'],
  ])('is named by a listing with cards and by the doctor, case %#', async ([content, code]) => {
    const { write, problems, file, card, reader, home } = damaged();
    write(content);
    const message = expect.stringMatching(/\.json.*whether the agent is running/);
    expect(await problems()).toEqual([{ provider, code, message, sideFile: basename(file) }]);
    expect([await card(), (await reader.sessions()).problems]).toEqual(['working undefined', []]);
    const { stdout } = await turntail(['doctor', '--home', home, '-p', provider]);
    expect(stdout).toContain(`side file ${inDoctor}: ${code} (1)`);
  });

  test('is no problem while it may be being written', async () => {
    const { write, problems } = damaged();
    write('{"pid":', Date.now());
    expect(await problems()).toEqual([]);
  });

  test('is named by a live list for as long as it is there', async () => {
    const { write, file, reader } = damaged();
    const viewer = board(feedOnFakeClock().sessions(reader, { latest: true }));
    async function named() {
      await pass(1500);
      return viewer.updates.at(-1).problems.map(({ sideFile }) => sideFile);
    }
    expect(await named()).toEqual([]);
    write('{"pid":');
    expect([await named(), await named()]).toEqual([[basename(file)], [basename(file)]]);
    rmSync(file);
    expect(await named()).toEqual([]);
  });

  test.runIf(provider === 'claude')('is no problem once its process has gone', async () => {
    const { write, problems, kill } = damaged();
    write('');
    await kill();
    expect(await problems()).toEqual([]);
  });

  test.runIf(provider === 'claude')('is named by a live list if its writing never ends', async () => {
    const { write, reader } = damaged();
    write('{"pid":', Date.now());
    await sleep(40);
    const viewer = board(feedOnFakeClock().sessions(reader, { latest: true }));
    await pass(1500);
    expect(viewer.updates.at(-1).problems).toEqual([]);
    const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + HOUR_MS);
    onTestFinished(() => later.mockRestore());
    await pass(1500);
    expect(viewer.updates.at(-1).problems).toMatchObject([{ code: 'corrupt' }]);
  });
});
