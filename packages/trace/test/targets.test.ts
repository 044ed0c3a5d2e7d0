import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { trace } from '../src/index.ts';
import { call, memory, response } from './memory.ts';

function project(...files) {
  const root = tempHome();
  for (const file of files) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), '');
  }
  return root;
}

const traced = (calls, options = {}, description = {}) =>
  trace(memory({ s: [response(calls)] }, description).reader, 's', options);
const eventOf = async (one, ...rest) => (await traced([one], ...rest)).events[0];

const PATCH = '*** Begin Patch\n*** Update File: a.js\n*** Move to: b.js\n+*** Add File: no.js\n*** End Patch';

test.each(['file_path', 'filePath', 'path', 'AbsolutePath', 'TargetFile', 'notebook_path'])(
  'takes the field %s as a strong target, whether or not the file exists',
  async (field) => {
    const input = { [field]: '/home/dev/shop/src/a.js' };
    const { events } = await traced([call('read', input), call('edit', input)]);
    expect(events.map(({ targets }) => targets)).toEqual([
      [{ path: 'src/a.js', touch: 'read' }],
      [{ path: 'src/a.js', touch: 'edit' }],
    ]);
  },
);

test.each([
  [{ offset: 10, limit: 5 }, [[10, 14]]],
  [{ offset: 10 }, [[10, 10]]],
  [{ StartLine: 2, EndLine: 9 }, [[2, 9]]],
  [{ offset: 0, limit: 5 }, undefined],
  [{ offset: 1.5 }, undefined],
])('reads the lines of %j', async (range, lines) => {
  expect((await eventOf(call('read', { path: 'a.js', ...range }))).targets[0].lines).toEqual(lines);
});

test.each([
  ['edit', PATCH],
  ['edit', { patchText: PATCH }],
  ['execute', { command: ['apply_patch', PATCH] }],
  ['execute', `await tools.apply_patch(${JSON.stringify(PATCH)})`],
])('finds the files of a patch in a call of kind %s', async (kind, input) => {
  expect(await eventOf(call(kind, input))).toMatchObject({
    action: 'edit',
    targets: [
      { path: 'a.js', touch: 'edit' },
      { path: 'b.js', touch: 'edit' },
    ],
  });
});

test("takes an edit's files from its changes, whatever its input says", async () => {
  const edits = [
    { path: 'src/a.js', op: 'move', to: 'src/b.js' },
    { path: '/home/dev/shop/c.js', op: 'delete' },
  ];
  const { events, stats } = await traced([call('edit', { path: 'other.js' }, { edits })]);
  expect(events[0].targets).toEqual(['src/a.js', 'src/b.js', 'c.js'].map((path) => ({ path, touch: 'edit' })));
  expect(stats.edited).toBe(3);
});

test.each([
  { edits: [{ path: 'a.js', op: 'update' }] },
  { paths: [{ path: 'a.js', use: 'edit' }] },
  { input: { path: 'a.js' } },
])('does not count a failed edit as edited: %j', async (named) => {
  const { events, stats } = await traced([call('edit', {}, { ...named, status: 'error' })]);
  expect(events).toMatchObject([{ action: 'edit', isError: true, targets: [{ path: 'a.js', touch: 'hit' }] }]);
  expect(stats).toMatchObject({ edited: 0, maxEditsPerFile: 0, eventsBeforeFirstEdit: 1 });
});

test("takes a search's results as hits, and not the paths that it found inside files", async () => {
  const output = "Found 3\nsrc/a.js:3:import './lib/b.js'\nsrc/a.js:9:x\nc.js\n";
  expect((await eventOf(call('search', { pattern: 'b' }, { output }))).targets).toEqual([
    { path: 'src/a.js', touch: 'hit', lines: [3, 9].map((line) => [line, line]) },
    { path: 'c.js', touch: 'hit' },
  ]);
});

test.each([
  ['src', 'a.js:1: x'],
  ['src', 'src/a.js:1: x'],
  ['src/a.js', 'a.js:1: x'],
  ['src', '/home/dev/shop/src/a.js:\n  Line 1: x'],
  ['src/a.js', 'No matches'],
])('places a search of %s that printed %j', async (path, output) => {
  const { targets } = await eventOf(call('search', { path }, { output }), { root: project('src/a.js') });
  expect(targets.map((target) => target.path)).toEqual(['src/a.js']);
});

