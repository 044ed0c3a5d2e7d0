import { follow } from '@turntail/testing';
import { expect, test } from 'vitest';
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
