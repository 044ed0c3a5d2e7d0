import { expect, test } from 'vitest';
import { feedOnFakeClock, pass, readAll, viewing } from './rig.ts';
import { answered, CALL, said, table } from './table.ts';

const ids = (entries) => entries.map(({ id }) => id);

test('sends an edit as a replacement, and reads no further than the edit', async () => {
  const store = table(50);
  const viewer = await viewing(feedOnFakeClock(), store.reader, 's');
  store.put(480, said('e48', 'edited'));
  store.work.rows = 0;
  await pass();
  expect(viewer.updates[1]).toMatchObject({ remove: [], append: [], replace: [{ id: 'e48', text: 'edited' }] });
  expect(store.work.rows).toBe(3);
});

test('sends an entry that appears in the middle as its successors removed and appended again', async () => {
  const store = table(4);
  const viewer = await viewing(feedOnFakeClock(), store.reader, 's');
  store.put(25, said('between'));
  await pass();
  expect(viewer.updates[1].remove).toEqual(['e3', 'e4']);
  expect(ids(viewer.entries)).toEqual(['e1', 'e2', 'between', 'e3', 'e4']);
});

test('shows and hides an entry in a view as it is edited', async () => {
  const store = table(2);
  store.put(15, answered('a', ''));
  const viewer = await viewing(feedOnFakeClock(), store.reader, 's', { view: 'conversation' });
  store.put(15, answered('a', 'Hello'));
  await pass();
  expect(ids(viewer.entries)).toEqual(['e1', 'a', 'e2']);
  store.put(15, answered('a', 'Hello', [CALL]));
  await pass();
  expect(ids(viewer.entries)).toEqual(['e1', 'e2']);
  expect(viewer.story).toEqual(['reset opened', 'change', 'change']);
});

test('lowers the floor with each older page, and sends the edits above it', async () => {
  const store = table(30);
  const viewer = await viewing(feedOnFakeClock(), store.reader, 's', { limit: 5 });
  await pass();
  expect(store.floors.at(-1)).toBe(260);
  store.put(220, said('e22', 'before loading'));
  await viewer.subscription.older();
  store.put(210, said('e21', 'after loading'));
  await pass();
  expect(store.floors.at(-1)).toBe(210);
  expect(viewer.texts.slice(0, 2)).toEqual(['after loading', 'before loading']);
});

test('finds a floor for a page that ends between two positions', async () => {
  const store = table(3, { sparse: true });
  for (const id of ['a', 'b', 'c']) store.add(answered(id));
  await viewing(feedOnFakeClock(), store.reader, 's', { limit: 2 });
  await pass();
  expect(store.floors.at(-1)).toBe(30);
});

test('resets when a held entry is deleted, or the plan changes, and sends a new title as a change', async () => {
  const store = table(3);
  const viewer = await viewing(feedOnFakeClock(), store.reader, 's');
  for (const change of [{ title: 'Named' }, { plan: [{ text: 'Step', status: 'active' }] }]) {
    Object.assign(store, change).touch();
    await pass();
  }
  store.put(20, undefined);
  await pass();
  expect(viewer.story).toEqual(['reset opened', 'change', 'reset plan', 'reset branch']);
  expect(viewer.updates[1].session.title).toBe('Named');
});

test('shares the budget of entries among all viewers of a source', async () => {
  const store = table(40);
  const feed = feedOnFakeClock({ limits: { entries: 25 } });
  const [full, same] = [
    await viewing(feed, store.reader, 's', { limit: 10 }),
    await viewing(feed, store.reader, 's', { limit: 10 }),
  ];
  const other = await viewing(feed, store.reader, 's', { limit: 10, view: 'conversation' });
  for (const { subscription } of [full, same]) await subscription.older();
  await pass(0);
  expect([full.entries.length, same.entries.length]).toEqual([15, 15]);
  await expect(other.subscription.older()).rejects.toMatchObject({ code: 'limit_reached' });

  store.add(said('one too many'));
  await pass();
  expect([full.story.at(-1), other.story.at(-1)]).toEqual(['reset overflow', 'change']);
});

test('repeats no entry when a row is written between a check and the page of a new viewer', async () => {
  const store = table(3);
  const feed = feedOnFakeClock();
  const early = await viewing(feed, store.reader, 's');
  store.onWalk = () => {
    store.onWalk = undefined;
    store.add(said('sudden'));
  };
  const late = await viewing(feed, store.reader, 's');
  await pass();
  const cold = await readAll(store.reader, 's');
  expect([early.entries, late.entries]).toEqual([cold, cold]);
});

test('attaches to a running agent once, and swaps its provisional entries for the stored ones', async () => {
  const store = table(1);
  const attachments = [];
  let state = 'live';
  const { source } = store.reader;
  const attach = async (wake, signal) => void attachments.push({ wake, signal });
  const open = async (ref) =>
    Object.create(await source.open(ref), { attach: { value: attach }, state: { get: () => state } });
  const viewer = await viewing(feedOnFakeClock(), { ...store.reader, source: { ...source, open } }, 's');
  const [{ wake, signal }] = attachments;

  store.put(20, { ...answered('streamed'), provisional: true });
  wake();
  await pass(0);
  store.put(20, answered('stored'));
  await pass();
  state = 'recorded';
  await pass();
  store.put(20, undefined);
  await pass();
  expect(viewer.updates).toMatchObject([
    { type: 'reset', state: 'live' },
    { append: [{ id: 'streamed', provisional: true }] },
    { remove: ['streamed'], append: [{ id: 'stored' }] },
    { state: 'recorded' },
    { reason: 'branch' },
  ]);
  expect([attachments.length, signal.aborted]).toEqual([1, false]);
  viewer.subscription.close();
  expect(signal.aborted).toBe(true);
});
