import { follow } from '@turntail/testing';
import { expect, test } from 'vitest';
import {
  append,
  call,
  calling,
  compaction,
  ID,
  message,
  parts,
  reply,
  resumed,
  stamp,
  storeOf,
  turn,
  user,
} from './lines.ts';

const COMPACTED = 'Conversation compacted';
const rewind = (id) => ({ $rewindTo: id });

test("shows none of a compaction's lines as a prompt, even while they are being written", async () => {
  const { path, reader, texts } = storeOf([turn('a'), turn('b')]);
  const viewer = follow(reader, ID);
  for (const line of compaction('k', ['a', 'a!', 'b', 'b!'], ['copy', 'b']).flat(Infinity)) {
    append(path, [line]);
    await viewer.settle();
    expect((await texts()).filter((text) => text !== COMPACTED)).toEqual(['a', 'a!', 'b', 'b!']);
  }
  expect((await texts()).at(-1)).toBe(COMPACTED);
});

test('skips copies that have stamps', async () => {
  const copies = [user('copy', 'a'), message('copy!', 'gemini', parts('a!')), stamp];
  const { texts } = storeOf([turn('a'), copies, { $patch: { removeIds: ['a', 'a!'] } }, stamp, turn('b')]);
  expect(await texts()).toEqual(['a', 'a!', 'b', 'b!']);
});

test('keeps a prompt that lies between a removed notice and its patch', async () => {
  const lines = [turn('a'), message('i', 'info', 'Saved.'), stamp, user('b'), { $patch: { removeIds: ['i'] } }, stamp];
  expect(await storeOf(lines).texts()).toEqual(['a', 'a!', 'b']);
});

test.each([
  ['first', ['start', 'start!']],
  ['second', ['start', 'start!', 'go on', 'a!']],
])('a rewind to the %s of two equal copies goes back to its own original', async (target, left) => {
  const copies = [
    ['first', 'go on'],
    ['second', 'go on'],
  ];
  const turns = [turn('start'), turn('a', 'go on'), turn('undone', 'go on'), rewind('undone'), turn('b', 'go on')];
  expect(await storeOf([turns, compaction('k', ['a'], ...copies), turn('c'), rewind(target)]).texts()).toEqual(left);
});

test('follows a rewind to the copy of a copy', async () => {
  const lines = [turn('a'), turn('b'), compaction('k', ['a'], ['b2', 'b']), compaction('l', ['b2'], ['b3', 'b'])];
  expect(await storeOf([lines, rewind('b3'), turn('c')]).texts()).toEqual(['a', 'a!', 'c', 'c!']);
});

test('follows a rewind to a copy that 0.47 has only in its list', async () => {
  const list = { $set: { messages: [message('s', 'user', parts('SUMMARY')), message('copy', 'user', parts('b'))] } };
  const lines = [turn('a'), turn('b'), resumed, list, message('i', 'info', ''), stamp, turn('c'), list];
  expect(await storeOf(lines).texts()).toEqual(['a', 'a!', 'b', 'b!', COMPACTED, 'c', 'c!']);
  expect(await storeOf([lines, rewind('copy')]).texts()).toEqual(['a', 'a!']);
});

test('says so when a rewind names a message that is not there, and hides nothing', async () => {
  const page = await storeOf([turn('a'), rewind('gone'), turn('b')]).reader.page(ID);
  expect(page).toMatchObject({
    branch: 'unverified',
    diagnostics: [{ code: 'missing_parent' }],
    entries: { length: 4 },
  });
});

test('gives a response once, at its first place, when it is written again after the next prompt', async () => {
  const late = message('r', 'gemini', parts('restated'), { toolCalls: [call('glob', {}, 'found')] });
  const { entries } = storeOf([user('a'), calling('r', call('glob', {})), user('b'), late, reply('b!')]);
  expect(await entries()).toMatchObject([
    { id: 'a' },
    { text: 'r', tools: [{ output: 'found' }] },
    { id: 'b' },
    { id: 'b!' },
  ]);
});

test('reads an imported session, whose responses are parts and whose lines have no stamps', async () => {
  const imported = [
    message('s', 'user', parts('<state_snapshot>SUMMARY</state_snapshot>')),
    message('k', 'gemini', parts('Got it. Thanks for the additional context!')),
    message('a', 'user', parts('a')),
    message('a!', 'gemini', parts({ text: 'REASONING', thought: true }, 'a!')),
  ];
  expect(await storeOf([imported, resumed, turn('b')]).texts()).toEqual([COMPACTED, 'a', 'a!', 'b', 'b!']);
});
