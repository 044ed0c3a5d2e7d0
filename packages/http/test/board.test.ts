import { prompt, reply } from '@turntail/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listEvents } from '../src/updates.ts';
import { host, until, watch } from './host.ts';

const titled = (...titles) => ({ status: 'live', sessions: titles.map((title) => ({ title })) });

test("a client's list is filtered and lengthened by the server", async () => {
  const { write, client } = host();
  for (const title of ['Cart total', 'Menu', 'Cart badge', 'Footer']) write([prompt(title)]);
  const list = client.sessionList({ latest: true, limit: 1 });
  const reaches = watch(list);
  await reaches({ sessions: [{ title: 'Footer', latest: { activity: 'working' } }], hasMore: true });
  list.setFilter({ match: 'cart' });
  expect(list.getSnapshot()).toMatchObject({ status: 'synchronizing', sessions: [{ title: 'Footer' }] });
  await reaches(titled('Cart badge'));
  await list.older();
  await reaches({ ...titled('Cart badge', 'Cart total'), hasMore: false });
  list.setFilter({ match: '' });
  await reaches(titled('Footer'));
});

test('a live list may be longer than a page of a listing', async () => {
  const { write, listen, send } = host();
  write([prompt('One')]);
  expect((await listen('/sessions/events?limit=5000')).updates).toMatchObject([{ sessions: [{ title: 'One' }] }]);
  expect((await send('/sessions?limit=5000')).status).toBe(400);
});

test('a hidden page is told of events, and of none for a refused session', async () => {
  vi.stubGlobal('document', Object.assign(new EventTarget(), { hidden: true }));
  onTestFinished(() => void vi.unstubAllGlobals());
  const { write, client } = host({ authorize: (_request, { cwd }) => cwd !== '/secret' });
  const [secret, open] = [write([prompt('Secret')], '/secret'), write([prompt('Open')])];
  const list = client.sessionList({ latest: true });
  const reaches = watch(list);
  await reaches({ status: 'paused' });
  const heard = [];
  const stop = list.onEvent((event) => heard.push(event));
  await reaches(titled('Open'));
  for (let turn = 0; turn < 40; turn++) secret.add(reply('Done'), prompt('More'));
  open.add(reply('Done'));
  await until(() => expect(heard).toEqual([{ provider: 'pi', id: open.id, kind: 'finished' }]));
  stop();
  await reaches({ status: 'paused' });
});

test('an update that names a session which has since been refused keeps the events of the others', async () => {
  const [a, b] = ['a', 'b'].map((id) => ({ provider: 'pi', id, updatedAt: id }));
  const page = { hasMore: false, problems: [] };
  const events = [a, b].map(({ provider, id }) => ({ provider, id, kind: 'finished' }));
  const updates = [
    { type: 'reset', sessions: [], ...page },
    { type: 'change', added: [a, b], updated: [], removed: [], events, ...page },
  ];
  const sent = [];
  for await (const { data } of listEvents(updates, { allows: ({ id }) => id === 'a', problems: () => [] }))
    sent.push(data);
  expect(sent.slice(1)).toMatchObject([
    { type: 'reset', sessions: [a] },
    { type: 'change', added: [], events: [events[0]] },
  ]);
});
