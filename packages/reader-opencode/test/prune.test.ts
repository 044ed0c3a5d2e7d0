import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { planPrune } from '../src/native/index.ts';
import { handWritten, text } from './hand-written.ts';

const FINISHED = { time: { completed: 1 } };
const call = (status) => ({ type: 'tool', state: { status, output: 'SECRET é' } });
const thought = { type: 'reasoning', text: 'SECRET' };
const sizeOf = (part) => Buffer.byteLength(JSON.stringify(part));

test.each(['v1', 'v2'])('measures and hashes the finished responses of a %s session', async (version) => {
  const { add, ask, reader } = handWritten(version);
  const parts = [thought, text('SECRET'), call('completed'), call('error')];
  const data = version === 'v2' ? { ...FINISHED, content: parts } : { role: 'assistant', ...FINISHED };
  const rows = version === 'v2' ? [] : parts;
  ask('go');
  const id = add('assistant', data, rows);
  const stored = [data, ...rows].map((row) => JSON.stringify(row)).join('\0');

  expect(await planPrune(reader(), 's')).toEqual({
    messages: [
      {
        id,
        hash: createHash('sha256').update(stored).digest('hex'),
        tools: { count: 2, bytes: sizeOf(call('completed')) + sizeOf(call('error')) },
        reasoning: { count: 1, bytes: sizeOf(thought) },
      },
    ],
    skipped: [],
    hasMore: false,
    cursor: null,
  });
});

test('says what it skipped, and why', async () => {
  const { add, reader } = handWritten('v1');
  const expected = [
    { id: add('assistant', {}, [thought]), reason: 'unfinished' },
    { id: add('assistant', FINISHED, [call('running')]), reason: 'unfinished' },
    { id: add('assistant', FINISHED, [text('x'.repeat(500))]), reason: 'too_large' },
    { id: add('assistant', FINISHED, [{ type: 'tool' }]), reason: 'malformed' },
  ];
  const plan = await planPrune(reader({ bounds: { recordBytes: 400 } }), 's');
  expect(plan).toMatchObject({ messages: [], skipped: expected.reverse() });
});

test.each([{}, { scanBytes: 1 }])('pages through a session once, within the bounds %j', async (bounds) => {
  const { add, reader } = handWritten('v2');
  const ids = Array.from({ length: 70 }, () => add('assistant', FINISHED));
  const open = reader({ bounds });
  const pages = [await planPrune(open, 's')];
  while (pages.at(-1).hasMore) pages.push(await planPrune(open, 's', { cursor: pages.at(-1).cursor }));
  expect(pages).toHaveLength(bounds.scanBytes ? 70 : 3);
  expect(pages.flatMap((page) => page.messages.map(({ id }) => id))).toEqual(ids.reverse());
});

test('refuses a cursor that is no message of the session', async () => {
  const { reader } = handWritten('v2');
  await expect(planPrune(reader(), 's', { cursor: 'other' })).rejects.toMatchObject({ code: 'cursor_stale' });
});