test('keeps a path from shell text only if it exists, and then calls reads estimated', async () => {
  const root = project('src/my cart.js', 'src/lib/tax.js', 'src/bare.js');
  const output = 'at lib/tax.js:7, bare.js, lib/gone.js and https://example.com/lib/tax.js';
  const { events, stats } = await traced(
    [call('execute', { command: 'cd src; cat "my cart.js" gone.js' }, { output })],
    {
      root,
    },
  );
  expect(events[0].outside).toBeUndefined();
  expect(events[0].targets).toEqual([
    { path: 'src/my cart.js', touch: 'read', weak: true },
    { path: 'src/lib/tax.js', touch: 'hit', lines: [[7, 7]], weak: true },
  ]);
  expect(stats.observability.reads).toBe('estimated');
});

test('trusts the paths that the agent parsed out of its own command', async () => {
  const parsed = call('execute', { cmd: 'cat a.js', workdir: 'src' }, { paths: [{ path: 'a.js', use: 'read' }] });
  const { events, stats } = await traced([parsed], { root: project('src/a.js') });
  expect(events[0].targets).toEqual([{ path: 'src/a.js', touch: 'read' }]);
  expect(stats.observability.reads).toBe('exact');
});

test('loses only the weak targets when the root is missing', async () => {
  const calls = [call('read', { path: '/home/dev/shop/a.js' }), call('execute', { command: 'cat a.js' })];
  const { events } = await traced(calls, { root: join(project(), 'gone') });
  expect(events).toMatchObject([{ targets: [{ path: 'a.js' }] }, { action: 'read', targets: [] }]);
});

test("makes targets relative to a root above the session's directory", async () => {
  const { events, session } = await traced([call('read', { path: '../lib/a.js' })], { root: '/home/dev' });
  expect([session.cwd, events[0].targets[0].path]).toEqual(['/home/dev', 'lib/a.js']);
});

test.each([
  ['~/.zshrc', { scope: 'home', path: '/home/dev/.zshrc' }],
  ['../shop2/a.js', { scope: 'home', path: '/home/dev/shop2/a.js' }],
  ['/tmp/a.js', { scope: 'tmp', path: '/tmp/a.js' }],
  ['/etc/hosts', { scope: 'other', path: '/etc/hosts' }],
])('puts %s outside', async (path, outside) => {
  expect(await eventOf(call('read', { path }))).toMatchObject({ targets: [], outside: [outside] });
});

test('reads a session from Windows, and one with no directory', async () => {
  const reads = (...paths) => call('read', { paths });
  expect(await eventOf(reads('c:\\shop\\src\\a.js', 'D:\\b.js'), {}, { cwd: 'C:\\shop' })).toMatchObject({
    targets: [{ path: 'src/a.js' }],
    outside: [{ path: 'D:\\b.js' }],
  });
  expect(await eventOf(reads('./a.js', '../b.js', '/srv/c.js'), {}, { cwd: undefined })).toMatchObject({
    targets: [{ path: 'a.js' }],
    outside: [{ path: '/srv/c.js' }],
  });
});

test("counts a script's files once, on the calls that it made", async () => {
  const script = call('execute', `tools.apply_patch(${JSON.stringify(PATCH)})`);
  const { events } = await traced([script, call('edit', PATCH, { parent: script.id })]);
  expect(events.map(({ action, targets }) => `${action} ${targets.length}`)).toEqual(['exec 0', 'edit 2']);
});

test('bounds the targets of one call', async () => {
  const output = Array.from({ length: 5000 }, (_, index) => `src/${index}.js`).join('\n');
  expect((await eventOf(call('search', {}, { output }))).targets).toHaveLength(1000);
});

test.each([null, 7, [[1]], { path: 7, command: {}, cwd: [] }])('takes the odd input %j', async (input) => {
  const { events } = await traced(['read', 'edit', 'search', 'execute'].map((kind) => call(kind, input)));
  expect(events.map(({ targets }) => targets)).toEqual([[], [], [], []]);
});
