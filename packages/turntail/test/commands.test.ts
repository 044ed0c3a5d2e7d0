import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesIn, plainTurns, prompt, reply, stage, tempHome, tool, undo, writeSession } from '@turntail/testing';
import { claudeWriter } from '@turntail/writers/claude';
import { piWriter } from '@turntail/writers/pi';
import { describe, expect, test } from 'vitest';
import { createHistory } from '../src/index.ts';
import { start, turntail } from './command-line.ts';

const HOSTILE = 'a\x1b]0;title\x07b\x1b[2Jc\x9bd\u202ee\x1bPf\rg';
const ACTED_ON = /[^\P{Cc}\n\t]|\u202e/u;
const PATIENT = { timeout: 20_000 };

function twoAgents() {
  const home = tempHome();
  const claude = writeSession(claudeWriter, home, plainTurns(3), { seed: 1 });
  const pi = writeSession(piWriter, home, [prompt('Hello Pi'), reply('Hello')], { seed: 2, cwd: '/srv/app' });
  return { home, claude, pi, cli: (args, options) => turntail([...args, '--home', home], options) };
}

describe('list', () => {
  test('prints whole values in a pipe, and filters by directory and provider', async () => {
    const { cli, claude, pi } = twoAgents();
    const ids = async (...args) => (await cli(['list', ...args], { cwd: '/srv' })).stdout.match(/(?<=^\w+\t)\S+/gm);
    expect((await ids()).sort()).toEqual([claude, pi].sort());
    expect([await ids('--cwd', 'app'), await ids('--provider', 'Claude-Code')]).toEqual([[pi], [claude]]);
    expect(JSON.parse((await cli(['list', '--json', '-n', '1'])).stdout)).toMatchObject({
      sessions: [{}],
      hasMore: true,
    });
  });

  test('colours a terminal unless NO_COLOR is set, and never a pipe', async () => {
    const { cli } = twoAgents();
    const isColoured = async (options) => (await cli(['list'], options)).stdout.includes('\x1b[');
    const terminals = ['stdout'];
    expect([
      await isColoured({ terminals }),
      await isColoured({ terminals, env: { NO_COLOR: '1' } }),
      await isColoured({}),
    ]).toEqual([true, false, false]);
  });
});

describe('show', () => {
  test("takes an id, a prefix or a path, and defaults to the directory's latest", async () => {
    const { cli, home, pi } = twoAgents();
    const copy = join(tempHome(), 'copy.jsonl');
    copyFileSync(filesIn(join(home, '.pi'))[0], copy);
    for (const args of [[pi], [pi.slice(0, 6)], [copy], []]) {
      expect(JSON.parse((await cli(['show', ...args, '--json'], { cwd: '/srv/app' })).stdout).session).toMatchObject({
        provider: 'pi',
        id: pi,
      });
    }
  });

  test('adds tools with --full, and earlier pages with --all', async () => {
    const { cli, claude } = twoAgents();
    const shown = async (...args) => (await cli(['show', claude, ...args])).stdout;
    expect(await shown()).not.toContain('echo 1');
    expect(await shown('--full')).toMatch(/✓ Bash echo 1\n +Output 1/);
    expect(await shown('-n', '2')).toMatch(/Add --all.*Question 3/s);
    expect(JSON.parse(await shown('--all', '--full', '--json', '-n', '2')).entries).toHaveLength(9);
  });

  test('says what is wrong, and exits with 1 for a store and 2 for an argument', async () => {
    const { cli, home } = twoAgents();
    const notes = join(home, 'notes.jsonl');
    writeFileSync(notes, '{"level":"info"}\n');
    for (let seed = 3; seed < 40; seed++) writeSession(piWriter, home, [prompt('Hi')], { seed });
    for (const [args, code, message] of [
      [['show', 'zz'], 1, /No session's id starts with "zz"/],
      [['show', 'a'], 1, /sessions match "a"/],
      [['show'], 1, /No session was run in/],
      [['show', notes], 1, /not a transcript of any agent/],
      [['show', './gone.jsonl'], 1, /no file at/],
      [['list', '--provider', 'clod'], 2, /The providers are .*claude/],
      [['list', '-n', '0'], 2, /at least 1/],
    ]) {
      expect(await cli(args)).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(message) });
    }
    expect(await turntail(['list', '--home', notes])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('not a folder'),
    });
  });
});

