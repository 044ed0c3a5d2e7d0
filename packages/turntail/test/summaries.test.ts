// `stats` and `trace` after a change: they must equal a cold read, and cost little of one.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { compact, filesIn, plainTurns, prompt, reply, stage, tool, undo } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { describe, expect, test } from 'vitest';
import { PROVIDERS, stats, trace } from '../src/index.ts';
import { settle } from './many-sessions.ts';

/** T3 Code writes the thread's rows again, Copilot replaces the file, and OpenClaw copies the transcript. */
const REWRITES_TO_UNDO = ['t3', 'copilot', 'openclaw'];

const both = (reader, id) => Promise.all([stats(reader, id), trace(reader, id, { calls: true })]);

/** A session, and a function that compares a reader that stays open with a new one, and gives the entries that it read. */
function followed(provider, script) {
  let abilities;
  const writer = (context) => (abilities = writerFor(provider)(context));
  const staged = stage({ reader: PROVIDERS[provider], writer }, script);
  const reader = staged.reader();
  const { open } = reader.source;
  let entries = 0;
  reader.source.open = async (...args) => {
    const session = await open(...args);
    const walk = (options) => {
      const plain = session.walk(options);
      async function* counted() {
        for await (const step of plain) {
          if (step.role) entries++;
          yield step;
        }
      }
      return Object.create(plain, { [Symbol.asyncIterator]: { value: counted } });
    };
    return Object.create(session, { walk: { value: walk } });
  };

  async function ask() {
    entries = 0;
    const [first, second] = await Promise.all([both(reader, staged.id), both(reader, staged.id)]);
    const cold = await both(staged.reader(), staged.id);
    expect([first, second]).toEqual([cold, cold]);
    return entries;
  }
  return { ...staged, ask, abilities };
}

describe.each(Object.keys(PROVIDERS))('%s', (provider) => {
  test('reads under a twentieth after an append or an undo, however many ask', async () => {
    const { ask, write, abilities } = followed(provider, plainTurns(150));
    const first = await ask();
    const changes = [
      [prompt('More')],
      [tool({ command: 'npm test', output: 'No', failed: true })],
      [reply('Done'), prompt('Again'), tool({ command: 'sleep 9' })],
      ...(abilities.undo && !REWRITES_TO_UNDO.includes(provider) ? [[undo(3, 'Instead')]] : []),
    ];
    for (const change of changes) {
      write(change);
      await settle();
      expect(await ask(), JSON.stringify(change)).toBeLessThan(first / 20);
    }
    expect(await ask()).toBe(0);
  });

  test('equals a cold read after a deep undo and a compaction', async () => {
    const { ask, write, abilities } = followed(provider, plainTurns(40));
    await ask();
    write([abilities.undo ? undo(30, 'Instead') : prompt('More'), reply('Done')]);
    await ask();
    write([...(abilities.compact ? [compact()] : []), ...plainTurns(2)]);
    expect(await ask()).toBeGreaterThan(0);
  });
});

test('reads all again when an early record is rewritten', async () => {
  const { ask, home } = followed('claude', plainTurns(40));
  const first = await ask();
  const [path] = filesIn(home);
  writeFileSync(path, readFileSync(path, 'utf8').replace('"Bash"', '"Read"'));
  expect(await ask()).toBe(first);
});

test('counts a damaged record once, and reads little again once it lies behind', async () => {
  const { ask, home, write } = followed('claude', plainTurns(100));
  const first = await ask();
  appendFileSync(filesIn(home)[0], '{"torn\n');
  for (const change of [[prompt('More')], [reply('Done')], plainTurns(3)]) {
    write(change);
    await ask();
  }
  write([prompt('Last')]);
  expect(await ask()).toBeLessThan(first / 20);
});
