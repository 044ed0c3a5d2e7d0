import { prompt, reply } from '@turntail/testing';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { createClient } from '../src/client/index.ts';
import { host, saying, until, watch } from './host.ts';

const POST = { method: 'POST' };
const isStream = (request) => /^GET \/connections\/[\w-]+\/events$/.test(request);
const connect = async (send) => (await (await send('/connections', POST)).json()).id;

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

/** A client that notes its requests. */
function clientOf(send, options = {}) {
  const requests = [];
  const fetch = (url, init) => {
    requests.push(`${init.method} ${url}`);
    return send(url, init);
  };
  return { ...createClient({ baseUrl: '', fetch, ...options }), requests };
}

describe.for([
  { name: 'streams', maxStreams: undefined, streams: 1 },
  { name: 'polls', maxStreams: 0, streams: 0 },
])('a client that $name', ({ maxStreams, streams }) => {
  test('carries 30 conversations and a list over one connection', async () => {
    const { send, write } = host();
    const client = clientOf(send, { maxStreams });
    const sessions = Array.from({ length: 30 }, (_, n) => write([prompt(`Ask ${n}`)]));
    const panes = sessions.map((session) => watch(client.conversation(session)));
    await watch(client.sessionList())({ status: 'live', sessions: sessions.map(() => ({})) });
    for (const [n, session] of sessions.entries()) session.add(reply(`Answer ${n}`));
    for (const [n, reaches] of panes.entries()) await reaches(saying(`Ask ${n}`, `Answer ${n}`));
    expect(client.requests.filter((request) => request === 'POST /connections')).toHaveLength(1);
    expect(client.requests.filter(isStream)).toHaveLength(streams);
  });

  test('pages one conversation back, and leaves its neighbour as it is', async () => {
    const { send, write } = host();
    const client = clientOf(send, { maxStreams });
    const session = write([prompt('One'), reply('Two')]);
    const stores = [1, 2].map(() => client.conversation(session, { limit: 1 }));
    const [paged, other] = stores.map(watch);
    await paged(saying('Two'));
    await stores[0].older();
    await paged(saying('One', 'Two'));
    await other(saying('Two'));
  });

  test('resumes each conversation from its own revision after a loss', async () => {
    const { send, write } = host();
    const client = clientOf(send, { maxStreams });
    const sessions = ['A', 'B'].map((text) => write([prompt(text), reply('Old')]));
    const stores = sessions.map((session) => client.conversation(session, { limit: 1, retryMs: 10 }));
    const [a, b] = stores.map(watch);
    await Promise.all([a(saying('Old')), b(saying('Old'))]);
    await stores[0].older();
    await a(saying('A', 'Old'));

    await send(`${/\/connections\/[\w-]+/.exec(client.requests.join())[0]}/close`, POST);
    for (const session of sessions) session.add(prompt('New'));
    // A reset would leave one entry in each.
    await Promise.all([a(saying('A', 'Old', 'New')), b(saying('Old', 'New'))]);
  });

  test('frees a subscription as soon as its store is left, and the connection with the last', async () => {
    const { send, write } = host({ feedLimits: { sources: 2 }, limits: { connections: 1 } });
    const client = clientOf(send, { maxStreams });
    const stores = ['A', 'B', 'C'].map((text) => client.conversation(write([prompt(text)]), { retryMs: 10 }));
    const [a, b] = stores.slice(0, 2).map(watch);
    await Promise.all([a(saying('A')), b(saying('B'))]);
    const c = watch(stores[2]);
    await c({ error: { code: 'limit_reached' } });
    stores[0].pause();
    await c(saying('C'));
    expect((await send('/connections', POST)).status).toBe(429);
    for (const store of stores) store.pause();
    await until(async () => expect((await send('/connections', POST)).status).toBe(201));
  });
});

test('lets no slow, failed, missing or refused conversation hold up another', async () => {
  const onError = vi.fn();
  const rules = {
    '/slow': () => new Promise(() => {}),
    '/faulty': () => Promise.reject(new Error('/etc/acl.json is missing')),
    '/secret': () => false,
  };
  const { send, write } = host({ onError, authorize: (_request, { cwd }) => rules[cwd]?.() ?? true });
  const unanswered = new Set();
  const client = clientOf((url, init) => unanswered.add(url) && send(url, init).finally(() => unanswered.delete(url)));
  const [slow, faulty, secret] = Object.keys(rules).map((cwd) =>
    watch(client.conversation(write([prompt('Hi')], cwd))),
  );
  const missing = watch(client.conversation({ provider: 'pi', id: 'none' }));
  const session = write([prompt('One')]);
  const good = watch(client.conversation(session));

  await faulty({ status: 'disconnected', error: { message: 'The server failed.' } });
  for (const reaches of [secret, missing]) await reaches({ entries: [], error: { code: 'not_found' } });
  session.add(reply('Two'));
  await good(saying('One', 'Two'));
  await slow({ status: 'synchronizing' });
  await until(() => expect([...unanswered]).toEqual([]));
  expect(onError).toHaveBeenCalled();
  expect(client.requests.filter(isStream)).toHaveLength(1);
});

