import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { HistoryError, turns } from '@turntail/core';
import { filesIn, prompt, reply, tempHome, tool } from '@turntail/testing';
import { stats, trace } from '@turntail/trace';
import { expect, test, vi } from 'vitest';
import { createHandler } from '../src/index.ts';
import { host } from './host.ts';

const SCRIPT = [prompt('Find the needle'), tool({ command: 'cat a.ts', output: 'hay' }), reply('Found')];
const ROUTES = [
  '',
  '/resume',
  '/image?entry=e&index=0',
  '/page',
  '/turns',
  '/stats',
  '/trace',
  '/export',
  '/events',
  '/search?query=e',
  '/text?entry=e',
];
const inShop = (_request, session) => session.cwd === '/home/dev/shop';
const answer = async (response) => [response.status, await response.json()];

async function searchAll(client, options) {
  const steps = [await client.search(options)];
  while (steps.at(-1).cursor) steps.push(await client.search({ ...options, cursor: steps.at(-1).cursor }));
  return steps;
}

test('searches by words and in titles, and never in a subagent that is refused', async () => {
  const home = fileURLToPath(new URL('../../../fixtures/claude/subagent/home', import.meta.url));
  const options = { query: 'cart exports count', match: 'words', subagents: true, titles: true };
  for (const maySeeAll of [true, false]) {
    const { client } = host({ home, authorize: (_, { parent }) => maySeeAll || !parent });
    const [session] = (await client.sessions()).sessions;
    for (const scope of [{}, { session }]) {
      const hits = (await searchAll(client, { ...options, ...scope })).flatMap((step) => step.hits);
      expect(hits.map(({ role }) => role)).toEqual(maySeeAll ? ['user'] : []);
    }
    const titled = await searchAll(client, { ...options, query: session.title });
    expect(titled.flatMap(({ titles }) => titles)).toContainEqual(session);
    expect(await client.search({ ...options, updatedAfter: '2999-01-01' })).toMatchObject({
      sessions: 0,
      cursor: null,
    });
  }
});

test('answers as the library does', async () => {
  const { client, write, readers } = host();
  const session = write(SCRIPT);
  const reader = readers[1];
  const page = await client.page(session, { view: 'conversation' });
  expect(page).toEqual(await reader.page(session.id, { view: 'conversation' }));
  expect(await client.session(session)).toEqual(await reader.session(session.id));
  expect(await client.turns(session)).toEqual(await turns(reader, session.id));
  expect(await client.stats(session)).toEqual(await stats(reader, session.id));
  expect(await client.trace(session)).toEqual(await trace(reader, session.id));
  expect(await client.text(session, { entry: page.entries[0].id, offset: 9 })).toMatchObject({ text: 'needle' });

  const hits = (await searchAll(client, { session, query: 'HAY', technical: true })).flatMap((step) => step.hits);
  const around = await client.page(session, { around: hits[0].anchor, limit: 1 });
  expect(around.entries).toMatchObject([{ tools: [{ output: 'hay' }] }]);

  const exported = await client.export(session, { format: 'md' });
  expect(exported.headers.get('content-disposition')).toBe(`attachment; filename="pi-${session.id}.md"`);
  expect(exported.headers.get('cache-control')).toBe('no-store');
  expect(await exported.text()).toContain('Find the needle');
});

test('cannot be made without authorize, or with two readers for one provider', () => {
  const { readers } = host();
  expect(() => createHandler({ readers })).toThrow(/needs authorize/);
  expect(() => createHandler({ readers: [readers[0], readers[0]], authorize: () => true })).toThrow(/Two readers/);
});

test.each(ROUTES)('answers "%s" of a refused session as of a missing one', async (route) => {
  const { send, write } = host({ authorize: inShop });
  const refused = await answer(await send(write(SCRIPT, '/home/dev/secret').path + route));
  expect(refused).toEqual(await answer(await send(`/sessions/pi/none${route}`)));
  expect(refused).toMatchObject([404, { error: { code: 'not_found' } }]);
});

test('allows only on true', async () => {
  const { send, write } = host({ authorize: () => 'no' });
  expect((await send(write(SCRIPT).path)).status).toBe(404);
});

test('leaves refused sessions out of lists, hits and counts', async () => {
  const { client, write } = host({ authorize: inShop });
  const ids = ['shop', 'secret', 'secret', 'shop', 'secret'].map((name) => write(SCRIPT, `/home/dev/${name}`).id);
  const first = await client.sessions({ limit: 1 });
  const second = await client.sessions({ limit: 1, cursor: first.cursor });
  expect(second).toMatchObject({ hasMore: false, cursor: null });
  expect([first, second].map(({ sessions }) => sessions[0].id).sort()).toEqual([ids[0], ids[3]].sort());

  const steps = await searchAll(client, { query: 'needle' });
  expect(steps.flatMap(({ hits }) => hits.map(({ session }) => session))).toEqual([ids[3], ids[0]]);
  expect(steps.reduce((sum, { sessions }) => sum + sessions, 0)).toBe(2);
});

