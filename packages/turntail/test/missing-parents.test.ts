// Only a search of all that lies below a record shows that its parent is missing. These tests count what that costs.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { collect, filesIn, prompt, reply, tempHome, undo, writeSession } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { describe, expect, test } from 'vitest';
import { createHistory } from '../src/index.ts';
import { workOf } from './work-of.ts';

const MIB = 1024 * 1024;
const scanBytes = MIB;

const turnsOf = (count) =>
  Array.from({ length: count }, (_, turn) => [prompt(`Turn ${turn}`), reply('word '.repeat(8000))]).flat();

describe.each(['claude', 'pi'])('%s', (provider) => {
  const readerOf = (home) => createHistory({ home, bounds: { scanBytes } }).reader(provider);

  /** A session in which the prompts of some turns name a parent that was never written. */
  function write(script, isBroken = () => false) {
    const home = tempHome();
    const id = writeSession(writerFor(provider), home, script);
    const path = filesIn(home).find((file) => file.endsWith('.jsonl'));
    const lines = readFileSync(path, 'utf8').split('\n');
    const broken = lines.map((line) => {
      const turn = /"Turn (\d+)"/.exec(line)?.[1];
      return turn && isBroken(Number(turn)) ? line.replace(/(?<="parent\w+":")../, 'zz') : line;
    });
    writeFileSync(path, broken.join('\n'));
    return { home, id, path };
  }

  /** Every entry's id and every page's bytes. `reader` is asked for each page's reader. */
  async function pageThrough(reader, id) {
    const [ids, bytes] = [[], []];
    for (let cursor; cursor !== null; ) {
      const next = reader();
      const work = await workOf(async () => {
        const page = await next.page(id, { cursor, limit: 10 });
        ids.unshift(...page.entries.map((entry) => entry.id));
        cursor = page.cursor;
      });
      bytes.push(work.bytes);
      expect(bytes.length).toBeLessThan(200);
    }
    return { ids, bytes };
  }

  const idsOf = async ({ home, id }) => (await collect(readerOf(home).entries(id))).map((entry) => entry.id);

  test('reads a bounded amount more for each missing parent, however long the session', async () => {
    const extra = [];
    for (const turns of [60, 600]) {
      const costs = [];
      for (const missing of [10, 20]) {
        const { home, id } = write(turnsOf(turns), (turn) => turn >= turns - missing);
        let diagnostics;
        const entries = readerOf(home).entries(id, { order: 'newest', onDiagnostics: (all) => (diagnostics = all) });
        costs.push(await workOf(async () => expect(await collect(entries)).toHaveLength(2 * turns)));
        expect(diagnostics).toEqual([{ code: 'missing_parent', count: missing }]);
      }
      extra.push((costs[1].bytes - costs[0].bytes) / 10);
    }
    expect(Math.max(...extra)).toBeLessThan(1.5 * MIB);
  });

  test.each([
    ['in the middle of a page', 197],
    ['at the start of a page', 194],
  ])('keeps every page to scanBytes with a missing parent %s', async (_where, broken) => {
    const session = write(turnsOf(200), (turn) => turn === broken || turn === 150);
    const reader = readerOf(session.home);
    const { ids, bytes } = await pageThrough(() => reader, session.id);
    const whole = write(turnsOf(200));
    const wholeReader = readerOf(whole.home);
    const usual = await pageThrough(() => wholeReader, whole.id);
    expect(ids).toEqual(usual.ids);
    // The session has 8 MiB. Any page also reads the file's ends, and the first looks for the plan.
    expect(bytes[0]).toBeLessThan(usual.bytes[0] + 2 * scanBytes);
    expect(Math.max(...bytes.slice(1))).toBeLessThan(usual.bytes[1] + 2 * scanBytes);
  });

  test('gets to the end when each page is read with no memory of the last', async () => {
    const session = write(turnsOf(60), (turn) => turn === 57);
    const copy = () => {
      const home = tempHome();
      cpSync(session.home, home, { recursive: true });
      return readerOf(home);
    };
    expect((await pageThrough(copy, session.id)).ids).toEqual(await idsOf(write(turnsOf(60))));
  });

  test('shows nothing that was undone while it pages past an undo longer than scanBytes', async () => {
    const session = write([...turnsOf(100), undo(95, 'Again'), reply('Yes'), ...turnsOf(2)]);
    const reader = readerOf(session.home);
    const { ids } = await pageThrough(() => reader, session.id);
    expect(ids).toHaveLength(2 * (5 + 1 + 2));
    expect(ids).toEqual(await idsOf(session));
  });

  test('finds a parent that a rewrite has put among the blocks that it has searched', async () => {
    const script = [...turnsOf(100), undo(50, 'Turn 999'), reply('Yes')];
    const session = write(script, (turn) => turn === 999);
    expect(await idsOf(session)).toHaveLength(2 * 101);

    const text = readFileSync(session.path, 'utf8');
    const [missing] = /(?<="parent\w+":")zz[^"]+/.exec(text);
    writeFileSync(session.path, text.replace(new RegExp(`..${missing.slice(2)}`), missing));
    expect(await idsOf(session)).toHaveLength(2 * 51);
  });
});
