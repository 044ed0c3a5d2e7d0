// Stores and requests at and past the limits, each read by a process with a heap of 256 MB.
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { DEFAULT_BOUNDS } from '@turntail/core';
import { filesIn, prompt, reply, stage, tool } from '@turntail/testing';
import { toFrame } from '@turntail/writers/zstd';
import { describe, expect, test } from 'vitest';
import { bundle, messageOf } from './child.ts';
import { editValues, IN_ONE_DOCUMENT, providers, subjectOf } from './rig.ts';

const { recordBytes, toolsPerEntry } = DEFAULT_BOUNDS;
const startReader = await bundle('small-heap');

/** A record of the default size takes seconds to write, so one provider of each kind of storage stands for the rest. */
const AT_FULL_SIZE = process.env.TURNTAIL_ALL_SIZES ? providers : ['pi', 'dsh', 'opencode'];

/** Writes a step between two prompts, lets `edit` at each file, and gives what the small process makes of that. */
function readInSmallHeap(provider, step, { bounds, edit = () => {} } = {}) {
  const { home, id, finish } = stage(subjectOf(provider), [prompt('First'), step, prompt('Last')]);
  finish();
  for (const path of filesIn(home)) edit(path);
  const child = startReader([]);
  child.send({ provider, home, id, bounds });
  return messageOf(child);
}

const entriesOf = ({ pages }) => pages.flatMap(({ entries }) => entries);
const textsOf = (outcomes) => entriesOf(outcomes).flatMap(({ role, text }) => (role !== 'notice' && text) || []);
const codesOf = ({ pages }) => pages.flatMap(({ diagnostics }) => diagnostics.map(({ code }) => code));

describe.each(providers)('%s', (provider) => {
  test('skips or refuses a record past recordBytes', async () => {
    const bounds = { recordBytes: AT_FULL_SIZE.includes(provider) ? recordBytes : 100_000 };
    const outcomes = await readInSmallHeap(provider, reply('x'.repeat(bounds.recordBytes + 1)), { bounds });
    expect(outcomes.sessions).toHaveLength(1);
    // A record that Kimi Code's reader cannot see may be the undo that decides the branch, and a frame cannot be
    // expanded in part. The bound is on the whole of a document.
    if (['kimi', 'dsh', ...IN_ONE_DOCUMENT].includes(provider))
      return expect(outcomes).toMatchObject({ pages: 'too_large', update: 'unavailable' });
    expect(textsOf(outcomes)).toEqual(['First', 'Last']);
    expect(codesOf(outcomes)).toContain('oversized_record');
    expect(outcomes.hits).toHaveLength(1);
  });

  test('marks a response with too many calls, and refuses a long query, cursor and id', async () => {
    const calls = Array.from({ length: toolsPerEntry + 1 }, () => ({ command: 'ls', output: 'Done' }));
    const outcomes = await readInSmallHeap(provider, tool(...calls));
    expect(outcomes).toMatchObject({
      longQuery: 'invalid_argument',
      longSearchCursor: 'cursor_invalid',
      longCursor: 'cursor_invalid',
      longId: 'invalid_argument',
    });
    // T3 Code gives each call an entry of its own.
    if (provider === 't3') return;
    expect(entriesOf(outcomes)[1].tools).toHaveLength(toolsPerEntry);
    expect(entriesOf(outcomes)[1].omitted).toContain('tools');
  });
});

describe.each(AT_FULL_SIZE)('%s', (provider) => {
  test.each([
    ['ASCII', 'x'],
    ['wide text', '€'],
  ])('clips a record of %s that is just within recordBytes', async (_, first) => {
    // Wide text takes two bytes a character. SQLite's driver holds a second copy of it, and Codex stores one.
    const isDoubled = first !== 'x' && ['codex', 'opencode', 'kilo', 't3', 'hermes', 'antigravity'].includes(provider);
    const bounds = { recordBytes: isDoubled ? recordBytes / 2 : recordBytes };
    // One step of Antigravity's holds its text twice.
    const length = (bounds.recordBytes - 10_000) / (provider === 'antigravity' ? 2 : 1);
    const outcomes = await readInSmallHeap(provider, reply(first.padEnd(length, 'x')), { bounds });
    expect(entriesOf(outcomes)).toMatchObject([{ text: 'First' }, { omitted: ['text'] }, { text: 'Last' }]);
    expect(outcomes).toMatchObject({ hits: [{ excerpt: 'First' }], update: 'reset' });
  });

  // An edit cannot change the length of a protobuf field.
  test.skipIf(provider === 'antigravity').each([
    ['levels', () => `${'['.repeat(10_000_000)}${']'.repeat(10_000_000)}`],
    ['values', () => `[${'{},'.repeat(10_000_000)}0]`],
  ])('leaves out an input of ten million %s, and says so', async (_, dense) => {
    // The backslashes before the closing quote tell how deep in strings this JSON lies.
    const insert = (_all, quote) => `ls${quote},${quote}dense${quote}:${dense()}`;
    const edit = (path) =>
      editValues(path, (text) => text.replace(/(?<=(?:command|cmd)\\*":\\*")DENSE(\\*")/g, insert));
    const outcomes = await readInSmallHeap(provider, tool({ command: 'DENSE', output: 'Done' }), { edit });
    if (provider === 'kimi') return expect(outcomes.pages).toBe('too_large');
    expect(textsOf(outcomes)).toEqual(['First', 'Last']);
    const marks = entriesOf(outcomes).flatMap(({ tools = [] }) => tools.flatMap(({ omitted = [] }) => omitted));
    expect([...codesOf(outcomes), ...marks].join()).toMatch(/oversized_record|malformed_record|input/);
  });
});

/** 240 KB that expand to over 7 GiB: a header, then blocks that each say "128 KiB of x". */
const BOMB = Buffer.from(`28b52ffd0038${'02001078'.repeat(60_000)}03001078`, 'hex');

const PLANT = {
  dsh: (path) => path.endsWith('.zstd') && appendFileSync(path, BOMB),
  codex(path) {
    if (!path.includes('rollout-')) return;
    writeFileSync(`${path}.zst`, Buffer.concat([toFrame(readFileSync(path)), BOMB]));
    rmSync(path);
  },
};

test.each(Object.keys(PLANT))('%s refuses a decompression bomb, and still lists its session', async (provider) => {
  const outcomes = await readInSmallHeap(provider, reply('Hello'), { edit: PLANT[provider] });
  expect(outcomes).toMatchObject({ pages: 'too_large', turns: 'too_large', update: 'unavailable' });
  expect(outcomes.sessions).toHaveLength(1);
});
