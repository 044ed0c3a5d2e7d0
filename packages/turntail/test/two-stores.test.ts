// Agents that keep one conversation, or one request, in two places.
import { readerSet } from '@turntail/core/internal';
import { plainTurns, tempHome, writeSession } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { expect, onTestFinished, test } from 'vitest';
import { createHistory, spend } from '../src/index.ts';

function historyOf(home) {
  const history = createHistory({ home });
  onTestFinished(() => history.close());
  return history;
}

test("lists a chat that both of Cursor's stores have once, and still opens it in each", async () => {
  const home = tempHome();
  const [id, same] = ['cursor', 'cursor-editor'].map((provider) =>
    writeSession(writerFor(provider), home, plainTurns(1)),
  );
  const alone = writeSession(writerFor('cursor'), home, plainTurns(1), { seed: 1 });
  expect(same).toBe(id);
  const history = historyOf(home);
  const { sessions } = await history.sessions();
  expect(sessions.map(({ provider, id }) => `${provider} ${id}`).sort()).toEqual([
    `cursor ${alone}`,
    `cursor-editor ${id}`,
  ]);
  expect((await history.reader('cursor').sessions()).sessions).toHaveLength(2);
  expect((await history.reader('cursor').page(id)).entries[0].text).toBe('Question 1');
  expect((await readerSet(history.readers).findAll(id)).found).toMatchObject([
    { session: { provider: 'cursor-editor' } },
  ]);
});

test.each([
  // Three requests of 900, one that was restored over, and those of the task that became a session.
  ['cline/extension-derived', { input: 6 * 900 + 700 }],
  // The totals of two imported files, and one request since.
  ['goose/imported', { input: 7437 + 2100 }],
  ['goose/legacy-jsonl', { input: 2 * 2100, output: 2 * 300 }],
  ['openclaw/basic', { input: 52_965 + 20_532, output: 684 + 375 }],
  ['cursor-editor/older-layouts', { input: 5200, output: 48 }],
])('counts each request of %s once', async (name, usage) => {
  const home = tempHome(new URL(`../../../fixtures/${name}/home`, import.meta.url));
  expect((await spend(historyOf(home).readers)).total.usage).toMatchObject(usage);
});
