import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { createScan } from '@turntail/core/internal';
import Sqlite from 'better-sqlite3';
import { afterEach, expect, it, vi } from 'vitest';
import { checkDriver, checkRelease } from '../src/driver.ts';
import { explain } from '../src/errors.ts';
import { readBatches } from '../src/index.ts';
import { newScan, newStore, STAMPS } from './store.ts';

const MIB = 1024 * 1024;
const count = (database) =>
  database.read(newScan(), (snapshot) => snapshot.row('SELECT count(*) AS n FROM messages').n);
const failure = (code, words) => ({ code, message: expect.stringContaining(words) });

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

/** Walks session `a`, and notes the bytes that each snapshot read. */
function walk(database, scan, sizes = []) {
  return readBatches(database, scan, function* (snapshot, last) {
    try {
      const sql = `SELECT seq, ${snapshot.bounded('body')} FROM messages WHERE session = 'a' AND seq > ? ORDER BY seq`;
      yield* snapshot.rows(sql, last?.seq ?? 0);
    } finally {
      sizes.push(snapshot.bytes);
    }
  });
}

it('ends a snapshot at 8 MiB, and goes on in the next', async () => {
  const { database, append } = newStore();
  append(1, 30, 'a', `zeroblob(${MIB})`);
  const [sizes, seen] = [[], []];
  for await (const { seq } of walk(database, newScan(), sizes)) seen.push(seq);
  expect(seen).toEqual(Array.from({ length: 30 }, (_, index) => index + 1));
  expect(Math.round(Math.max(...sizes) / MIB)).toBe(8);
});

it("counts all of a page's sequences toward its 8 MiB", async () => {
  const { database, append } = newStore();
  append(1, 5, 'a', `zeroblob(${MIB})`);
  const page = { isSpent: false, releases: [] };
  const scan = { ...newScan(), page };
  for await (const _ of walk(database, scan)) expect(page.isSpent).toBe(false);
  for await (const _ of walk(database, scan)) if (page.isSpent) break;
  expect([page.isSpent, Math.round(scan.bytes / MIB)]).toEqual([true, 9]);
});

it('without a WAL, holds no lock between the reads of a page, and fails one that a commit has split', async () => {
  const { database, writer, append } = newStore();
  writer.exec('PRAGMA journal_mode = DELETE; PRAGMA busy_timeout = 0');
  const scan = { ...newScan(), page: { isSpent: false, releases: [] } };
  const read = () => database.read(scan, (snapshot) => snapshot.row('SELECT count(*) AS n FROM messages').n);
  expect([await read(), await read()]).toEqual([0, 0]);
  append(1, 2);
  await expect(read()).rejects.toMatchObject(failure('busy', 'written to while a page'));
});

it('counts a row past recordBytes without loading it', async () => {
  const { database, append } = newStore({ recordBytes: 100 });
  append(1, 3, 'a', "replace(hex(zeroblob(iif(i = 2, 51, 50))), '00', 'é')");
  const [scan, bodies] = [newScan(), []];
  for await (const { body } of walk(database, scan)) bodies.push(body);
  expect(bodies).toEqual(['é'.repeat(50), null, 'é'.repeat(50)]);
  expect(scan.notes).toEqual(['oversized_record']);
});

it('stops a walk at an aborted signal', async () => {
  const { database, append } = newStore();
  append(1, 500);
  const controller = new AbortController();
  let seen = 0;
  const walking = async () => {
    for await (const _ of walk(database, createScan(controller.signal))) if (++seen === 10) controller.abort('enough');
  };
  await expect(walking()).rejects.toBe('enough');
  expect(seen).toBeLessThan(20);
});

