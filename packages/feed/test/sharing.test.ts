import { createHook } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { HistoryError } from '@turntail/core';
import { describe, expect, test, vi } from 'vitest';
import { createFeed } from '../src/index.ts';
import { feedOnFakeClock, PI, pass, plainTurns, stage, view, viewing } from './rig.ts';
import { said, table } from './table.ts';

async function addEach(store, count, text?) {
  for (let index = 0; index < count; index++) {
    store.add(said(`n${store.rows.size}`, text));
    await pass();
  }
}

test('opens a session once and walks it once for all its viewers, in either view', async () => {
  const [store, feed] = [table(3), feedOnFakeClock()];
  const views = ['full', 'conversation', 'full', 'conversation'];
  const viewers = views.map((name) => view(feed.subscribe(store.reader, 's', { view: name })));
  await pass(0);
  expect(store.work).toMatchObject({ opens: 1, walks: 2 });
  await addEach(store, 1);
  expect(store.work).toMatchObject({ opens: 1, walks: 3 });
  for (const viewer of viewers) expect(viewer.texts).toEqual(['e1', 'e2', 'e3', 'n3']);
});

test('refuses a 65th source and a 9th viewer until one leaves', () => {
  const [{ reader }, feed] = [table(), feedOnFakeClock()];
  const refusal = expect.objectContaining({ code: 'limit_reached' });
  const [, second] = Array.from({ length: 64 }, (_, index) => feed.subscribe(reader, `s${index}`));
  expect(() => feed.subscribe(reader, 'more')).toThrow(refusal);
  expect(() => feed.sessions(reader)).toThrow(refusal);
  for (let count = 1; count < 8; count++) feed.subscribe(reader, 's0');
  expect(() => feed.subscribe(reader, 's0')).toThrow(refusal);
  second.close();
  feed.subscribe(reader, 'more');
});

test('holds 1,000 sources when asked to', async () => {
  const [store, feed] = [table(1), feedOnFakeClock({ limits: { sources: 1000 } })];
  const viewers = Array.from({ length: 1000 }, (_, index) => view(feed.subscribe(store.reader, `s${index}`)));
  await pass(0);
  await addEach(store, 1);
  expect(new Set(viewers.map(({ story }) => story.join()))).toEqual(new Set(['reset opened,change']));
});

test('makes no promise for an idle file', async () => {
  const { id, reader } = stage(PI, plainTurns(1));
  await sleep(60);
  const viewer = await viewing(feedOnFakeClock(), reader(), id);
  await pass(4000);
  let made = 0;
  const hook = createHook({ init: () => void made++ }).enable();
  vi.advanceTimersByTime(10_000);
  hook.disable();
  expect([viewer.story, made]).toEqual([['reset opened'], 0]);
});

test.each([{ intervalMs: 0 }, { limits: { sources: 0 } }, { limits: { source: 1 } }, { fence: 'pane' }])(
  'refuses %j',
  (options) => {
    expect(() => createFeed(options)).toThrow(expect.objectContaining({ code: 'invalid_argument' }));
  },
);

describe('since', () => {
  test('sends only what was missed, and older goes on from what was held', async () => {
    const [store, feed] = [table(9), feedOnFakeClock()];
    const first = await viewing(feed, store.reader, 's', { limit: 3 });
    await first.subscription.older();
    await pass(0);
    first.subscription.close();
    expect(vi.getTimerCount()).toBe(0);
    store.add(said('missed'));

    const second = await viewing(feed, store.reader, 's', { limit: 3, since: first.revision });
    await second.subscription.older();
    await pass(0);
    expect(second.updates).toMatchObject([{ append: [{ id: 'missed' }] }, { type: 'prepend' }]);
    expect(second.texts).toEqual(['e1', 'e2', 'e3', 'missed']);
  });

  test.each([
    ['128 batches', 128, 'x', 'change'],
    ['129 batches', 129, 'x', 'reset gap'],
    ['more than 2 MiB', 36, 'x'.repeat(60_000), 'reset gap'],
  ])('after %s', async (_name, count, text, first) => {
    const [store, feed] = [table(1), feedOnFakeClock()];
    const { revision } = await viewing(feed, store.reader, 's');
    await addEach(store, count, text);
    expect((await viewing(feed, store.reader, 's', { since: revision })).story[0]).toBe(first);
  });

  test('gives a reset for a revision of another source, view or feed, or a forged one', async () => {
    const [{ reader }, feed] = [table(2), feedOnFakeClock({ limits: { viewers: 20 } })];
    const { revision } = await viewing(feed, reader, 's');
    const other = createFeed();
    const foreign = [
      await viewing(feed, reader, 'other'),
      await viewing(feed, reader, 's', { view: 'conversation' }),
      await viewing(other, reader, 's'),
    ];
    other.close();
    const forged = ['', 'nonsense', ...['5.0', '0.9', '0.-9'].map((end) => `${revision.slice(0, 36)}.${end}`)];
    for (const since of [...foreign.map((viewer) => viewer.revision), ...forged]) {
      expect((await viewing(feed, reader, 's', { since })).story).toEqual(['reset gap']);
    }
  });
});

