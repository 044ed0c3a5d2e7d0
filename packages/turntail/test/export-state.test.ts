import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { plainTurns, prompt, reply, stage, tempHome, undo } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { expect, test } from 'vitest';
import { run } from '../src/cli/run.ts';
import { createHistory } from '../src/index.ts';
import { turntail } from './command-line.ts';

const rowsOf = ({ stdout }) => stdout.split('\n').filter(Boolean).map(JSON.parse);

function setUp(provider) {
  const subject = { reader: (options) => createHistory(options).reader(provider), writer: writerFor(provider) };
  const staged = stage(subject, plainTurns(80));
  const folder = tempHome();
  const all = ['export', '--all', '--home', staged.home];
  return { ...staged, folder, file: join(folder, 'state.json'), all, args: [...all, '--state', 'state.json'] };
}

test.each(['pi', 'opencode'])('feeds a warehouse with what is new in a %s session', async (provider) => {
  const { id, reader, write, folder, all, args } = setUp(provider);
  let warehouse = [];
  async function load() {
    const result = await turntail(args, { cwd: folder });
    expect(result).toMatchObject({ code: 0, stderr: '' });
    const rows = rowsOf(result);
    for (const row of rows) warehouse = row.entry ? [...warehouse, row] : warehouse.slice(0, row.dropFrom);
    expect(warehouse).toEqual(rowsOf(await turntail(all)));
    return rows.map((row) => row.entry?.text ?? row);
  }

  expect((await load())[0]).toEqual({ provider, session: id, dropFrom: 0, keepThrough: null });
  expect(await load()).toEqual([]);
  utimesSync((await reader().locate(id)).paths[0], new Date(), new Date());
  expect(await load()).toEqual([]);

  const kept = { provider, session: id, dropFrom: 240, keepThrough: warehouse.at(-1).entry.id };
  write([prompt('More'), reply('Done')]);
  expect(await load()).toEqual([kept, 'More', 'Done']);
  write([undo(1, 'Instead')]);
  expect(await load()).toEqual([kept, 'Instead']);
  expect(readdirSync(folder)).toEqual(['state.json']);
});

test('keeps the old state when the output could not be written', async () => {
  const { folder, file, args } = setUp('pi');
  const full = new Writable({
    highWaterMark: 2 ** 30,
    write: (_chunk, _encoding, done) => setTimeout(done, 200, new Error('ENOSPC')),
  });
  const stderr = new Writable({ write: (_chunk, _encoding, done) => done() });
  expect(await run(args, { stdout: full, stderr, env: {}, cwd: folder })).toBe(1);
  expect(existsSync(file)).toBe(false);
});

test('reads a state that an editor saved with a byte order mark and CRLF', async () => {
  const { folder, file, args } = setUp('pi');
  await turntail(args, { cwd: folder });
  writeFileSync(
    file,
    `\ufeff${JSON.stringify(JSON.parse(readFileSync(file, 'utf8')), null, 2).replaceAll('\n', '\r\n')}`,
  );
  expect(await turntail(args, { cwd: folder })).toEqual({ code: 0, stdout: '', stderr: '' });
});

test.each([
  ['', /is damaged/],
  ['{"name":"shop"}', /is damaged/],
  ['{"version":1,"checkpoints":{"pi/1":7}}', /is damaged/],
  ['{"version":2}', /a later release/],
])('refuses the state %j, and leaves the file alone', async (text, message) => {
  const { folder, file, args } = setUp('pi');
  writeFileSync(file, text);
  expect(await turntail(args, { cwd: folder })).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
  expect(readFileSync(file, 'utf8')).toBe(text);
});

test('names a session whose checkpoint is damaged, and the flags that do not go together', async () => {
  const { id, home, folder, file, args } = setUp('pi');
  for (const more of ['--whole', '--conversation'])
    expect((await turntail([...args, more], { cwd: folder })).code).toBe(2);
  expect((await turntail(['export', id, '--home', home, '--state', file])).stderr).toContain('goes with --all');
  writeFileSync(file, JSON.stringify({ version: 1, checkpoints: { [`pi/${id}`]: 'x' } }));
  const { code, stderr } = await turntail(args, { cwd: folder });
  expect([code, stderr]).toEqual([1, expect.stringMatching(new RegExp(`${id}.*checkpoint is damaged`))]);
});
