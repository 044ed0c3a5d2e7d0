import { once } from 'node:events';
import { chmodSync, mkdirSync, renameSync, symlinkSync, utimesSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findSocket, listen } from '../src/client.ts';
import { FRAME_BYTES } from '../src/protocol.ts';
import { fakePi, ID, until } from './fake-pi.ts';

/** A stand-in for the extension, which sends a good frame with each of these changes and then hangs up. */
async function standIn(changes) {
  const fake = fakePi();
  mkdirSync(dirname(fake.path), { mode: 0o700 });
  const server = createServer((socket) => {
    socket.on('error', () => {});
    socket.once('data', (hello) => {
      const good = { ...JSON.parse(hello), incarnation: 'one', leaf: null, incomplete: false };
      if (changes) socket.end(changes.map((change) => `${JSON.stringify({ ...good, ...change })}\n`).join(''));
    });
  });
  onTestFinished(() => server.close());
  await once(server.listen(fake.path), 'listening');
  chmodSync(fake.path, 0o600);
  return fake;
}

async function framesAccepted(address) {
  const heard = [];
  listen(address, 'subscribe', (snapshot) => heard.push(snapshot));
  await until(() => heard.includes(undefined));
  return heard.length - 1;
}

test.each([
  ['nothing wrong', {}, 3],
  ['a wrong challenge', { challenge: 'guess' }, 1],
  ['another session', { session: 'other' }, 1],
  ['another incarnation', { incarnation: 'two' }, 1],
  ['another protocol', { protocol: 2 }, 1],
  ['a malformed reply', { reply: { text: 1 } }, 1],
  ['more than 1 MiB', { leaf: 'x'.repeat(FRAME_BYTES) }, 1],
])('of three frames, the second with %s, accepts only those before a fault', async (_name, change, accepted) => {
  const { path } = await standIn([{}, change, {}]);
  expect(await framesAccepted(findSocket([path], ID))).toBe(accepted);
});

test('accepts nothing from a socket that is not the one that it checked', async () => {
  const { path } = await standIn([{}]);
  const address = findSocket([path], ID);
  utimesSync(path, 1, 1);
  expect(await framesAccepted(address)).toBe(0);
});

test.each([
  ['is open to others', (path) => chmodSync(path, 0o660)],
  ['is in an open folder', (path) => chmodSync(dirname(path), 0o750)],
  ['is a link', (path) => [renameSync(path, `${path}2`), symlinkSync(`${path}2`, path)]],
  ["is another user's", () => vi.spyOn(process, 'getuid').mockReturnValueOnce(-1)],
])('does not connect to a socket that %s', async (_name, spoil) => {
  const { path } = await standIn([{}]);
  expect(findSocket([path], ID)).toBeDefined();
  spoil(path);
  expect(findSocket([path], ID)).toBeUndefined();
});

test('reads the file when Pi does not answer', async () => {
  const fake = await standIn(undefined);
  fake.prompt('Hi');
  expect((await fake.reader.page(ID)).entries).toMatchObject([{ text: 'Hi' }]);
});
