import { defineReader } from '@turntail/core/provider';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { calendarOf, isoOf } from '../src/calendar.ts';
import { spend } from '../src/index.ts';

const AT = Date.UTC(2026, 0, 10);

/** A reader of sessions that are given as they are described, each with its `requests` or its `entries`. */
function readerOf(...sessions) {
  const described = sessions.map((session, index) => ({ createdAt: AT + index, updatedAt: AT * 2, ...session }));
  const open = ({ requests, entries = [], ...description }) => ({
    id: description.id,
    paths: [],
    describe: () => description,
    seal: () => '',
    refresh: () => undefined,
    async *walk() {
      yield* entries;
    },
    spend:
      requests &&
      async function* () {
        yield* requests;
      },
  });
  return defineReader({
    id: 'toy',
    name: 'Toy',
    roots: () => [],
    connect: () => ({
      list: () => described.map((each) => ({ key: each.id, updatedAt: each.updatedAt, describe: () => each })),
      open: async ({ id }) => described.filter((each) => each.id === id).map(open)[0],
    }),
  })();
}

const request = (key, output, more = {}) => ({ key, at: AT, model: 'm', usage: { output }, ...more });
const outputs = ({ rows }, label) => Object.fromEntries(rows.map((row) => [row[label], row.usage.output]));

test('counts a record that is repeated or grows once, and leaves unknown counts out', async () => {
  const reader = readerOf({ id: 'a', requests: [request('x', 1), request('x', 9), request('x', 4), { key: 'y' }] });
  expect(await spend(reader)).toEqual({
    total: { requests: 2, usage: { output: 9 }, unpriced: 2, uncounted: 1 },
    rows: [],
    problems: [],
    caveats: [{ provider: 'toy', code: 'no_counts', message: expect.stringContaining('Toy') }],
    diagnostics: [],
  });
});

test('gives a copy to the session that made it, also when that one is not asked about', async () => {
  const reader = readerOf(
    { id: 'marked', cwd: '/b', requests: [request('x', 1, { copiedFrom: 'source' }), request('own', 20)] },
    { id: 'source', cwd: '/a', requests: [request('x', 1)] },
    { id: 'unmarked', cwd: '/c', requests: [request('x', 1), request('own too', 300)] },
    { id: 'orphan', cwd: '/d', requests: [request('z', 4000, { copiedFrom: 'deleted' })] },
  );
  const shares = { marked: 20, source: 1, unmarked: 300, orphan: 4000 };
  expect(outputs(await spend(reader, { by: ['session'] }), 'session')).toEqual(shares);
  for (const [session, output] of Object.entries(shares)) {
    expect((await spend(reader, { session })).total.usage).toEqual({ output });
    expect((await spend(reader, { filter: ({ id }) => id === session })).total.usage).toEqual({ output });
  }
  expect((await spend(reader, { cwd: '/c' })).total.usage).toEqual({ output: 300 });
});

test("puts subagents of any depth in their session's row", async () => {
  const reader = readerOf(
    { id: 'top', requests: [request('a', 1)] },
    { id: 'child', parent: 'top', requests: [request('b', 20)] },
    { id: 'grandchild', parent: 'child', requests: [request('c', 300)] },
    { id: 'stray', parent: 'gone', requests: [request('d', 4000)] },
    { id: 'loop', parent: 'loop', requests: [request('e', 50_000)] },
  );
  expect(outputs(await spend(reader, { by: ['session'] }), 'session')).toEqual({ top: 321, stray: 4000, loop: 50_000 });
  expect(outputs(await spend(reader, { by: ['session'], session: 'child' }), 'session')).toEqual({ child: 320 });
});

test('takes a recorded cost first, and prices the rest once for each function', async () => {
  const usage = { input: 5e9, cacheWrite: 3, cacheWrite1h: 2 };
  const requests = [request('a', 1, { usd: 0.5 }), request('b', 1, { usage }), request('c', 1, { model: 'new' })];
  const reader = readerOf({ id: 'a', requests });
  const price = vi.fn(({ model }) => (model === 'm' ? 2 : undefined));
  for (const _ of [1, 2]) {
    expect((await spend(reader, { price })).total).toMatchObject({ recordedUsd: 0.5, estimatedUsd: 2, unpriced: 1 });
  }
  expect(price.mock.calls).toEqual([
    [{ provider: 'toy', model: 'm', at: '2026-01-10T00:00:00.000Z', usage }],
    [expect.objectContaining({ model: 'new' })],
  ]);
  expect((await spend(reader, { price: () => 7 })).total.estimatedUsd).toBe(14);
  await expect(spend(reader, { price: () => Number.NaN })).rejects.toThrow(/price must return a number/);
});

test('prices nothing again for other rows, another time zone or a period that cuts no session', async () => {
  const reader = readerOf({ id: 'a', requests: [request('a', 1), request('b', 1, { at: AT + 3_600_000 })] });
  const price = vi.fn(() => 1);
  for (const options of [{}, { by: ['day'], timeZone: 'Asia/Kathmandu' }, { by: ['model'], from: '2026-01-01' }]) {
    expect((await spend(reader, { ...options, price })).total.estimatedUsd).toBe(2);
  }
  expect(price).toHaveBeenCalledTimes(2);
});

