import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readAll, tempHome } from '@turntail/testing';
import { createConversation, rootIn } from '@turntail/writers/antigravity-store';
import { expect, onTestFinished, test } from 'vitest';
import { antigravity } from '../src/index.ts';

function storeOf(steps, header = {}, home = tempHome(), id = 's') {
  const conversation = createConversation(home, id, header);
  for (const [index, step] of steps.entries()) conversation.put(index, step);
  conversation.db.close();
  const reader = antigravity({ home, images: true });
  onTestFinished(() => reader.close());
  return { home, reader };
}

/** A response with one call, and the step that runs it. */
function ran(name, input, body, { id = 'c', at = 10, status = 3 } = {}) {
  const call = { 1: id, 2: name, 3: JSON.stringify(input) };
  return [
    { 1: 15, 4: 3, 5: { 1: { 1: at } }, 20: { 7: call } },
    { 1: 132, 4: status, 5: { 1: { 1: at }, 4: call, 8: { 1: at + 2 } }, ...body },
  ];
}
const printed = (text, more = {}) => ({ 140: { 2: { 1: text, ...more } } });
const callOf = async (steps) => (await readAll(storeOf(steps).reader, 's'))[0].tools[0];

const chunk = (TargetContent, ReplacementContent) => ({ TargetContent, ReplacementContent });
const block = (hunk) => printed(`Done.\n[diff_block_start]\n${hunk}\n[diff_block_end]`);
const TWO = '@@ -1,1 +1,1 @@\n-a\n+b\n@@ -1,1 +1,1 @@\n-c\n+d\n';

test.each([
  ['the stored hunks', chunk('a', 'b'), block('@@ -5,2 +5,2 @@\n x\n-a\n+b'), '@@ -5,2 +5,2 @@\n x\n-a\n+b\n', true],
  ['the input where those are cut', chunk('a', 'b'), block('@@ -5,9 +5,9 @@\n x'), '@@ -1,1 +1,1 @@\n-a\n+b\n', false],
  ['a list of chunks', { ReplacementChunks: [chunk('a', 'b'), chunk('c', 'd')] }, {}, TWO, false],
  ['chunks sent as text', { ReplacementChunks: JSON.stringify([chunk('a', 'b'), chunk('c', 'd')]) }, {}, TWO, false],
  ['a whole file', { CodeContent: 'a\n' }, {}, '@@ -0,0 +1,1 @@\n+a\n', true],
])('makes a diff from %s', async (_, input, body, diff, numbered) => {
  const { changes } = await callOf(ran('replace_file_content', { TargetFile: '/a', ...input }, body));
  expect(changes).toMatchObject([{ path: '/a', diff, numbered }]);
});

test.each([
  [printed('The command exited with code 2.\nOutput:\nno'), 3, 2, 2000],
  [printed('The command completed successfully.\nOutput:\nyes'), 3, 0, 2000],
  [printed('Background command ID: 7'), 3, undefined, 2000],
  [{ 1: 21, 28: { 6: 127 } }, 3, 127, 2000],
  [{}, 6, undefined, undefined],
])('gives the exit code and time of %j', async (body, status, exitCode, durationMs) => {
  const call = await callOf(ran('run_command', {}, body, { status }));
  expect([call.exitCode, call.durationMs]).toEqual([exitCode, durationMs]);
});

test("reads a long output from the conversation's own folder, and follows no link out of it", async () => {
  const cut = printed('The command exited with code 0.\nOutput:\nfirst', { 7: 'file:///elsewhere' });
  const { home, reader } = storeOf([...ran('run_command', {}, cut), ...ran('run_command', {}, cut, { id: 'd' })]);
  const textOf = async (entry, tool) => (await reader.text('s', { entry, tool })).text;
  expect(await textOf('0@10000', 'c')).toBe('first');

  const [own, linked] = ['1', '3'].map((index) => join(rootIn(home), 'brain/s/.system_generated/steps', index));
  for (const folder of [own, linked]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(own, 'output.txt'), 'The command exited with code 0.\nOutput:\nfirst and last');
  writeFileSync(join(rootIn(home), 'other.txt'), 'secret');
  symlinkSync(join(rootIn(home), 'other.txt'), join(linked, 'output.txt'));
  const fresh = antigravity({ home });
  onTestFinished(() => fresh.close());
  expect((await fresh.text('s', { entry: '0@10000', tool: 'c' })).text).toBe('first and last');
  await expect(textOf('2@10000', 'd')).rejects.toMatchObject({ code: 'access_denied' });
});

test("gives a prompt's images, and marks its other media", async () => {
  const media = [
    { 1: 'image/jpeg', 2: new Uint8Array([4, 5]) },
    { 1: 'audio/wav', 2: new Uint8Array([6]) },
  ];
  const { reader } = storeOf([{ 1: 14, 4: 3, 5: { 3: 4 }, 19: { 5: { 1: 'AQID', 2: 'image/png' }, 9: media } }]);
  expect(await readAll(reader, 's')).toMatchObject([
    {
      images: [
        { mediaType: 'image/png', bytes: 3 },
        { mediaType: 'image/jpeg', bytes: 2 },
      ],
      omitted: ['attachment'],
    },
  ]);
  expect([...new Uint8Array((await reader.image('s', { entry: '0', index: 1 })).data.buffer)]).toEqual([4, 5]);
});

test.each([
  [{ 7: 429 }, 'rate_limit'],
  [{ 2: 'UNAVAILABLE: the model is overloaded' }, 'overloaded'],
  [{}, undefined],
])('gives the reason of the error %j', async (error, reason) => {
  const [notice] = await readAll(storeOf([{ 1: 17, 4: 3, 24: { 3: error } }]).reader, 's');
  expect([notice.kind, notice.reason]).toEqual(['error', reason]);
});

test('gives the choices of a question that allows several', async () => {
  const questions = [{ question: 'Which?', options: ['A', 'B', 'C'], is_multi_select: true }];
  expect((await callOf(ran('ask_question', { questions }, printed('A1: A, C')))).questions[0].chosen).toEqual([
    'A',
    'C',
  ]);
});

test("finds a subagent's call and kind far back in its parent, and gives the git branch and resume command", async () => {
  const others = (from) => Array.from({ length: 50 }, (_, at) => ran('view_file', {}, {}, { at: from + at })).flat();
  const input = { Subagents: [{ TypeName: 'research' }, { TypeName: 'review' }] };
  const launch = ran('invoke_subagent', input, { 1: 127, 143: { 5: ['first', 'second'] } }, { id: 'launch', at: 100 });
  const { home, reader } = storeOf([...others(1), ...launch, ...others(200)], { 1: { 1: 'file:///shop', 4: 'main' } });
  storeOf([], { 2: { 1: 101 }, 5: 's' }, home, 'second');
  storeOf([], { 2: { 1: 101 }, 5: 'gone' }, home, 'orphan');

  expect((await reader.sessions({ parent: 's' })).sessions).toMatchObject([{ parentCall: 'launch', agent: 'review' }]);
  expect(await reader.session('orphan')).not.toHaveProperty('parentCall');
  expect((await reader.session('s')).git).toEqual({ branch: 'main' });
  expect((await reader.locate('s')).resume).toEqual({ argv: ['agy', '--conversation', 's'], cwd: '/shop' });
});
