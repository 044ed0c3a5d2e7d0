// What the command line loads. Each package costs every run some milliseconds.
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

test('loads only the command that is run and the reader that is named', async () => {
  const home = tempHome();
  const id = writeSession(claudeWriter, home, [prompt('Hello'), reply('Good day')]);
  expect((await turntail(['show', id, '--provider', 'claude', '--home', home])).stdout).toContain('Good day');
  expect(loaded).toEqual([]);
  await turntail(['stats', '--provider', 'codex', '--home', home]);
  expect(loaded).toEqual(['trace', 'codex']);
});

test('gives the same reader for a name, whether or not it is loaded alone', async () => {
  const options = { home: tempHome(), roots: { codex: ['/mnt/codex'] } };
  const gist = ({ provider, source }) => [provider, source.roots, Object.keys(source)];
  for (const reader of await createReaders(undefined, options)) {
    expect((await createReaders(reader.provider, options)).map(gist)).toEqual([gist(reader)]);
  }
});
