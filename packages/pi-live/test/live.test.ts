import { pi } from '@turntail/reader-pi';
import { follow, readAll } from '@turntail/testing';
import { expect, test } from 'vitest';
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
  fake.finish([text('Two')]);
  await late.until(() => texts(late.entries) === 'More | Two');
  expect(texts((await fake.reader.page(ID, { cursor: late.updates[0].page.cursor })).entries)).toBe('Hi | One');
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

test('gives its place back when a subscription closes', async () => {
  const fake = fakePi();
  await fake.load({ subscriptions: 1 });
  fake.prompt('Hi');
  const viewer = follow(fake.reader, ID);
  await viewer.until(() => stateOf(viewer) === 'live');
  const isAdmitted = async () => {
    const line = await dial(fake.path, 'subscribe');
    await until(() => line.received || line.isOver);
    return !line.isOver;
  };
  expect(await isAdmitted()).toBe(false);
  viewer.subscription.close();
  await until(isAdmitted);
});

test("refuses another agent's reader", () => {
  const reader = pi();
  expect(() => withLive({ ...reader, source: { ...reader.source, provider: 'omp' } })).toThrow(/needs a reader of pi/);
});
