// Whatever a command could not read or write, it says so.
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { collect, filesIn, plainTurns, prompt, reply, tempHome } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { run } from '../src/cli/run.ts';
import { turns } from '../src/index.ts';
import { turntail } from './command-line.ts';
import { finished } from './faults/rig.ts';

/** A Codex session in which the line of one prompt is damaged. */
async function damaged(turnCount = 3) {
  const store = await finished('codex', plainTurns(turnCount));
  const path = filesIn(store.home).find((file) => file.includes('rollout-'));
  const lines = readFileSync(path, 'utf8').split('\n');
  const broken = lines.map((line) => (line.includes('Question 2"') ? line.slice(0, -9) : line));
  writeFileSync(path, broken.join('\n'));
  return { ...store, count: broken.filter((line, index) => line !== lines[index]).length };
}

describe('a damaged prompt', () => {
  test.for(['oldest', 'newest'])('is counted once by entries() in %s order, over several stretches', async (order) => {
    const { reader, id, count } = await damaged(400);
    const told = [];
    await collect(reader().entries(id, { order, onDiagnostics: (diagnostics) => told.push(diagnostics) }));
    expect(told).toEqual([[{ code: 'damaged_record', count }]]);
  });

  test.for([
    'show',
    'show --all',
    'show --all --json',
    'export',
    'export --format json',
    'export --format ndjson',
    'stats',
    'turns',
    'trace',
  ])('is reported by %s', async (command) => {
    const { home, id, count } = await damaged();
    const { code, stderr } = await turntail([...command.split(' '), id, '--home', home]);
    expect([code, stderr]).toEqual([0, expect.stringContaining(`could not be read: damaged_record ×${count}.`)]);
  });

  test('is named in every kind of export', async () => {
    const { home, id, count } = await damaged();
    const exported = async (...args) => (await turntail(['export', ...args, '--home', home])).stdout;
    const diagnostics = [{ code: 'damaged_record', count }];
    expect(await exported(id)).toContain(`could not be read:* \`damaged_record\` ×${count}`);
    expect(JSON.parse(await exported(id, '--json')).diagnostics).toEqual(diagnostics);
    const rows = (await exported('--all')).trim().split('\n');
    expect(rows.flatMap((row) => JSON.parse(row).diagnostics ?? [])).toEqual(diagnostics);
  });
});

test('turns() marks a prompt or a reply that it cuts short', async () => {
  const long = 'word '.repeat(20_000);
  const { reader, id, home } = await finished('pi', [
    prompt(long),
    reply('a'),
    prompt('b'),
    reply(long),
    ...plainTurns(1),
  ]);
  expect((await turns(reader(), id)).turns.map(({ omitted }) => omitted)).toEqual([['prompt'], ['text'], undefined]);
  expect((await turntail(['turns', id, '--home', home])).stdout.split('\t')[1]).toMatch(/…$/);
});

test('search does not say "No matches" of a store that it could not read', async () => {
  const home = tempHome();
  mkdirSync(join(home, '.claude'));
  symlinkSync('projects', join(home, '.claude', 'projects'));
  const { code, stderr } = await turntail(['search', 'word', '--home', home]);
  expect(stderr).toMatch(/^claude: .* is a loop of symbolic links/);
  expect([code, stderr.includes('No matches')]).toEqual([1, false]);
});

test('exits with 1 when its last write fails', async () => {
  const { home, id } = await finished('pi');
  let errors = '';
  const stdout = new Writable({ write: (_chunk, _encoding, done) => setImmediate(done, new Error('ENOSPC')) });
  const stderr = new Writable({
    write(chunk, _encoding, done) {
      errors += chunk;
      done();
    },
  });
  expect(await run(['show', id, '--json', '--home', home], { stdout, stderr, env: {}, cwd: '/' })).toBe(1);
  expect(errors).toBe('turntail: The output could not be written: ENOSPC\n');
});

describe('--root', () => {
  test('reads stores from other places, by any name of their providers', async () => {
    const [codex, claude] = [await finished('codex'), await finished('claude')];
    const roots = ['--root', `codex=${join(codex.home, '.codex')}`, '--root', 'Claude Code=.claude'];
    const { stdout } = await turntail(['list', '--json', '--home', tempHome(), ...roots], { cwd: claude.home });
    expect(JSON.parse(stdout).sessions.map(({ provider }) => provider)).toEqual(
      expect.arrayContaining(['claude', 'codex']),
    );
  });

  test("is still the project's folder in trace, and can name a store beside it", async () => {
    const { home, id } = await finished('codex');
    const project = join(tempHome(), 'a=b');
    mkdirSync(project);
    const args = ['trace', id, '--home', tempHome(), '--root', 'a=b', '--root', `codex=${join(home, '.codex')}`];
    const { code, stdout } = await turntail(args, { cwd: join(project, '..') });
    expect([code, JSON.parse(stdout).session.id]).toEqual([0, id]);
  });

  test.for([
    ['/mnt/codex', /Write --root PROVIDER=DIR/],
    ['codx=/tmp', /no provider called "codx"/],
    ['codex=/no/such/place', /nothing is at/],
  ])('refuses %s', async ([value, message]) => {
    expect(await turntail(['list', '--home', tempHome(), '--root', value])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });

  test('is what the errors advise', async () => {
    const { home, id } = await finished('pi');
    for (const provider of [[], ['--provider', 'pi']]) {
      const { stderr } = await turntail(['show', 'missing', '--home', home, ...provider]);
      expect(stderr).toContain('pass --root PROVIDER=DIR');
    }
    const [path] = filesIn(home);
    const outside = join(tempHome(), 'outside.jsonl');
    writeFileSync(outside, readFileSync(path));
    rmSync(path);
    symlinkSync(outside, path);
    expect((await turntail(['show', id, '--home', home])).stderr).toContain("link's target with --root PROVIDER=DIR");
  });
});
