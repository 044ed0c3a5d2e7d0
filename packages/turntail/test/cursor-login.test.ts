// Cursor's editor keeps its login in the database of its chats.
import { filesIn, tempHome } from '@turntail/testing';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { turntail } from './command-line.ts';

/** Makes any query fail that reads the value of a login's key. */
function trapLogin(path) {
  const database = new Database(path);
  database.exec(`ALTER TABLE ItemTable RENAME TO items;
    CREATE VIEW ItemTable AS SELECT key, iif(key LIKE 'cursorAuth/%', json(key), value) AS value FROM items`);
  expect(() => database.prepare('SELECT value FROM ItemTable').all()).toThrow('malformed JSON');
  database.close();
}

test.each(['basic', 'older-layouts'])('no command reads the login in %s', async (name) => {
  const home = tempHome(new URL(`../../../fixtures/cursor-editor/${name}/home`, import.meta.url));
  async function outputs() {
    const all = [];
    for (const args of [['list', '--json'], ['export', '--all'], ['search', 'the'], ['usage'], ['doctor']]) {
      all.push(await turntail([...args, '--provider', 'cursor-editor', '--home', home]));
    }
    return all;
  }
  const before = await outputs();
  expect(before.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0]);
  trapLogin(filesIn(home).find((path) => /globalStorage.state\.vscdb$/.test(path)));
  expect(await outputs()).toEqual(before);
});
