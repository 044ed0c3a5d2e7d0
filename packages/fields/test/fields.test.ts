import { expect, test, vi } from 'vitest';
import * as z from 'zod/mini';
import { blocksOf, compileAhead, parseNoting, text, tokens } from '../src/index.ts';

test('gives the same record and notes the same losses before a schema is compiled as after', () => {
  const block = z.discriminatedUnion('type', [z.object({ type: z.literal('text'), text: z.string() })]);
  const schema = z.object({ model: text, input: tokens, content: blocksOf(block) });
  const cases = [
    [
      { model: 'm', input: 1, content: [{ type: 'text', text: 'a' }], hidden: 1 },
      { model: 'm', input: 1, content: [{ type: 'text', text: 'a' }] },
      0,
    ],
    [{ model: 7, input: null, content: [{ type: 'new' }] }, { content: [undefined] }, 0],
    [{ input: '1', content: [] }, { content: [] }, 1],
    [{ content: [{ type: 'text', text: null }] }, { content: [undefined] }, 1],
    [{ input: '1' }, undefined, 0],
  ];
  const interpret = vi.spyOn(schema._zod, 'run');
  for (let round = 0; round < 200; round++) {
    for (const [value, record, notes] of cases) {
      const note = vi.fn();
      expect([parseNoting(schema, value, { note }), note.mock.calls.length]).toEqual([record, notes]);
    }
  }
  // Once it is compiled, only a record that fails is interpreted.
  expect(interpret.mock.calls.length).toBeLessThan(650);
});

test('a schema that is compiled ahead is never interpreted for a record that fits', () => {
  const schema = z.object({ model: text, input: tokens });
  const interpret = vi.spyOn(schema._zod, 'run');
  compileAhead(schema);
  const note = vi.fn();
  expect(parseNoting(schema, { model: 'm', input: '1' }, { note })).toEqual({ model: 'm' });
  expect(note.mock.calls).toEqual([['malformed_field']]);
  expect(interpret).not.toHaveBeenCalled();
});
