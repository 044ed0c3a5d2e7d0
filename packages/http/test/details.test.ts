import { defineReader, inlineImage, writeEdit } from '@turntail/core/provider';
import { expect, test } from 'vitest';
import { host, watch } from './host.ts';

const SESSION = { provider: 'fake', id: 'main' };
const BYTES = Buffer.from('<script>alert(1)</script>');
const TYPES = ['image/png', 'IMAGE/JPG', 'image/svg+xml', 'text/html', 'image/png\r\nSet-Cookie: a=b', undefined];
const LONG = 'A line of the file\n'.repeat(5000);

const ENTRIES = [
  { id: 'asked', role: 'user', text: 'Look', images: TYPES.map((type) => inlineImage(type, BYTES.toString('base64'))) },
  {
    id: 'wrote',
    role: 'assistant',
    text: '',
    tools: [
      {
        ...{ id: 'call', name: 'write', kind: 'edit', title: 'a.txt', status: 'ok', input: { file: 'a.txt' } },
        ...{ edits: [writeEdit('/a.txt', LONG)], output: 'The start', readOutput: () => 'The start and the end' },
      },
    ],
  },
];

/** A server of one session and its subagent. */
function serving(options = {}, resume = undefined) {
  const describe = (id) => ({ id, updatedAt: 0, cwd: '/home/dev/shop', parent: id === 'main' ? undefined : 'main' });
  const open = async ({ id }) => ({
    id,
    paths: [import.meta.filename],
    describe: () => describe(id),
    seal: () => '',
    refresh() {},
    async *walk() {
      yield* ENTRIES.toReversed();
    },
  });
  const list = () => ['main', 'child'].map((key) => ({ key, updatedAt: 0, describe: () => describe(key) }));
  const provider = { id: 'fake', name: 'Fake', roots: () => ['/store'], resume, connect: () => ({ list, open }) };
  return host({ readers: [defineReader(provider)(options)] });
}

test('serves an image only as a raster type that no browser may sniff', async () => {
  const { send, client } = serving({ images: true });
  const responses = await Promise.all(
    TYPES.map((_, index) => send(`/sessions/fake/main/image?entry=asked&index=${index}`)),
  );
  expect(responses.map(({ ok, status, headers }) => (ok ? headers.get('content-type') : status))).toEqual([
    'image/png',
    'image/jpeg',
    ...[422, 422, 422, 422],
  ]);
  expect(responses[0].headers.get('x-content-type-options')).toBe('nosniff');
  const blob = await client.image(SESSION, { entry: 'asked', index: 0 });
  expect([blob.type, await blob.text()]).toEqual(['image/png', BYTES.toString()]);
  await expect(client.image(SESSION, { entry: 'asked', index: 9 })).rejects.toMatchObject({ code: 'not_found' });
});

test('serves no image that the host did not ask for, or that is past its bound', async () => {
  const first = (options) => serving(options).client.image(SESSION, { entry: 'asked', index: 0 });
  await expect(first({})).rejects.toThrow('need images: true');
  await expect(first({ images: true, bounds: { imageBytes: 4 } })).rejects.toMatchObject({ code: 'too_large' });
});

test('reads each part of a call', async () => {
  const read = async (part) => (await serving().client.text(SESSION, { entry: 'wrote', tool: 'call', part })).text;
  expect(await read('output')).toBe('The start and the end');
  expect(await read('input')).toBe('{"file":"a.txt"}');
  expect(await read('diff')).toContain('+++ /a.txt\n@@ -0,0 +1,5000 @@\n+A line');
});

test('exports past the clipping only on request', async () => {
  const callOf = async (whole) =>
    (await (await serving().client.export(SESSION, { format: 'json', whole })).json()).entries[1].tools[0];
  expect(await callOf()).toMatchObject({ output: 'The start', changes: [{ omitted: ['diff'] }] });
  const { output, changes } = await callOf(true);
  expect([output, changes[0].omitted, changes[0].diff.split('\n').length]).toEqual([
    'The start and the end',
    undefined,
    5002,
  ]);
});

test("lists and follows one session's subagents", async () => {
  const { client } = serving();
  expect((await client.sessions({ parent: 'main' })).sessions).toMatchObject([{ id: 'child' }]);
  expect((await client.sessions({ parent: 'child' })).sessions).toEqual([]);
  await watch(client.sessionList({ parent: 'main' }))({ sessions: [{ id: 'child' }] });
});

test('gives the resume command with the redacted directory, and no path of the store', async () => {
  const redact = (text) => text.replace('dev', '***');
  const resumeBy = (command) => serving({ redact }, command).client.resume(SESSION);
  expect(await resumeBy((id) => ['fake', id])).toEqual({ resume: { argv: ['fake', 'main'], cwd: '/home/***/shop' } });
  expect(await resumeBy((_id, [path]) => ['fake', `--session=${path}`])).toEqual({});
  expect(await resumeBy((id) => ['fake', '--home', '/store', id])).toEqual({});
  expect(await resumeBy(undefined)).toEqual({});
});
