// What the command line loads. Each package costs every run some milliseconds.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as sharedZod from '@turntail/core/zod';
import { prompt, reply, tempHome, writeSession } from '@turntail/testing';
import { claudeWriter } from '@turntail/writers/claude';
import { expect, test, vi } from 'vitest';
import { createReaders } from '../src/cli/readers.ts';
import { turntail } from './command-line.ts';

const { loaded, noting } = vi.hoisted(() => {
  const loaded = [];
  const noting = (name) => (original) => {
    loaded.push(name);
    return original();
  };
  return { loaded, noting };
});
vi.mock('@turntail/reader-codex', (original) => noting('codex')(original));
vi.mock('@turntail/reader-hermes', (original) => noting('hermes')(original));
vi.mock('@turntail/export', (original) => noting('export')(original));
vi.mock('@turntail/trace', (original) => noting('trace')(original));
vi.mock('string-width', (original) => noting('string-width')(original));

test('loads only the command that is run, the readers that are named, and what a layout needs', async () => {
  const home = tempHome();
  const id = writeSession(claudeWriter, home, [prompt('Hello'), reply('Good day')]);
  expect((await turntail(['show', id, '--provider', 'claude', '--home', home])).stdout).toContain('Good day');
  expect(loaded).toEqual([]);
  for (const args of [['list'], ['search', 'day'], ['turns', id]])
    await turntail([...args, '-p', 'claude', '--home', home]);
  expect(loaded).toEqual([]);
  await turntail(['stats', '--provider', 'codex', '--provider', 'claude', '--home', home]);
  expect(loaded).toEqual(['trace', 'codex']);
  await turntail(['list', '-p', 'claude', '--home', home], { terminals: ['stdout'] });
  expect(loaded).toEqual(['trace', 'codex', 'string-width']);
});

test('gives the same reader for a name, whether or not it is loaded alone', async () => {
  const options = { home: tempHome(), roots: { codex: ['/mnt/codex'] } };
  const gist = ({ provider, source }) => [provider, source.roots, Object.keys(source)];
  for (const reader of await createReaders(undefined, options)) {
    expect((await createReaders([reader.provider], options)).map(gist)).toEqual([gist(reader)]);
  }
});

test("core's zod has exactly what the readers call, since a built reader has no other", () => {
  const packages = join(import.meta.dirname, '../..');
  const called = readdirSync(packages)
    .filter((name) => name === 'fields' || name.startsWith('reader-'))
    .map((name) => join(packages, name, 'src'))
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
    .filter((path) => path.endsWith('.ts'))
    .flatMap((path) =>
      [...readFileSync(path, 'utf8').matchAll(/\bz\.(?!infer\b|core\b)([a-z]\w*)/g)].map(([, name]) => name),
    );
  expect(Object.keys(sharedZod).sort()).toEqual([...new Set(called)].sort());
});
