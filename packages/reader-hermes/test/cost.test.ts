import { follow, readAll } from '@turntail/testing';
import { SUMMARY } from '@turntail/writers/hermes';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hermes } from '../src/index.ts';
import { PLAN_REACH } from '../src/queries.ts';
import { gist, says, storeOf, user } from './hand-written.ts';

const numbered = (count, more?) =>
  Array.from({ length: count }, (_, index) => (index % 2 ? says : user)(`m${index}`, more));
const foreign = (count) => numbered(count, { session_id: 'other' });

/** Counts the ids, and the keys of rows, that are read from now on. */
function countReads() {
  const statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'));
  const { get } = statement;
  const counts = { ids: 0, keys: 0 };
  const spy = vi.spyOn(statement, 'get').mockImplementation(function (this: unknown, ...parameters) {
    const row = get.apply(this, parameters);
    if (row?.ids) counts.ids += JSON.parse(row.ids).length;
    if (row?.firstCall !== undefined) counts.keys++;
    return row;
  });
  onTestFinished(() => spy.mockRestore());
  return counts;
}

describe.each(['0.13', '0.18'] as const)('with no index by id, in %s', { timeout: 60_000 }, (layout) => {
  test('reads as many ids for the newest pages and a tick of a long session as of a short one', async () => {
    const counts = countReads();
    const read = [];
    for (const length of [2000, 20_000]) {
      const { reader, add } = storeOf([...numbered(length), ...foreign(700)], layout);
      counts.ids = 0;
      const { cursor } = await reader.page('s', { limit: 200 });
      await reader.page('s', { cursor, limit: 200 });
      const open = await reader.source.open('s');
      add([user('more')]);
      expect(await open.refresh({ floor: length - 400 })).toMatchObject({ type: 'edited' });
      read.push(counts.ids);
    }
    expect(read[1]).toBe(read[0]);
    expect(read[1]).toBeLessThan(PLAN_REACH + 500);
  });

  test.each([0, 300, 5000])('keeps the order of ids among runs of %i foreign rows, as time runs back', async (run) => {
    const own = numbered(1500).map((row, index) => ({ ...row, timestamp: 9000 - index }));
    const rows = [0, 500, 1000].flatMap((start) => [...own.slice(start, start + 500), ...foreign(run)]);
    const { home, reader } = storeOf(rows, layout);
    expect(gist(await readAll(reader, 's', { limit: 200 }))).toEqual(own.map(({ content }) => content));

    const { cursor } = await reader.page('s', { around: (await reader.page('s')).entries[0]?.id, limit: 1 });
    const another = hermes({ home });
    onTestFinished(() => another.close());
    expect(gist((await another.page('s', { cursor, limit: 1 })).entries)).toEqual(['m1419']);
  });

  test('follows a session across a flood of foreign rows', async () => {
    const { reader, add } = storeOf(numbered(2000), layout);
    const viewer = follow(reader, 's', { limit: 4 });
    await viewer.until(() => viewer.entries.length);
    add([...foreign(5000), user('more')]);
    await viewer.until(() => viewer.entries.length === 5);
    expect(viewer.updates.at(-1)).toMatchObject({ type: 'change', append: [{ text: 'more' }] });
  });
});

describe.each(['0.18', '0.20'] as const)('a compacted session in %s', { timeout: 60_000 }, (layout) => {
  const compacted = (length) => [...numbered(length, { active: 0, compacted: 1 }), user(SUMMARY), user('a'), says('b')];

  test('has its keys read once while it only grows', async () => {
    const { reader, add } = storeOf(compacted(1000), layout);
    const counts = countReads();
    await reader.page('s');
    await reader.page('s');
    add([user('more')]);
    await reader.page('s');
    expect(counts.keys).toBe(1004);
  });

  test.each([
    [32_765, 'edited', 32_768],
    [32_766, 'rewritten', 0],
  ])('after an undo above %i rows, is %s by a check that reads %i keys', async (length, type, keys) => {
    const { reader, db } = storeOf(compacted(length), layout);
    const open = await reader.source.open('s');
    await open.slice({ view: 'full', limit: 5 });
    db.exec(`UPDATE messages SET active = 0 WHERE id > ${length + 1}; UPDATE sessions SET rewind_count = 1`);
    const counts = countReads();
    expect(await open.refresh({ floor: length })).toMatchObject({ type });
    expect(counts.keys).toBe(keys);
    expect(gist((await open.slice({ view: 'full', limit: 1 })).page.entries)).toEqual(['compaction']);
  });
});