it('probes columns and plans again after the schema changes', async () => {
  const { database, writer } = newStore();
  const probe = () =>
    database.read(newScan(), (snapshot) => [
      snapshot.columns('messages').has('extra'),
      snapshot.isIndexed(STAMPS, 0, 0),
    ]);
  expect(await probe()).toEqual([false, true]);
  writer.exec(
    'ALTER TABLE messages ADD COLUMN extra; DROP INDEX messages_seq; CREATE INDEX less ON messages (session)',
  );
  expect(await probe()).toEqual([true, false]);
});

it('cannot write', async () => {
  const { database, append } = newStore();
  append(1, 2);
  await expect(
    database.read(newScan(), (snapshot) => snapshot.row('DELETE FROM messages RETURNING 1')),
  ).rejects.toThrow();
  expect(await count(database)).toBe(2);
});

it('holds one connection to a database, at most 32 in all, and closes them when idle', async () => {
  const { root, path, writer, databases, database } = newStore();
  writer.close();
  await count(database);
  const closed = vi.spyOn(Sqlite.prototype, 'close');
  for (let read = 0; read < 5; read++) await count(databases.at(path));
  expect(closed).toHaveBeenCalledTimes(0);

  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  for (let index = 0; index < 32; index++) {
    copyFileSync(path, join(root, `${index}.db`));
    await count(databases.at(join(root, `${index}.db`)));
  }
  expect(closed).toHaveBeenCalledTimes(1);
  vi.advanceTimersByTime(30_000);
  expect(closed).toHaveBeenCalledTimes(33);
});

it('does not connect again to check a database that has long been still', async () => {
  const { path, writer, databases, database } = newStore();
  writer.close();
  const isUnchangedOnceClosed = async (between = () => {}) => {
    const version = await database.version(newScan());
    databases.close();
    await between();
    return (await database.version(newScan())) === version;
  };
  // Each connection has versions of its own.
  expect(await isUnchangedOnceClosed()).toBe(false);
  utimesSync(path, 1, 1);
  expect(await isUnchangedOnceClosed()).toBe(true);
  expect(await isUnchangedOnceClosed(() => count(database))).toBe(true);
  const other = new Sqlite(path);
  expect(await isUnchangedOnceClosed(() => other.exec('PRAGMA user_version = 7'))).toBe(false);
  other.close();
});

it('connects only to the one that has changed, when more databases are checked at once than it holds', async () => {
  const { root, path, writer, databases } = newStore();
  writer.close();
  const copies = Array.from({ length: 33 }, (_, index) => databases.at(join(root, `${index}.db`)));
  for (const copy of copies) {
    copyFileSync(path, copy.path);
    utimesSync(copy.path, 1, 1);
    await copy.version(newScan());
  }
  utimesSync(copies[0].path, 2, 2);
  const closed = vi.spyOn(Sqlite.prototype, 'close');
  await Promise.all(copies.map((copy) => copy.version(newScan())));
  expect(closed).toHaveBeenCalledTimes(1);
});

it('waits for a lock, and says so if it is never released', async () => {
  const { database, writer } = newStore();
  writer.exec('PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE');
  await expect(count(database)).rejects.toMatchObject(failure('busy', 'locked'));
  const waiting = count(database);
  setTimeout(() => writer.exec('COMMIT'), 30);
  expect(await waiting).toBe(0);
  expect(writer.pragma('journal_mode', { simple: true })).toBe('delete');
});

it('reads through a link that leaves the roots only where the host named it', async () => {
  const [inside, outside] = [newStore(), newStore()];
  const link = join(inside.root, 'link.db');
  symlinkSync(outside.path, link);
  expect(await count(inside.databases.anywhere(link))).toBe(0);
  await expect(count(inside.databases.at(link))).rejects.toMatchObject(failure('access_denied', 'roots'));
});

it.skipIf(!process.geteuid)(
  "makes no file beside another user's database, and reads it while that user has it open",
  async () => {
    const { root, writer, database, databases } = newStore();
    vi.spyOn(process, 'geteuid').mockReturnValue(54_321);
    expect(await count(database)).toBe(0);
    databases.close();
    writer.close();
    await expect(count(database)).rejects.toMatchObject(failure('access_denied', 'another user'));
    expect(readdirSync(root)).toEqual(['chat.db']);
  },
);

