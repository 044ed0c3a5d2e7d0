import { join } from 'node:path';
import { plainTurns, prompt, stage, tool } from '@turntail/testing';
import { gooseWriter } from '@turntail/writers/goose';
import { storeDatabase } from '@turntail/writers/store-database';
import { expect, test, vi } from 'vitest';
import { goose } from '../src/index.ts';

const TURNS = 500;
const setPlan = (item, failed = false) => ({ command: `- [ ] ${item}`, output: 'Updated', failed });

/** The first page's plan, and how many texts were parsed for that page. */
async function firstPage(script, bounds?) {
  const { id, home, disk, reader } = stage({ reader: goose, writer: gooseWriter }, script);
  const database = storeDatabase(disk, join(home, '.local/share/goose/sessions/sessions.db'), []);
  const asWritten = '"shell","arguments":{"command":"- [';
  const asPlan = '"todo__todo_write","arguments":{"content":"- [';
  database.commit((run) => run('UPDATE messages SET content_json = replace(content_json, ?, ?)', asWritten, asPlan));
  disk.flush();
  database.close();
  const parse = vi.spyOn(JSON, 'parse');
  const { plan } = await reader({ bounds }).page(id, { limit: 2 });
  const parses = parse.mock.calls.length;
  parse.mockRestore();
  return { plan: plan?.map(({ text }) => text), parses };
}

test('parses no more for a long session without a plan than for a short one', async () => {
  const { parses } = await firstPage(plainTurns(5));
  expect(await firstPage(plainTurns(TURNS))).toEqual({ plan: undefined, parses });
});

test('parses no more for a distant plan than for a nearer one', async () => {
  const planBefore = (turns) => firstPage([prompt('Plan'), tool(setPlan('Ship')), ...plainTurns(turns)]);
  const { parses } = await planBefore(100);
  expect(await planBefore(TURNS)).toEqual({ plan: ['Ship'], parses });
});

test('passes over a call that failed, and a mention of the tool', async () => {
  const script = [prompt('Plan'), tool(setPlan('Old')), tool(setPlan('Ship')), ...plainTurns(100)];
  script.push(tool(setPlan('Refused', true)), ...plainTurns(100), prompt('What is todo_write?'), ...plainTurns(100));
  expect((await firstPage(script)).plan).toEqual(['Ship']);
});

test('looks no further back than planBytes', async () => {
  const script = [prompt('Plan'), tool(setPlan('Ship')), ...plainTurns(TURNS)];
  expect((await firstPage(script, { planBytes: 1024 })).plan).toBeUndefined();
});
