import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { DEFAULT_BOUNDS } from '@turntail/core';
import { openDatabases } from '@turntail/sqlite';
import { follow } from '@turntail/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { queriesFor } from '../src/queries.ts';
import { calls, gist, says, storeOf, user } from './hand-written.ts';

const numbered = (count) => Array.from({ length: count }, (_, index) => (index % 2 ? says : user)(`m${index}`));

describe.each(['0.18', '0.20'] as const)('in %s', { timeout: 60_000 }, (layout) => {
  test('sends edits and deletions of an older page', async () => {
    const { reader, db } = storeOf(numbered(8), layout);
    const viewer = follow(reader, 's', { limit: 4 });
    await viewer.until(() => viewer.entries.length);
    await viewer.subscription.older();
    db.exec("UPDATE messages SET content = 'edited' WHERE id = 2");
    await viewer.settle();
    expect(viewer.updates.at(-1)).toMatchObject({ type: 'change', replace: [{ text: 'edited' }] });
    db.exec('DELETE FROM messages WHERE id = 7');
    await viewer.until(() => !gist(viewer.entries).includes('m6'));
  });

  test("sends an edit that keeps a row's size, and nothing for another session's totals", async () => {
    const long = (middle) => `${'x'.repeat(5000)}${middle}${'x'.repeat(5000)}`;
    const { reader, db, add, session } = storeOf([user(long('a')), ...numbered(4)], layout);
    session({ id: 'other' });
    const viewer = follow(reader, 's');
    await viewer.settle();
    add([user('more')]);
    await viewer.settle();
    const sent = viewer.updates.length;
    db.exec("UPDATE sessions SET input_tokens = 5 WHERE id = 'other'");
    await viewer.settle();
    db.prepare('UPDATE messages SET content = ? WHERE id = 1').run(long('b'));
    await viewer.settle();
    expect(viewer.updates.slice(sent)).toMatchObject([{ type: 'change', replace: [{ text: long('b') }] }]);
  });

  test("ignores another session's rows, and resets on a flood, a vacuum or a new column", async () => {
    const { reader, db, session, add } = storeOf(numbered(2), layout);
    session({ id: 'other' });
    const open = await reader.source.open('s');
    add([user('x', { session_id: 'other' })]);
    expect(await open.refresh()).toBeUndefined();
    for (const change of [
      () => add(numbered(513)),
      () => db.exec('VACUUM'),
      () => db.exec('ALTER TABLE messages ADD x'),
    ]) {
      change();
      expect(await open.refresh()).toMatchObject({ type: 'rewritten' });
    }
  });
});

test('sees a rewrite of the same size by its revision', async () => {
  const { reader, db, add } = storeOf(numbered(6), 'late');
  const viewer = follow(reader, 's');
  await viewer.settle();
  add([user('more')]);
  await viewer.settle();
  db.exec(
    "BEGIN; UPDATE messages SET content = 'xx' WHERE id = 1; UPDATE sessions SET transcript_revision = 1; COMMIT",
  );
  await viewer.until(() => viewer.entries[0]?.text === 'xx');
});

test('watches at most 32,768 rows', { timeout: 60_000 }, async () => {
  const { reader, add } = storeOf(numbered(32_768));
  const open = await reader.source.open('s');
  add([user('within')]);
  expect(await open.refresh()).toMatchObject({ type: 'edited' });
  add([user('past')]);
  expect(await open.refresh()).toEqual({ type: 'rewritten' });
});

function inspect(layout, look) {
  const root = join(storeOf([], layout).home, '.hermes');
  const databases = openDatabases({ roots: [root], bounds: DEFAULT_BOUNDS });
  onTestFinished(databases.close);
  const scan = { bytes: 0, unverified: false, note() {}, report() {}, pause: () => undefined };
  return databases
    .at(join(root, 'state.db'))
    .read(scan, (snapshot) => look(snapshot, (sql) => snapshot.plan(sql, ...(sql.match(/\?/g) ?? [])).join()));
}

