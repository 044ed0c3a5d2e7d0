import { setTimeout as sleep } from 'node:timers/promises';
import { activityOf } from '@turntail/core';
import { pi } from '@turntail/reader-pi';
import { follow, readAll } from '@turntail/testing';
import { expect, onTestFinished, test } from 'vitest';
import { createFeed } from '../../feed/src/index.ts';
import { feedOnFakeClock, pass, viewing } from '../../feed/test/rig.ts';
import { withLive } from '../src/index.ts';
import { call, dial, fakePi, ID, text, until } from './fake-pi.ts';

const texts = (entries) => entries.map((entry) => (entry.provisional ? `~${entry.text}` : entry.text)).join(' | ');
const stateOf = ({ updates }) => updates.findLast(({ state }) => state)?.state;

async function following(options = {}) {
  const fake = fakePi();
  await fake.load();
  fake.prompt('Hi');
  const viewer = follow(fake.reader, ID, options);
  const sees = (expected) => viewer.until(() => texts(viewer.entries) === expected);
  await sees('Hi');
  return { fake, viewer, sees, reaches: (state) => viewer.until(() => stateOf(viewer) === state) };
}

test('streams a reply under an id of its own, and swaps it for the stored one in a single change', async () => {
  const { fake, viewer, sees } = await following();
  expect(viewer.updates[0]).toMatchObject({ type: 'reset', state: 'live', page: { branch: 'verified' } });
  fake.begin();
  fake.stream(text('Hel'));
  await sees('Hi | ~Hel');
  fake.stream(text('Hello'));
  await sees('Hi | ~Hello');
  expect(texts(await readAll(fake.reader, ID))).toBe('Hi');

  const { id } = viewer.entries[1];
  fake.finish([text('Hello')]);
  await viewer.settle();
  expect(viewer.updates.at(-1)).toMatchObject({ remove: [id], append: [{ id: 'r2', text: 'Hello' }] });
  expect(viewer.updates.filter(({ type }) => type === 'reset')).toHaveLength(1);
});

test('holds back streamed text and progress from a reader that redacts, and shows the stored reply redacted', async () => {
  const { fake, viewer: plain, sees } = await following();
  const redact = (words) => words.replace(/sk-\w{8}/g, '***');
  const viewer = follow(withLive(pi({ env: { PI_CODING_AGENT_DIR: fake.folder }, redact })), ID);
  await viewer.until(() => stateOf(viewer) === 'live');
  fake.begin();
  fake.stream(text('Use sk-1234'));
  await sees('Hi | ~Use sk-1234');
  fake.store({ role: 'assistant', content: [text('Use sk-12345678'), call('a', 'env')] });
  fake.tool('start', 'a', { args: { command: 'env' } });
  fake.tool('update', 'a', { partialResult: { content: [text('KEY=sk-8765')] } });
  await plain.until(() => plain.entries.at(-1).tools[0]?.output === 'KEY=sk-8765');

  // A subscription that starts now is sure to be told of the unfinished reply.
  const late = follow(withLive(pi({ env: { PI_CODING_AGENT_DIR: fake.folder }, redact })), ID);
  await late.until(() => stateOf(late) === 'live');
  fake.emit('agent_end');
  await viewer.until(() => texts(viewer.entries) === 'Hi | Use ***');
  expect(JSON.stringify([viewer.updates, late.updates])).not.toMatch(/sk-|provisional/);
});

test('shows each call once as it starts, prints and ends, and nested calls only until the turn is stored', async () => {
  const { fake, viewer, sees } = await following();
  const calls = () => viewer.entries.flatMap((entry) => entry.tools ?? []);
  fake.begin();
  fake.stream(text('A secret'));
  const message = { role: 'assistant', content: [text('Redacted'), call('a', 'make'), call('b', 'ls')] };
  fake.store(message);
  fake.tool('start', 'a', { args: { command: 'make' } });
  await sees('Hi | ~Redacted');
  expect(calls()).toMatchObject([{ id: 'a', kind: 'execute', title: 'make', status: 'pending' }, { id: 'b' }]);
  expect(texts(await readAll(fake.reader, ID))).toBe('Hi | Redacted');

  fake.tool('update', 'a', { partialResult: { content: [text('1\n')] } });
  fake.tool('update', 'a', { partialResult: { content: [text('1\n2\n')] } });
  fake.tool('end', 'b', { result: { content: [text('No')] }, isError: true });
  fake.tool('start', 'a/1', { parentToolCallId: 'a', args: { command: 'cc' } });
  await viewer.until(() => calls().length === 3);
  expect(calls()).toMatchObject([{ output: '1\n2\n', status: 'pending' }, { status: 'error' }, { parent: 'a' }]);

  for (const toolCallId of ['a', 'b']) fake.store({ role: 'toolResult', toolCallId, content: 'Done' });
  fake.emit('turn_end', { message });
  await viewer.settle();
  expect(calls().map(({ id }) => id)).toEqual(['a', 'b']);
});