test('tail prints what happens, and says when it is undone', async () => {
  const { id, home, write, queue, disk } = stage(
    { reader: () => createHistory().reader('pi'), writer: piWriter },
    plainTurns(1),
  );
  const { printed, exited, stop } = start(['tail', id, '--home', home]);
  await expect.poll(() => printed.stdout, PATIENT).toContain('Answer 1');
  queue([prompt('Build it'), tool({ command: 'make', output: 'x'.repeat(2000) })]);
  disk.flush(1500);
  await expect.poll(() => printed.stdout, PATIENT).toContain('… bash make (pending)');
  disk.flush();
  await expect.poll(() => printed.stdout, PATIENT).toContain('✓ bash make');
  write([undo(1, 'Instead')]);
  await expect.poll(() => printed.stdout, PATIENT).toMatch(/rewound.*Answer 1\n\n> Instead/s);
  stop();
  expect(await exited).toBe(0);
});

test('search prints a line for each hit, and stops at a limit', async () => {
  const { cli, claude } = twoAgents();
  const excerpts = async (...args) => (await cli(['search', ...args])).stdout.match(/[^\t\n]+$/gm);
  expect(await excerpts('ANSWER', '-n', '2')).toEqual(['Answer 3', 'Answer 2']);
  expect([await excerpts('output 2'), await excerpts('output 2', '--technical', '-s', claude.slice(0, 8))]).toEqual([
    null,
    ['Output 2'],
  ]);
  expect(await excerpts('hello', '--cwd', '/srv')).toEqual(['Hello', 'Hello Pi']);
});

test("passes none of a transcript's control sequences on", async () => {
  const home = tempHome();
  const script = [prompt(HOSTILE), tool({ command: HOSTILE, output: HOSTILE }), reply(HOSTILE)];
  const id = writeSession(piWriter, home, script, { cwd: `/${HOSTILE}` });
  for (const args of [
    ['list'],
    ['show', id, '--full'],
    ['show', id, '--all'],
    ['search', 'b', '--technical'],
    ['tail', id],
  ]) {
    for (const [json, terminals] of [
      [[], []],
      [[], ['stdout']],
      [['--json'], ['stdout']],
    ]) {
      const { printed, exited, stop } = start([...args, ...json, '--home', home], {
        terminals,
        env: { NO_COLOR: '1' },
      });
      if (args[0] !== 'tail') await exited;
      await expect.poll(() => printed.stdout, PATIENT).not.toBe('');
      stop();
      expect(printed.stdout).not.toMatch(ACTED_ON);
    }
  }
});

const bin = join(import.meta.dirname, '../dist/bin.js');

test.skipIf(!existsSync(bin) || process.platform === 'win32')('ends quietly when the pipe is closed', () => {
  const home = tempHome();
  const id = writeSession(piWriter, home, plainTurns(5000));
  const pipeline = 'set -o pipefail; "$@" | head -1';
  const { status, stdout, stderr } = spawnSync(
    'bash',
    ['-c', pipeline, 'bash', process.execPath, bin, 'show', id, '--all', '--home', home],
    { encoding: 'utf8' },
  );
  expect({ status, stdout, stderr }).toEqual({ status: 0, stdout: 'Question 1\n', stderr: '' });
});

test.skipIf(process.platform === 'win32')('exits with 1 when a file takes only part of its output', () => {
  const home = tempHome();
  const id = writeSession(piWriter, home, plainTurns(40));
  // Under a limit on file sizes a write is cut short, as on a full disk.
  const script = 'ulimit -f 1; exec "$@" > "$0"';
  const command = [process.execPath, bin, 'show', id, '--json', '--home', home];
  const { status, stderr } = spawnSync('sh', ['-c', script, join(tempHome(), 'out.json'), ...command], {
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/The output could not be written: EFBIG/)]);
});
