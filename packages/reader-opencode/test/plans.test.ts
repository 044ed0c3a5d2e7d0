import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tempHome } from '@turntail/testing';
import { databaseIn } from '@turntail/writers/opencode-database';
import Sqlite from 'better-sqlite3';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { opencode } from '../src/index.ts';
import { handWritten, text } from './hand-written.ts';

afterEach(() => void vi.restoreAllMocks());

const NAMED = { session: 's', id: 'm', at: 1, floor: 1, ceiling: 1, limit: 1 };

test.each([
  ['v1-basic', ['message_session_time_created_id_idx', 'part_message_id_id_idx']],
  ['v2-basic', ['session_message_session_seq_idx', 'sqlite_autoindex_session_part_1']],
  ['mixed-upgrade', ['message_session_time_created_id_idx', 'session_message_session_seq_idx']],
])("only searches indexes to page and follow the agent's own schema in %s", async (name, indexes) => {
  const folder = fileURLToPath(new URL(`../../../fixtures/opencode/${name}`, import.meta.url));
  const home = tempHome(join(folder, 'home'));
  const [reader, database] = [opencode({ home }), new Sqlite(databaseIn(home))];
  onTestFinished(() => reader.close());
  onTestFinished(() => void database.close());

  const prepare = vi.spyOn(Sqlite.prototype, 'prepare');
  for (const { id } of JSON.parse(readFileSync(join(folder, 'truth.json'), 'utf8')).sessions) {
    const { cursor } = await reader.page(id, { limit: 1 });
    await reader.page(id, { cursor });
    const session = await reader.source.open(id);
    await session.describe();
    database.exec('UPDATE event_sequence SET seq = seq + 1');
    expect(await session.refresh({ floor: 0 })).toMatchObject({ type: 'edited' });
  }
  const queries = prepare.mock.calls
    .map(([sql]) => sql)
    .filter((sql) => /^SELECT/.test(sql) && !sql.includes('pragma_'));
  const steps = queries.flatMap((sql) =>
    database.prepare(`EXPLAIN QUERY PLAN ${sql}`).all(sql.includes('?') ? 's' : NAMED),
  );
  const plan = steps.map(({ detail }) => detail);

  expect(plan.filter((step) => !/^SEARCH \w+ USING (COVERING )?INDEX|^CORRELATED SCALAR/.test(step))).toEqual([]);
  for (const index of indexes) expect(plan.join()).toContain(index);
});

test.each(['v1', 'v2'])('reads as much for the newest page of a long %s session as of a short one', async (version) => {
  const bytes = [];
  for (const length of [200, 2000]) {
    const { add, reader } = handWritten(version);
    for (let count = 0; count < length; count++) add('assistant', {}, [text('same')]);
    const walk = (await reader().source.open('s')).walk();
    let entries = 0;
    for await (const step of walk) if ('role' in step && ++entries > 50) break;
    bytes.push(walk.bytes);
    expect((await reader().page('s', { limit: 50 })).total).toBeNull();
  }
  expect(bytes[1]).toBe(bytes[0]);
});

test('resets rather than sorts at each change of a store without the indexes', async () => {
  const { ask, reader } = handWritten('v1-unindexed');
  const session = await reader().source.open('s');
  ask('new');
  expect(await session.refresh()).toEqual({ type: 'rewritten' });
});

test.each([
  ['v1-basic', 'session'],
  ['v2-basic', 'session_v2'],
])('dates a session of %s by its last message, and not by a later rename', async (name, table) => {
  const home = tempHome(fileURLToPath(new URL(`../../../fixtures/opencode/${name}/home`, import.meta.url)));
  const reader = opencode({ home });
  onTestFinished(() => reader.close());
  const [before] = (await reader.sessions()).sessions;
  expect(before.updatedAt > before.createdAt).toBe(true);
  new Sqlite(databaseIn(home)).exec(`UPDATE ${table} SET title = 'Renamed', time_updated = 4e12`).close();
  expect((await reader.sessions()).sessions[0]).toEqual({ ...before, title: 'Renamed' });
});
