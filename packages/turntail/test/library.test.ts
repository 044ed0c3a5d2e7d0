import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createContext, runInContext } from 'node:vm';
import { prompt, reply, stage } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { createHandler } from '../src/http.ts';
import * as turntail from '../src/index.ts';

const manifestOf = (folder) => JSON.parse(readFileSync(join(import.meta.dirname, folder, 'package.json'), 'utf8'));

test.each(Object.entries(turntail.PROVIDERS))('exports the factory of %s', async (provider, factory) => {
  expect(Object.values(turntail)).toContain(factory);
  const { id, reader } = stage({ reader: factory, writer: writerFor(provider) }, [prompt('Hi')]);
  expect(await reader().session(id)).toMatchObject({ provider });
});

test('offers the same entry points when it is installed from Git', () => {
  const bundled = Object.entries(manifestOf('..').exports).map(([subpath, target]) => [
    subpath,
    target.default.replace('./', './bundle/'),
  ]);
  expect(manifestOf('../../..').exports).toEqual(Object.fromEntries(bundled));
});

test("follows a session from the handler to the client, which has none of Node's modules or globals", async () => {
  const { id, reader, write } = stage({ reader: turntail.claude, writer: writerFor('claude') }, [prompt('Hi')]);
  const handler = createHandler({ readers: [reader()], authorize: () => true });
  onTestFinished(() => handler.close());

  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, '../src/client.ts')],
    bundle: true,
    platform: 'browser',
    conditions: ['@turntail/source'],
    globalName: 'client',
    write: false,
  });
  const streams = { TextEncoder, TextDecoder, TextDecoderStream, TransformStream };
  const timers = { setTimeout, clearTimeout, setInterval, clearInterval, queueMicrotask };
  const page = createContext({ ...streams, ...timers, AbortController, AbortSignal, URL, URLSearchParams });
  const { createClient } = runInContext(`${outputFiles[0].text}; client`, page);

  const client = createClient({ baseUrl: 'http://localhost', fetch: (url, init) => handler(new Request(url, init)) });
  const store = client.conversation({ provider: 'claude', id });
  onTestFinished(store.subscribe(() => {}));
  const texts = () => expect.poll(() => store.getSnapshot().entries.map(({ text }) => text), { timeout: 20_000 });
  await texts().toEqual(['Hi']);
  write([reply('Hello')]);
  await texts().toEqual(['Hi', 'Hello']);
});
