import { readFileSync, writeFileSync } from 'node:fs';
import { collect, filesIn, prompt, reply, stage, tool, undo } from '@turntail/testing';
import { claudeWriter } from '@turntail/writers/claude';
import { codexWriter, legacyCodexWriter } from '@turntail/writers/codex';
import { copilotWriter } from '@turntail/writers/copilot';
import { geminiWriter } from '@turntail/writers/gemini';
import { kimiWriter } from '@turntail/writers/kimi';
import { piWriter } from '@turntail/writers/pi';
import { qwenWriter } from '@turntail/writers/qwen';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { claude } from '../../reader-claude/src/index.ts';
import { codex } from '../../reader-codex/src/index.ts';
import { copilot } from '../../reader-copilot/src/index.ts';
import { gemini } from '../../reader-gemini/src/index.ts';
import { kimi } from '../../reader-kimi/src/index.ts';
import { pi } from '../../reader-pi/src/index.ts';
import { qwen } from '../../reader-qwen/src/index.ts';
import { searchSteps } from '../src/index.ts';
import { matcherFor } from '../src/match.ts';
import { sieveFor } from '../src/sieve.ts';

const piece = fc.constantFrom(...'qQkK\u212asSſéÉцЦσςΣßẞİı𐐀𐐨語7_ "\\\n<', '\\u0071', '{"q":"\\"k\\""}');
const text = fc.string({ unit: piece, minLength: 1, maxLength: 6 });
const casing = fc.constantFrom(
  (each) => each,
  (each) => each.toLowerCase(),
  (each) => each.toUpperCase(),
);

/** The ways in which writers escape what they need not. */
const escaping = fc
  .constantFrom(/$^/g, /[^\0-~]/g, /[<Qq]/g)
  .chain((pattern) =>
    fc
      .constantFrom('toLowerCase', 'toUpperCase')
      .map(
        (hex) => (json) =>
          json.replace(pattern, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')[hex]()}`),
      ),
  );

test('the sieve passes every record that holds a match, however it is escaped or nested', () => {
  const holds = (before, middle, after, recase, escaped, depth) => {
    const [stored, query] = [before + middle + after, recase(middle)];
    fc.pre(matcherFor(query, 'phrase', false)({ role: 'user', text: stored }, {}) !== undefined);
    let json = stored;
    for (let level = 0; level < depth; level++) json = JSON.stringify({ text: json });
    expect(sieveFor(query)?.(Buffer.from(escaped(json))) ?? true).toBe(true);
  };
  fc.assert(fc.property(text, text, text, casing, escaping, fc.integer({ min: 1, max: 3 }), holds), {
    seed: 1,
    numRuns: 1500,
  });
});

test.each([
  { reader: claude, writer: claudeWriter },
  { reader: pi, writer: piWriter },
  { reader: kimi, writer: kimiWriter },
  { reader: copilot, writer: copilotWriter },
  { reader: gemini, writer: geminiWriter },
  { reader: qwen, writer: qwenWriter },
  { reader: codex, writer: codexWriter },
  { reader: codex, writer: legacyCodexWriter },
])('sifting and leaping never change the result', async (subject) => {
  const turn = fc.record({
    said: text,
    undoes: fc.constantFrom(0, 0, 0, 1, 2),
    fillers: fc.nat(25),
    inTool: fc.boolean(),
  });
  const holds = async (turns, pick, recase, escaped, technical) => {
    const script = [];
    let undoable = 0;
    for (const { said, undoes, fillers, inTool } of turns) {
      const [undone, opening] = [Math.min(undoes, undoable), inTool ? 'Go' : said];
      undoable += 1 - undone;
      const filler = { command: 'cat', output: '0'.repeat(10_000) };
      script.push(
        undone ? undo(undone, opening) : prompt(opening),
        tool(filler, { command: 'echo', output: inTool ? said : '' }),
      );
      script.push(...Array.from({ length: fillers }, () => tool(filler, filler)), reply('Done'));
    }
    const { id, home, reader: open } = stage(subject, script);
    for (const path of filesIn(home)) writeFileSync(path, escaped(readFileSync(path, 'utf8')));

    const [reader, query] = [open(), recase(turns[pick % turns.length].said)];
    fc.pre(query.trim() !== '');
    const match = matcherFor(query, 'phrase', technical);
    const steps = await collect((await reader.source.open(id)).walk());
    const plain = steps
      .filter(({ role }) => role)
      .map((entry) => ({ entry: entry.id, ...match(entry, reader.source.bounds) }));
    const hits = (await collect(searchSteps(reader, { query, technical }))).flatMap((step) => step.hits);
    expect(hits).toMatchObject(plain.filter(({ excerpt }) => excerpt));
  };
  const turns = fc.array(turn, { minLength: 2, maxLength: 6 });
  await fc.assert(fc.asyncProperty(turns, fc.nat(), casing, escaping, fc.boolean(), holds), { seed: 1, numRuns: 25 });
});
