import fc from 'fast-check';
import { expect, test } from 'vitest';
import { called, memoryStore, numbered } from './memory-store.ts';

const options = { shortcuts: true, provider: { planMarkers: ['Todo'] } };
const setPlan = (id, text, more) => called(id, { name: 'Todo', plan: [{ text, status: 'active' }], ...more });
const changeTask = (id, taskChange) => called(id, { name: 'Todo', taskChange });
const planOf = async (reader, view) => (await reader.page('s', { limit: 1, view })).plan;

test('finds a distant plan in both views without reading the entries between, and then remembers it', async () => {
  const { reader, store } = memoryStore([setPlan('a', 'Old'), setPlan('b', 'New'), ...numbered(5000)], options);
  expect(await planOf(reader)).toEqual([{ text: 'New', status: 'active' }]);
  expect(store.read).toBeLessThan(10);
  // A sift that is no longer needed would fail on this.
  store.entries[100] = { toJSON: () => expect.unreachable() };
  expect(await planOf(reader, 'conversation')).toEqual([{ text: 'New', status: 'active' }]);
});

test('looks no further back than planBytes', async () => {
  const entries = [setPlan('a', 'Old'), ...numbered(500)];
  const planWithin = (planBytes, shortcuts) =>
    planOf(memoryStore(entries, { ...options, shortcuts, bounds: { planBytes } }).reader);
  for (const shortcuts of [true, false]) {
    expect(await planWithin(51_000, shortcuts)).toHaveLength(1);
    expect(await planWithin(40_000, shortcuts)).toBeUndefined();
  }
});

test('ignores a plan whose call failed, and forgets one that was rewritten away', async () => {
  const { reader, store } = memoryStore(
    [setPlan('a', 'Old'), setPlan('b', 'Bad', { status: 'error' }), ...numbered(3)],
    options,
  );
  expect(await planOf(reader)).toMatchObject([{ text: 'Old' }]);
  store.entries[0] = setPlan('a', 'Other');
  store.generation++;
  expect(await planOf(reader)).toMatchObject([{ text: 'Other' }]);
});

test('folds changes to single tasks into a plan, and starts a new one when all were done', async () => {
  const { reader, store } = memoryStore(
    [
      changeTask('a', { op: 'first', task: '1', text: 'Build' }),
      changeTask('b', { op: 'add', task: '2', text: 'Lint' }),
      changeTask('c', { op: 'add', task: '3', text: 'Test' }),
      changeTask('d', { op: 'delete', task: '2' }),
      changeTask('e', { op: 'update', task: '1', status: 'done' }),
    ],
    options,
  );
  expect(await planOf(reader)).toEqual([
    { text: 'Build', status: 'done' },
    { text: 'Test', status: 'pending' },
  ]);
  store.entries.push(
    changeTask('f', { op: 'update', task: '3', status: 'done' }),
    changeTask('g', { op: 'add', task: '4', text: 'Ship' }),
  );
  expect(await planOf(reader)).toEqual([{ text: 'Ship', status: 'pending' }]);
});

test('gives the same plan from memory as a new reader does', () => {
  const task = fc.record({
    op: fc.constantFrom('first', 'add', 'add', 'update', 'update', 'delete'),
    task: fc.constantFrom('1', '2', '3'),
    text: fc.string({ maxLength: 2 }),
    status: fc.constantFrom('done', 'active', undefined),
  });
  return fc.assert(
    fc.asyncProperty(
      fc.array(fc.array(fc.option(task), { maxLength: 4 })),
      fc.integer({ min: 1, max: 3 }),
      async (batches, stride) => {
        const { reader, store } = memoryStore([], { ...options, stride });
        for (const batch of batches) {
          for (const change of batch)
            store.entries.push(
              change ? changeTask(`e${store.entries.length}`, change) : called(`e${store.entries.length}`),
            );
          expect(await planOf(reader)).toEqual(
            await planOf(memoryStore(store.entries, { provider: options.provider }).reader),
          );
        }
      },
    ),
  );
});

test('shows a plan that is offered for approval as a question of the conversation view', async () => {
  const offer = { name: 'ExitPlanMode', kind: 'plan', proposal: true, title: '# Plan\n1. Build', status: 'pending' };
  const { reader } = memoryStore([called('a', { kind: 'read' }, offer)]);
  expect((await reader.page('s', { view: 'conversation' })).entries[0].tools).toMatchObject([
    { kind: 'question', proposal: true, status: 'pending', questions: [{ question: '# Plan\n1. Build', options: [] }] },
  ]);
});