test('before 0.20, reads a range of the table, or else the index alone', async () => {
  await inspect('0.18', (snapshot, planOf) => {
    const { idsBetween, allIds } = queriesFor(snapshot);
    expect(planOf(idsBetween)).toContain('INTEGER PRIMARY KEY (rowid>? AND rowid<?)');
    expect(planOf(allIds)).toMatch(/COVERING INDEX idx_messages_session\w* \(session_id=\?\)/);
  });
});

test('searches an index in every query of a page or a tick', async () => {
  await inspect('0.20', (snapshot, planOf) => {
    const { isOrdered, key, sessionStamps, ...queries } = queriesFor(snapshot);
    expect(isOrdered).toBe(true);
    // A live list stamps every session, and reads no message for it.
    expect(planOf(sessionStamps)).not.toMatch(/SCAN (?!sessions)|messages USING (?!COVERING)/);
    for (const sql of Object.values(queries))
      expect(planOf(sql)).not.toMatch(/SCAN (?!\(subquery|json_each)|TEMP B-TREE/);
    expect(snapshot.plan(key, { id: 1, maxBytes: 1 }).join()).toContain('(rowid=?)');
    expect(planOf(queries.idsBelow)).toContain('idx_messages_session_id (session_id=? AND id<?)');
    expect(planOf(queries.stampsBetween)).toContain('idx_messages_session_id (session_id=? AND id>? AND id<?)');
    expect(planOf(queries.compacted)).toContain('idx_messages_session_active (session_id=? AND active=?)');
    expect(planOf(queries.idsBetween)).toContain('idx_messages_session_id (session_id=? AND id>? AND id<?)');
  });
});

test('misses none of 1,000 commits by another process, and neither blocks it nor changes its files', {
  timeout: 120_000,
}, async () => {
  const { home, db, reader } = storeOf(numbered(2));
  db.close();
  const path = join(home, '.hermes', 'state.db');
  const child = fork(new URL('second-process.mjs', import.meta.url), [path], { execArgv: [] });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child, 'message');
  const open = await reader.source.open('s');

  for (let commit = 0; commit < 1000; commit++) {
    const checkpoint = commit % 10 === 0 && ['PASSIVE', 'RESTART', 'TRUNCATE'][commit % 3];
    const sql = `BEGIN IMMEDIATE; UPDATE sessions SET message_count = message_count + 1;
      INSERT INTO messages (session_id, role, content, timestamp) VALUES ('s', 'user', '${commit}', 1); COMMIT`;
    child.send({ sql, checkpoint });
    expect(await once(child, 'message')).toContainEqual({ busy: 0 });
    expect(await open.refresh({ floor: commit })).toBeDefined();
    expect(gist((await open.slice({ view: 'full', limit: 1 })).page.entries)).toEqual([`${commit}`]);
  }

  // Reading the files in this process would drop its locks.
  const script = "process.argv.slice(1).map((p) => crypto.hash('sha1', fs.readFileSync(p))).join()";
  const hashes = () => String(execFileSync(process.execPath, ['-p', script, path, `${path}-wal`]));
  const written = hashes();
  child.kill('SIGKILL');
  await once(child, 'exit');
  await reader.page('s');
  reader.close();
  expect(hashes()).toBe(written);
});

test('without a WAL, reads a page again rather than mix two states or hold a lock', async () => {
  const { db, reader } = storeOf(Array.from({ length: 100 }, () => calls('c', 'terminal', { command: 'old' })));
  db.exec('PRAGMA journal_mode = DELETE; PRAGMA busy_timeout = 0');
  const { parse } = JSON;
  let parsed = 0;
  const spy = vi.spyOn(JSON, 'parse').mockImplementation((json) => {
    if (++parsed === 20) db.exec("UPDATE messages SET tool_calls = replace(tool_calls, 'old', 'new')");
    return parse(json);
  });
  const { entries } = await reader.page('s', { limit: 100 }).finally(() => spy.mockRestore());
  expect(entries.map(({ tools }) => tools[0].title)).toEqual(Array(100).fill('new'));
});
