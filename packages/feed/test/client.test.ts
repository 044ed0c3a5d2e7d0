import { readdirSync, readFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { HistoryError } from '@turntail/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createStore } from '../src/client/index.ts';
import { feedOnFakeClock, pass } from './rig.ts';
import { answered, said, table } from './table.ts';

async function listening(rows, options?, limit = 3) {
  const feed = feedOnFakeClock();
  const connect = vi.fn((given) => feed.subscribe(rows.reader, 's', { ...given, limit }));
  const store = createStore(connect, options);
  const { subscribe, getSnapshot } = store;
  const statuses = [getSnapshot().status];
  const stop = subscribe(() => statuses.at(-1) === getSnapshot().status || statuses.push(getSnapshot().status));
  await pass(0);
  return { ...store, connect, statuses, stop, ids: () => getSnapshot().entries.map(({ id }) => id) };
}

test('imports nothing from Node', () => {
  const folders = ['client', 'protocol'].map((name) => new URL(`../src/${name}/`, import.meta.url));
  const code = folders.flatMap((folder) =>
    readdirSync(folder).map((name) => readFileSync(new URL(name, folder), 'utf8')),
  );
  const imported = code.join().match(/(?<=from ')[^']+/g);
  expect(new Set(imported.filter((name) => !/^(\.|@turntail\/core(\/(provider|internal))?$)/.test(name)))).toEqual(
    new Set(),
  );
});

test('keeps its snapshot while nothing changes, and untouched entries through changes and resets', async () => {
  const rows = table(3);
  const { getSnapshot } = await listening(rows);
  const before = getSnapshot();
  await pass(1000);
  expect(getSnapshot()).toBe(before);
  for (const [at, entry] of [
    [15, said('between')],
    [30, undefined],
  ]) {
    rows.put(at, entry);
    await pass();
    expect(getSnapshot()).not.toBe(before);
    expect(getSnapshot().entries.find(({ id }) => id === 'e2')).toBe(before.entries[1]);
  }
});

test('prepends one page for calls of older that overlap', async () => {
  const { older, getSnapshot, ids } = await listening(table(7));
  const both = Promise.all([older(), older()]);
  expect(getSnapshot().isLoadingOlder).toBe(true);
  await both;
  await pass(0);
  expect([ids().length, getSnapshot()]).toMatchObject([6, { hasMore: true, isLoadingOlder: false }]);
});

test('resumes after a pause with what it held, and disconnects with its last listener', async () => {
  const rows = table(5);
  const { pause, resume, older, ids, statuses, stop } = await listening(rows);
  await older();
  await pass(0);
  pause();
  resume();
  await pass(0);
  pause();
  rows.add(said('missed'));
  resume();
  await pass(0);
  expect(ids()).toEqual(['e1', 'e2', 'e3', 'e4', 'e5', 'missed']);
  const cycle = ['paused', 'synchronizing', 'recorded'];
  expect(statuses).toEqual(['synchronizing', 'recorded', ...cycle, ...cycle]);
  stop();
  expect(vi.getTimerCount()).toBe(0);
});

test('connects again after a loss, waiting longer each time', async () => {
  const { connect, getSnapshot } = await listening(table(1));
  connect.mockRejectedValueOnce(new Error('Offline'));
  connect.mock.results[0].value.close();
  await pass(0);
  await pass(1499);
  expect(getSnapshot()).toMatchObject({
    status: 'disconnected',
    entries: [{ id: 'e1' }],
    error: { message: 'Offline' },
  });
  await pass(1);
  expect([getSnapshot().status, getSnapshot().error, connect.mock.calls.length]).toEqual(['recorded', undefined, 3]);
});

test('holds nothing of a session that is unavailable', async () => {
  const rows = table(1);
  const { getSnapshot } = await listening(rows);
  rows.fault = new HistoryError('not_found', 'Gone.');
  await pass();
  expect(getSnapshot()).toMatchObject({ status: 'disconnected', entries: [], error: { code: 'not_found' } });
});

test.each([{ entries: 4 }, { bytes: 160, provisionalBytes: 1 }])('drops its oldest entries past %j', async (limits) => {
  const { older, ids, getSnapshot } = await listening(table(9), { limits });
  await older();
  await pass(0);
  expect([ids(), getSnapshot()]).toMatchObject([['e6', 'e7', 'e8', 'e9'], { isFull: true, hasMore: true }]);
  await expect(older()).rejects.toMatchObject({ code: 'limit_reached' });
});

test('is incomplete while it has no room for a provisional entry', async () => {
  const rows = table(1);
  const { ids, statuses } = await listening(rows);
  const places = Array.from({ length: 17 }, (_, index) => 20 + index);
  for (const at of places) rows.put(at, { ...answered(`p${at}`), provisional: true });
  await pass();
  expect([ids().length, ids().slice(0, 2)]).toEqual([17, ['e1', 'p21']]);
  for (const at of places) rows.put(at, undefined);
  await pass();
  expect(statuses).toEqual(['synchronizing', 'recorded', 'incomplete', 'recorded']);
});

test('adds up the diagnostics of its pages, until a reset', async () => {
  const updates = new PassThrough({ objectMode: true });
  const { subscribe, getSnapshot } = createStore(() => updates);
  onTestFinished(subscribe(() => {}));
  const after = async (type, counts) => {
    const diagnostics = Object.entries(counts).map(([code, count]) => ({ code, count }));
    updates.write({ type, revision: 'r', page: { entries: [], diagnostics } });
    await setImmediate();
    return Object.fromEntries(getSnapshot().diagnostics.map(({ code, count }) => [code, count]));
  };
  expect(await after('reset', { torn: 1 })).toEqual({ torn: 1 });
  expect(await after('prepend', { torn: 2, large: 1 })).toEqual({ torn: 3, large: 1 });
  expect(await after('reset', {})).toEqual({});
});

test('refuses a limit that is no positive number', () => {
  expect(() => createStore(vi.fn(), { limits: { entries: Number.NaN } })).toThrow(/entries must be a positive number/);
});
