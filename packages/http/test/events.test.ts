import { rmSync } from 'node:fs';
import { applySessionsUpdate } from '@turntail/feed';
import { ohMyPi, pi } from '@turntail/reader-pi';
import { filesIn, prompt, reply, tempHome } from '@turntail/testing';
import { afterEach, expect, test, vi } from 'vitest';
import { host, until } from './host.ts';

const POST = { method: 'POST' };
const fakeTimeouts = () => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
afterEach(() => vi.useRealTimers());

test('resumes from Last-Event-ID with only what was missed', async () => {
  const { write, listen } = host();
  const session = write([prompt('One')]);
  fakeTimeouts();
  const first = await listen(`${session.path}/events`);
  await first.cancel();
  session.add(reply('Two'));
  const second = await listen(`${session.path}/events`, { 'Last-Event-ID': first.lastEventId });
  expect(second.updates).toMatchObject([{ type: 'change', append: [{ text: 'Two' }] }]);
});

test('frees the subscription of a silent client within 30 s, and keeps one that is renewed', async () => {
  const { write, listen, send } = host({ feedLimits: { viewers: 2 } });
  const path = `${write([prompt('One')]).path}/events`;
  fakeTimeouts();
  const renewed = await listen(path);
  expect((await send(`/connections/${renewed.id}/renew`, POST)).status).toBe(204);
  expect((await send(path)).status).toBe(200);
  expect((await send(path)).status).toBe(429);
  await vi.advanceTimersByTimeAsync(15_000);
  await send(`/connections/${renewed.id}/renew`, POST);
  await vi.advanceTimersByTimeAsync(15_000);
  expect((await send(path)).status).toBe(200);
  expect(renewed.isEnded).toBe(false);
});

test('lets the end of an old connection leave its replacement alone', async () => {
  const { write, listen, send } = host();
  const session = write([prompt('One')]);
  fakeTimeouts();
  const [old, replacement] = [await listen(`${session.path}/events`), await listen(`${session.path}/events`)];
  await old.cancel();
  await vi.advanceTimersByTimeAsync(5000);
  expect((await send(`/connections/${old.id}/older`, POST)).status).toBe(404);
  session.add(reply('Two'));
  await until(() => expect(replacement.updates.at(-1)).toMatchObject({ append: [{ text: 'Two' }] }));
});

test('asks again for each update, and ends the stream once refused', async () => {
  let isAllowed = true;
  const { write, listen } = host({ authorize: () => isAllowed });
  const session = write([prompt('One')]);
  const stream = await listen(`${session.path}/events`);
  isAllowed = false;
  session.add(reply('Secret'));
  await until(() => expect(stream.isEnded).toBe(true));
  expect(stream.updates).toMatchObject([{ type: 'reset' }, { type: 'unavailable', code: 'not_found' }]);
  expect(stream.lastEventId).toBe('');
});

test('names no path when a session goes away', async () => {
  const { home, write, listen } = host();
  const stream = await listen(`${write([prompt('One')]).path}/events`);
  rmSync(filesIn(home)[0]);
  await until(() => expect(stream.updates.at(-1).type).toBe('unavailable'));
  expect(stream.updates.at(-1).message).not.toContain('/');
});

test('fills a live list with allowed sessions only, and drops one that is refused later', async () => {
  const refused = new Set();
  const { write, listen } = host({ authorize: (_request, { id, cwd }) => cwd !== '/secret' && !refused.has(id) });
  const first = write([prompt('One')]);
  for (let count = 0; count < 3; count++) write([prompt('Secret')], '/secret');
  const { updates } = await listen('/sessions/events?limit=2');
  expect(updates).toMatchObject([{ type: 'reset', sessions: [{ id: first.id }], hasMore: false }]);

  refused.add(first.id);
  const second = write([prompt('Two')]);
  await until(() => expect(updates.reduce(applySessionsUpdate, [])).toMatchObject([{ id: second.id }]));
  expect(JSON.stringify(updates)).not.toMatch(/secret/i);
});

test('keeps refused sessions out of a live list over a shared root', async () => {
  const home = tempHome();
  const { roots } = pi({ home }).source;
  const readers = [pi({ home }), ohMyPi({ home, roots })];
  const { write, listen } = host({ home, readers, authorize: (_request, { cwd }) => cwd !== '/secret' });
  const { id } = write([prompt('One')]);
  write([prompt('Secret')], '/secret');
  const { updates } = await listen('/sessions/events?limit=1');
  expect(updates).toMatchObject([{ sessions: [{ provider: 'pi', id }], hasMore: false }]);
});
