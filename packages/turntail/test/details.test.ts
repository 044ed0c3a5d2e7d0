import { edit, prompt, stage, tempHome, tool } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { expect, test, vi } from 'vitest';
import { codex } from '../src/index.ts';
import { start, turntail } from './command-line.ts';

const homeOf = (fixture) => tempHome(new URL(`../../../fixtures/${fixture}/home`, import.meta.url));

test('shows diffs and exit codes with --full, and lets no line of a diff lose its sign', async () => {
  const { home, id } = stage({ reader: codex, writer: writerFor('codex') }, [
    prompt('Go'),
    edit('a.js', 'one', 'two\rforged\x1b[2J'),
    tool({ command: 'false', output: 'No', failed: true }),
  ]);
  const { stdout } = await turntail(['show', id, '--full', '--home', home]);
  expect(stdout).toMatch(/update \/home\/dev\/shop\/a\.js \(\+1 -1\)\n.*\n +-one\n +\+two\uFFFDforged\n/s);
  expect(stdout).toMatch(/false \(error, exit code 1(, \d+m?s)?\)/);
});

test('exports a spilled output only with --whole', async () => {
  const flags = ['export', '--all', '--home', homeOf('claude/big-output')];
  const longest = async (...more) => {
    const rows = (await turntail([...flags, ...more])).stdout.trim().split('\n');
    const calls = rows.flatMap((row) => JSON.parse(row).entry.tools ?? []);
    return Math.max(...calls.map(({ output = '' }) => output.trim().split('\n').length));
  };
  expect(await longest()).toBeLessThan(10_000);
  expect(await longest('--whole')).toBe(10_000);
});

test.each([
  [[], 400],
  [['--images'], 200],
])('serve %j answers a request for an image with %i', async (flags, status) => {
  const home = homeOf('codex/image');
  const [{ id }] = (await codex({ home }).sessions()).sessions;
  const { entries } = await codex({ home, images: true }).page(id);
  const server = start(['serve', '--home', home, '--port', '0', '--json', ...flags]);
  const link = await vi.waitFor(() => new URL(JSON.parse(server.printed.stdout).link), 60_000);
  const query = new URLSearchParams({ entry: entries.find(({ images }) => images).id, index: 0 });
  const headers = { Authorization: `Bearer ${link.hash.split('=')[1]}` };
  expect((await fetch(new URL(`/api/sessions/codex/${id}/image?${query}`, link), { headers })).status).toBe(status);
});
