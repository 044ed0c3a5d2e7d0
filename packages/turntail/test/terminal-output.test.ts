// What a person sees in a terminal, and what a pipe is spared.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { plainTurns, prompt, reply, tempHome, tool, writeSession } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { truncate } from '../src/cli/columns.ts';
import { statusText } from '../src/cli/session-summary.ts';
import { turntail } from './command-line.ts';

/** Characters with the columns that a terminal gives them, so that widths are not checked by the code that makes them. */
const WIDTHS = { 购: 2, '🛒': 2, '👩‍💻': 2, 'e\u0301': 1, '\u1112\u1161\u11ab': 2, a: 1 };
const columnsOf = (line) =>
  [...new Intl.Segmenter().segment(line)].reduce((sum, { segment }) => sum + (WIDTHS[segment] ?? 1), 0);

/** A home with some fixtures, and functions that add a session to it and give the lines that a command shows. */
function store(...fixtures) {
  const home = tempHome();
  for (const name of fixtures)
    cpSync(join(import.meta.dirname, '../../../fixtures', name, 'home'), home, { recursive: true });
  let seed = 0;
  const add = (script, { provider = 'pi', cwd = '/srv/app' } = {}) =>
    writeSession(writerFor(provider), home, script, { cwd, seed: ++seed });
  const run = (args, options = {}) => turntail([...args, '--home', home], options);
  const shown = async (args, columns = 80) => {
    const { stdout } = await run(args, { terminals: ['stdout'], columns });
    return stripVTControlCharacters(stdout).trimEnd().split('\n');
  };
  return { home, add, run, shown };
}

