import { readAll } from '@turntail/testing';
import { expect, test } from 'vitest';
import { call, ID, result, store, user } from './store.ts';

const file_path = '/home/dev/shop/cart.go';
const edit = (old_string, new_string, more) => ({ file_path, old_string, new_string, ...more });
const patch = (start, ...lines) => [{ oldStart: start, newStart: start, lines }];

/** The change of one call. Without `toolUseResult` and `block` it is pending. */
async function changeOf(name, input, toolUseResult?, block?) {
  const ending = toolUseResult || block ? [result('r', 'c', block, { toolUseResult })] : [];
  const entries = await readAll(store([user('u', null), call('c', 'u', name, input), ...ending]).reader, ID);
  expect(JSON.stringify(entries)).not.toContain('FAR');
  return entries[1].tools[0].changes?.[0];
}

test('gives the stored patch with its line numbers, and not the file beside it', async () => {
  const stored = { originalFile: 'FAR\n  a\n  old\n', structuredPatch: patch(2, '   a', '-  old', '+  new') };
  expect(await changeOf('Edit', edit('old', 'new'), stored)).toEqual({
    path: file_path,
    op: 'update',
    diff: '@@ -2,2 +2,2 @@\n   a\n-  old\n+  new\n',
    numbered: true,
    added: 1,
    removed: 1,
  });
});

test.each([
  ['Edit', edit('old', '$&'), ['-    old', '+    $&', '   old'], '-\t\told\n+\t\t$&\n   old\n'],
  [
    'Edit',
    edit('old', 'new', { replace_all: true }),
    ['-    old', '-  old', '+    new', '+  new'],
    '-\t\told\n-  old\n+\t\tnew\n+  new\n',
  ],
  ['Edit', edit('\t\told', ''), ['-    old', '   old'], '-\t\told\n   old\n'],
  [
    'MultiEdit',
    { file_path, edits: [edit('old', 'mid'), edit('mid', 'new')] },
    ['-    old', '+    new', '   old'],
    '-\t\told\n+\t\tnew\n   old\n',
  ],
])('restores the tabs that the stored patch of %s has lost: %#', async (name, input, lines, rest) => {
  const whole = name === 'Edit' ? 'originalFile' : 'originalFileContents';
  const stored = {
    [whole]: 'FAR\na\nb\n\tc\n\t\told\n  old\n',
    structuredPatch: patch(2, ' a', ' b', '   c', ...lines),
  };
  const { diff, numbered } = await changeOf(name, input, stored);
  expect([diff.replace(/^@@ -2,5 \+2,\d @@\n/, ''), numbered]).toEqual([` a\n b\n \tc\n${rest}`, true]);
});

test.each([
  ['a large file whose edit shows spaces', edit('  old', '  new'), null, true],
  ['a large file whose edit shows tabs', edit('\told', '\tnew'), null, false],
  ['a large file whose edit shows neither', edit('old', 'new'), null, false],
  ['a file with tabs, where the person changed the edit', edit('old', 'other'), '\told\n', false],
])('numbers a patch only if its indentation is known: %s', async (_, input, originalFile, numbered) => {
  const change = await changeOf('Edit', input, { originalFile, structuredPatch: patch(1, '-  old', '+  new') });
  expect(change).toMatchObject({ diff: '@@ -1,1 +1,1 @@\n-  old\n+  new\n', numbered });
});

test('shows a change of indentation alone, which the stored patch lacks', async () => {
  const stored = { type: 'update', originalFile: '  a\n', structuredPatch: [] };
  const change = await changeOf('Write', { file_path, content: '\ta\n' }, stored);
  expect(change).toMatchObject({ op: 'update', diff: '@@ -1,1 +1,1 @@\n-  a\n+\ta\n', numbered: true });
});

test('tells a new file from one that was written over', async () => {
  const input = { file_path, content: 'a\n' };
  const created = await changeOf('Write', input, { type: 'create', content: 'b', structuredPatch: [] });
  expect(created).toMatchObject({ op: 'add', diff: '@@ -0,0 +1,1 @@\n+b\n\\ No newline at end of file\n' });
  const inSubagent = await changeOf('Write', input, undefined, { content: `The file ${file_path} has been updated.` });
  expect(inSubagent).toMatchObject({ op: 'update', numbered: false, added: 1 });
});

test.each([
  ['pending', undefined, undefined],
  ['failed', 'Error: String not found', { is_error: true }],
  ['stored with a damaged patch', { structuredPatch: patch(1, 'no sign') }, {}],
])('takes the change from the input of a call that is %s', async (_, stored, block) => {
  const change = await changeOf('Edit', edit('old', 'new'), stored, block);
  expect(change).toMatchObject({ diff: '@@ -1,1 +1,1 @@\n-old\n+new\n', numbered: false });
});

test("gives a notebook's change as that of its cell", async () => {
  const input = { notebook_path: '/home/dev/shop/a.ipynb', cell_id: 'c1', new_source: 'x = 1\ny = 3' };
  const change = await changeOf('NotebookEdit', input, { old_source: 'x = 1\ny = 2', original_file: 'FAR' });
  expect(change).toMatchObject({ op: 'update', diff: '@@ -1,2 +1,2 @@\n x = 1\n-y = 2\n+y = 3\n', numbered: false });
});
