// Stores and requests that pass the limits.
import { DEFAULT_BOUNDS } from '@turntail/core';
import { prompt, reply, stage, tool } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { search } from '../../src/index.ts';
import { bundle, messageOf } from './child.ts';
import { finished, providers, subjectOf } from './rig.ts';

const startReader = await bundle('small-heap');

/** A record of the default size takes seconds to write, so only one provider of each kind of storage gets one. */
const AT_FULL_SIZE = ['pi', 'dsh', 'hermes'];

test('kimi refuses a record past recordBytes, which may be the undo that decides the branch', async () => {
  const { id, reader: open } = await finished('kimi', [prompt('First'), reply('x'.repeat(100_001)), prompt('Last')]);
  await expect(open({ bounds: { recordBytes: 100_000 } }).page(id)).rejects.toMatchObject({ code: 'too_large' });
});

describe.each(providers)('%s', (provider) => {
  test.skipIf(provider === 'kimi')('skips a record past recordBytes, in a heap of 256 MB', async () => {
    const recordBytes = AT_FULL_SIZE.includes(provider) ? DEFAULT_BOUNDS.recordBytes : 100_000;
    const store = stage(subjectOf(provider), [prompt('First'), reply('x'.repeat(recordBytes + 1)), prompt('Last')]);
    store.finish();

    const { pages, hits, sessions } = await messageOf(startReader([provider, store.home, store.id, `${recordBytes}`]));
    expect(pages.flatMap(({ entries }) => entries.flatMap(({ text }) => text || []))).toEqual(['First', 'Last']);
    expect(pages.flatMap(({ diagnostics }) => diagnostics.map(({ code }) => code))).toContain('oversized_record');
    expect(hits).toHaveLength(1);
    expect(sessions).toMatchObject([{ id: store.id }]);
  });

  // T3 Code gives each call an entry of its own.
  test.skipIf(provider === 't3')('marks a response with too many calls', async () => {
    const calls = Array.from({ length: DEFAULT_BOUNDS.toolsPerEntry + 1 }, () => ({ command: 'ls', output: 'Done' }));
    const { entries } = await finished(provider, [prompt('Go'), tool(...calls)]);
    expect(entries[1].tools).toHaveLength(DEFAULT_BOUNDS.toolsPerEntry);
    expect(entries[1].omitted).toContain('tools');
  });

  test('refuses a query and a cursor that are too long', async () => {
    const { id, reader: open } = await finished(provider);
    const long = 'x'.repeat(1_000_000);
    await expect(search(open(), { query: long })).rejects.toMatchObject({ code: 'invalid_argument' });
    await expect(search(open(), { query: 'x', cursor: long })).rejects.toMatchObject({ code: 'cursor_invalid' });
    await expect(open().page(id, { cursor: long })).rejects.toMatchObject({ code: 'cursor_invalid' });
  });
});
