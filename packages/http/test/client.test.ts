import { prompt, reply } from '@turntail/testing';
import { build } from 'esbuild';
import { afterEach, expect, test, vi } from 'vitest';
import { createClient } from '../src/client/index.ts';
import { host, saying, watch } from './host.ts';

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test('follows a conversation and pages back through its stream', async () => {
  const { client, write } = host();
  const session = write([prompt('One'), reply('Two')]);
  const store = client.conversation(session, { limit: 1 });
  const reaches = watch(store);
  await reaches(saying('Two'));
  session.add(prompt('Three'));
  await store.older();
  await reaches(saying('One', 'Two', 'Three'));
});

test('connects both kinds of store again after the server is replaced', async () => {
  let server = host();
  const { write } = server;
  const session = write([prompt('One')]);
  const client = createClient({ baseUrl: '', fetch: (url, init) => server.send(url, init) });
  const [conversation, list] = [watch(client.conversation(session)), watch(client.sessionList())];
  await conversation(saying('One'));
  await list({ status: 'live', sessions: [{ title: 'One' }] });

  server.handler.close();
  server = host({ home: server.home });
  session.add(reply('Two'));
  write([prompt('Other')]);
  await conversation(saying('One', 'Two'));
  await list({ status: 'live', sessions: [{}, {}] });
});

test('pauses while the page is hidden, and catches up when it is shown', async () => {
  const page = Object.assign(new EventTarget(), { hidden: false });
  const setHidden = (hidden) => Object.assign(page, { hidden }).dispatchEvent(new Event('visibilitychange'));
  vi.stubGlobal('document', page);
  const { client, write } = host();
  const session = write([prompt('One')]);
  const [conversation, list] = [watch(client.conversation(session)), watch(client.sessionList())];
  await conversation(saying('One'));
  setHidden(true);
  session.add(reply('Two'));
  await conversation({ ...saying('One'), status: 'paused' });
  await list({ status: 'paused' });
  setHidden(false);
  await conversation(saying('One', 'Two'));
  await list({ status: 'live' });
});

test('renews its stream, and gives it up when a renewal has no answer', async () => {
  const { send, write } = host();
  const session = write([prompt('One')]);
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const requests = [];
  const renewals = () => requests.filter(({ route }) => route === 'renew');
  const fetch = (url, init) => {
    requests.push({ route: url.match(/\w+(?=\?|$)/)[0], signal: init.signal });
    return renewals().length > 1 ? new Promise(() => {}) : send(url, init);
  };
  await watch(createClient({ baseUrl: '', fetch }).conversation(session))(saying('One'));
  await vi.advanceTimersByTimeAsync(20_000);
  expect(renewals()).toHaveLength(2);
  expect(requests[0].signal.aborted).toBe(false);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(requests[0].signal.aborted).toBe(true);
});

test('bundles for a browser, with nothing of the server', async () => {
  const { outputFiles } = await build({
    entryPoints: [new URL('../src/client/index.ts', import.meta.url).pathname],
    conditions: ['@turntail/source'],
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  });
  expect(outputFiles[0].text.length).toBeLessThan(20_000);
});
