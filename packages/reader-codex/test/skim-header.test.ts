import { createScan } from '@turntail/core/internal';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { decode } from '../src/records.ts';
import { skimHeader } from '../src/skim-header.ts';
import { header, ID, lines, rollout, said } from './rollout.ts';

const PROSE = 'Don’t say "perhaps".\n'.repeat(300);
const timestamp = '2026-01-01T00:00:00.000Z';
const headerWith = (text, envelope = {}, more = {}) => ({
  timestamp,
  ...envelope,
  ...header({ base_instructions: { text, ...more }, git: { branch: 'größe' } }),
});

test('a skimmed header is the parsed one, whatever its instructions hold', () => {
  const ending = fc.string({ unit: fc.constantFrom('"', '\\', '}', ',', ':', '\n', '’', '"cwd":"/x"'), maxLength: 6 });
  const envelope = fc.constantFrom({}, { ordinal: 0 }, { ordinal: 41 });
  const more = fc.constantFrom({}, { provenance: { type: 'model' } });
  fc.assert(
    fc.property(ending, envelope, more, (end, ...rest) => {
      const value = headerWith(PROSE + end, ...rest);
      expect(skimHeader(Buffer.from(lines(value)))).toEqual(decode(value, createScan()));
    }),
    { numRuns: 1000 },
  );
});

test('a torn header with another line glued on is left to the parser', () => {
  const whole = lines(headerWith(PROSE));
  for (const glued of [whole, lines({ timestamp, ...said('hello') })]) {
    for (let cut = 5000; cut < 5030; cut++)
      expect(skimHeader(Buffer.from(whole.slice(0, cut) + glued))).toBeUndefined();
    expect(skimHeader(Buffer.from(whole.trimEnd() + glued))).toBeUndefined();
  }
});

test('a listing parses no instructions', async ({ onTestFinished }) => {
  const { reader } = rollout(headerWith(PROSE), said('hello'));
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  const { sessions } = await reader.sessions();
  expect(sessions).toMatchObject([{ id: ID, cwd: '/srv/app', title: 'hello', git: { branch: 'größe' } }]);
  expect(parse.mock.calls.filter(([text]) => text.includes('perhaps'))).toEqual([]);
});
