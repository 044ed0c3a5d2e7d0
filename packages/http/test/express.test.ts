import { once } from 'node:events';
import { createServer } from 'node:http';
import { prompt, reply } from '@turntail/testing';
import compression from 'compression';
import express from 'express';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../src/client/index.ts';
import { toNodeListener } from '../src/index.ts';
import { host, saying, until, watch } from './host.ts';

async function listen(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}/api/history`;
}

const app = () => express().use(compression({ threshold: 0 }), express.json());

test.for([
  ['mounted at a path', undefined, (listener) => app().use('/api/history', listener)],
  ['mounted at its base path', '/api/history', (listener) => app().use('/api/history', listener)],
  ['mounted in a router', '/', (listener) => app().use('/api', express.Router().use('/history', listener))],
  ['not mounted', '/api/history', (listener) => app().use(listener)],
  ["as node:http's listener", '/api/history', (listener) => listener],
])('follows a session %s', async ([, basePath, mount]) => {
  const { handler, write } = host({ basePath });
  const session = write([prompt('One')]);
  const reaches = watch(createClient({ baseUrl: await listen(mount(toNodeListener(handler))) }).conversation(session));
  await reaches(saying('One'));
  session.add(reply('Two'));
  await reaches(saying('One', 'Two'));
});

test('lets compression have pages but not streams, and frees a stream whose socket closes', async () => {
  const { handler, write } = host({ basePath: undefined, limits: { connections: 1 } });
  const baseUrl = await listen(app().use('/api/history', toNodeListener(handler)));
  const path = baseUrl + write([prompt('One')]).path;
  expect((await fetch(`${path}/page`)).headers.get('Content-Encoding')).toBe('gzip');

  const leaving = new AbortController();
  const stream = await fetch(`${path}/events`, { signal: leaving.signal });
  expect(stream.headers.get('Content-Encoding')).toBe(null);
  const connect = async () => (await fetch(`${baseUrl}/connections`, { method: 'POST' })).status;
  expect(await connect()).toBe(429);
  leaving.abort();
  await until(async () => expect(await connect()).toBe(201));
});