it.skipIf(!process.geteuid?.())('explains a read-only folder', async () => {
  const { root, writer, database } = newStore();
  writer.close();
  chmodSync(root, 0o500);
  const outcome = await count(database).catch((error) => error);
  chmodSync(root, 0o700);
  expect(outcome).toMatchObject(failure('access_denied', 'read-only folder'));
});

it('explains what is not a database that it can read', async () => {
  const { root, path, writer, databases, database } = newStore();
  const missing = join(root, 'missing.db');
  await expect(count(databases.at(missing))).rejects.toMatchObject({ code: 'not_found' });
  expect(existsSync(missing)).toBe(false);
  writeFileSync(join(root, 'text.db'), 'Not a database. '.repeat(100));
  await expect(count(databases.at(join(root, 'text.db')))).rejects.toMatchObject(
    failure('unsupported_format', 'not a SQLite'),
  );
  writer.exec('DROP TABLE messages');
  await expect(count(database)).rejects.toMatchObject(failure('unsupported_format', 'no such table: messages'));
  databases.close();
  mkdirSync(`${path}-journal`);
  await expect(count(database)).rejects.toMatchObject(failure('unsupported_format', 'not a regular file'));
});

it.each([
  ['SQLITE_READONLY_DIRECTORY', 'access_denied'],
  ['SQLITE_CANTOPEN', 'access_denied'],
  ['SQLITE_BUSY_RECOVERY', 'busy'],
  ['SQLITE_CORRUPT', 'corrupt'],
  ['SQLITE_ERROR', 'unsupported_format'],
])('turns %s into %s, without quoting the store', (code, expected) => {
  const error = explain(new Sqlite.SqliteError('a secret', code), 'chat.db');
  expect(error).toMatchObject({ code: expected, message: expect.not.stringContaining('secret') });
});

it.each([
  ["Cannot find module 'better-sqlite3'", 'is not installed'],
  ['Could not locate the bindings file.', 'no native module'],
  ['was compiled against a different Node.js version using NODE_MODULE_VERSION 115.', 'another version of Node'],
  ["Module did not self-register: 'better_sqlite3.node'.", 'another version of Node'],
])('says how to repair a driver that fails with "%s"', (message, fault) => {
  const load = () => {
    throw new Error(message);
  };
  expect(() => checkDriver(load)).toThrow(fault);
  expect(() => checkDriver(load, { napi: '9' })).toThrow('npm install better-sqlite3@12 && npm rebuild');
  expect(() => checkDriver(load, { napi: '10' })).toThrow('npm install better-sqlite3@13');
});

it.for([
  [{ node: '20.20.2', napi: '9' }, /needs Node 22\.14 .*better-sqlite3@12/],
  [{ node: '22.13.0', napi: '9' }, /needs Node 22\.14 .*better-sqlite3@12/],
  [{ bun: '1.3.11', napi: '10' }, /needs Bun 1\.4\.1\. Upgrade Bun\.$/],
  [{ bun: '1.4.0', napi: '10' }, /needs Bun 1\.4\.1\. Upgrade Bun\.$/],
])('refuses better-sqlite3 13 on %j, which it would crash', ([runtime, message]) => {
  expect(() => checkDriver(() => checkRelease('13.2.0', runtime), runtime)).toThrow(message);
});

it.for([
  ['12.11.1', { node: '20.20.2', napi: '9' }],
  ['13.2.0', { node: '22.14.0', napi: '10' }],
  ['13.2.0', { bun: '1.4.1', napi: '10' }],
  ['13.2.0', { bun: '1.10.0', napi: '10' }],
])('accepts better-sqlite3 %s on %j', ([release, runtime]) => {
  expect(() => checkRelease(release, runtime)).not.toThrow();
});
