import { mkdirSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { filesIn, prompt, tempHome, writeSession } from '@turntail/testing';
import { claudeWriter } from '@turntail/writers/claude';
import { piWriter } from '@turntail/writers/pi';
import { expect, test, vi } from 'vitest';
import { createHistory } from '../src/index.ts';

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
