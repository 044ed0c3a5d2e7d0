// Cards and the filters of a listing, through a history and over HTTP.
import { prompt, reply, stage, tempHome, tool, writeSession } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createClient } from '../src/client.ts';
import { createHandler } from '../src/http.ts';
import { claude, createHistory } from '../src/index.ts';
import { idsIn, manySessions, pagedIds, settle, startOf } from './many-sessions.ts';
import { workOf } from './work-of.ts';

describe('a card', () => {
  test.for(['claude', 'codex', 'kimi', 'opencode'])('of %s is not read again while unchanged', async (provider) => {
    const reader = (await manySessions(provider, 5)).reader();
    const first = await reader.sessions({ latest: true });
    expect(first.sessions.map(({ latest }) => latest.outcome)).toEqual(Array(5).fill('finished'));
    const titles = await workOf(() => reader.sessions());
    const cards = await workOf(async () => expect(await reader.sessions({ latest: true })).toEqual(first));
    expect(cards).toMatchObject({ parsed: titles.parsed, opened: titles.opened });
  });

  test('of a long turn costs only what was added, and keeps a prompt that has passed latestBytes', async () => {
    const step = tool({ command: 'make', output: 'x'.repeat(2000) });
    const { id, reader: open, write } = stage({ reader: claude, writer: writerFor('claude') }, [prompt('Build'), step]);
    const reader = open({ bounds: { latestBytes: 256 * 1024 } });
    const costs = [];
    for (let round = 0; round < 8; round++) {
      write(Array(20).fill(step));
      const cards = await workOf(() => reader.sessions({ latest: true }));
      costs.push(cards.parsed);
    }
    expect(costs.at(-1)).toBeLessThan(1.2 * costs[1]);
    expect((await reader.sessions({ latest: true })).sessions[0].latest.prompt).toBe('Build');
    expect((await reader.session(id, { latest: true })).latest).not.toHaveProperty('prompt');
  });

  test('is read only for the sessions on the page', async () => {
    const costs = [];
    for (const count of [6, 60]) {
      const { reader } = await manySessions('claude', count);
      costs.push((await workOf(() => reader().sessions({ latest: true, limit: 3 }))).parsed);
    }
    expect(costs[1]).toBe(costs[0]);
  });
});

async function shop(options = {}) {
  const home = tempHome();
  const add = (provider, title, cwd, seed) =>
    writeSession(writerFor(provider), home, [prompt(title), reply('Done')], { cwd, seed });
  const ids = [
    add('claude', 'Fix the CART total', '/srv/shop', 0),
    add('pi', 'Café menu with token hunter2', '/srv/menu', 1),
    add('codex', 'Cart badge', '/srv/web', 2),
  ];
  await settle();
  const history = createHistory({ home, ...options });
  const handler = createHandler({ readers: history.readers, authorize: () => true });
  onTestFinished(history.close);
  onTestFinished(handler.close);
  const client = createClient({ baseUrl: 'http://test', fetch: (url, init) => handler(new Request(url, init)) });
  return { ids, history, client };
}

describe.for(['history', 'client'])('the listing of a %s', (way) => {
  test('matches every word, in any case and order', async () => {
    const { ids, [way]: lister } = await shop();
    const matching = async (match) => idsIn(await lister.sessions({ match })).map((id) => ids.indexOf(id));
    expect(await matching('cart')).toEqual([2, 0]);
    expect(await matching(' SHOP  cart ')).toEqual([0]);
    expect(await matching('claude code')).toEqual([0]);
    expect(await matching('CAFE\u0301')).toEqual([1]);
    expect(await matching('cart menu')).toEqual([]);
    expect(await matching('')).toEqual([2, 1, 0]);
    expect(await pagedIds(lister, { match: 'cart', limit: 1 })).toEqual([ids[2], ids[0]]);
    const { cursor } = await lister.sessions({ match: 'cart', limit: 1 });
    await expect(lister.sessions({ match: 'menu', cursor })).rejects.toMatchObject({ code: 'cursor_invalid' });
  });

  test('matches the redacted text only', async () => {
    const { ids, [way]: lister } = await shop({ redact: (text) => text.replaceAll('hunter2', '[gone]') });
    expect(idsIn(await lister.sessions({ match: 'hunter' }))).toEqual([]);
    const found = await lister.sessions({ match: '[gone]', latest: true });
    expect(found.sessions).toMatchObject([{ id: ids[1], latest: { prompt: 'Café menu with token [gone]' } }]);
  });

  test('keeps to what was updated after a time', async () => {
    const { ids, [way]: lister } = await shop();
    const [, { updatedAt }] = (await lister.sessions()).sessions;
    expect(await lister.sessions({ updatedAfter: updatedAt })).toMatchObject({
      sessions: [{ id: ids[2] }],
      hasMore: false,
    });
    expect(idsIn(await lister.sessions({ updatedAfter: '2026-01-01T01:01+01:00' }))).toEqual([ids[2], ids[1]]);
    for (const updatedAfter of ['yesterday', '2026-02-30', '2026-01-01T09:00']) {
      await expect(lister.sessions({ updatedAfter })).rejects.toThrow(/^updatedAfter must be a date/);
    }
  });
});

test('updatedAfter describes no more sessions in a larger store', async () => {
  const costs = [];
  for (const count of [6, 60]) {
    const { reader } = await manySessions('claude', count);
    const updatedAfter = new Date(startOf(count - 2)).toISOString();
    costs.push((await workOf(() => reader().sessions({ updatedAfter, limit: Infinity }))).parsed);
  }
  expect(costs[1]).toBe(costs[0]);
});

test("one session's route gives a card only when asked", async () => {
  const { ids, client } = await shop();
  const name = { provider: 'claude', id: ids[0] };
  expect(await client.session(name)).not.toHaveProperty('latest');
  expect((await client.session(name, { latest: true })).latest).toMatchObject({ outcome: 'finished', text: 'Done' });
});
