import { plainTurns } from '@turntail/testing';
import { expect, test } from 'vitest';
import { host } from './host.ts';

test('adds up and prices only the sessions that authorize allows', async () => {
  const { write, client, send } = host({ authorize: (_, { cwd }) => cwd === '/home/dev/shop', price: () => 0.25 });
  const [one, two, hidden] = [write(plainTurns(1)), write(plainTurns(2)), write(plainTurns(4), '/home/dev/secret')];

  const all = await client.usage({ by: ['day', 'cwd'], timeZone: 'America/New_York' });
  expect(all.rows).toMatchObject([{ day: '2025-12-31', cwd: '/home/dev/shop', requests: 6, estimatedUsd: 1.5 }]);
  expect((await client.usage({ cwd: '/home/dev/secret' })).total.requests).toBe(0);
  expect((await client.usage({ session: one })).total.requests).toBe(2);
  two.add(...plainTurns(1, 3));
  expect((await client.usage({ session: two })).total.requests).toBe(6);
  expect((await send(`${hidden.path}/usage`)).status).toBe(404);
});

test('asks authorize again at each request, about the session as a listing shows it', async () => {
  let isAllowed = true;
  const asked = [];
  const { write, client } = host({ authorize: (_, session) => asked.push(session) > 0 && isAllowed });
  write(plainTurns(1));
  expect((await client.usage()).total.requests).toBe(2);
  const [session] = asked;
  expect([session]).toEqual((await client.sessions()).sessions);
  isAllowed = false;
  expect((await client.usage()).total.requests).toBe(0);
});

test.each([
  ['by=day,week', /must be one of day/],
  ['from=yesterday', /must be a date/],
  ['timeZone=Nowhere', /no time zone called/],
])('says what is wrong with %s', async (query, message) => {
  const response = await host().send(`/usage?${query}`);
  expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringMatching(message)]);
});