test('reads as working while a reply streams, and as its stored record says after that', async () => {
  const { fake, viewer, sees } = await following();
  const state = () => [activityOf(viewer.entries), viewer.entries.at(-1).endsTurn];
  fake.begin();
  fake.stream(text('Building'));
  await sees('Hi | ~Building');
  expect(state()).toEqual(['working', false]);
  fake.finish([text('Building'), call('a', 'make')], 'toolUse');
  await sees('Hi | Building');
  expect(state()).toEqual(['working', false]);

  fake.store({ role: 'toolResult', toolCallId: 'a', content: 'Done' });
  fake.begin();
  fake.stream(text('Built'));
  await sees('Hi | Building | ~Built');
  expect(state()).toEqual(['working', false]);
  fake.finish([text('Built')]);
  await sees('Hi | Building | Built');
  expect(state()).toEqual(['idle', true]);
});

test.each(['aborted', 'error'])('is incomplete from a reply that ends as %s until the next one', async (reason) => {
  const { fake, viewer, reaches } = await following();
  fake.begin();
  fake.finish([text('Once')], reason);
  await reaches('incomplete');
  await viewer.settle();
  fake.begin();
  await reaches('live');
});

test('is incomplete when loaded in mid-reply, and shows that reply only once it is stored', async () => {
  const fake = fakePi();
  fake.prompt('Hi');
  fake.isIdle = false;
  await fake.load();
  fake.stream(text('Half'));
  const viewer = follow(fake.reader, ID);
  await viewer.until(() => stateOf(viewer) === 'incomplete');
  expect(texts(viewer.entries)).toBe('Hi');
  fake.finish([text('Whole')]);
  await viewer.until(() => stateOf(viewer) === 'live');
  expect(texts(viewer.entries)).toBe('Hi | Whole');
});

test('follows a switch of branch that writes nothing, in subscriptions and in pages', async () => {
  const { fake, viewer, sees } = await following();
  fake.finish([text('One')]);
  fake.prompt('More');
  await sees('Hi | One | More');
  const { cursor } = await fake.reader.page(ID, { limit: 1 });

  fake.leaf = 'r2';
  await sees('Hi | One');
  expect(viewer.updates.at(-1)).toMatchObject({ reason: 'branch', page: { branch: 'verified' } });
  const pages = await Promise.all(Array.from({ length: 40 }, () => fake.reader.page(ID)));
  expect(new Set(pages.map((page) => texts(page.entries)))).toEqual(new Set(['Hi | One']));
  await expect(fake.reader.page(ID, { cursor })).rejects.toMatchObject({ code: 'cursor_stale' });
  fake.leaf = null;
  await sees('');
});

test('goes on from the file when Pi exits in mid-reply, and is live again when another starts', async () => {
  const { fake, sees, reaches } = await following();
  fake.begin();
  fake.stream(text('Lost'));
  await sees('Hi | ~Lost');
  fake.emit('session_shutdown');
  await reaches('recorded');
  fake.prompt('Again');
  await sees('Hi | Again');
  await fake.load();
  await reaches('live');
});

