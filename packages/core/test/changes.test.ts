import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { turns } from '../src/index.ts';
import { applyPatchEdits, deleteEdit, patchTitle, replaceEdit, unifiedFiles, writeEdit } from '../src/provider.ts';
import { called, memoryStore, said } from './memory-store.ts';

async function changesFrom(edits, options = {}) {
  const { reader } = memoryStore([called('a', { edits })], { session: { cwd: '/shop' }, ...options });
  return (await reader.page('s')).entries[0].tools[0].changes;
}

const numberedLines = (count, word = 'line') => Array.from({ length: count }, (_, at) => `${word} ${at}\n`).join('');

test('gives a numbered diff that turns the file as it was into the file as it became', () => {
  const file = fc.string({
    unit: fc.constantFrom('a\n', 'b\n', 'c\r\n', '\n', '-- x\n', '@@ y\n', 'z'),
    maxLength: 30,
  });
  return fc.assert(
    fc.asyncProperty(file, file, async (before, after) => {
      const [{ diff, numbered }] = await changesFrom([writeEdit('/f', after, before)]);
      expect(numbered).toBe(true);
      expect(applyPatch(before, diff, { autoConvertLineEndings: false })).toBe(after);
    }),
  );
});

test('gives one hunk for a file that was all rewritten, and keeps its unchanged ends out', async () => {
  const [head, tail] = [numberedLines(50, 'head'), numberedLines(50, 'tail')];
  const [before, after] = ['old', 'new'].map((word) => head + numberedLines(900, word) + tail);
  const [{ diff, added, removed }] = await changesFrom([writeEdit('/f', after, before)]);
  expect(diff.match(/^@@.*/gm)).toEqual(['@@ -48,906 +48,906 @@']);
  expect([added, removed, applyPatch(before, diff)]).toEqual([900, 900, after]);
});

test('makes a diff with no line numbers from replaced texts', async () => {
  const edit = replaceEdit('src/a.ts', [
    { before: 'keep\nold', after: 'keep\nnew\nmore' },
    { before: 'gone', after: '' },
  ]);
  const diff = '@@ -1,2 +1,3 @@\n keep\n-old\n+new\n+more\n@@ -1,1 +0,0 @@\n-gone\n';
  expect(await changesFrom([edit])).toEqual([
    { path: '/shop/src/a.ts', op: 'update', diff, numbered: false, added: 2, removed: 2 },
  ]);
});

test.each([
  ['/shop', '../b/a.ts', '/b/a.ts'],
  ['/shop', '~/a.ts', '~/a.ts'],
  ['\\\\?\\C:\\shop', 'src/a.ts', 'C:\\shop\\src\\a.ts'],
  ['C:\\shop', 'D:\\a.ts', 'D:\\a.ts'],
  [undefined, 'a.ts', 'a.ts'],
])('in the directory %s, takes the path %s as %s', async (cwd, path, wanted) => {
  expect(await changesFrom([deleteEdit(path)], { session: { cwd } })).toEqual([{ path: wanted, op: 'delete' }]);
});

test.each(['\n', '\r\n'])('reads an apply_patch whose lines end in %j', async (ending) => {
  const patch = [
    ...['*** Begin Patch', '*** Add File: new.ts', '+one', '*** Delete File: old.ts'],
    ...['*** Update File: a.ts', '*** Move to: b.ts', '@@ class A', ' x', '', '-y', '+z', '*** End of File'],
    ...['*** End Patch', '+not a line', ''],
  ];
  expect(patchTitle(patch.join(ending))).toBe('new.ts, old.ts, a.ts');
  expect(await changesFrom(applyPatchEdits(patch.join(ending)))).toEqual([
    { path: '/shop/new.ts', op: 'add', diff: '@@ -0,0 +1,1 @@\n+one\n', numbered: true, added: 1, removed: 0 },
    { path: '/shop/old.ts', op: 'delete' },
    {
      ...{ path: '/shop/a.ts', op: 'move', to: '/shop/b.ts', diff: '@@ -1,3 +1,3 @@\n x\n \n-y\n+z\n' },
      ...{ numbered: false, added: 1, removed: 1 },
    },
  ]);
});

test('keeps a stored patch as it is, less its header, and refuses one that is cut short', async () => {
  const hunks = '@@ -7,2 +7,2 @@\n a\n--- b\n+c\n@@ -20,0 +21,1 @@\n+d\n';
  const [file] = unifiedFiles(`--- a/f\n+++ b/f\n${hunks}`);
  const [change] = await changesFrom([{ path: '/f', op: 'update', hunks: file.hunks }]);
  expect(change).toMatchObject({ diff: hunks, numbered: true, added: 2, removed: 1 });
  expect(unifiedFiles('@@ -7,9 +7,9 @@\n a\n… 8 more lines')).toEqual([]);
});

test('shares diffBytes among the files, cuts at a line, and counts before it cuts', async () => {
  const edits = ['/a', '/b', '/c'].map((path) => writeEdit(path, numberedLines(4)));
  const changes = await changesFrom(edits, { bounds: { diffBytes: 76 } });
  expect(changes.map(({ diff, added, omitted }) => [diff?.split('\n').at(-2), added, omitted])).toEqual([
    ['+line 3', 4, undefined],
    ['+line 0', 4, ['diff']],
    [undefined, 4, ['diff']],
  ]);
});

test('reads all of the changes as one patch', async () => {
  const edits = [writeEdit('/a\n+++ b', 'x\n'), deleteEdit('/c', 'y\n')];
  const { reader } = memoryStore([called('a', { edits })], { bounds: { diffBytes: 1 } });
  expect((await reader.text('s', { entry: 'a', tool: 'c0', part: 'diff' })).text).toBe(
    '--- /dev/null\n+++ "/a\\n+++ b"\n@@ -0,0 +1,1 @@\n+x\n--- /c\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-y\n',
  );
});

test("sums a turn's successful changes, one item a file", async () => {
  const change = (path) => ({ edits: [replaceEdit(path, [{ before: 'a', after: 'b\nc' }])] });
  const { reader } = memoryStore([
    { ...said('go'), timestamp: '2026-01-01T00:00:00Z' },
    called('1', { edits: [writeEdit('/new', 'a\n')] }, change('/old'), change('/gone')),
    called('2', { ...change('/failed'), status: 'error' }, { edits: [{ path: '/old', op: 'move', to: '/moved' }] }),
    called('3', change('/new'), change('/moved'), { edits: [deleteEdit('/gone')] }),
    { ...called('4'), text: 'Done', timestamp: '2026-01-01T00:00:09Z' },
  ]);
  expect((await turns(reader, 's')).turns[0]).toMatchObject({
    startedAt: '2026-01-01T00:00:00.000Z',
    endedAt: '2026-01-01T00:00:09.000Z',
    files: [
      { path: '/new', op: 'add', added: 3, removed: 1 },
      { path: '/old', op: 'move', to: '/moved', added: 4, removed: 2 },
      { path: '/gone', op: 'delete', added: 2, removed: 1 },
    ],
  });
});

test('marks a turn whose files do not all fit', async () => {
  const edits = Array.from({ length: 100 }, (_, at) => deleteEdit(`/file${at}`));
  const { reader } = memoryStore([said('go'), called('1', { edits })], { bounds: { entryBytes: 2000 } });
  const [turn] = (await turns(reader, 's')).turns;
  expect([turn.omitted, turn.files.at(-1).path]).toEqual([['files'], '/file99']);
  expect(JSON.stringify(turn).length).toBeLessThan(2000);
});
