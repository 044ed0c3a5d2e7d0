import { join } from 'node:path';
import { plainTurns, prompt, stage, tool, undo } from '@turntail/testing';
import { databaseWriter } from '@turntail/writers/openclaw';
import { storeDatabase } from '@turntail/writers/store-database';
import { toFrame } from '@turntail/writers/zstd';
import { describe, expect, test, vi } from 'vitest';
import { openclaw } from '../src/index.ts';

/** Makes a row long enough to be compressed. */
const PADDING = ' '.repeat(1024);
const AS_WRITTEN = '"exec","arguments":{"command":"Step ';
const AS_PLAN = '"update_plan","arguments":{"plan":[{"step":"';

const setPlan = (step, failed = false) => tool({ command: `Step ${step}${PADDING}$`, output: 'Updated', failed });
const turns = (count) => Array.from({ length: count }, () => [...plainTurns(1), prompt(`More${PADDING}.`)]).flat();
const withPlans = (row) => String(row).replace(AS_WRITTEN, AS_PLAN).replace(' $"}', '"}]}');

/** The first page's plan, and how many texts were parsed for that page. */
async function firstPage(script, { isCompressed = false, isStale = false }) {
  const compress = isCompressed ? (row) => toFrame(Buffer.from(withPlans(row))) : undefined;
  const { id, home, disk, reader } = stage({ reader: openclaw, writer: databaseWriter({ compress, isStale }) }, script);
  const database = storeDatabase(disk, join(home, '.openclaw/agents/main/agent/openclaw-agent.sqlite'), []);
  const sql = `UPDATE transcript_events SET event_json = replace(replace(event_json, ?, ?), ' $"}', '"}]}')`;
  database.commit((run) => run(sql, AS_WRITTEN, AS_PLAN));
  disk.flush();
  database.close();
  const parse = vi.spyOn(JSON, 'parse');
  const { plan } = await reader().page(id, { limit: 2 });
  const parses = parse.mock.calls.length;
  parse.mockRestore();
  return { plan: plan?.map(({ text }) => text.trim()), parses };
}

const FORMS = [
  ['plain rows', {}],
  ['compressed rows', { isCompressed: true }],
  ['a stale index', { isStale: true }],
] as const;

describe.each(FORMS)('with %s', (_, form) => {
  test('parses no more for a long session without a plan than for a short one', async () => {
    const { parses } = await firstPage(turns(5), form);
    expect(await firstPage(turns(200), form)).toEqual({ plan: undefined, parses });
  });

  test('passes over a call that failed, and one that was undone', async () => {
    const script = [prompt('Plan'), setPlan('Old'), setPlan('Ship'), ...turns(50), setPlan('Refused', true)];
    script.push(...turns(50), prompt('Again'), setPlan('Undone'), ...turns(50), undo(101, 'No'), ...turns(50));
    expect((await firstPage(script, form)).plan).toEqual(['Ship']);
  });
});

test.each(FORMS.slice(0, 2))('parses no more for a distant plan than for a nearer one, with %s', async (_, form) => {
  const planBefore = (count) => firstPage([prompt('Plan'), setPlan('Ship'), ...turns(count)], form);
  const { parses } = await planBefore(60);
  expect(await planBefore(200)).toEqual({ plan: ['Ship'], parses });
});
