import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { collect, tempHome } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { imageFile, spilledOutput } from '../src/formats/jsonl/index.ts';
import { dataUrlImage, errorReason, inlineImage, question } from '../src/provider.ts';
import { called, memoryStore, said } from './memory-store.ts';

async function piecesOf(reader, request) {
  const pieces = [];
  for (let offset = 0; offset !== null; offset = pieces.at(-1).next)
    pieces.push(await reader.text('s', { ...request, offset }));
  return pieces;
}
const textOf = async (reader, request) => (await piecesOf(reader, request)).map(({ text }) => text).join('');

describe('long texts', () => {
  const output = 'a😀é'.repeat(500);

  test('reads a record once for all the pieces of its text, and again after a change', async () => {
    const { reader, store } = memoryStore([called('a', { output })], { bounds: { textBytes: 10 } });
    expect(await textOf(reader, { entry: 'a', tool: 'c0' })).toBe(output);
    expect(store.read).toBe(1);

    await reader.text('s', { entry: 'a', tool: 'c0' });
    store.entries.pop();
    store.change = { type: 'appended' };
    await expect(reader.text('s', { entry: 'a', tool: 'c0', offset: 4 })).rejects.toMatchObject({ code: 'not_found' });
  });

  test("reads a call's input and a shell escape's output", async () => {
    const entries = [
      called('a', { input: { output } }),
      { id: 'b', role: 'notice', kind: 'command', text: '!ls', output },
    ];
    const { reader } = memoryStore(entries, { bounds: { toolOutputBytes: 5, toolInputBytes: 20 } });
    expect((await reader.page('s')).entries[1]).toMatchObject({ output: 'a😀', omitted: ['output'] });
    expect(JSON.parse(await textOf(reader, { entry: 'a', tool: 'c0', part: 'input' }))).toEqual({ output });
    expect(await textOf(reader, { entry: 'b', part: 'output' })).toBe(output);
    await expect(reader.text('s', { entry: 'b', part: 'diff' })).rejects.toThrow('Only a call has the part "diff"');
    await expect(reader.text('s', { entry: 'b', part: 'all' })).rejects.toThrow('part must be');
  });

  test("reads a spilled output, but only from the session's own folder", async () => {
    const home = tempHome();
    const folder = join(home, 'session');
    mkdirSync(folder);
    writeFileSync(join(folder, 'out.txt'), `\uFEFF${output}`);
    writeFileSync(join(home, 'login'), 'token');
    symlinkSync(join(home, 'login'), join(folder, 'link.txt'));
    const spilled = (name, maxBytes = 10_000) => ({
      ...{ output: 'a', omitted: ['output'] },
      readOutput: spilledOutput({ folder }, join(folder, name), maxBytes),
    });
    const calls = [
      spilled('out.txt'),
      spilled('gone.txt'),
      spilled('link.txt'),
      spilled('../login'),
      spilled('out.txt', 9),
    ];
    const { reader, store } = memoryStore([called('a', ...calls)]);
    const read = (tool) => reader.text('s', { entry: 'a', tool }).catch(({ code }) => code);
    expect(await Promise.all(['c0', 'c1', 'c2', 'c3', 'c4'].map(read))).toEqual([
      { text: output, next: null, length: output.length },
      { text: 'a', next: null, length: 1, partial: true },
      ...['access_denied', 'access_denied', 'too_large'],
    ]);
    expect(imageFile({ folder }, join(folder, 'link.txt'), 'image/png').read).toThrow('leads out');

    store.entries[0].tools.length = 1;
    const [{ tools }] = await collect(reader.entries('s', { whole: true }));
    expect([tools[0].output, tools[0].omitted]).toEqual([output, undefined]);
  });
});

