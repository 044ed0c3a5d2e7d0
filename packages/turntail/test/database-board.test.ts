// A live list over one database, in which each commit is for one session of many.
import { readdirSync } from 'node:fs';
import { createScan } from '@turntail/core/internal';
import { tempHome } from '@turntail/testing';
import { writerOf as hermesWriter } from '@turntail/writers/hermes';
import { t3V2Writer } from '@turntail/writers/t3';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { agents, following } from '../../feed/test/board-rig.ts';
import { compact, prompt, reply, tool, undo } from '../../feed/test/rig.ts';
import { PROVIDERS } from '../src/providers.ts';

/** More sessions than are read one by one without stamps. */
const SESSIONS = 20;
/** The id of a transcript that has no rows yet. */
const UNSTARTED = 'unstarted';

/** A board of a whole store. `beside` makes a change and, before the board looks, a write to another session. */
async function crowded(provider, writer) {
  const home = agents(provider, writer);
  const sessions = Array.from({ length: SESSIONS }, (_, index) => home.start(prompt(`Task ${index}`), reply('Done')));
  const [path] = (await home.reader().locate(sessions[0].id)).paths;
  const database = new Sqlite(path);
  onTestFinished(() => void database.close());
  const { viewer, listingsFor } = await following(home.reader, { limit: 2 * SESSIONS });

  // Without that write, a change that no stamp shows would be caught by a whole listing.
  async function beside(change) {
    const other = sessions.at(-1);
    const listings = await listingsFor(() => {
      change();
      other.write(prompt('Meanwhile'));
    });
    return listings.flat().filter((key) => key !== other.id && key !== UNSTARTED);
  }
  const sql = (text) => () => database.exec(text.replaceAll(':id', `'${sessions[0].id}'`));
  return { home, sessions, viewer, listingsFor, beside, sql };
}

describe.for([
  ['opencode', ''],
  ['kilo', ''],
  ['goose', ''],
  ['openclaw', ''],
  ['cursor-editor', ''],
  ['t3', ''],
  ['t3', 'statev2.sqlite', t3V2Writer],
  ['hermes', ''],
  ['hermes', '0.16', hermesWriter('0.16')],
  ['hermes', 'late', hermesWriter('late')],
])('a board of %s %s', ([provider, , writer]) => {
  test('reads only the session that a commit was for', async () => {
    const { home, sessions, viewer, listingsFor } = await crowded(provider, writer);
    const [oldest] = sessions;
    expect(await listingsFor(() => oldest.write(prompt('More')))).toEqual([[oldest.id]]);
    expect(await listingsFor(() => oldest.write(reply('Done again')))).toEqual([[oldest.id]]);
    expect(viewer.takeEvents()).toEqual([[oldest.id, 'finished']]);
    expect(await listingsFor(() => sessions.push(home.start(prompt('New'))))).toEqual([[sessions[SESSIONS].id]]);
  });

  test('equals a cold listing through calls, an undo and a compaction, while another session is written', async () => {
    const { sessions, beside, listingsFor } = await crowded(provider, writer);
    const [oldest] = sessions;
    const call = tool({ command: 'make', output: 'ok' });
    const script = [prompt('Build'), call, reply('Built'), undo(1, 'Instead'), reply('Fine')];
    if (provider !== 'cursor-editor') script.push(compact());
    for (const action of script) await beside(() => oldest.write(action));
    // Its rows may by now go by another id.
    expect(await listingsFor(() => oldest.write(prompt('Last')))).toEqual([[oldest.id]]);
  });
});

