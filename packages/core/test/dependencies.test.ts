import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { dependOn, withDependencies } from '../src/files/dependencies.ts';
import { filesUnder, statOf } from '../src/formats/jsonl/index.ts';

async function pathsOf(lookup) {
  const paths = new Set();
  await withDependencies(lookup, (path) => paths.add(path));
  return paths;
}

test('records the paths that the file functions look at, also absent ones', async () => {
  const files = filesUnder(['/absent']);
  const paths = await pathsOf(async () => {
    files.list('/absent/folder', { report() {} });
    files.readJson('/absent/state.json');
    statOf('/absent/file');
  });
  expect([...paths]).toEqual(['/absent/folder', '/absent/state.json', '/absent/file']);
});

test('keeps overlapping look-ups apart', async () => {
  const after = (ms, path) => pathsOf(() => sleep(ms).then(() => dependOn(path)));
  const both = Promise.all([after(10, 'slow'), after(1, 'quick')]);
  dependOn('outside');
  expect(await both).toEqual([new Set(['slow']), new Set(['quick'])]);
});

test('ignores what a look-up does after it has ended', async () => {
  let late: Promise<void> | undefined;
  const other = pathsOf(() => sleep(20));
  const paths = await pathsOf(async () => {
    late = sleep(1).then(() => dependOn('late'));
  });
  await Promise.all([late, other]);
  expect(paths.size).toBe(0);
});
