// A side file that cannot be read is named, and costs no session.
import { mkdirSync, readFileSync, rmSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { exportAll } from '@turntail/export';
import { createHandler } from '@turntail/http';
import { collect, filesIn, plainTurns, tempHome, writeSession } from '@turntail/testing';
import { openclawFileWriter } from '@turntail/writers/openclaw';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PROVIDERS } from '../src/providers.ts';
import { turntail } from './command-line.ts';

const HOUR_AGO = new Date(Date.now() - 3_600_000);
const ALL = { subagents: true, limit: Infinity };

/** A copy of a fixture, with the first side file whose path matches. */
function storeOf(fixture, pattern) {
  const [provider] = fixture.split('/');
  const home = tempHome(new URL(`../../../fixtures/${fixture}/home`, import.meta.url));
  const path = filesIn(home).find((file) => pattern.test(file));
  const reader = PROVIDERS[provider]({ home, env: {} });
  onTestFinished(() => reader.close());
  function overwrite(content) {
    writeFileSync(path, content);
    utimesSync(path, HOUR_AGO, HOUR_AGO);
  }
  return { provider, home, path, reader, overwrite };
}
const manifest = () => storeOf('cline/branch', /_os813\.json$/);
const idsIn = ({ sessions }) => sessions.map(({ id }) => id).sort();

test.each([
  ['cline/branch', /_os813\.json$/, '*.json'],
  ['cline/tasks', /taskHistory\.json$/, 'taskHistory.json'],
  ['openclaw/channel-derived', /sessions\.json$/, 'sessions.json'],
  ['claude/subagent', /\.meta\.json$/, '*.meta.json'],
  ['qwen/subagent', /\.meta\.json$/, '*.meta.json'],
  ['gemini/resume', /\.project_root$/, '.project_root'],
  ['copilot/resume', /workspace\.yaml$/, 'workspace.yaml'],
  ['cursor/basic', /meta\.json$/, 'meta.json'],
  ['cursor-editor/older-layouts', /ae4756\w+.workspace\.json$/, 'workspace.json'],
])('%s: the listing and the doctor name %s, and every session is read', async (fixture, pattern, name) => {
  const { provider, home, path, reader, overwrite } = storeOf(fixture, pattern);
  const before = await reader.sessions(ALL);
  expect(before.problems).toEqual([]);
  overwrite('{"SECRET\0');

  const after = await reader.sessions(ALL);
  expect(after.problems).toMatchObject([
    { provider, sideFile: basename(path), message: expect.not.stringContaining('SECRET') },
  ]);
  expect(idsIn(after)).toEqual(idsIn(before));
  for (const { id } of after.sessions) expect((await reader.page(id)).entries).not.toEqual([]);
  const { stdout } = await turntail(['doctor', '--home', home, '-p', provider]);
  expect(stdout).toContain(`side file ${name}: ${after.problems[0].code} (1)`);
});

describe('a side file', () => {
  function leadOut({ path }) {
    const outside = join(tempHome(), 'other.json');
    writeFileSync(outside, '{}');
    rmSync(path);
    symlinkSync(outside, path);
  }
  function makeFolder({ path }) {
    rmSync(path);
    mkdirSync(path);
  }

  test.each([
    ['is empty', ({ overwrite }) => overwrite(''), 'corrupt'],
    ['was just overwritten with something else', ({ path }) => writeFileSync(path, '<html>'), 'corrupt'],
    ['has another shape', ({ overwrite }) => overwrite('[]'), 'unsupported_format'],
    ['is too large', ({ path }) => truncateSync(path, 2 ** 28), 'too_large'],
    ['is a folder', makeFolder, 'unsupported_format'],
    ['leads out of the store', leadOut, 'access_denied'],
  ])('that %s is named with the cause', async (_, damage, code) => {
    const store = manifest();
    damage(store);
    const message = expect.stringContaining(basename(store.path));
    expect((await store.reader.sessions()).problems).toMatchObject([{ code, message }]);
  });

  test('that is absent is no problem', async () => {
    const { path, reader } = manifest();
    rmSync(path);
    expect((await reader.sessions()).problems).toEqual([]);
  });

  test.each([0, 40])('that is cut to %d bytes is named only once its save must be over', async (length) => {
    const { path, reader, overwrite } = manifest();
    overwrite(readFileSync(path).subarray(0, length));
    const now = vi.spyOn(Date, 'now').mockReturnValue(+HOUR_AGO + 100);
    onTestFinished(() => now.mockRestore());
    expect((await reader.sessions()).problems).toEqual([]);
    now.mockReturnValue(+HOUR_AGO + 3000);
    expect((await reader.sessions()).problems).toMatchObject([{ code: 'corrupt' }]);
  });

  test('explains why a listing by directory lacks its session, until it is repaired', async () => {
    const { path, reader, overwrite } = manifest();
    const [id, whole] = [basename(path, '.json'), readFileSync(path)];
    const { cwd } = await reader.session(id);
    overwrite('{');
    const listed = await reader.sessions({ cwd });
    expect([idsIn(listed).includes(id), listed.problems.length]).toEqual([false, 1]);
    overwrite(whole);
    const again = await reader.sessions({ cwd });
    expect([idsIn(again).includes(id), again.problems]).toEqual([true, []]);
  });

  test('that many sessions share is named on each page, and not for another directory', async () => {
    const { home, reader, overwrite } = storeOf('openclaw/channel-derived', /sessions\.json$/);
    for (const seed of [1, 2]) writeSession(openclawFileWriter, home, plainTurns(1), { seed });
    overwrite('{');
    const first = await reader.sessions({ limit: 1 });
    const second = await reader.sessions({ limit: 1, cursor: first.cursor });
    expect([first.hasMore, second.problems]).toMatchObject([true, [{ sideFile: 'sessions.json' }]]);
    expect((await reader.sessions({ cwd: '/elsewhere' })).problems).toEqual([]);
  });

  test.each(['list', 'export --all', 'search nowhere-to-be-found'])('is a warning of %s', async (command) => {
    const { home, path, overwrite } = manifest();
    overwrite('{');
    const { code, stderr } = await turntail([...command.split(' '), '--home', home, '-p', 'cline']);
    expect([code, stderr]).toEqual([0, expect.stringContaining(`${basename(path)}" is damaged`)]);
    expect(stderr).not.toContain('could not be read');
  });

  test('does not end an export that has no onProblem', async () => {
    const { path, reader, overwrite } = manifest();
    overwrite('{');
    expect((await collect(exportAll([reader]))).join('')).toContain(basename(path, '.json'));
  });

  test('is told to an HTTP caller without its path or name', async () => {
    const { reader, overwrite } = manifest();
    overwrite('{');
    const handler = createHandler({ readers: [reader], authorize: () => true });
    onTestFinished(() => handler.close());
    const { problems } = await (await handler(new Request('http://localhost/sessions'))).json();
    const message = expect.stringMatching(/^A file beside a session[a-z, ]+\.$/);
    expect(problems).toEqual([{ provider: 'cline', code: 'corrupt', message, sideFile: '*' }]);
  });
});
