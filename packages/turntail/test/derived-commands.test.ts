import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prompt, reply, tempHome, tool, writeSession } from '@turntail/testing';
import { piWriter } from '@turntail/writers/pi';
import { describe, expect, test } from 'vitest';
import { entryJsonSchema } from '../src/index.ts';
import { turntail as run } from './command-line.ts';

const HOSTILE = 'a\x1b]0;title\x07b\x1b[2Jc\x9bd\u202ee';
const ACTED_ON = /[^\P{Cc}\n\t]|\u202e/u;

const SCRIPT = [
  prompt('Read the CART'),
  tool({ command: 'cat cart.js', output: 'x' }, { command: 'npm run test', output: 'No', failed: true }),
  reply('Done'),
  prompt(HOSTILE),
  tool({ command: HOSTILE, output: `${'y'.repeat(100_000)}${HOSTILE}` }),
  reply(HOSTILE),
  prompt('Still going'),
];

/** Writes a session, and gives a function that runs the command line on its store. */
function setUp(script = SCRIPT) {
  const home = tempHome();
  const id = writeSession(piWriter, home, script);
  const turntail = (args, terminals = []) =>
    run([...args, '--home', home], { cwd: home, env: { NO_COLOR: '1' }, terminals, columns: 80 });
  return { home, id, turntail };
}

test.each(['turns', 'turns --json', 'stats', 'trace', 'export', 'export -f json', 'export -f ndjson'])(
  '%s prints nothing that a terminal would act on',
  async (command) => {
    const { id, turntail } = setUp(SCRIPT.slice(3));
    const { code, stdout } = await turntail([...command.split(' '), id], ['stdout']);
    expect([code, stdout.length > 0]).toEqual([0, true]);
    expect(stdout).not.toMatch(ACTED_ON);
  },
);

describe('turns', () => {
  test('lists completed turns with their tools', async () => {
    const { id, turntail } = setUp();
    expect((await turntail(['turns', id])).stdout).toBe('1\tRead the CART\tbash×2\n2\tabc�d�e\tbash×1\n');
    expect((await turntail(['turns', id, '--filter', 'cart'], ['stdout'])).stdout).toBe(
      '1  Read the CART\n   bash×2\n',
    );
    expect(await turntail(['turns', id, '--filter', 'going'])).toMatchObject({
      stdout: '',
      stderr: 'No turn matches the filter.\n',
    });
  });

  test('numbers turns across pages, whatever the filter', async () => {
    const { id, turntail } = setUp(Array.from({ length: 450 }, (_, n) => [prompt(`<${n + 1}>`), reply('Yes')]).flat());
    const { turns } = JSON.parse((await turntail(['turns', id, '--filter', '49>', '--json'])).stdout);
    expect(turns.map(({ number }) => number)).toEqual([49, 149, 249, 349, 449]);
  });
});

test('stats counts calls by outcome and tokens by model', async () => {
  const { id, turntail } = setUp();
  const { stdout } = await turntail(['stats', id]);
  expect(stdout).toMatch(/^Turns +3$/m);
  expect(stdout).toMatch(/^ {2}bash +2 ok, 1 error$/m);
  expect(stdout).toMatch(/^ {2}claude-sonnet-4-6 +48 in, 224 out, 1,600 cache read, 12 cache write$/m);
});

test('trace takes a root and a list of files', async () => {
  const { home, id, turntail } = setUp();
  writeFileSync(join(home, 'cart.js'), '');
  writeFileSync(join(home, 'files.txt'), 'README.md\ncart.js\n');
  const { events } = JSON.parse((await turntail(['trace', id, '--root', '.', '--files', 'files.txt'])).stdout);
  expect(events[0].targets).toEqual([{ path: 'cart.js', touch: 'read', weak: true, fileId: 1 }]);
});

describe('export', () => {
  test('gives a pipe the whole text as it is', async () => {
    const { id, turntail } = setUp();
    const { stdout, stderr } = await turntail(['export', id], ['stderr']);
    expect(stdout).toContain(`${'y'.repeat(100_000)}${HOSTILE}`);
    expect(stderr).toBe('');
  });

  test('gives a terminal JSON of the same value', async () => {
    const { id, turntail } = setUp();
    const value = async (terminals) => JSON.parse((await turntail(['export', id, '--json'], terminals)).stdout);
    expect(await value(['stdout'])).toEqual(await value([]));
  });

  test('writes every session as rows, and reasoning only on request', async () => {
    const { home, id, turntail } = setUp();
    const other = writeSession(piWriter, home, [prompt('Other')], { seed: 2 });
    const rows = async (...flags) =>
      (await turntail(['export', '--all', ...flags])).stdout
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line));
    expect(new Set((await rows()).map(({ session }) => session))).toEqual(new Set([id, other]));
    expect((await rows()).some(({ entry }) => entry.reasoning)).toBe(false);
    expect((await rows('--reasoning')).some(({ entry }) => entry.reasoning)).toBe(true);
    expect((await rows('--conversation')).flatMap(({ entry }) => entry.tools ?? [])).toEqual([]);
  });

  test("prints the entry's schema", async () => {
    expect(JSON.parse((await setUp().turntail(['export', '--schema'])).stdout)).toEqual(entryJsonSchema());
  });
});

test.each([
  ['export --format pdf', 'md, json, ndjson'],
  ['export --all --format md', 'only ndjson'],
  ['export some-id --all', 'either a session or --all'],
  ['export --json --format md', 'either --json or --format md'],
  ['trace --files missing.txt', 'cannot be read'],
])('refuses %s', async (command, reason) => {
  const { code, stdout, stderr } = await setUp().turntail(command.split(' '));
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toContain(reason);
});
