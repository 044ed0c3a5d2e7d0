import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import {
  collect,
  filesIn,
  HIDDEN,
  plainTurns,
  prompt,
  readAll,
  reply,
  stage,
  tool,
  undo,
  writeSession,
} from '@turntail/testing';
import { claudeWriter } from '@turntail/writers/claude';
import { codexWriter, legacyCodexWriter } from '@turntail/writers/codex';
import { piWriter } from '@turntail/writers/pi';
import { describe, expect, test, vi } from 'vitest';
import { claude } from '../../reader-claude/src/index.ts';
import { codex } from '../../reader-codex/src/index.ts';
import { pi } from '../../reader-pi/src/index.ts';
import { search, searchSteps } from '../src/index.ts';

const CLAUDE = { reader: claude, writer: claudeWriter };
const PI = { reader: pi, writer: piWriter };
const CODEX = { reader: codex, writer: codexWriter };
const LEGACY_CODEX = { reader: codex, writer: legacyCodexWriter };
const hitsOf = async (readers, options) => (await collect(searchSteps(readers, options))).flatMap(({ hits }) => hits);
const excerptsOf = async (readers, options) => (await hitsOf(readers, options)).map(({ excerpt }) => excerpt);
const bulky = (count, first = 0) =>
  Array.from({ length: count }, (_, index) => [
    prompt(`Step ${first + index}`),
    tool({ command: 'cat', output: 'filler '.repeat(3000) }),
    reply('Read'),
  ]).flat();

describe('options', () => {
  test('finds words in any order, even apart in one entry, and never across entries', async () => {
    const { reader } = stage(CLAUDE, [
      prompt('The LIMIT on the rate (a.b)'),
      reply('Only the rate'),
      prompt('Only the limit'),
      tool({ command: 'grep rate', output: 'limit' }),
    ]);
    const find = (query, more) => excerptsOf(reader(), { query, match: 'words', ...more });
    expect(await find(' rate\tlimit ')).toEqual(['The LIMIT on the rate (a.b)']);
    expect(await find('(a.b) limit')).toHaveLength(1);
    expect(await find('rate limit', { technical: true })).toEqual(['grep rate', 'The LIMIT on the rate (a.b)']);
    expect(await find('rate limit', { match: 'phrase' })).toEqual([]);
  });

  test("gives a hit its role and time, and its session's title and directory", async () => {
    const { reader } = stage(PI, [prompt('A needle'), reply('Another needle')]);
    const { entries } = await reader().page({ cwd: '/home/dev/shop' });
    expect(await hitsOf(reader(), { query: 'needle' })).toMatchObject(
      entries
        .toReversed()
        .map(({ role, timestamp }) => ({ role, timestamp, title: 'A needle', cwd: '/home/dev/shop' })),
    );
  });

  test('takes in subagents, of all sessions or of one', async () => {
    const reader = claude({ home: fileURLToPath(new URL('../../../fixtures/claude/subagent/home', import.meta.url)) });
    const [{ id }] = (await reader.sessions()).sessions;
    for (const session of [undefined, id]) {
      const find = (subagents) => hitsOf(reader, { query: 'count the exports', session, subagents });
      expect(await find(false)).toEqual([]);
      expect(await find(true)).toMatchObject([{ role: 'user', session: expect.not.stringMatching(`^${id}$`) }]);
    }
  });

  test('keeps to the sessions updated after a time', async () => {
    const { reader, id } = stage(PI, [prompt('needle')]);
    const time = Date.parse((await reader().session(id)).updatedAt);
    const find = (ms) => excerptsOf(reader(), { query: 'needle', updatedAfter: new Date(ms).toISOString() });
    expect([await find(time - 1), await find(time)]).toEqual([['needle'], []]);
  });

  test('gives a session whose title matches once, however many steps it takes', async () => {
    const { reader, id } = stage(
      PI,
      Array.from({ length: 80 }, () => prompt('needle in hay')),
    );
    const titlesOf = async (query) =>
      (await collect(searchSteps(reader(), { query, match: 'words', titles: true }))).flatMap(({ titles }) => titles);
    expect(await titlesOf('hay needle')).toMatchObject([{ id }]);
    expect(await titlesOf('hay pin')).toEqual([]);
  });

  test.each([{ match: 'any' }, { updatedAfter: 'May 1' }, { updatedAfter: 5 }])('refuses %o', async (option) => {
    await expect(search(stage(PI, [prompt('a')]).reader(), { query: 'a', ...option })).rejects.toMatchObject({
      code: 'invalid_argument',
      message: expect.stringContaining(Object.keys(option)[0]),
    });
  });
});