test.for([
  ['goose', "UPDATE sessions SET name = 'New' WHERE id = :id"],
  ['goose', "UPDATE sessions SET working_dir = '/other' WHERE id = :id"],
  ['goose', "UPDATE sessions SET archived_at = '2026-02-01 00:00:00' WHERE id = :id"],
  ['goose', 'DELETE FROM messages WHERE id = (SELECT max(id) FROM messages WHERE session_id = :id)'],
  ['goose', 'DELETE FROM messages WHERE session_id = :id; DELETE FROM sessions WHERE id = :id'],
  ['hermes', "UPDATE sessions SET title = 'A' || char(10) || 'B' WHERE id = :id"],
  ['hermes', 'UPDATE sessions SET archived = 1 WHERE id = :id'],
  ['hermes', "UPDATE sessions SET source = 'tool' WHERE id = :id"],
  ['hermes', 'DELETE FROM messages WHERE session_id = :id; DELETE FROM sessions WHERE id = :id'],
  ['openclaw', "UPDATE session_nodes SET label = 'New' WHERE current_session_id = :id"],
  ['openclaw', 'UPDATE session_nodes SET archived_at = 5 WHERE current_session_id = :id'],
  ['openclaw', `UPDATE session_nodes SET current_session_id = '${UNSTARTED}' WHERE current_session_id = :id`],
  [
    'openclaw',
    `INSERT INTO session_nodes (session_key, current_session_id, status, spawned_by)
      SELECT 'agent:main:subagent:1', '${UNSTARTED}', 'running', session_key FROM session_windows WHERE session_id = :id`,
  ],
  ['openclaw', 'DELETE FROM session_windows WHERE session_id = :id'],
  ['t3', "UPDATE projection_threads SET title = 'New' WHERE thread_id = :id"],
  ['t3', "UPDATE projection_threads SET archived_at = '2026-02' WHERE thread_id = :id"],
  ['t3', "UPDATE projection_threads SET deleted_at = '2026-02' WHERE thread_id = :id"],
  [
    't3',
    `INSERT INTO projection_projects (project_id, workspace_root) VALUES ('moved', '/other');
      UPDATE projection_threads SET project_id = 'moved' WHERE thread_id = :id`,
  ],
  [
    'cursor-editor',
    "INSERT INTO cursorDiskKV SELECT key, replace(value, 'A chat', 'B chat') FROM cursorDiskKV WHERE key = 'composerData:' || :id",
  ],
  [
    'cursor-editor',
    "INSERT INTO cursorDiskKV SELECT key, replace(value, 'Done', 'Gone') FROM cursorDiskKV WHERE key GLOB 'bubbleId:' || :id || '*'",
  ],
  ['cursor-editor', "DELETE FROM cursorDiskKV WHERE key = 'composerData:' || :id"],
])('a board of %s reads one session after %s', async ([provider, change]) => {
  const { sessions, viewer, beside, sql } = await crowded(provider);
  const [{ id }] = sessions;
  const shown = () => viewer.entries.find((session) => session.id === id);
  const before = shown();
  expect(await beside(sql(change))).toEqual([id]);
  expect(shown()).not.toEqual(before);
});

test.for([
  [
    'hermes',
    "UPDATE sessions SET end_reason = 'compression', ended_at = started_at WHERE id = :id; UPDATE sessions SET parent_session_id = :id WHERE id = :next",
    'DELETE FROM messages WHERE session_id = :next; DELETE FROM sessions WHERE id = :next',
  ],
  [
    'openclaw',
    `UPDATE session_windows SET (previous_session_id, session_key) = (SELECT session_id, session_key FROM session_windows WHERE session_id = :id) WHERE session_id = :next;
      UPDATE session_nodes SET current_session_id = NULL WHERE current_session_id = :next;
      UPDATE session_nodes SET current_session_id = :next WHERE current_session_id = :id;
      UPDATE transcript_events SET event_json = (SELECT event_json FROM transcript_events WHERE session_id = :id AND seq = 1) WHERE session_id = :next AND seq = 1`,
    'DELETE FROM session_windows WHERE session_id = :next',
  ],
])(
  'a board of %s is listed again when two rows become one session, and when one goes',
  async ([provider, ...steps]) => {
    const { sessions, viewer, beside, sql } = await crowded(provider);
    for (const step of steps) {
      expect(await beside(sql(step.replaceAll(':next', `'${sessions[1].id}'`)))).toEqual(['whole']);
      expect(viewer.entries).toHaveLength(SESSIONS - 1);
    }
  },
);

test('every stored schema has stamps, but those that do not number their events', async () => {
  const without = [];
  for (const provider of ['cursor-editor', 'goose', 'hermes', 'kilo', 'openclaw', 'opencode', 't3']) {
    const folder = new URL(`../../../fixtures/${provider}/`, import.meta.url);
    for (const { name } of readdirSync(folder, { withFileTypes: true }).filter((item) => item.isDirectory())) {
      const reader = PROVIDERS[provider]({ home: tempHome(new URL(`${name}/home`, folder)) });
      if (!(await reader.source.track(createScan()))) without.push(`${provider}/${name}`);
      reader.close();
    }
  }
  expect(without).toEqual(['kilo/early', 'opencode/field-id-wrap-revert']);
});