test('gives a late viewer the reply so far, and a cursor that outlives it', async () => {
  const { fake, sees } = await following();
  fake.finish([text('One')]);
  fake.prompt('More');
  fake.begin();
  fake.stream(text('Tw'));
  await sees('Hi | One | More | ~Tw');
  const late = follow(fake.reader, ID, { limit: 1 });
  await late.until(() => texts(late.entries) === 'More | ~Tw');
  expect(late.updates).toMatchObject([{ page: { entries: [{ text: 'More' }] } }, { append: [{ text: 'Tw' }] }]);
  fake.finish([text('Two')]);
  await late.until(() => texts(late.entries) === 'More | Two');
  expect(texts((await fake.reader.page(ID, { cursor: late.updates[0].page.cursor })).entries)).toBe('Hi | One');
});

test('keeps a page within its bytes beside a reply, and resumes only from the change that brings the reply', async () => {
  const fake = fakePi();
  await fake.load();
  for (const digit of '123') fake.prompt(digit.repeat(900));
  fake.begin();
  fake.stream(text('x'.repeat(1800)));
  const reader = withLive(pi({ env: { PI_CODING_AGENT_DIR: fake.folder }, bounds: { pageBytes: 4096 } }));
  const feed = createFeed();
  onTestFinished(() => feed.close());
  const updatesSince = (since?) => feed.subscribe(reader, ID, { since })[Symbol.asyncIterator]();
  const first = updatesSince();
  const [{ value: reset }, { value: change }] = [await first.next(), await first.next()];
  expect([reset.page.entries.length, change.append]).toMatchObject([3, [{ provisional: true }]]);
  expect(JSON.stringify(reset.page).length).toBeLessThanOrEqual(4096);

  expect((await updatesSince(reset.revision).next()).value).toMatchObject({ type: 'reset', reason: 'gap' });
  const resumed = updatesSince(change.revision);
  fake.stream(text('Other'));
  expect((await resumed.next()).value).toMatchObject({ type: 'change', replace: [{ text: 'Other' }] });
});

test('drops streamed text from the conversation view once it proves to lead up to a call', async () => {
  const { fake, sees } = await following({ view: 'conversation' });
  fake.begin();
  fake.stream(text('Looking'));
  await sees('Hi | ~Looking');
  fake.tool('start', 'a');
  await sees('Hi');
});

test('answers an idle check at once, with or without a Pi', async () => {
  const fake = fakePi();
  fake.prompt('Hi');
  for (const state of ['recorded', 'live']) {
    if (state === 'live') await fake.load();
    const session = await fake.reader.source.open(ID);
    await session.attach(() => {}, AbortSignal.timeout(20_000));
    await session.refresh();
    expect([session.state, session.refresh()]).toEqual([state, undefined]);
  }
});

test.each([true, false])('notices a Pi that starts while the subscription rests, with watch %s', async (watch) => {
  const fake = fakePi();
  fake.prompt('Hi');
  await sleep(60);
  const viewer = await viewing(feedOnFakeClock({ watch, limits: { recheckMs: 3_600_000 } }), fake.reader, ID);
  await pass(2000);
  await pass(4000);
  await fake.load();
  for (let tick = 0; tick < 8; tick++) await sleep(20).then(() => pass());
  expect(stateOf(viewer)).toBe('live');
});

test('tells a ninth subscription of the limit, and admits it once another has closed', async () => {
  const fake = fakePi();
  await fake.load();
  fake.prompt('Hi');
  const viewers = [];
  for (let count = 0; count < 9; count++) {
    const viewer = follow(fake.reader, ID);
    await viewer.until(() => viewer.updates.length);
    viewers.push(viewer);
  }
  const ninth = viewers.pop();
  expect(viewers.map(stateOf)).toEqual(Array(8).fill('live'));
  const message = expect.stringContaining('8 subscriptions');
  expect(ninth.updates).toEqual([{ type: 'unavailable', code: 'limit_reached', message }]);
  viewers[0].subscription.close();
  await ninth.until(() => stateOf(ninth) === 'live');
});

test('tells a page of the limit, where the file alone could give another branch', async () => {
  const fake = fakePi();
  await fake.load({ pages: 1, handshakeMs: 60_000 });
  const held = await dial(fake.path, 'page');
  await until(() => held.received);
  await expect(fake.reader.page(ID)).rejects.toMatchObject({ code: 'limit_reached' });
});

test("refuses another agent's reader", () => {
  const reader = pi();
  expect(() => withLive({ ...reader, source: { ...reader.source, provider: 'omp' } })).toThrow(/needs a reader of pi/);
});