test('asks authorize about each subscription with its own request, and drops only the one that is refused later', async () => {
  const revoked = new Set();
  const { send, write } = host({ authorize: ({ headers }) => !revoked.has(headers.get('Token')) });
  let token = 'first';
  const client = clientOf(send, { headers: () => ({ Token: token }) });
  const session = write([prompt('One')]);
  const first = watch(client.conversation(session, { retryMs: 60_000 }));
  await first(saying('One'));
  token = 'second';
  const second = watch(client.conversation(session));
  await second(saying('One'));
  revoked.add('first');
  session.add(reply('Two'));
  await first({ status: 'disconnected', entries: [] });
  await second(saying('One', 'Two'));
});

test('takes turns, so that a backlog in one subscription does not delay another', async () => {
  const { send, write, client } = host();
  const [busy, quiet] = [write([prompt('Busy')]), write([prompt('Quiet')])];
  const id = await connect(send);
  await send(`${busy.path}/events?connection=${id}&key=busy`, POST);
  const witness = watch(client.conversation(busy));
  for (let n = 1; n <= 10; n++) {
    busy.add(reply(`Step ${n}`));
    await witness({ entries: { length: n + 1 } });
  }
  await send(`${quiet.path}/events?connection=${id}&key=quiet`, POST);
  await watch(client.conversation(quiet))(saying('Quiet'));

  let text = '';
  for await (const chunk of (await send(`/connections/${id}/events`)).body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.includes('Step 10')) break;
  }
  expect(text.slice(0, text.indexOf('Step 8'))).toContain('Quiet');
});

test('gives its three streams to the first windows, and a freed one to a window that polls', async () => {
  const held = new Set();
  async function request(name, _options, hold) {
    if (held.has(name)) return hold(null);
    held.add(name);
    await hold({});
    held.delete(name);
  }
  vi.stubGlobal('document', new EventTarget());
  vi.stubGlobal('navigator', { locks: { request } });
  const { send, write } = host();
  const session = write([prompt('One')]);
  const clients = [1, 2, 3, 4].map(() => clientOf(send));
  const stores = clients.map((client) => client.conversation(session));
  for (const store of stores) await watch(store)(saying('One'));
  const streams = () => clients.map(({ requests }) => requests.filter(isStream).length);
  expect(streams()).toEqual([1, 1, 1, 0]);
  stores[0].pause();
  await until(() => expect(streams()).toEqual([1, 1, 1, 1]));
  session.add(reply('Two'));
  await watch(stores[3])(saying('One', 'Two'));
});

test('gives a caller who is not admitted nothing to hold', async () => {
  const authorize = vi.fn(() => true);
  const admit = async ({ headers }) => headers.get('Token') === 'key' || 'not true';
  const { send, write } = host({ admit, authorize, limits: { connections: 1 }, feedLimits: { sources: 1 } });
  const session = write([prompt('One')]);
  for (const [path, init] of [
    ['/sessions/events'],
    [`${session.path}/events`],
    ['/connections', POST],
    ['/sessions'],
  ]) {
    const response = await send(path, init);
    expect([response.status, (await response.json()).error.code]).toEqual([403, 'access_denied']);
  }
  expect(authorize).not.toHaveBeenCalled();
  await watch(clientOf(send, { headers: () => ({ Token: 'key' }) }).conversation(session))(saying('One'));
});

test("leaves room in the handler's own feed when one connection holds all that it may", async () => {
  const { send, write, client } = host({ feed: undefined });
  const id = await connect(send);
  const subscribe = async (key) => (await send(`/sessions/events?connection=${id}&key=${key}`, POST)).status;
  for (let key = 0; key < 64; key++) expect(await subscribe(key)).toBe(202);
  expect([await subscribe(0), await subscribe(64)]).toEqual([400, 429]);
  await watch(client.conversation(write([prompt('One')])))(saying('One'));
});

test('ends a connection that nobody reads or renews', async () => {
  const { send } = host({ feedLimits: { sources: 1 } });
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const id = await connect(send);
  await send(`/sessions/events?connection=${id}&key=1`, POST);
  expect((await send('/sessions/events?latest=true')).status).toBe(429);
  await vi.advanceTimersByTimeAsync(25_000);
  expect((await send(`/connections/${id}/events`)).status).toBe(404);
  expect((await send('/sessions/events?latest=true')).status).toBe(200);
});

test('names the option that is wrong', () => {
  expect(() => host({ admit: true })).toThrow('admit must be a function');
  expect(() => host({ limits: { subscriptions: 0 } })).toThrow('limits.subscriptions must be a whole number');
  expect(() => host({ limits: { streams: 1 } })).toThrow('The limits are connections, subscriptions.');
  expect(() => createClient({ baseUrl: '', maxStreams: -1 })).toThrow('maxStreams must be a whole number');
});