test('drops the backlog of a slow viewer, and does not delay the others', async () => {
  const [store, feed] = [table(1), feedOnFakeClock({ limits: { replayBatches: 4 } })];
  const slow = feed.subscribe(store.reader, 's');
  const quick = await viewing(feed, store.reader, 's');
  await addEach(store, 20);
  expect(quick.updates).toHaveLength(21);
  const woken = view(slow);
  await pass(0);
  expect([woken.story, woken.entries]).toEqual([['reset overflow'], quick.entries]);
});

test('tries an unavailable source every 5 s, and reports an unchanged failure once', async () => {
  const [store, healthy, feed] = [table(1), table(1), feedOnFakeClock()];
  store.fault = new HistoryError('corrupt', 'Damaged.');
  const [viewer, other] = [await viewing(feed, store.reader, 's'), await viewing(feed, healthy.reader, 's')];
  await addEach(healthy, 1);
  await pass(11_000);
  expect(store.work.opens).toBe(3);
  expect((await viewing(feed, store.reader, 's')).story).toEqual(['unavailable corrupt']);
  store.fault = undefined;
  await pass(5000);
  expect([viewer.story, other.story]).toEqual([
    ['unavailable corrupt', 'reset recovered'],
    ['reset opened', 'change'],
  ]);
});

test("ends only its own viewers on a reader's fault", async () => {
  const [store, healthy, feed] = [table(1), table(1), feedOnFakeClock()];
  const [viewer, other] = [await viewing(feed, store.reader, 's'), await viewing(feed, healthy.reader, 's')];
  store.fault = new TypeError('A bug');
  await addEach(healthy, 1);
  expect([viewer.error, other.story]).toEqual([store.fault, ['reset opened', 'change']]);
});

test('releases its timer on closing, aborting and leaving a loop', async () => {
  const [{ reader }, feed, abort] = [table(1), feedOnFakeClock(), new AbortController()];
  for await (const _update of feed.subscribe(reader, 's')) break;
  expect(vi.getTimerCount()).toBe(0);
  const aborted = await viewing(feed, reader, 's', { signal: abort.signal });
  abort.abort('enough');
  await pass(0);
  expect([aborted.error, vi.getTimerCount()]).toEqual(['enough', 0]);
  await viewing(feed, reader, 's', { fence: () => new Promise(() => {}) });
  feed.close();
  await pass(0);
  expect(vi.getTimerCount()).toBe(0);
});

describe('a fence', () => {
  test('drops a read during which the owner changed', async () => {
    const store = table(1);
    let owner = 'first';
    const viewer = await viewing(feedOnFakeClock(), store.reader, 's', { fence: async () => owner });
    store.put(20, said('of the first owner'));
    store.onWalk = () => {
      if (owner === 'second') store.rows.delete(20);
      owner = 'second';
    };
    await pass();
    expect(viewer.story).toEqual(['reset opened', 'reset session']);
    expect(JSON.stringify(viewer.updates)).not.toContain('of the first owner');
  });

  test('takes back what a viewer has not taken, and refuses an old revision', async () => {
    let owner = 'first';
    const [store, feed] = [table(1), feedOnFakeClock({ fence: () => owner })];
    const slow = feed.subscribe(store.reader, 's');
    const { revision } = await viewing(feed, store.reader, 's');
    await addEach(store, 2);
    owner = 'second';
    await pass();
    const [woken, resumed] = [view(slow), await viewing(feed, store.reader, 's', { since: revision })];
    expect([woken.story, resumed.story]).toEqual([['reset session'], ['reset gap']]);
  });

  test.each([
    ['nothing', () => undefined],
    ['several', () => 'several'],
    ['an error', () => Promise.reject(new Error('secret'))],
    ['silence for 2 s', () => new Promise(() => {})],
  ])('makes the session ambiguous on %s, until it names an owner', async (_name, answer) => {
    let fence = () => 'owner';
    const viewer = await viewing(feedOnFakeClock(), table(1).reader, 's', { fence: () => fence() });
    fence = answer;
    await pass(2250);
    expect(viewer.story).toEqual(['reset opened', 'unavailable ambiguous']);
    expect(viewer.updates[1].message).not.toContain('secret');
    fence = () => 'owner';
    await pass(2250);
    expect(viewer.story.slice(2)).toEqual(['reset recovered']);
  });
});
