import { follow } from '@turntail/testing';
import { expect, test } from 'vitest';
import {
  append,
  bareUndo,
  begin,
  call,
  event,
  header,
  message,
  result,
  say,
  storeOf,
  times,
  triple,
  turn,
  user,
} from './lines.ts';

const [a, b, c] = ['a', 'b', 'c'].map(turn);
const [switched, undo, undone] = triple(1);
const slash = { kind: 'skill_activation', trigger: 'user-slash', skillName: 'audit' };

test.each([
  ['a triple once', [a, b, c, triple(1)], ['a', 'a!', 'b', 'b!']],
  ['a triple that reaches back over a bare undo', [a, b, c, bareUndo(1), triple(1)], ['a', 'a!']],
  ['a switch that a crash left alone', [a, b, switched, c], ['a', 'a!', 'c', 'c!']],
  ['a switch whose undo is torn', [a, b, switched, '{"type":"context.un'], ['a', 'a!']],
  ['a triple without its last line', [a, b, switched, undo], ['a', 'a!']],
  ['a lone switch and the triple after it', [a, b, c, switched, triple(1)], ['a', 'a!']],
  ['an undo of everything', [a, bareUndo(9)], []],
  ['no undo across a clear', [a, { type: 'context.clear' }, b, bareUndo(2)], ['a', 'a!', 'Conversation cleared']],
  [
    'no undo across a compaction',
    [a, { type: 'context.apply_compaction' }, b, triple(2)],
    ['a', 'a!', 'Conversation compacted'],
  ],
  ['an undo that counts a slash command', [a, user('body', slash), bareUndo(1)], ['a', 'a!']],
  [
    'an undo that counts no steered or injected message',
    [a, b, user('also', { kind: 'user', inTurn: true }), user('note', { kind: 'task' }), bareUndo(1)],
    ['a', 'a!'],
  ],
  ['128 nested undos', [a, times(128, turn), times(128, () => bareUndo(1))], ['a', 'a!']],
  ['nothing for new bookkeeping', [a, { type: 'goal.new' }, { type: 'context.update_token_count' }], ['a', 'a!']],
])('applies %s', async (_name, lines, expected) => {
  const { reader, texts } = storeOf([header(), ...lines]);
  expect(await texts()).toEqual(expected);
  expect((await reader.page('s')).branch).toBe('verified');
});

test.each([
  ['an unknown context record', [{ type: 'context.splice' }], 'unsupported_format', 'context.*'],
  ['a switch that is no undo', triple(1, { reason: 'redo' }), 'unsupported_format', 'not an undo'],
  ['a switch and an undo that disagree', [switched, bareUndo(2)], 'corrupt', 'disagree'],
  ['an undo and its end that disagree', [switched, undo, { ...undone, turns: 2 }], 'corrupt', 'disagree'],
  ['the end of an undo alone', [undone], 'corrupt', 'without its start'],
  ['a base at its own switch', triple(1, { base: { line: 8 } }), 'corrupt', 'not before it'],
  ['a base past the file', triple(1, { base: { line: 1e6 }, legacyUndoLine: undefined }), 'corrupt', 'not before it'],
  ['a line that is not JSON', ['{"type":"context.undo","cou\n'], 'corrupt', 'not JSON'],
  ['a record with no type', [{ count: 1 }], 'corrupt', 'no type'],
  ['an undo with no count', [bareUndo('1')], 'corrupt', 'malformed context.undo'],
  ['an origin of another shape', [message({ role: 'user', content: 'x', origin: 'hook' })], 'corrupt', 'malformed'],
  ['a malformed event', [event('content.part', {})], 'corrupt', 'malformed'],
  ['a record over the bound', [user('x'.repeat(2000))], 'too_large', 'recordBytes'],
  ['129 nested undos', times(129, () => bareUndo(1)), 'too_large', 'nested undos'],
  ['129 open steps', [times(129, begin), times(129, (id) => say(id, 'x'))], 'too_large', 'open steps'],
  ['129 running calls', [begin('x'), times(129, (id) => call('x', id))], 'too_large', 'pending tool'],
  [
    '129 calls that ran at once',
    [begin('x'), times(129, (id) => call('x', id)), times(129, (id) => result(id, ''))],
    'too_large',
    'pending tool',
  ],
])('refuses %s', async (_name, lines, code, reason) => {
  const { reader } = storeOf([header(), a, b, ...lines], { bounds: { recordBytes: 1000 } });
  await expect(reader.page('s')).rejects.toMatchObject({ code, message: expect.stringContaining(reason) });
});

test.each([
  ['protocol 1.0', [header('1.0'), a], 'imported'],
  ['a later protocol', [header('1.6'), a], 'protocol 1.6'],
  ['no header', [a], 'not a Kimi Code journal'],
  ['bare CRs', [header(), ...a].map((record) => `${JSON.stringify(record)}\r`).concat('x'.repeat(5000)), 'not a Kimi'],
  ['plain text', ['hello'], 'not a Kimi Code journal'],
  ['only human-engine records', [header(), { type: 'human.message.appended' }], 'human-engine'],
  ['only copies of messages', [header(), { type: 'agent.message.appended' }], 'human-engine'],
])('refuses a journal with %s', async (_name, lines, reason) => {
  const expected = { code: 'unsupported_format', message: expect.stringContaining(reason) };
  await expect(storeOf(lines).reader.page('s')).rejects.toMatchObject(expected);
});

test('reads the newest page without meeting older damage, and refuses the page that does', async () => {
  const { reader, texts } = storeOf([header(), a, 'damage\n', b, c]);
  expect((await reader.page('s', { limit: 2 })).entries.map((entry) => entry.text)).toEqual(['c', 'c!']);
  await expect(texts()).rejects.toMatchObject({ code: 'corrupt' });
});

test.each([
  ['damage', [header(), a], ['damage\n'], 'corrupt'],
  ['a header of protocol 1.0', ['{"type":"metadata",'], ['"protocol_version":"1.0"}\n', a], 'unsupported_format'],
])('takes a followed session away once %s is written', async (_name, before, after, code) => {
  const { reader, journal } = storeOf(before);
  const viewer = follow(reader, 's');
  await viewer.settle();
  append(journal, after);
  await viewer.until(() => viewer.updates.at(-1)?.type === 'unavailable');
  expect(viewer.updates.at(-1)).toMatchObject({ code });
});
