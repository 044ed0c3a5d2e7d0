// A live list over one database, in which each commit is for one session of many.
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { agents, following } from '../../feed/test/board-rig.ts';
import { prompt, reply, tool } from '../../feed/test/rig.ts';
import { handWritten } from './hand-written.ts';

describe.for([
  ['v1', 'session'],
  ['v2', 'session_v2'],
])('a %s database', ([version, table]) => {
  /** The session `s`, a subagent of it, and more sessions than are read one by one without stamps. */
  function crowded() {
    const store = handWritten(version);
    const insert = store.database.prepare(
      `INSERT INTO ${table} (id, parent_id, directory, title, time_created, time_updated) VALUES (?, ?, '/shop', 'Old', ?, 1)`,
    );
    for (let index = 0; index < 20; index++) insert.run(`other${index}`, null, 2 + index);
    insert.run('child', 's', 900);
    store.ask('First');
    return { ...store, exec: (sql) => () => store.database.exec(sql) };
  }

  test('shows a deletion and an archived session without a whole listing', async () => {
    const { reader, exec } = crowded();
    const { listingsFor } = await following(reader, { limit: 30 });
    expect(await listingsFor(exec(`DELETE FROM ${table} WHERE id = 'other3'`))).toEqual([['other3']]);
    expect(await listingsFor(exec(`UPDATE ${table} SET time_archived = 5 WHERE id = 'other4'`))).toEqual([['other4']]);
  });

  test('is listed again while an id is too long to stamp', async () => {
    const { reader, exec } = crowded();
    exec(`UPDATE ${table} SET id = '${'x'.repeat(1100)}' WHERE id = 'other0'`)();
    const { listingsFor } = await following(reader);
    expect(await listingsFor(exec(`UPDATE ${table} SET time_archived = 5 WHERE id = 'other19'`))).toContain('whole');
  });

  test("reads a session's listed subagents with it", async () => {
    const { reader, ask } = crowded();
    const { listingsFor } = await following(reader, { subagents: true });
    expect(await listingsFor(() => ask('Second'))).toEqual([['s', 'child']]);
  });

  test('is listed again after a commit that no stamp shows, and then goes by its stamps again', async () => {
    const { reader, exec, ask } = crowded();
    const { listingsFor } = await following(reader);
    expect(await listingsFor(exec(`UPDATE ${table} SET title = 'New' WHERE id = 'other19'`))).toEqual(['whole']);
    expect(await listingsFor(() => ask('Second'))).toEqual([['s']]);
  });

  test.for(['DROP TABLE event_sequence', 'DELETE FROM event_sequence'])('is listed again after %s', async (sql) => {
    const { reader, database, exec } = crowded();
    database.exec(sql);
    const { listingsFor } = await following(reader);
    const renamed = exec(`UPDATE ${table} SET title = 'New', time_updated = 2 WHERE id = 'other19'`);
    expect(new Set(await listingsFor(renamed))).toEqual(new Set(['whole']));
  });
});

test("reads no more rows for an open turn's card in a long session than in a shorter one", async () => {
  const statement = Object.getPrototypeOf(new Sqlite().prepare('SELECT 1'));
  const { iterate } = statement;
  let rows = 0;
  const counting = vi.spyOn(statement, 'iterate').mockImplementation(function* (...parameters) {
    for (const row of iterate.apply(this, parameters)) {
      rows++;
      yield row;
    }
  });
  onTestFinished(() => counting.mockRestore());

  const costs = [];
  for (const turns of [40, 200]) {
    const home = agents('opencode');
    const earlier = Array.from({ length: turns }, () => [prompt('Again'), reply('Done')]).flat();
    const session = home.start(...earlier, prompt('Build it'), tool({ command: 'make', output: 'ok' }));
    const reader = home.reader();
    await reader.sessions({ latest: true });
    session.write(tool({ command: 'make test', output: 'ok' }));
    rows = 0;
    const { sessions } = await reader.sessions({ latest: true });
    expect(sessions[0].latest).toMatchObject({ activity: 'working', prompt: 'Build it' });
    costs.push(rows);
  }
  expect(costs[1]).toBe(costs[0]);
});
