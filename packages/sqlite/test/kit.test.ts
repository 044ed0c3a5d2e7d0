import { copyFileSync, existsSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { follow, tempHome } from '@turntail/testing';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { defineSqliteReader, readBelow, selectStamps } from '../src/index.ts';

const SESSIONS = 'SELECT id, cwd, parent, unlisted, 1000 AS updatedAt FROM sessions';
const STAMPS = 'SELECT seq AS at, text FROM prompts WHERE session = ? AND seq BETWEEN ? AND ? ORDER BY seq DESC';
const toSession = (row) => row && { ...row, parent: row.parent ?? undefined };

const FORMAT = {
  id: 'notes',
  name: 'Notes',
  roots: () => [],
  topFolders: ['data'],
  locate: (root, { folders }) =>
    folders(join(root, 'data'))
      .map(({ name }) => join(root, 'data', name))
      .filter((path) => ['.db', '.old'].includes(extname(path)))
      .sort(),
  find: (snapshot, id) => toSession(snapshot.row(`${SESSIONS} WHERE id = ?`, id)),
  open: ({ id, database }) => ({
    stamps: (snapshot, floor, ceiling) => selectStamps(snapshot, STAMPS, id, floor, ceiling),
    async *parts(scan, from) {
      const select = (snapshot, limit) =>
        snapshot.rows(
          `SELECT seq AS at, ${snapshot.bounded('text')} FROM prompts WHERE session = ? AND seq < ? ORDER BY seq DESC`,
          id,
          limit,
        );
      for await (const { at, text } of readBelow(database, scan, from.at, select)) {
        yield { role: 'user', id: String(at), text };
        yield { at };
      }
    },
  }),
};

const SHARED = {
  list: (snapshot, last) => [...snapshot.rows(`${SESSIONS} WHERE id > ? ORDER BY id`, last?.id ?? '')].map(toSession),
};
const PER_SESSION = {
  identify: (path) => basename(path, extname(path)),
  unsupported: (path) => (path.endsWith('.old') ? 'is of an old kind.' : undefined),
};

/** An empty store and its reader. `write` makes a database in which each session has one prompt: the file's name. */
function newStore(members, options = {}) {
  const root = tempHome();
  const pathOf = (name) => join(root, 'data', name);
  mkdirSync(pathOf(''));
  const reader = defineSqliteReader({ ...FORMAT, ...members })({ roots: [root], ...options });
  onTestFinished(() => reader.close());

  const run = (name, sql) => new Sqlite(pathOf(name)).exec(sql).close();
  const write = (name, ...ids) =>
    run(
      name,
      `PRAGMA synchronous = OFF;
       CREATE TABLE sessions (id TEXT PRIMARY KEY, cwd TEXT DEFAULT '/shop', parent TEXT, unlisted INTEGER);
       CREATE TABLE prompts (seq INTEGER PRIMARY KEY, session TEXT, text TEXT);
       CREATE INDEX prompts_by_session ON prompts (session, seq);
       INSERT INTO sessions (id) SELECT value FROM json_each('${JSON.stringify(ids)}');
       INSERT INTO prompts (session, text) SELECT id, '${name}' FROM sessions`,
    );
  const listed = async (filter) => (await reader.sessions(filter)).sessions.map(({ id }) => id).sort();
  const prompts = async (ref) => (await reader.page(ref)).entries.map(({ text }) => text);
  return { reader, pathOf, run, write, listed, prompts };
}

describe.each([
  ['a shared database', SHARED],
  ['a database for each session', PER_SESSION],
])('%s', (_, shape) => {
  test('opens an unlisted session by its id', async () => {
    const { run, write, listed, prompts } = newStore(shape);
    write('a.db', 'a');
    run('a.db', 'UPDATE sessions SET unlisted = 1');
    expect(await listed()).toEqual([]);
    expect(await prompts('a')).toEqual(['a.db']);
  });

  test("does not list a sync tool's copies", async () => {
    const { reader, pathOf, write } = newStore(shape);
    write('a.db', 'a');
    for (const mark of ['.sync-conflict-20260101-120000-ABCDEFG', ' (conflicted copy 2026-01-01)']) {
      write(`a${mark}.db`, `a${mark}`);
      copyFileSync(pathOf('a.db'), pathOf(`b${mark}.old`));
    }
    expect(await reader.sessions()).toMatchObject({ sessions: [{ id: 'a' }], problems: [] });
  });

  test.skipIf(process.platform === 'win32')('follows a linked top folder, and no link out of it', async () => {
    const { reader, pathOf, write, prompts } = newStore(shape);
    write('a.db', 'a');
    write('b.db', 'b');
    for (const path of [pathOf('b.db'), dirname(pathOf('b.db'))]) {
      const elsewhere = join(tempHome(), 'moved');
      renameSync(path, elsewhere);
      symlinkSync(elsewhere, path);
    }
    expect(await prompts('a')).toEqual(['a.db']);
    await expect(reader.page('b')).rejects.toMatchObject({ code: 'access_denied' });
  });

  test('sends an edit in place, and then that the session was deleted', async () => {
    const { reader, run, write } = newStore(shape);
    write('a.db', 'a');
    const viewer = follow(reader, 'a');
    await viewer.until(() => JSON.stringify(viewer.updates).includes('a.db'));
    run('a.db', "UPDATE prompts SET text = 'Edited'");
    await viewer.until(() => JSON.stringify(viewer.updates).includes('Edited'));
    run('a.db', 'DELETE FROM sessions');
    await viewer.until(() => viewer.updates.at(-1).code === 'not_found');
  });

  test('leaves out an oversized row, and reads on', async () => {
    const { run, write, prompts } = newStore(shape, { bounds: { recordBytes: 4096 } });
    write('a.db', 'a');
    run('a.db', "INSERT INTO prompts (session, text) VALUES ('a', hex(zeroblob(4096))), ('a', 'Last')");
    expect(await prompts('a')).toEqual(['a.db', 'Last']);
  });
});

describe('a shared database', () => {
  test('lists more sessions than one batch holds, and describes only those that it shows', async () => {
    const described = [];
    const describe = (session) => described.push(session.id) && session;
    const { write, listed } = newStore({ ...SHARED, describe });
    const ids = Array.from({ length: 200 }, (_, index) => `s${index}`);
    write('all.db', ...ids);
    expect(await listed({ limit: 3 })).toHaveLength(3);
    expect(described.length).toBeLessThan(10);
    expect(await listed({ limit: 200 })).toEqual(ids.sort());
  });

  test('reports a database that cannot be read, and reads the next', async () => {
    const { reader, pathOf, write, prompts } = newStore(SHARED);
    writeFileSync(pathOf('1.db'), 'not a database '.repeat(100));
    write('2.db', 'a');
    expect(await reader.sessions()).toMatchObject({
      sessions: [{ id: 'a' }],
      problems: [{ code: 'unsupported_format' }],
    });
    expect(await prompts('a')).toEqual(['2.db']);
  });

  test('shows the first copy of a session, even where only a later one passes the filter', async () => {
    const { run, write, listed, prompts } = newStore(SHARED);
    write('1.db', 'a');
    write('2.db', 'a', 'b');
    run('1.db', "UPDATE sessions SET cwd = '/moved'");
    expect(await prompts('a')).toEqual(['1.db']);
    expect(await listed({ cwd: '/shop' })).toEqual(['b']);
  });

  test('says that a path names no session', async () => {
    const { reader, pathOf, write } = newStore(SHARED);
    write('1.db', 'a');
    await expect(reader.page({ path: pathOf('1.db') })).rejects.toMatchObject({ code: 'invalid_argument' });
  });

  test('moves a subscriber to the file that replaces its database', async () => {
    const replacement = (path) => [join(dirname(path), '1.db')].find(existsSync);
    const { reader, pathOf, run, write } = newStore({ ...SHARED, replacement });
    write('2.db', 'a');
    const viewer = follow(reader, 'a');
    await viewer.until(() => JSON.stringify(viewer.updates).includes('2.db'));
    write('upgraded', 'a');
    renameSync(pathOf('upgraded'), pathOf('1.db'));
    run('2.db', 'PRAGMA user_version = 1');
    await viewer.until(() => JSON.stringify(viewer.updates).includes('upgraded'));
  });
});

describe('a database for each session', () => {
  test('lists a file of an older kind with a problem, unless a database has its id', async () => {
    const { reader, pathOf, write, prompts } = newStore(PER_SESSION);
    for (const name of ['a.old', 'b.old']) writeFileSync(pathOf(name), 'sealed');
    write('a.db', 'a');
    const { sessions } = await reader.sessions();
    expect(sessions.map(({ id, problem }) => [id, problem]).sort()).toEqual([
      ['a', undefined],
      ['b', 'unsupported_format'],
    ]);
    expect(await prompts('a')).toEqual(['a.db']);
    await expect(reader.page('b')).rejects.toThrow('is of an old kind.');
  });

  test('opens a path that the host names, outside the roots', async () => {
    const { pathOf, write, prompts } = newStore(PER_SESSION);
    write('a.db', 'a');
    const path = join(tempHome(), 'a.db');
    renameSync(pathOf('a.db'), path);
    expect(await prompts({ path })).toEqual(['a.db']);
  });
});

test('lists a shared database once for all its pages, until a session that is still to come has changed', async () => {
  let listings = 0;
  const list = (snapshot, last) => {
    if (!last) listings++;
    return SHARED.list(snapshot, last);
  };
  const { reader, write, run } = newStore({ list });
  write('a.db', ...'abcdefgh');
  const page = (cursor?) => reader.sessions({ limit: 2, cursor });
  const first = await page();
  run('a.db', "UPDATE sessions SET cwd = '/moved' WHERE id = 'h'");
  const second = await page(first.cursor);
  expect([second.sessions.map(({ id }) => id), listings]).toEqual([['f', 'e'], 1]);

  run('a.db', "DELETE FROM sessions WHERE id = 'd'; UPDATE sessions SET cwd = '/moved' WHERE id = 'b'");
  expect((await page(second.cursor)).sessions).toMatchObject([{ id: 'c' }, { id: 'b', cwd: '/moved' }]);
  expect(listings).toBe(2);
});
