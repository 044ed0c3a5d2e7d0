import { copyFileSync, renameSync, rmSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, it } from 'vitest';
import { watchSession } from '../src/index.ts';
import { newScan, newStore, watched } from './store.ts';

/** A watch on rows 1 to 100, of which a viewer holds those from 50 up. */
async function watching(queries = {}) {
  const store = newStore();
  store.append(1, 100);
  const watch = await watchSession(store.database, { ...watched, ...queries }, newScan());
  const refresh = (floor = 50, scan = newScan()) => watch.refresh(scan, floor);
  store.commit('SELECT 1');
  await refresh();
  return { ...store, watch, refresh };
}

it('reads no row while nothing is committed, and one for a commit to another session', async () => {
  const { append, refresh } = await watching();
  const scan = newScan();
  expect(await refresh(50, scan)).toBeUndefined();
  expect(scan.bytes).toBe(0);
  append(1, 1000, 'b');
  expect(await refresh(50, scan)).toBeUndefined();
  expect(scan.bytes).toBe(8);
});

it.each([
  ['an append', "INSERT INTO messages VALUES ('a', 101, 'new')", 100],
  ['an edit', "UPDATE messages SET body = 'edited' WHERE seq IN (60, 70)", 59],
  ['a deletion', 'DELETE FROM messages WHERE seq = 80', 79],
  ['a row put between two others', "INSERT INTO messages VALUES ('a', 90, 'late')", 89],
  ['a reused key', "DELETE FROM messages WHERE seq = 100; INSERT INTO messages VALUES ('a', 100, 'other')", 99],
  ['an edit of a row that nobody holds', "UPDATE messages SET body = 'edited' WHERE seq = 10", 100],
])('places %s', async (_, sql, at) => {
  const { commit, refresh } = await watching();
  commit(sql);
  expect(await refresh()).toEqual({ type: 'edited', at });
  expect(await refresh()).toBeUndefined();
});

it('watches an older page once it is loaded', async () => {
  const { commit, refresh } = await watching();
  commit("UPDATE messages SET body = 'edited' WHERE seq = 30");
  expect(await refresh(20)).toEqual({ type: 'edited', at: 19 });
  commit("UPDATE messages SET body = 'again' WHERE seq = 30");
  expect(await refresh(20)).toEqual({ type: 'edited', at: 29 });
});

it('takes 512 new rows in one check, and no more', async () => {
  const { append, refresh } = await watching();
  append(101, 612);
  expect(await refresh()).toEqual({ type: 'edited', at: 100 });
  append(613, 1125);
  expect(await refresh()).toMatchObject({ type: 'rewritten' });
});

it('watches 20,000 held rows, and no more', async () => {
  const { append, commit, refresh } = await watching();
  append(101, 20_001);
  await refresh();
  commit('SELECT 1');
  expect(await refresh(2)).toMatchObject({ type: 'edited' });
  commit('SELECT 1');
  expect(await refresh(1)).toMatchObject({ type: 'rewritten' });
});

it.each([
  ['small rows', 20_000, "'text'", 20_000],
  ['large rows', 100, 'hex(zeroblob(100000))', 2_500_000],
])('lets the event loop turn while it checks many %s', async (_, rows, body, mostBytes) => {
  const { append, commit, refresh } = await watching();
  append(101, rows + 100, 'a', body);
  await refresh();
  commit('SELECT 1');
  await refresh(101);
  commit("UPDATE messages SET body = 'T' || substr(body, 2) WHERE seq = 105");
  const marks = [];
  const scan = { ...newScan(), pause: () => void marks.push(scan.bytes) };
  expect(await refresh(101, scan)).toEqual({ type: 'edited', at: 104 });
  expect(scan.bytes).toBeGreaterThan(5 * mostBytes);
  expect(Math.max(...[...marks, scan.bytes].slice(1).map((bytes, index) => bytes - marks[index]))).toBeLessThan(
    mostBytes,
  );
});

it('misses neither a commit in the middle of a check, nor a row that shares its place with many', async () => {
  const { append, commit, refresh } = await watching();
  append(101, 3000);
  commit('INSERT INTO messages SELECT session, 2000, seq FROM messages');
  await refresh();
  commit('SELECT 1');
  await refresh();
  commit('SELECT 1');
  let pauses = 0;
  const pause = () => void (++pauses === 3 && commit("UPDATE messages SET body = 'late' WHERE seq = 2900"));
  expect(await refresh(50, { ...newScan(), pause })).toEqual({ type: 'edited', at: 3000 });
  expect(await refresh()).toEqual({ type: 'edited', at: 2899 });
  commit("DELETE FROM messages WHERE seq = 2000 AND body = '7'");
  expect(await refresh()).toEqual({ type: 'edited', at: 1999 });
});

it('resets rather than scans without the index', async () => {
  const { writer, append, refresh } = await watching();
  writer.exec('DROP INDEX messages_seq');
  await refresh();
  append(101, 101);
  const scan = newScan();
  expect(await refresh(50, scan)).toMatchObject({ type: 'rewritten' });
  expect(scan.bytes).toBeLessThan(32);
});

it('compares the stamps at every commit where there is no token', async () => {
  const { writer, refresh } = await watching({ state: () => ({}) });
  writer.exec("UPDATE messages SET body = 'edited' WHERE seq = 60");
  expect(await refresh()).toEqual({ type: 'edited', at: 59 });
});

it.each([
  ['a schema change', ({ writer }) => writer.exec('ALTER TABLE messages ADD COLUMN extra')],
  ['a vacuum', ({ writer }) => writer.exec('VACUUM')],
  [
    'a replaced file',
    ({ writer, path }) => {
      writer.exec(`VACUUM INTO '${path}.new'`).close();
      for (const suffix of ['-wal', '-shm']) rmSync(path + suffix);
      renameSync(`${path}.new`, path);
    },
  ],
])('gives up its positions after %s', async (_, change) => {
  const store = await watching();
  const seal = store.watch.seal({ at: 60 });
  store.append(101, 101);
  await store.refresh();
  expect(store.watch.seal({ at: 60 })).toBe(seal);
  change(store);
  expect(await store.refresh()).toMatchObject({ type: 'rewritten' });
  expect(store.watch.seal({ at: 60 })).not.toBe(seal);
});

it('sees a backup that is copied over the file', async () => {
  const { writer, path, commit, refresh } = await watching();
  writer.pragma('wal_checkpoint(TRUNCATE)');
  copyFileSync(path, `${path}.old`);
  commit('DELETE FROM messages WHERE seq > 90');
  writer.pragma('wal_checkpoint(TRUNCATE)');
  await refresh();
  copyFileSync(`${path}.old`, path);
  expect(await refresh()).toEqual({ type: 'rewritten' });
});

it('follows a WAL that was deleted and begun again', async () => {
  const { writer, path, refresh } = await watching();
  writer.pragma('wal_checkpoint(TRUNCATE)');
  writer.close();
  for (const suffix of ['-wal', '-shm']) rmSync(path + suffix);
  await refresh();
  new Sqlite(path).exec('DELETE FROM messages WHERE seq = 70; UPDATE sessions SET revision = -1').close();
  expect(await refresh()).toEqual({ type: 'edited', at: 69 });
});

it('says when the session is gone', async () => {
  const { writer, database, refresh } = await watching();
  writer.exec('DELETE FROM sessions');
  await expect(refresh()).rejects.toMatchObject({ code: 'not_found' });
  expect(await watchSession(database, watched, newScan())).toBeUndefined();
});
