import { execFileSync } from 'node:child_process';
import { chmodSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { removeExtension } from '../src/index.ts';
import { FRAME_BYTES } from '../src/protocol.ts';
import { agentFolder, call, dial, fakePi, text, until } from './fake-pi.ts';

const dialMany = (count, ...rest) => Promise.all(Array.from({ length: count }, () => dial(...rest)));
const served = (lines) => lines.filter((line) => line.received.includes('"leaf"')).length;

async function loaded(limits = {}) {
  const fake = fakePi();
  await fake.load(limits);
  return fake;
}

/** A process that exits without closing its socket leaves the file behind. */
function leaveDeadSocket(path) {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  execFileSync(process.execPath, ['-e', 'net.createServer().listen(process.argv[1], () => process.exit())', path]);
  chmodSync(path, 0o600);
}

test('lets only allow-listed fields out', async () => {
  const fake = await loaded();
  const line = await dial(fake.path, 'subscribe');
  const image = { type: 'image', data: 'HIDDEN' };
  const content = [
    { type: 'thinking', thinking: 'HIDDEN', text: 'HIDDEN' },
    { ...text('Seen'), textSignature: 'HIDDEN' },
  ];
  fake.begin();
  fake.stream(...content);
  fake.store({ role: 'assistant', content: [...content, { ...call('a', 'ls'), thoughtSignature: 'HIDDEN' }] });
  fake.tool('start', 'a');
  fake.emit('message_update', { message: { role: 'system', content: 'HIDDEN' } });
  fake.tool('end', 'a', { result: { content: [text('Out'), image], details: 'HIDDEN', structuredContent: 'HIDDEN' } });
  await until(() => line.received.includes('Out'));
  expect(JSON.parse(line.frames().at(-1)).reply).toMatchObject({ text: 'Seen', calls: [{ omitted: ['image'] }] });
  fake.finish([], 'error');
  await until(() => line.received.includes('"incomplete":true'));
  expect(line.received).not.toContain('HIDDEN');
});

test('sends a burst of events as one frame, within 64 calls and 504 KiB of them', async () => {
  const fake = await loaded();
  const line = await dial(fake.path, 'subscribe');
  await until(() => line.frames().length === 1);
  const huge = '\u0001🛒'.repeat(20_000);
  fake.begin();
  fake.stream(text(huge));
  for (let index = 0; index < 70; index++) {
    fake.tool('start', huge + index, { toolName: huge, args: { command: huge }, parentToolCallId: huge });
    fake.tool('update', huge + index, { partialResult: { content: [text(huge)] } });
  }
  await until(() => line.frames().length === 2);
  const { calls, omitted } = JSON.parse(line.frames()[1]).reply;
  expect(new Set(calls.map(({ id }) => id)).size).toBe(64);
  expect([omitted, calls[0].omitted]).toEqual([
    ['text', 'tools'],
    ['input', 'output'],
  ]);
  expect(Buffer.byteLength(JSON.stringify(calls))).toBeLessThanOrEqual(504 * 1024);
  expect(Buffer.byteLength(line.frames()[1])).toBeLessThan(FRAME_BYTES);
});

test('admits 8 subscriptions and, beside them, 8 page requests', async () => {
  const fake = await loaded({ handshakeMs: 60_000 });
  for (const type of ['subscribe', 'page']) {
    const lines = await dialMany(10, fake.path, type);
    await until(() => lines.every((line) => line.received || line.isOver));
    expect(served(lines)).toBe(8);
    expect(lines.filter((line) => JSON.parse(line.received).limit === 8)).toHaveLength(2);
  }
});

test.each([
  [{}, 16],
  [{ handshakes: 100 }, 32],
])('with the limits %o, keeps %i silent connections', async (limits, kept) => {
  const fake = await loaded({ handshakeMs: 60_000, ...limits });
  const lines = await dialMany(40, fake.path);
  await until(() => lines.filter((line) => line.isOver).length >= 40 - kept);
  expect(lines.filter((line) => !line.isOver)).toHaveLength(kept);
});

test('ends a handshake at its deadline, however steadily bytes come', async () => {
  const fake = await loaded({ handshakeMs: 100 });
  const line = await dial(fake.path);
  let sent = 0;
  await until(() => line.isOver || void line.socket.write(' ', () => sent++));
  expect(sent).toBeLessThan(100);
});

test('answers nothing to another session, another protocol or a bad line', async () => {
  const fake = await loaded({ handshakeMs: 60_000 });
  const lines = [await dial(fake.path, 'page', { session: 'other' }), await dial(fake.path, 'page', { protocol: 2 })];
  for (const bytes of ['null\n', '{\n', 'x'.repeat(2000)]) {
    lines.push(await dial(fake.path));
    lines.at(-1).socket.write(bytes);
  }
  await until(() => lines.every((line) => line.isOver));
  expect(served(lines)).toBe(0);
});

test('drops a client that does not read, and goes on serving the others', async () => {
  const fake = await loaded();
  const [slow, steady] = await dialMany(2, fake.path, 'subscribe');
  slow.socket.pause();
  fake.begin();
  for (let round = 0; round < 40; round++) {
    fake.stream(text(`${'x'.repeat(60_000)} round ${round}.`));
    await until(() => steady.received.includes(`round ${round}.`));
  }
  slow.socket.resume();
  await until(() => slow.isOver);
  expect(steady.isOver).toBe(false);
});

test('makes a private socket in a private folder, and removes it on shutdown', async () => {
  const fake = await loaded();
  expect([dirname(fake.path), fake.path].map((path) => lstatSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  fake.emit('session_shutdown');
  expect(readdirSync(dirname(fake.path))).toEqual([]);
});

test('leaves a file that has taken its place on shutdown', async () => {
  const fake = await loaded();
  rmSync(fake.path);
  writeFileSync(fake.path, '');
  fake.emit('session_shutdown');
  expect(lstatSync(fake.path).isFile()).toBe(true);
});

test('reclaims a dead socket', async () => {
  const fake = fakePi();
  leaveDeadSocket(fake.path);
  await fake.load();
  const line = await dial(fake.path, 'page');
  await until(() => line.received);
  expect(fake.warnings).toEqual([]);
});

test('is removed together with its dead sockets', async () => {
  const fake = fakePi();
  leaveDeadSocket(fake.path);
  await removeExtension(fake.folder);
  expect(readdirSync(fake.folder)).toEqual(['sessions']);
});

test.each([
  ['a live socket', (fake) => fakePi(fake.folder).load()],
  ['a file', (fake) => writeFileSync(fake.path, '', { mode: 0o600 })],
  ['a link to a dead socket', (fake) => [leaveDeadSocket(`${fake.path}2`), symlinkSync(`${fake.path}2`, fake.path)]],
])('leaves %s alone, and says so', async (_name, occupy) => {
  const fake = fakePi();
  mkdirSync(dirname(fake.path), { mode: 0o700 });
  await occupy(fake);
  const { ino, mode } = lstatSync(fake.path);
  await fake.load();
  fake.emit('session_shutdown');
  await removeExtension(fake.folder);
  expect(lstatSync(fake.path)).toMatchObject({ ino, mode });
  expect(fake.warnings).toEqual([expect.stringContaining('not ours to replace')]);
});

test.each([
  [
    'is open to others',
    (folder, real) => [rmSync(real, { recursive: true }), mkdirSync(folder), chmodSync(folder, 0o755)],
  ],
  ['is a link', (folder, real) => symlinkSync(real, folder)],
])('makes no socket in a folder that %s', async (_name, make) => {
  const fake = fakePi();
  make(dirname(fake.path), agentFolder());
  await fake.load();
  expect(readdirSync(dirname(fake.path))).toEqual([]);
  expect(fake.warnings).toEqual([expect.stringContaining('mode 700')]);
});

test('makes no socket where its path would be cut short', async () => {
  const fake = fakePi(join(agentFolder(), 'x'.repeat(100)));
  await fake.load();
  expect(readdirSync(dirname(fake.folder))).toHaveLength(1);
  expect(fake.warnings).toEqual([expect.stringContaining('too long')]);
});