test('answers any series of calls as a new reader would', () => {
  const minute = fc.nat(90).map((count) => AT + count * 60_000);
  const requests = fc.array(
    fc.record({ key: fc.nat(8).map(String), at: minute, model: fc.constantFrom('m', 'n'), output: fc.nat(3) }),
  );
  const prices = [undefined, ({ usage }) => usage.output, ({ model }) => (model === 'm' ? 1 : undefined)];
  const call = fc.record({
    times: fc.uniqueArray(minute, { minLength: 2, maxLength: 2 }),
    price: fc.constantFrom(...prices),
    withBackup: fc.boolean(),
  });
  const readersOf = (stores) =>
    stores.map((sessions, store) =>
      readerOf(
        ...sessions.map((each, index) => ({
          id: `${store} ${index}`,
          requests: each.map(({ key, output, ...more }) => request(key, output, more)),
        })),
      ),
    );
  const stores = fc.array(fc.array(requests, { maxLength: 3 }), { minLength: 2, maxLength: 2 });
  return fc.assert(
    fc.asyncProperty(stores, fc.array(call, { minLength: 4 }), async (given, calls) => {
      const kept = readersOf(given);
      for (const { times, price, withBackup } of calls) {
        const [from, to] = times.sort().map((time) => new Date(time).toISOString());
        const ask = (readers) =>
          spend(readers.slice(withBackup ? 0 : 1), { by: ['session', 'model'], from, to, price });
        expect(await ask(kept)).toEqual(await ask(readersOf(given)));
      }
    }),
  );
});

test.each(['Europe/Berlin', 'Asia/Kathmandu', 'America/St_Johns'])('has the days of a system that is in %s', (zone) => {
  vi.stubEnv('TZ', zone);
  onTestFinished(() => void vi.unstubAllEnvs());
  const [system, named] = [calendarOf(undefined), calendarOf(zone)];
  const times = Array.from({ length: 365 * 96 }, (_, quarter) => AT + quarter * 900_000);
  expect(times.filter((time) => system(time) !== named(time))).toEqual([]);
});

test('follows a time zone across a change of the clock', async () => {
  // Berlin's 29 March has 23 hours.
  const times = ['28T22:59:59', '28T23:00:00', '29T21:59:59', '29T22:00:00'].map((time) => `2026-03-${time}Z`);
  const reader = readerOf({ id: 'a', requests: times.map((at, index) => request(at, 10 ** index, { at })) });
  const ask = async (options) =>
    outputs(await spend(reader, { by: ['day'], timeZone: 'Europe/Berlin', ...options }), 'day');
  expect(await ask({})).toEqual({ '2026-03-28': 1, '2026-03-29': 110, '2026-03-30': 1000 });
  expect(await ask({ from: '2026-03-29', to: '2026-03-29' })).toEqual({ '2026-03-29': 110 });
  expect(await ask({ from: times[1], to: times[2] })).toEqual({ '2026-03-29': 10 });
});

test.each([
  'America/Santiago',
  'Australia/Lord_Howe',
  'Asia/Kathmandu',
  'Pacific/Kiritimati',
  'America/St_Johns',
  'UTC',
])('names the days of %s, and writes times, as the platform does', (timeZone) => {
  const [calendar, format] = [calendarOf(timeZone), new Intl.DateTimeFormat('sv', { timeZone })];
  const holds = (time) => calendar(time) === format.format(time) && isoOf(time) === new Date(time).toISOString();
  fc.assert(fc.property(fc.integer({ min: Date.UTC(2024, 0), max: Date.UTC(2027, 0) }), holds), {
    seed: 1,
    numRuns: 500,
  });
  // Santiago changes its clocks at midnight.
  for (let time = Date.UTC(2026, 3, 4); time < Date.UTC(2026, 3, 6); time += 300_000) expect(holds(time)).toBe(true);
});

test('falls back on the entries of a reader with no billed requests, from this release or an older one, and says so', async () => {
  const entry = { id: '1', role: 'assistant', timestamp: '2026-01-10T00:00:00.000Z', text: 'hi', tools: [] };
  const reader = readerOf(
    { id: 'a', entries: [{ ...entry, usage: { output: 5 } }] },
    { id: 'fork', entries: [{ ...entry, usage: { output: 5 } }] },
    { id: 'sum', entries: [entry], usage: { output: 70 } },
  );
  for (const each of [reader, { ...reader, source: { ...reader.source, accounts: undefined } }]) {
    const spending = await spend(each, { by: ['session'] });
    expect(outputs(spending, 'session')).toEqual({ a: 5, sum: 70 });
    expect(spending.caveats.map(({ code }) => code).sort()).toEqual(['from_entries', 'totals']);
  }
});

test('reports progress, and an abort spoils no other call', async () => {
  const reader = readerOf(...['a', 'b', 'c'].map((id) => ({ id, requests: [request(id, 1)] })));
  const stop = new AbortController();
  const onProgress = vi.fn();
  const aborted = spend(reader, { signal: stop.signal, onProgress: () => stop.abort() });
  const other = spend(reader, { onProgress });
  await expect(aborted).rejects.toMatchObject({ name: 'AbortError' });
  expect((await other).total.requests).toBe(3);
  expect(onProgress.mock.calls.flat()).toEqual([1, 2, 3].map((sessions) => ({ sessions, total: 3 })));
});

test.each([
  [{ by: ['week'] }, /not by "week"/],
  [{ by: 'day' }, /must be an array/],
  [{ timeZone: 'Mars/Olympus' }, /no time zone called "Mars\/Olympus"/],
  [{ from: '2026-02-30' }, /start must be a date/],
  [{ to: '2026-03-01T09:00' }, /end must be a date/],
  [{ from: 20260301 }, /start must be a date/],
  [{ from: '2026-03-02', to: '2026-03-01' }, /ends before it starts/],
  [{ price: 3 }, /price must be a function/],
])('refuses %j', async (options, message) => {
  await expect(spend(readerOf(), options)).rejects.toMatchObject({
    code: 'invalid_argument',
    message: expect.stringMatching(message),
  });
});
