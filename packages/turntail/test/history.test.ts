import { mkdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesIn, prompt, tempHome, writeSession } from '@turntail/testing';
import { claudeWriter } from '@turntail/writers/claude';
import { piWriter } from '@turntail/writers/pi';
import { describe, expect, test, vi } from 'vitest';
import { wren } from '../../../examples/jsonl-reader/src/wren.ts';
import { claude, createHistory, PROVIDERS } from '../src/index.ts';

test.each(['claude', 'CLAUDE', 'Claude Code', 'claude-code', 'claude_code'])('knows %s', (name) => {
  expect(createHistory().reader(name).provider).toBe('claude');
});

test('names the providers when asked for one that it lacks', () => {
  const refusal = expect.objectContaining({ code: 'unknown_provider', message: expect.stringContaining('claude') });
  expect(() => createHistory().reader('__proto__')).toThrow(refusal);
  expect(() => createHistory({ roots: { clod: [] } })).toThrow(refusal);
});

test('merges the providers in pages, losing none of the sessions that share a time', async () => {
  const home = tempHome();
  const ids = [1, 2, 3, 4, 5, 6].map((seed) =>
    writeSession(seed % 2 ? claudeWriter : piWriter, home, [prompt('Hi')], { seed }),
  );
  for (const path of filesIn(home)) utimesSync(path, 1000, 1000);
  const listed = [];
  for (let cursor; cursor !== null; ) {
    const page = await createHistory({ home }).sessions({ limit: 1, cursor });
    listed.push(...page.sessions.map(({ id }) => id));
    cursor = page.cursor;
  }
  expect(listed.sort()).toEqual(ids.sort());
});

test("reports one provider's broken store, and lists the others", async () => {
  const home = tempHome();
  const id = writeSession(piWriter, home, [prompt('Hi')]);
  mkdirSync(join(home, '.claude'));
  symlinkSync('projects', join(home, '.claude', 'projects'));
  expect(await createHistory({ home }).sessions()).toMatchObject({
    sessions: [{ id }],
    problems: [{ provider: 'claude', code: 'corrupt' }],
  });
});

test('ignores the environment once it is given a home', async () => {
  const home = tempHome();
  writeSession(claudeWriter, home, [prompt('Hi')]);
  vi.stubEnv('CLAUDE_CONFIG_DIR', join(home, '.claude'));
  const count = async (options) => (await createHistory(options).sessions()).sessions.length;
  expect([await count({}), await count({ home: tempHome() })]).toEqual([1, 0]);
  vi.unstubAllEnvs();
});

describe("a host's own provider", () => {
  function writeWren(folder) {
    mkdirSync(folder, { recursive: true });
    const records = [
      { type: 'start', cwd: '/shop' },
      { type: 'prompt', text: 'Chirp' },
    ];
    writeFileSync(
      join(folder, 'one.jsonl'),
      records.map((record) => `${JSON.stringify({ ...record, time: new Date() })}\n`).join(''),
    );
  }

  test('is listed with the built-in ones, and gets the options', async () => {
    const home = tempHome();
    writeSession(piWriter, home, [prompt('Hi')]);
    writeWren(join(home, '.wren'));
    const history = createHistory({ home, providers: [wren], bounds: { textBytes: 2 } });
    expect(history.readers.map(({ provider }) => provider)).toEqual([...Object.keys(PROVIDERS), 'wren']);
    expect((await history.sessions()).sessions.map(({ provider }) => provider).sort()).toEqual(['pi', 'wren']);
    expect((await history.reader('Wren').page('one')).entries).toMatchObject([{ text: 'Ch' }]);
    expect(() => history.reader('robin')).toThrow('wren');
  });

  test('takes roots by its id', async () => {
    const elsewhere = tempHome();
    writeWren(elsewhere);
    const history = createHistory({ home: tempHome(), providers: [wren], roots: { wren: [elsewhere] } });
    expect((await history.sessions()).sessions).toMatchObject([{ provider: 'wren', id: 'one' }]);
  });

  test('takes the place of a built-in one with its id, and is closed with the rest', () => {
    const own = { ...claude(), close: vi.fn() };
    const history = createHistory({ providers: [() => own] });
    expect(history.readers.map(({ provider }) => provider)).toEqual(Object.keys(PROVIDERS));
    expect(history.reader('claude')).toBe(own);
    history.close();
    expect(own.close).toHaveBeenCalledOnce();
  });

  test.each([
    [wren, 'an array'],
    [[wren()], 'factories'],
    [['claude'], 'factories'],
    [[() => undefined], 'reader'],
    [[wren, wren], 'Two of the providers'],
  ])('is refused with the cause (%#)', (providers, cause) => {
    const refusal = expect.objectContaining({ code: 'invalid_argument', message: expect.stringContaining(cause) });
    expect(() => createHistory({ providers })).toThrow(refusal);
  });
});