describe('matching', () => {
  test.each([
    ['ЦЕНА', 'Какая цена?'],
    ['οδος', 'ΟΔΟΣ'],
    ['kelvin', '\u212aelvin'],
    ['𐐨', '𐐀'],
    ['a.*(b)', 'x A.*(B) y'],
    ['say "hi" in C:\\dev', 'Say "HI" in c:\\dev'],
    ['->', 'a -> b'],
  ])('finds %s in %s', async (query, text) => {
    const { reader } = stage(PI, [prompt(text), prompt('axb'), ...plainTurns(2)]);
    expect(await excerptsOf(reader(), { query })).toEqual([text]);
  });

  test('gives one excerpt for an entry, of whole characters around the match', async () => {
    const { reader } = stage(PI, [prompt(`${'😀'.repeat(500)} needle needle ${'😀'.repeat(500)}`)]);
    const excerpts = await excerptsOf(reader(), { query: 'needle' });
    expect(excerpts).toEqual([expect.stringMatching(/^(😀){70,} needle needle (😀){70,}$/u)]);
    expect(excerpts[0].length).toBeLessThanOrEqual(320);
  });

  test('finds a word far into an output only when technical, and reads on to it in pieces', async () => {
    const output = `${'é'.repeat(100_000)} needle`;
    const { id, reader: open } = stage(CLAUDE, [prompt('Go'), tool({ command: 'cat', output }), reply('Done')]);
    const reader = open();
    expect(await hitsOf(reader, { query: 'needle' })).toEqual([]);
    const [hit] = await hitsOf(reader, { query: 'needle', technical: true });
    const pieces = [];
    for (let offset = 0; offset !== null; offset = pieces.at(-1).next)
      pieces.push(await reader.text(id, { entry: hit.anchor, tool: hit.tool, offset }));
    expect([pieces.length, pieces.map(({ text }) => text).join('')]).toEqual([4, output]);
    await expect(reader.text(id, { entry: hit.entry, tool: 'other' })).rejects.toMatchObject({ code: 'not_found' });
  });

  test('finds nothing undone, hidden or in our own words, and reasoning only if it is exported', async () => {
    const { reader } = stage(CLAUDE, [
      prompt('Kept'),
      reply('Yes'),
      prompt('Regret'),
      undo(1, 'Instead'),
      { type: 'compact' },
    ]);
    for (const query of ['regret', HIDDEN, 'compacted'])
      expect(await hitsOf(reader(), { query, technical: true })).toEqual([]);
    expect(await excerptsOf(reader({ reasoning: true }), { query: HIDDEN, technical: true })).toEqual([HIDDEN]);
  });

  test('reads nothing for an empty query, and refuses an endless one', async () => {
    const reader = stage(PI, plainTurns(1)).reader();
    const list = vi.spyOn(reader.source, 'list');
    expect(await search(reader, { query: ' ' })).toMatchObject({ hits: [], cursor: null, scanned: 0 });
    expect(list).not.toHaveBeenCalled();
    await expect(search(reader, { query: 'x'.repeat(2000) })).rejects.toMatchObject({ code: 'invalid_argument' });
  });
});

describe('scope and order', () => {
  function threeSessions() {
    const { home } = stage(PI);
    const ids = ['/srv/app', '/srv/app/api', '/srv/app2'].map((cwd, seed) =>
      writeSession(seed === 1 ? claudeWriter : piWriter, home, [prompt(`hit ${seed}a`), reply(`hit ${seed}b`)], {
        cwd,
        seed,
      }),
    );
    return { home, ids, readers: [claude({ home }), pi({ home })] };
  }

  test('goes through the newest created session first, and its newest entry first', async () => {
    const { readers, ids } = threeSessions();
    expect(await excerptsOf(readers, { query: 'hit' })).toEqual([
      'hit 2b',
      'hit 2a',
      'hit 1b',
      'hit 1a',
      'hit 0b',
      'hit 0a',
    ]);
    expect(await excerptsOf(readers, { query: 'b', cwd: '/srv/app' })).toEqual(['hit 1b', 'hit 0b']);
    expect(await excerptsOf(readers, { query: 'b', session: ids[2] })).toEqual(['hit 2b']);
    await expect(search(readers, { query: 'b', session: 'none' })).rejects.toMatchObject({ code: 'not_found' });
  });

  test('neither opens nor counts a session that the filter refuses', async () => {
    const { readers } = threeSessions();
    const open = vi.spyOn(readers[1].source, 'open');
    const steps = await collect(
      searchSteps(readers, { query: 'hit', filter: async ({ provider }) => provider === 'claude' }),
    );
    expect(steps.reduce((sum, { scanned }) => sum + scanned, 0)).toBe(2);
    expect(open).not.toHaveBeenCalled();
  });

  test('counts a session that it cannot read, and goes on', async () => {
    const { readers, home } = threeSessions();
    writeFileSync(filesIn(home)[0], 'garbage\n');
    const steps = await collect(searchSteps(readers, { query: 'hit' }));
    expect([steps.flatMap(({ hits }) => hits).length, steps.reduce((sum, { skipped }) => sum + skipped, 0)]).toEqual([
      4, 1,
    ]);
  });
});