test("authorizes a subagent's session by itself, even through a lens", async () => {
  const home = tempHome(new URL('../../../fixtures/claude/subagent/home', import.meta.url));
  const [open, strict] = [host({ home }).client, host({ home, authorize: (_request, { parent }) => !parent }).client];
  const [session] = (await open.sessions()).sessions;
  const launch = (await strict.page(session)).entries.flatMap(({ tools = [] }) => tools).find((call) => call.subagent);
  const subagent = { provider: 'claude', id: launch.subagent };
  expect((await open.page(subagent)).entries).not.toEqual([]);
  expect((await open.trace(session, { lens: launch.id })).session.id).toBe(subagent.id);
  await expect(strict.page(subagent)).rejects.toMatchObject({ code: 'not_found' });
  await expect(strict.trace(session, { lens: launch.id })).rejects.toMatchObject({ code: 'not_found' });
});

test('keeps the code of an unreadable session and no path, and tells only those who may see it', async () => {
  const { home, send, write, client } = host();
  const session = write(SCRIPT);
  writeFileSync(filesIn(home)[0], '{"not":"a session"}\n');
  const response = await send(`${session.path}/page`);
  expect(response.status).toBe(422);
  expect(await response.text()).not.toMatch(/\/|jsonl/);
  await expect(client.page(session)).rejects.toSatisfy((e) => e instanceof HistoryError && e.code !== 'not_found');
  expect((await host({ home, authorize: inShop }).send(`${session.path}/page`)).status).toBe(404);
});

test.each([
  ['/page?limit=0', 'limit must be a whole number from 1 to 1000.'],
  ['/page?limit=1e2', 'limit must be a whole number from 1 to 1000.'],
  ['/page?view=raw', 'view must be one of full, conversation.'],
  ['/export?format=constructor', 'format must be one of md, json, ndjson.'],
  ['/image?entry=e', 'index must be a whole number from 0 to 9007199254740991.'],
  ['/text?entry=e&part=raw', 'part must be one of output, input, diff.'],
  ['/search', 'query must be 1 to 1024 characters with no NUL.'],
  ['/search?query=a&match=any', 'match must be one of phrase, words.'],
  ['/search?query=a&technical=maybe', 'technical must be true or false.'],
])('says what is wrong with %s', async (route, message) => {
  const { send, write } = host();
  const error = { code: 'invalid_argument', message };
  expect(await answer(await send(write(SCRIPT).path + route))).toEqual([400, { error }]);
});

test('takes no path, and has no other methods or providers', async () => {
  const { home, send, write, client } = host();
  const session = write(SCRIPT);
  expect((await send(`/sessions/pi/${encodeURIComponent(filesIn(home)[0])}/page`)).status).toBe(404);
  expect((await client.trace(session, { root: home })).session.cwd).toBe('/home/dev/shop');
  for (const method of ['POST', 'DELETE', 'HEAD']) expect((await send(session.path, { method })).status).toBe(404);
  await expect(client.session({ provider: 'nano', id: 'a' })).rejects.toMatchObject({ code: 'unknown_provider' });
  await expect(client.page(session, { cursor: 'junk' })).rejects.toMatchObject({ code: 'cursor_invalid' });
});

test("gives a host's own fault to the host, and not to the browser", async () => {
  const [fault, onError] = [new Error('/etc/acl.json is missing'), vi.fn()];
  const { send, write } = host({ authorize: () => Promise.reject(fault), onError });
  const error = { code: 'internal', message: 'The server failed.' };
  expect(await answer(await send(write(SCRIPT).path))).toEqual([500, { error }]);
  expect(onError.mock.calls).toEqual([[fault]]);
});

test.each([
  ['a TypeError', (_request, { cwd }) => cwd.startsWith('/home/dev/shop')],
  [
    'its own error',
    async (_request, { cwd }) => (cwd ? cwd === '/home/dev/shop' : Promise.reject(new Error('No cwd'))),
  ],
])('answers missing, damaged and refused sessions alike when a rule throws %s without a cwd', async (_, authorize) => {
  const onError = vi.fn();
  const { home, send, write, client } = host({ authorize, onError });
  const damaged = write(SCRIPT);
  writeFileSync(filesIn(home)[0], '{"not":"a session"}\n');
  const refused = await answer(await send(write(SCRIPT, '/home/dev/secret').path));
  expect(refused[0]).toBe(404);
  for (const path of [damaged.path, '/sessions/pi/none']) expect(await answer(await send(path))).toEqual(refused);
  expect(onError).toHaveBeenCalledTimes(2);
  const { id } = write(SCRIPT);
  expect((await client.sessions()).sessions).toMatchObject([{ id }]);
});

test('answers missing and existing sessions alike when a rule always throws', async () => {
  const { send, write } = host({ authorize: () => Promise.reject(new Error('No account')), onError() {} });
  expect(await answer(await send('/sessions/pi/none'))).toEqual(await answer(await send(write(SCRIPT).path)));
});