describe('images', () => {
  const entries = [
    { ...said('a'), images: [inlineImage('IMAGE/PNG', 'AQID')] },
    called('b', { images: [dataUrlImage('data:text/html;charset=utf-8;base64,AQIDBA==')] }),
  ];

  test('marks them as left out unless the host asks', async () => {
    const { reader } = memoryStore(entries);
    const [prompt, { tools }] = (await reader.page('s')).entries;
    expect([prompt, tools[0]].map(({ images, omitted }) => [images, omitted])).toEqual(
      Array(2).fill([undefined, ['image']]),
    );
    await expect(reader.image('s', { entry: 'a', index: 0 })).rejects.toThrow('images: true');
  });

  test('lists them, and gives one at a time within imageBytes', async () => {
    const { reader } = memoryStore(entries, { images: true, bounds: { imageBytes: 3 } });
    const [prompt, { tools }] = (await reader.page('s')).entries;
    expect(prompt).toEqual({ ...said('a'), images: [{ mediaType: 'image/png', bytes: 3 }] });
    expect(tools[0].images).toEqual([{ mediaType: 'application/octet-stream', bytes: 4 }]);
    expect(await reader.image('s', { entry: 'a', index: 0 })).toEqual({
      mediaType: 'image/png',
      data: Uint8Array.of(1, 2, 3),
    });
    await expect(reader.image('s', { entry: 'b', tool: 'c0', index: 0 })).rejects.toMatchObject({ code: 'too_large' });
    await expect(reader.image('s', { entry: 'a', index: 1 })).rejects.toMatchObject({ code: 'not_found' });
    expect(dataUrlImage('https://example.com/a.png')).toBeUndefined();
  });
});

describe('redact', () => {
  const redact = (text) => text.replaceAll('top\nsecret', '***');

  test('catches a secret that lies across two pieces, in a key, in a spilled output or behind the signs of a patch', async () => {
    const call = {
      input: { 'top\nsecret': ['top\nsecret'] },
      readOutput: () => 'at top\nsecret',
      edits: [
        { path: '/top\nsecret', op: 'update', hunks: [{ lines: ['-a', '+top', '+secret'], oldStart: 4, newStart: 4 }] },
      ],
    };
    const { reader } = memoryStore([called('a', call)], { redact, bounds: { textBytes: 5 } });
    const parts = ['output', 'input', 'diff'].map((part) => textOf(reader, { entry: 'a', tool: 'c0', part }));
    expect(await Promise.all(parts)).toEqual([
      'at ***',
      '{"***":["***"]}',
      '--- /***\n+++ /***\n@@ -1,1 +1,1 @@\n-a\n+***\n',
    ]);
  });

  test('leaves ids and our own words alone, and covers the session and its plan', async () => {
    const plan = [{ text: 'step', status: 'done' }];
    const { reader } = memoryStore([called('a', { name: 'Todo', subagent: 'child', plan })], {
      redact: () => 'x',
      provider: { planMarkers: ['Todo'] },
      session: { title: 'title', cwd: '/shop', git: { branch: 'main' }, forkedFrom: 'older' },
    });
    const page = await reader.page('s');
    expect(page.plan).toEqual([{ text: 'x', status: 'done' }]);
    expect(page.entries).toMatchObject([
      { id: 'a', tools: [{ id: 'c0', name: 'x', status: 'ok', subagent: 'child' }] },
    ]);
    expect(await reader.session('s')).toMatchObject({
      id: 's',
      title: 'x',
      cwd: 'x',
      git: { branch: 'x' },
      forkedFrom: 'older',
    });
  });

  test('fails the read if it throws or gives no string', async () => {
    const pageWith = (given) => memoryStore([said('a')], { redact: given }).reader.page('s');
    await expect(pageWith(() => JSON.parse(''))).rejects.toThrow(SyntaxError);
    await expect(pageWith(async (text) => text)).rejects.toThrow('must return a string at once');
    expect(() => pageWith(/a/)).toThrow('redact must be a function');
  });
});

test.each([
  [
    { cwd: '/shop', resumeId: 'newer' },
    { argv: ['agent', '--resume', 'newer'], cwd: '/shop' },
  ],
  [{ resumeId: '--yolo' }, undefined],
  [{ parent: 'p' }, undefined],
])('resumes the session %j with %j', async (session, resume) => {
  const { reader } = memoryStore([], { session, provider: { resume: (id) => ['agent', '--resume', id] } });
  expect(await reader.locate('s')).toEqual({ paths: [], resume });
});

test.each([
  [[429], 'rate_limit'],
  [[400, 'prompt is too long: 250000 tokens'], 'context'],
  [[undefined, 'OAuth token has expired. Please run /login'], 'auth'],
  [['overloaded_error'], 'overloaded'],
  [[500, 'Internal error'], 'other'],
  [[undefined, ''], undefined],
])('takes the clues %j for %s', (clues, reason) => {
  expect(errorReason(...clues)).toBe(reason);
});

test('tells the chosen options from an answer that the agent joined with commas', () => {
  const options = [{ label: 'Red, dark', description: 'Like wine' }, { label: 'Re' }, { label: 'Blue' }];
  expect(question('Which?', options, 'Red, dark, Blue', true)).toMatchObject({
    descriptions: ['Like wine', '', ''],
    chosen: ['Red, dark', 'Blue'],
  });
});
