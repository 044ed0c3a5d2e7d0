import { follow, readPages } from '@turntail/testing';
import { expect, test, vi } from 'vitest';
import { handWritten, text } from './hand-written.ts';

const kindsOf = (viewer) => viewer.updates.map((update) => update.reason ?? update.type).slice(1);

test.each([
  ['v1', 'part'],
  ['v2', 'session_part'],
])('sends an edit to a %s part on an older page as a change', async (version, table) => {
  const { add, ask, run, reader } = handWritten(version);
  const old = add('assistant', {}, [text('before')]);
  for (const words of ['a', 'b', 'c']) ask(words);
  const viewer = follow(reader(), 's', { limit: 2 });
  await viewer.until(() => viewer.entries.length === 2);
  await viewer.subscription.older();
  for (const words of ['edited', 'edited again']) {
    const sql = `UPDATE ${table} SET data = ?, time_updated = time_updated + 1 WHERE message_id = ?`;
    run(sql, JSON.stringify(text(words)), old);
    await viewer.until(() => viewer.entries[0]?.text === words);
  }
  expect(kindsOf(viewer)).toEqual(['prepend', 'change', 'change']);
});

test.each(['v1', 'v1-unindexed', 'v2'])('follows a %s undo and redo', async (version) => {
  const { ask, undo, reader } = handWritten(version);
  ask('one');
  const messageID = ask('two');
  const viewer = follow(reader(), 's');
  await viewer.until(() => viewer.entries.length === 2);
  undo({ messageID });
  await viewer.until(() => viewer.entries.length === 1);
  undo(undefined);
  await viewer.until(() => viewer.entries.length === 2);
});

test('moves to the 2.x copy of a session when it is imported', async () => {
  const old = handWritten('v1');
  old.ask('from 1.x');
  const viewer = follow(old.reader(), 's');
  await viewer.settle();
  handWritten('v2', old.home).ask('from 2.x');
  await viewer.until(() => viewer.entries[0]?.text === 'from 2.x');
  expect((await old.reader().sessions()).sessions).toHaveLength(1);
});

test('follows a store that numbers no events', async () => {
  const { ask, database, reader } = handWritten('v1');
  ask('before');
  database.exec('DROP TABLE event_sequence');
  const viewer = follow(reader(), 's');
  await viewer.settle();
  database.prepare('UPDATE part SET data = ?').run(JSON.stringify(text('after')));
  await viewer.until(() => viewer.entries[0]?.text === 'after');
});

test("sees no change in another session's commit", async () => {
  const { ask, database, reader } = handWritten('v2');
  ask('mine');
  const session = await reader().source.open('s');
  database.exec(`INSERT INTO session_message VALUES ('m', 'other', 'user', 1, 1, 1, '{}');
    INSERT INTO event_sequence VALUES ('other', 1)`);
  expect(await session.refresh()).toBeUndefined();
});

test('keeps a cursor through a vacuum, and fails a walk whose rows go rather than join two branches', async () => {
  const { ask, run, database, reader } = handWritten('v2');
  for (let number = 1; number <= 20; number++) ask(String(number));
  const { cursor } = await reader().page('s', { limit: 2 });
  database.exec('VACUUM');
  expect((await reader().page('s', { cursor, limit: 1 })).entries).toMatchObject([{ text: '18' }]);

  const walking = async () => {
    const session = await reader().source.open('s');
    for await (const _ of session.walk()) run('DELETE FROM session_message WHERE seq > 10');
  };
  await expect(walking()).rejects.toMatchObject({ code: 'busy' });
});

test('reads each page from one snapshot, also beside another, and holds none afterwards', async () => {
  const { ask, run, database, reader: open } = handWritten('v2');
  for (let number = 1; number <= 150; number++) ask('0');
  const reader = open();
  // Every message is changed again and again while the pages are being decoded.
  const { parse } = JSON;
  let parsed = 0;
  const spy = vi.spyOn(JSON, 'parse').mockImplementation((json) => {
    if (++parsed % 20 === 0) run("UPDATE session_message SET data = json_set(data, '$.text', ?)", String(parsed));
    return parse(json);
  });
  const pages = await Promise.all([1, 2].map(() => reader.page('s', { limit: 150 }))).finally(() => spy.mockRestore());
  const texts = pages.map(({ entries }) => [...new Set(entries.map((entry) => entry.text))]);
  expect(texts).toEqual([[expect.any(String)], [expect.not.stringMatching(`^${texts[0][0]}$`)]]);
  expect(database.pragma('wal_checkpoint(TRUNCATE)')).toMatchObject([{ busy: 0 }]);
});

test('ends a page once it has read 8 MiB of rows', async () => {
  const { ask, reader } = handWritten('v2');
  for (let number = 1; number <= 12; number++) ask('x'.repeat(1024 * 1024));
  const pages = await readPages(reader(), 's');
  expect(pages.map(({ entries }) => entries.length)).toEqual([
    expect.toSatisfy((count) => count <= 9),
    expect.any(Number),
  ]);
  expect(pages.flatMap(({ entries }) => entries)).toHaveLength(12);
});

test('resets its viewers after a vacuum', async () => {
  const { ask, database, reader } = handWritten('v2');
  ask('one');
  const viewer = follow(reader(), 's');
  await viewer.settle();
  database.exec('VACUUM');
  await viewer.until(() => kindsOf(viewer).includes('rewritten'));
});

test('ends a page of many smaller rows at 8 MiB too', async () => {
  const { ask, reader } = handWritten('v2');
  for (let number = 1; number <= 150; number++) ask('x'.repeat(100 * 1024));
  const [first] = await readPages(reader({ bounds: { textBytes: 1024 } }), 's', { limit: 200 });
  expect(first?.entries.length).toBeLessThanOrEqual(82);
});

test('reads at most 32,768 parts for a page, and the rest for the next', { timeout: 60_000 }, async () => {
  const { add, run, reader } = handWritten('v1');
  for (let number = 1; number <= 200; number++) add('assistant', {}, [text('x')]);
  run(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 255)
    INSERT INTO part SELECT id || i, message_id, 's', 1, 1, '{"type":"step-start"}' FROM part, n`);
  const lengths = (await readPages(reader(), 's', { limit: 200 })).map(({ entries }) => entries.length);
  // The rest of a batch of 64 messages may have been read ahead.
  expect((Math.max(...lengths) + 64) * 256).toBeLessThanOrEqual(32_768);
  expect(lengths.reduce((sum, length) => sum + length)).toBe(200);
});
