import { readFileSync } from 'node:fs';
import { HistoryError } from '@turntail/core';
import { defineReader } from '@turntail/core/provider';
import { collect } from '@turntail/testing';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { entryJsonSchema, exportAll, exportSession, FORMATS } from '../src/index.ts';

/** A reader of sessions with so many prompts each, which counts those that it makes. One with -1 is damaged. */
function counting(sizes) {
  const work = { entries: 0 };
  const describe = (id) => ({ id, updatedAt: 0 });
  const open = (id) => ({
    id,
    paths: [],
    describe: () => describe(id),
    seal: () => '',
    refresh() {},
    async *walk(_scan, from) {
      if (sizes[id] < 0) throw new HistoryError('corrupt', 'It is damaged.');
      for (let at = (from?.at ?? sizes[id]) - 1; at >= 0; at--) {
        work.entries++;
        yield { id: `e${at}`, role: 'user', text: `Prompt ${at}` };
        yield { at };
      }
    },
  });
  const store = {
    list: () => Object.keys(sizes).map((key) => ({ key, updatedAt: 0, describe: () => describe(key) })),
    open: async ({ id }) => (Object.hasOwn(sizes, id) ? open(id) : undefined),
  };
  return { reader: defineReader({ id: 'fake', name: 'Fake', roots: () => [], connect: () => store })(), work };
}

test.each([0, 1, 3])('writes %i entries as one JSON document', async (size) => {
  const { reader } = counting({ s: size });
  expect(JSON.parse((await collect(await exportSession(reader, 's', { format: 'json' }))).join(''))).toEqual({
    session: await reader.session('s'),
    entries: await collect(reader.entries('s')),
  });
});

test.each(FORMATS)('reads only a stretch ahead of whoever takes the %s', async (format) => {
  const { reader, work } = counting({ s: 5000 });
  const exported = await exportSession(reader, 's', { format });
  expect(work.entries).toBe(0);
  for await (const chunk of exported) if (chunk.includes('Prompt 0')) break;
  // One pass finds the start, and keeps nothing on its way.
  expect(work.entries).toBeLessThan(5000 + 600);
});

test('rejects before there is anything to send', async () => {
  const { reader } = counting({ s: 1 });
  await expect(exportSession(reader, 'other')).rejects.toMatchObject({ code: 'not_found' });
  await expect(exportSession(reader, 's', { format: 'toString' })).rejects.toThrow('one of md, json, ndjson');
  await expect(exportSession(reader, 's', { view: 'all' })).rejects.toMatchObject({ code: 'invalid_argument' });
  expect(() => exportAll(reader)).toThrow('an array of readers');
});

test('stops when it is aborted', async () => {
  const stop = new AbortController();
  const options = { signal: stop.signal, onProgress: () => stop.abort('stop') };
  await expect(collect(exportAll([counting({ s: 9 }).reader], options))).rejects.toBe('stop');
});

test('makes a file name that is safe in a header', async () => {
  const id = '../a"\r\nb';
  expect((await exportSession(counting({ [id]: 1 }).reader, id)).fileName).toBe('fake-___a___b.md');
});

test('goes on past a damaged session only for a caller that will hear of it', async () => {
  const { reader } = counting({ a: 2, b: -1, c: 1 });
  const problems = [];
  const rows = await collect(exportAll([reader], { onProblem: (problem) => void problems.push(problem) }));
  const keys = rows.map((row) => JSON.parse(row)).map(({ session, index }) => session + index);
  expect(keys.sort()).toEqual(['a0', 'a1', 'c0']);
  expect(problems).toEqual([{ provider: 'fake', session: 'b', code: 'corrupt', message: 'It is damaged.' }]);
  await expect(collect(exportAll([reader]))).rejects.toMatchObject({ code: 'corrupt' });
});

test('ships the JSON Schema that `turntail export --schema` prints', () => {
  expect(JSON.parse(readFileSync(new URL('../entry.schema.json', import.meta.url), 'utf8'))).toEqual(entryJsonSchema());
});

const isEntry = new Ajv2020().compile(entryJsonSchema());
const call = { id: 'c', name: 'Bash', kind: 'execute', title: 'ls', status: 'ok', input: {} };
const response = { id: 'a', role: 'assistant', text: '', tools: [call] };

test.each([
  { id: 'u', role: 'user', text: '', added: 1, omitted: ['added'] },
  { id: 'n', role: 'notice', text: '', kind: 'added', added: 1 },
  { ...response, added: 1, usage: { added: 1 } },
  { ...response, tools: [{ ...call, added: 1, kind: 'added', status: 'added', omitted: ['added'] }] },
  { ...response, tools: [{ ...call, plan: [{ text: '', status: 'added', added: 1 }] }] },
  { ...response, tools: [{ ...call, questions: [{ question: '', options: [], added: 1 }] }] },
])('the schema accepts the fields and enum members of a later release: %j', (entry) => {
  expect(isEntry(entry)).toBe(true);
});

test.each([
  { ...response, id: undefined },
  { ...response, tools: undefined },
  { ...response, role: 'narrator' },
  { ...response, usage: { input: -1 } },
  { ...response, tools: [{ ...call, status: 1 }] },
])('the schema refuses %j', (entry) => expect(isEntry(entry)).toBe(false));
