import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { idsOf, memoryStore, numbered, said } from './memory-store.ts';

async function olderThan(reader, page, limit) {
  const entries = [...page.entries];
  for (let { cursor } = page; cursor; ) {
    const older = await reader.page('s', { cursor, limit });
    entries.unshift(...older.entries);
    cursor = older.cursor;
  }
  return idsOf(entries);
}

test('pages join up to the whole session, wherever the provider yields positions', () =>
  fc.assert(
    fc.asyncProperty(
      fc.nat(30),
      fc.integer({ min: 1, max: 9 }),
      fc.integer({ min: 1, max: 40 }),
      async (count, limit, stride) => {
        const { reader, store } = memoryStore(numbered(count), { stride });
        expect(await olderThan(reader, await reader.page('s', { limit }), limit)).toEqual(idsOf(store.entries));
      },
    ),
  ));

test('reads one entry past a page, however long the session', async () => {
  const { reader, store } = memoryStore(numbered(10_000));
  const { cursor } = await reader.page('s', { limit: 5 });
  expect(store.read).toBe(6);
  await reader.page('s', { cursor, limit: 5 });
  // One more shows that the newest entry is still there.
  expect(store.read).toBe(6 + 1 + 6);
});

test('ends a page at scanBytes, with a cursor that goes on', async () => {
  const { reader, store } = memoryStore(numbered(20), { bounds: { scanBytes: 250 } });
  const page = await reader.page('s');
  expect([page.entries.length, page.hasMore]).toEqual([3, true]);
  expect(await olderThan(reader, page)).toEqual(idsOf(store.entries));
});

describe('a cursor', () => {
  async function opened() {
    const { reader, store } = memoryStore(numbered(8));
    const { cursor } = await reader.page('s', { limit: 3 });
    return { store, next: async () => idsOf((await reader.page('s', { cursor, limit: 2 })).entries) };
  }

  test('outlives an append', async () => {
    const { store, next } = await opened();
    store.entries.push(said('new'));
    expect(await next()).toEqual(['e3', 'e4']);
  });

  test('finds its entry by id after a rewrite that moves every position', async () => {
    const { store, next } = await opened();
    store.entries.unshift(said('x'), said('y'));
    store.generation++;
    expect(await next()).toEqual(['e3', 'e4']);
  });

  test.for([
    ['its newest entry is undone', 7],
    ['its last entry is rewritten away', 5],
  ])('is stale once %s', async ([, index]) => {
    const { store, next } = await opened();
    store.entries.splice(index, 1);
    store.generation++;
    await expect(next()).rejects.toMatchObject({ code: 'cursor_stale' });
  });
});

describe('a walk with a sieve', () => {
  const sieve = (bytes) => ['e17', 'e62', 'e63'].includes(String(bytes));

  test('reads the newest entry and those that may match, and no others', async () => {
    const { reader, store } = memoryStore(numbered(100), { shortcuts: true });
    const walk = (await reader.source.open('s')).walk({ sieve });
    const met = [];
    for await (const step of walk) if (step.id) met.push(step.id);
    expect([met, store.read, walk.leaps]).toEqual([['e99', 'e63', 'e62', 'e17'], 4, 2]);
  });

  test('meets the same entries when it is stopped and resumed at every second position', async () => {
    const session = await memoryStore(numbered(100), { shortcuts: true }).reader.source.open('s');
    const met = [];
    let from;
    for (let isOver = false; !isOver; ) {
      const walk = session.walk({ sieve, from });
      let positions = 0;
      for await (const step of walk) {
        if (step.id) met.push(step.id);
        else if (++positions === 2) break;
      }
      from = walk.bookmark();
      isOver = positions < 2;
    }
    expect(met).toEqual(['e99', 'e63', 'e62', 'e17']);
  });
});

test('opens a page around an entry, and says that an unknown one is missing', async () => {
  const { reader } = memoryStore(numbered(20));
  const around = await reader.page('s', { around: 'e10', limit: 4 });
  expect(idsOf(around.entries)).toEqual(['e8', 'e9', 'e10', 'e11']);
  expect(idsOf((await reader.page('s', { cursor: around.newer, limit: 2 })).entries)).toEqual(['e12', 'e13']);
  await expect(reader.page('s', { around: 'e20' })).rejects.toMatchObject({ code: 'not_found' });
});

test.for(['oldest', 'newest'])('gives every entry once in %s order, across stretches', async (order) => {
  const { reader, store } = memoryStore(numbered(1234), { stride: 7 });
  const ids = [];
  for await (const { id } of reader.entries('s', { order })) ids.push(id);
  expect(order === 'oldest' ? ids : ids.reverse()).toEqual(idsOf(store.entries));
});
