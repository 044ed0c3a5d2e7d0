import { prompt, reply, stage, undo } from '@turntail/testing';
import { piWriter } from '@turntail/writers/pi';
import { expect, test } from 'vitest';
import { pi, piToolCall } from '../src/index.ts';

test('follows the leaf that a running Pi has selected', async () => {
  const staged = stage({ reader: pi, writer: piWriter }, [prompt('one'), reply('1'), prompt('two'), reply('2')]);
  const oldLeaf = (await staged.reader().page(staged.id)).entries.at(-1)?.id;
  staged.write([undo(1, 'three')]);
  const session = await staged.reader().source.open(staged.id);
  const read = async (leaf) => {
    session.select(leaf);
    const { page } = await session.slice({ view: 'full', limit: 10 });
    return [page.entries.map(({ text }) => text).join(' '), page.branch];
  };

  expect(await read(oldLeaf)).toEqual(['one 1 two 2', 'verified']);
  expect(await read(null)).toEqual(['', 'verified']);
  expect(await read('absent')).toEqual(['one 1 three', 'unverified']);
  expect(await read(undefined)).toEqual(['one 1 three', 'verified']);
});

test('gives a live bridge the kind and title of a call', () => {
  expect(piToolCall('a', 'bash', { command: 'ls' })).toMatchObject({ kind: 'execute', title: 'ls', status: 'pending' });
});