describe('widths', () => {
  test('a cut line fits, keeps whole characters, and wastes at most a column', () => {
    const characters = fc.array(fc.constantFrom(...Object.keys(WIDTHS)), { maxLength: 12 });
    fc.assert(
      fc.property(characters, fc.integer({ min: 1, max: 16 }), fc.constantFrom('start', 'end'), (parts, room, end) => {
        const [line, cut] = [parts.join(''), truncate(parts.join(''), room, end)];
        if (columnsOf(line) <= room) return void expect(cut).toBe(line);
        const cuts = parts.map((_, n) =>
          end === 'end' ? `${parts.slice(0, n).join('')}…` : `…${parts.slice(n + 1).join('')}`,
        );
        expect(cuts).toContain(cut);
        expect([room - 1, room]).toContain(columnsOf(cut));
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test.for([80, 81, 160])('lists, hits, turns and usage fit %i columns in any script', async (columns) => {
    const { add, shown } = store();
    const text = (character) => `${character.repeat(150)} needle ${character.repeat(150)}`;
    const ids = Object.keys(WIDTHS).map((character) =>
      add([prompt(text(character)), reply('Done')], { cwd: `/${character.repeat(20)}` }),
    );
    const hits = (await shown(['search', 'needle'], columns)).filter((line) => line.startsWith('    '));
    expect(hits.map((line) => line.includes('needle'))).toEqual(ids.map(() => true));
    const usage = (await shown(['usage', '--by', 'cwd'], columns)).slice(0, ids.length + 2);
    expect(new Set(usage.map((line) => columnsOf(line.replace(/ +[█▏▎▍▌▋▊▉]+$/, '')))).size).toBe(1);
    for (const lines of [await shown(['list'], columns), await shown(['turns', ids[0]], columns), hits, usage]) {
      expect(Math.max(...lines.map(columnsOf))).toBeLessThanOrEqual(columns);
    }
  });

  test('titles start in one column, whatever the directories before them hold', async () => {
    const { add, shown } = store();
    for (const character of Object.keys(WIDTHS))
      add([prompt('Title'), reply('Done')], { cwd: `/${character.repeat(5)}` });
    const starts = (await shown(['list'], 160)).map((line) => columnsOf(line.split('Title')[0]));
    expect(starts).toEqual(Object.keys(WIDTHS).map(() => starts[0]));
  });

  test('a title has nothing left of pasted colour codes', async () => {
    const { add, shown } = store();
    add([prompt('Why \x1b[1;31mFAIL\x1b[0m\x1b[K here?')]);
    expect((await shown(['list']))[0]).toMatch(/ {2}Why FAIL here\?$/);
  });
});

describe('list', () => {
  test('shows status, branch and model on two lines, or on one where that fits', async () => {
    const { shown } = store('copilot/subagent');
    expect(await shown(['list'])).toEqual([
      expect.stringMatching(/^finished {2}.+ {2}Have a subagent survey the cart\.$/),
      '  copilot  d4b0ac10-ef7f  /home/dev/shop  main  fake-1',
    ]);
    expect(await shown(['list'], 140)).toEqual([
      expect.stringMatching(/^finished .+ copilot {2}d4b0ac10-ef7f {2}\/home\/dev\/shop {2}main {2}fake-1 {2}Have a/),
    ]);
  });

  test('marks subagents in a terminal only, and shows ids that open each session', async () => {
    const { run, shown } = store('copilot/subagent', 'kimi/subagent', 'codex/subagent');
    const lines = await shown(['list', '--subagents']);
    expect(lines.filter((line) => line.includes('↳'))).toHaveLength(3);
    expect(lines[2]).toMatch(/↳ general-purpose: Survey$/);
    const piped = (await run(['list', '--subagents'])).stdout
      .trimEnd()
      .split('\n')
      .map((line) => line.split('\t'));
    expect(piped[1]).toEqual(['copilot', expect.any(String), '2026-12-26T09:07:28.801Z', '/home/dev/shop', 'Survey']);

    const opened = [];
    for (const line of lines.filter((each) => each.startsWith('  '))) {
      opened.push(JSON.parse((await run(['show', line.split(/ +/)[2], '--json'])).stdout).session.id);
    }
    expect(opened).toEqual(piped.map(([, id]) => id));
  });

  test.for([
    [{ activity: 'working' }, 0.5, 'working'],
    [{ activity: 'working' }, 2, 'unfinished'],
    [{ activity: 'working', running: true }, 200, 'working'],
    [{ activity: 'waiting', waitingFor: 'plan' }, 48, 'waiting: plan'],
    [{ activity: 'waiting', waitingFor: 'plan' }, 100, 'unfinished'],
    [{ activity: 'idle', outcome: 'failed' }, 100, 'failed'],
    [{ activity: 'idle' }, 0, 'idle'],
    [undefined, 0, 'unknown'],
  ])('calls %j, silent for %d hours, %s', ([latest, hours, status]) => {
    expect(statusText({ latest, updatedAt: new Date(Date.now() - hours * 3_600_000).toISOString() })).toBe(status);
  });

  test('takes in the directories below with --descendants, and several providers', async () => {
    const { add, run } = store();
    const [app, api] = [add([prompt('A')]), add([prompt('B')], { provider: 'claude', cwd: '/srv/app/api' })];
    const other = add([prompt('C')], { provider: 'codex', cwd: '/srv/apple' });
    const ids = async (...args) => (await run(['list', ...args], { cwd: '/srv/app' })).stdout.match(/(?<=^\w+\t)\S+/gm);
    expect(await ids('--cwd', '.')).toEqual([app]);
    expect(await ids('--descendants')).toEqual([api, app]);
    expect(await ids('--cwd', 'api', '--descendants')).toEqual([api]);
    expect(await ids('-p', 'pi', '-p', 'codex')).toEqual([other, app]);
    expect(await ids('-p', 'claude', '-p', 'Claude Code')).toEqual([api]);
    expect((await run(['list', '-p', 'clod', '-p', 'pi'])).code).toBe(2);
  });
});

describe('search', () => {
  const excerptsOf = ({ stdout }) => stdout.match(/[^\t\n]+$/gm);

  test('joins unquoted words into a phrase, and takes them in any order with --words', async () => {
    const { add, run } = store();
    add([prompt('The rate limit'), reply('Limit the rate'), prompt('A rate')]);
    expect(excerptsOf(await run(['search', 'rate', 'limit']))).toEqual(['The rate limit']);
    expect(excerptsOf(await run(['search', 'rate', '--words', 'limit']))).toEqual(['Limit the rate', 'The rate limit']);
    expect((await run(['search', 'limit', 'rate'])).stderr).toContain('Add --words');
    const { stdout } = await run(['search', '-w', 'rate', 'limit', '-n', '1'], { terminals: ['stdout'] });
    expect(
      stdout
        .split('\x1b[33m')
        .slice(1)
        .map((part) => part.split('\x1b')[0]),
    ).toEqual(['Limit', 'rate']);
  });

  test("--since leaves out older entries, and a day starts in the system's time zone", async () => {
    const { add, run } = store();
    add(plainTurns(3));
    const times = async (...args) =>
      (await run(['search', 'Answer', '--json', ...args])).stdout.match(/(?<="timestamp":")[^"]+/g);
    const all = await times();
    expect(await times('--since', all[1])).toEqual(all.slice(0, 2));

    onTestFinished(() => vi.unstubAllEnvs());
    // The session was written in the first minutes of 2026, in UTC.
    vi.stubEnv('TZ', 'Asia/Tokyo');
    expect(await times('--since', '2026-01-01')).toEqual(all);
    vi.stubEnv('TZ', 'America/New_York');
    expect(await times('--since', '2026-01-01')).toBeNull();
    for (const since of ['monday', '2026-02-30']) {
      expect(await run(['search', 'x', '--since', since])).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('must be a date'),
      });
    }
  });

  test("finds a subagent's words only with --subagents", async () => {
    const { run } = store('copilot/subagent');
    const sessions = async (...args) =>
      new Set((await run(['search', 'cart', ...args])).stdout.match(/(?<=^\w+\t)\S+/gm));
    expect([(await sessions()).size, (await sessions('--subagents')).size]).toEqual([1, 2]);
  });
});

describe('show --around', () => {
  test('opens a hit by the id that a terminal or a pipe shows, or by its anchor', async () => {
    const { add, run, shown } = store();
    const id = add(plainTurns(30));
    const { entry, anchor } = JSON.parse((await run(['search', 'Answer 12', '--json'])).stdout);
    expect((await shown(['search', 'Answer 12']))[2]).toMatch(
      new RegExp(`^  \\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d  assistant  ${entry}$`),
    );
    expect((await run(['search', 'Answer 12'])).stdout.split('\t')[2]).toBe(entry);
    for (const around of [entry, anchor]) {
      const { stdout } = await run(['show', id, '--around', around]);
      expect(stdout).toContain(`> Question 12\n\n▼ ${entry}\n  Answer 12\n\n> Question 13`);
      expect(stdout).toMatch(/Earlier entries are left out.*Later entries are left out/s);
    }
  });

  test('shows the call in which a hit lies, and refuses an entry that is not there', async () => {
    const { add, run } = store();
    const id = add([prompt('Build'), tool({ command: 'make', output: 'needle' }), reply('Done')]);
    const { entry } = JSON.parse((await run(['search', 'needle', '--technical', '--json'])).stdout);
    expect((await run(['show', id, '--around', entry])).stdout).toMatch(/▼ \S+\n {2}✓ bash make\n +needle/);
    expect(await run(['show', id, '--around', 'gone'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('gone'),
    });
    expect((await run(['show', id, '--around', entry, '--all'])).code).toBe(2);
  });
});

test.for([['usage'], ['export', '--all']])('%s shows progress beside a file, and never beside a pipe', async (args) => {
  const { add, run } = store();
  add(plainTurns(2));
  const terminals = ['stderr'];
  expect((await run(args, { terminals, toFile: true })).stderr).toMatch(/(Reading|Exporting).*\r +\r$/s);
  expect([(await run(args, { terminals })).stderr, (await run(args, { toFile: true })).stderr]).toEqual(['', '']);
});

test('every help has examples, which fit 80 columns and use only flags that exist', async () => {
  const helpOf = async (...command) => (await turntail([...command, '--help'])).stdout;
  const commands = (await helpOf()).split(/Commands:|Examples:/)[1].match(/(?<=^ {2})(?!help)\w+/gm);
  expect(commands).toContain('search');
  for (const help of [await helpOf(), ...(await Promise.all(commands.map((name) => helpOf(name))))]) {
    const examples = help.split('Examples:\n')[1].trimEnd().split('\n');
    for (const example of examples) {
      expect(example.length, example).toBeLessThanOrEqual(80);
      const [, command, ...words] = example
        .trim()
        .split(/ (?:[#|>]|--) /)[0]
        .split(' ');
      const flags = (await helpOf(command)).split('Examples:')[0].match(/(?<= )--?[a-z-]+/g);
      expect(flags, example).toEqual(expect.arrayContaining(words.filter((word) => word.startsWith('-'))));
    }
  }
});
