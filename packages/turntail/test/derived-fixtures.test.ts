// Stats, traces and exports of every recorded case of every provider, against what the reader itself gives.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { collect, tempHome } from '@turntail/testing';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, onTestFinished, test } from 'vitest';
import { entrySchema } from '../../export/src/schema.ts';
import { createHistory, entryJsonSchema, exportAll, exportSession, stats, trace, turns } from '../src/index.ts';

const FIXTURES = join(import.meta.dirname, '../../../fixtures');
const isEntry = new Ajv2020().compile(entryJsonSchema());

const cases = createHistory().readers.flatMap(({ provider }) =>
  readdirSync(join(FIXTURES, provider))
    .filter((name) => existsSync(join(FIXTURES, provider, name, 'truth.json')))
    .map((name) => [provider, name]),
);

test.each(cases)('counts, traces and exports %s/%s', async (provider, name) => {
  const truth = JSON.parse(readFileSync(join(FIXTURES, provider, name, 'truth.json'), 'utf8'));
  const history = createHistory({ home: tempHome(join(FIXTURES, provider, name, 'home')) });
  onTestFinished(() => history.close());
  const reader = history.reader(provider);
  const rows = (await collect(exportAll([reader]))).map((line) => JSON.parse(line));
  expect(rows.filter(({ entry }) => !isEntry(entry))).toEqual([]);
  // The published schema lets unknown fields through, and this one does not.
  expect(rows.filter(({ entry }) => !entrySchema.safeParse(entry).success)).toEqual([]);

  for (const expected of truth.sessions) {
    const { id, title } = await reader.session(expected.id);
    const entries = await collect(reader.entries(id));
    const calls = entries.flatMap((entry) => entry.tools ?? []);
    expect(rows.filter(({ session }) => session === id).map(({ entry }) => entry)).toEqual(entries);

    const counted = await stats(reader, id);
    expect(counted).toMatchObject({
      turns: (await turns(reader, id, { limit: 200 })).turns.length,
      entries: { total: entries.length },
      toolCalls: calls.length,
    });
    if (expected.usage?.output) expect(counted.usage.output).toBe(expected.usage.output);

    const traced = await trace(reader, id);
    const ended = calls.filter(({ status }) => status !== 'pending' && status !== 'interrupted');
    expect(traced.events.map(({ tool }) => tool)).toEqual(ended.map((call) => call.name));
    for (const [seq, { kind, status }] of ended.entries()) {
      if (!['read', 'edit'].includes(kind) || status !== 'ok') continue;
      const { targets, outside = [] } = traced.events[seq];
      expect([...targets, ...outside], `the files of ${ended[seq].name}`).not.toEqual([]);
    }
    for (const call of calls.filter(({ kind, subagent }) => kind === 'agent' && subagent)) {
      expect((await trace(reader, id, { lens: call.id })).session.id).toBe(call.subagent);
    }

    // An agent may keep a title that it made from a prompt that was later undone.
    const markdown = (await collect(await exportSession(reader, id))).join('');
    const shown = JSON.stringify([counted, traced, markdown]);
    for (const secret of truth.hidden ?? []) if (!title?.includes(secret)) expect(shown).not.toContain(secret);
  }
});
