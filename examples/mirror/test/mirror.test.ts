import { join } from 'node:path';
import { plainTurns, prompt, readAll, reply, stage, undo } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import Database from 'better-sqlite3';
import { createHistory } from 'turntail';
import { expect, test } from 'vitest';
import { mirror } from '../src/mirror.ts';

test.each(['claude', 'opencode'])('keeps a copy of a %s session through an append and an undo', async (provider) => {
  const subject = { reader: (options) => createHistory(options).reader(provider), writer: writerFor(provider) };
  const { home, id, reader, write } = stage(subject, plainTurns(150));

  /** One run of the program, which keeps nothing but its file. */
  async function run() {
    const [history, database] = [createHistory({ home }), new Database(join(home, 'copy.db'))];
    const { written, problems } = await mirror(history, database);
    const rows = database.prepare('SELECT entry FROM entries ORDER BY seq').pluck().all();
    history.close();
    database.close();
    expect(problems).toEqual([]);
    expect(rows.map((row) => JSON.parse(row))).toEqual(await readAll(reader(), id));
    return written;
  }

  expect(await run()).toBe(450);
  expect(await run()).toBe(0);
  write([prompt('More'), reply('Done')]);
  expect(await run()).toBe(2);
  write([undo(2, 'Instead'), reply('Done again')]);
  expect(await run()).toBe(2);
});
