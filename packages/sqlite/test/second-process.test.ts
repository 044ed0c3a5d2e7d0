import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { readBatches, watchSession } from '../src/index.ts';
import { newScan, newStore, watched } from './store.ts';

const edit = (body) =>
  `BEGIN IMMEDIATE; UPDATE messages SET body = '${body}' WHERE seq = 5; UPDATE sessions SET revision = revision + 1; COMMIT`;

/** A store that only another process writes, and a watch on it. */
async function start() {
  const store = newStore();
  store.append(1, 10);
  store.writer.close();
  const child = fork(new URL('second-process.mjs', import.meta.url), [store.path], { execArgv: [] });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child, 'message');
  async function send(...statements) {
    child.send(statements);
    const [{ error, results }] = await once(child, 'message');
    expect(error).toBeUndefined();
    return results;
  }
  await send(edit('first'));
  const watch = await watchSession(store.database, watched, newScan());
  await send(edit('second'));
  await watch.refresh(newScan(), 1);
  const body = () =>
    store.database.read(newScan(), (snapshot) => snapshot.row('SELECT body FROM messages WHERE seq = 5').body);
  return { ...store, child, send, body, refresh: () => watch.refresh(newScan(), 1) };
}

/** Hashed in a process of its own, since reading the files in this one would drop its locks. */
const hashOf = (path) =>
  execFileSync(
    process.execPath,
    ['-p', "process.argv.slice(1).map((p) => crypto.hash('sha1', fs.readFileSync(p))).join()", path, `${path}-wal`],
    {
      encoding: 'utf8',
    },
  );

it('misses none of 1,000 commits, among checkpoints and WAL restarts that it never blocks', async () => {
  const { send, refresh, body } = await start();
  for (let commit = 0; commit < 1000; commit++) {
    const mode = commit % 10 === 0 && ['PASSIVE', 'FULL', 'RESTART', 'TRUNCATE'][(commit / 10) % 4];
    const [, checkpoint] = await send(edit(commit), ...(mode ? [`PRAGMA wal_checkpoint(${mode})`] : []));
    if (mode) expect(checkpoint.busy).toBe(0);
    expect(await refresh()).toEqual({ type: 'edited', at: 4 });
    expect(await body()).toBe(String(commit));
  }
});

it('costs a writer no lock error while it reads as fast as it can, and ends at the last commit', async () => {
  const { send, refresh, body } = await start();
  let isWriting = true;
  const writing = send(...Array.from({ length: 3000 }, (_, commit) => edit(commit))).finally(() => {
    isWriting = false;
  });
  const seen = new Set();
  for (; isWriting; await nextTurn()) if (await refresh()) seen.add(await body());
  await writing;
  if (await refresh()) seen.add(await body());
  expect([...seen].at(-1)).toBe('2999');
});

it('without a WAL, gives pages of one state each, and no lock error to a writer that waits as Hermes does', async () => {
  const { database, databases, send } = await start();
  databases.close();
  await send('PRAGMA journal_mode = DELETE', 'PRAGMA busy_timeout = 1000');
  async function bodiesInPage() {
    const scan = { ...newScan(), page: { isSpent: false, releases: [] } };
    const bodies = new Set();
    try {
      for (let read = 0; read < 20; read++) {
        bodies.add(
          await database.read(scan, (snapshot) => snapshot.row('SELECT body FROM messages WHERE seq = 5').body),
        );
      }
    } catch (error) {
      expect(error.code).toBe('busy');
    }
    for (const release of scan.page.releases) release();
    return [...bodies];
  }
  for (let burst = 0; burst < 30; burst++) {
    let isWriting = true;
    const writing = send(...Array.from({ length: 20 }, (_, commit) => edit(`${burst}.${commit}`))).finally(() => {
      isWriting = false;
    });
    for (; isWriting; await nextTurn()) expect((await bodiesInPage()).length).toBeLessThan(2);
    await writing;
    expect(await bodiesInPage()).toEqual([`${burst}.19`]);
  }
});

it('holds no transaction while a walk waits', async () => {
  const { database, send } = await start();
  const rows = readBatches(database, newScan(), (snapshot) => snapshot.rows('SELECT seq FROM messages'));
  await rows.next();
  const [, checkpoint] = await send(edit('third'), 'PRAGMA wal_checkpoint(TRUNCATE)', 'VACUUM');
  expect(checkpoint.busy).toBe(0);
});

it('sees one snapshot in a read, whatever is committed meanwhile', async () => {
  const { database, path } = await start();
  const bodies = await database.read(newScan(), (snapshot) => {
    const body = () => snapshot.row('SELECT body FROM messages WHERE seq = 5').body;
    const before = body();
    execFileSync(
      process.execPath,
      ['-e', "require('better-sqlite3')(process.argv[1]).exec(process.argv[2])", path, edit('third')],
      {
        cwd: new URL('.', import.meta.url),
      },
    );
    return [before, body()];
  });
  expect(bodies).toEqual(['second', 'second']);
});

it('leaves the file and its WAL as the writer did, even as the last to close them', async () => {
  const { path, child, send, refresh, body, databases } = await start();
  await send(edit('last'));
  const written = hashOf(path);
  child.kill('SIGKILL');
  await once(child, 'exit');
  await refresh();
  databases.close();
  expect(await body()).toBe('last');
  databases.close();
  expect(hashOf(path)).toBe(written);
});