describe.each([CLAUDE, PI])('steps', (subject) => {
  const answers = (from, to) => Array.from({ length: from - to + 1 }, (_, index) => `Answer ${from - index}`);

  /** Searches to the end with a new reader for each step, and calls `meanwhile` after the first hits. */
  async function interrupted(staged, meanwhile) {
    const excerpts = [];
    let before;
    for (let cursor; cursor !== null; ) {
      const step = await search(staged.reader(), { query: 'answer', cursor });
      expect(step.hits.length).toBeLessThanOrEqual(32);
      excerpts.push(...step.hits.map(({ excerpt }) => excerpt));
      if (excerpts.length > 1 && before === undefined) {
        before = excerpts.length;
        meanwhile();
      }
      cursor = step.cursor;
    }
    return { excerpts, before };
  }

  test('leaves out what is appended meanwhile, and misses nothing', async () => {
    const staged = stage(subject, plainTurns(80));
    expect((await interrupted(staged, () => staged.write(plainTurns(5, 81)))).excerpts).toEqual(answers(80, 1));
  });

  test.each([1, 50])('goes on with what is left after %i turns are undone', async (turns) => {
    const staged = stage(subject, plainTurns(80));
    const { excerpts, before } = await interrupted(staged, () => staged.write([undo(turns, 'Another answer')]));
    expect(excerpts.slice(before)).toEqual(answers(80 - Math.max(turns, before), 1));
  });

  test('finds its place again in a rewritten file', async () => {
    const staged = stage(subject, plainTurns(80));
    const [path] = filesIn(staged.home);
    expect((await interrupted(staged, () => writeFileSync(path, `\n\n${readFileSync(path)}`))).excerpts).toEqual(
      answers(80, 1),
    );
  });

  test('refuses its cursor for another query or scope', async () => {
    const reader = stage(subject, plainTurns(40)).reader();
    const { cursor } = await search(reader, { query: 'answer' });
    for (const other of [{ query: 'question' }, { technical: true }, { cwd: '/' }]) {
      await expect(search(reader, { query: 'answer', cursor, ...other })).rejects.toMatchObject({
        code: 'cursor_invalid',
      });
    }
  });
});

describe.each([CLAUDE, PI, CODEX, LEGACY_CODEX])('distant hits', (subject) => {
  test('parses next to nothing on the way to an early hit, or for an absent word', async () => {
    const reader = stage(subject, [prompt('Zanzibar'), ...bulky(400)]).reader();
    for (const [query, count] of [
      ['zanzibar', 1],
      ['timbuktu', 0],
    ]) {
      const steps = await collect(searchSteps(reader, { query }));
      expect(steps.flatMap(({ hits }) => hits)).toHaveLength(count);
      expect(steps.reduce((sum, { scanned }) => sum + scanned, 0)).toBeLessThan(60);
    }
  });

  test('does not find what an undo far above it took back', async () => {
    const undone = [prompt('Zanzibar, undone'), ...bulky(40), undo(41, 'Instead')];
    const reader = stage(subject, [prompt('Zanzibar'), ...bulky(40), ...undone, ...bulky(40)]).reader();
    expect(await excerptsOf(reader, { query: 'zanzibar' })).toEqual(['Zanzibar']);
  });

  test('opens a distant hit in either view, pages both ways from it, and loses it to an undo', async () => {
    const { id, reader: open, write } = stage(subject, [...bulky(20), prompt('Zanzibar'), ...bulky(150, 20)]);
    const reader = open();
    const [{ anchor }] = await hitsOf(reader, { query: 'zanzibar' });
    for (const view of ['full', 'conversation']) {
      const window = await reader.page(id, { around: anchor, view, limit: 10 });
      expect(window.entries[5].text).toBe('Zanzibar');
      const entries = [...(await reader.page(id, { view, cursor: window.cursor })).entries, ...window.entries];
      for (let { newer } = window; newer; ) {
        const page = await reader.page(id, { view, cursor: newer, limit: 200 });
        entries.push(...page.entries);
        newer = page.newer;
      }
      expect(entries).toEqual(await readAll(reader, id, { view }));
    }
    write([undo(151, 'Instead')]);
    await expect(reader.page(id, { around: anchor })).rejects.toMatchObject({ code: 'not_found' });
  });
});
