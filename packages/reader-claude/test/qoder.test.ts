import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { follow, readAll, tempHome, testReader } from '@turntail/testing';
import { qoderWriter } from '@turntail/writers/qoder';
import { expect, test } from 'vitest';
import { qoder } from '../src/index.ts';

const fixtures = new URL('../../../fixtures/qoder', import.meta.url);
testReader({ reader: qoder, writer: qoderWriter, fixtures, runs: 10 });

const user = (uuid, parentUuid, content = uuid, more = {}) => ({
  type: 'user',
  uuid,
  parentUuid,
  message: { content },
  ...more,
});
const reply = (uuid, parentUuid, content = uuid, usage?) => ({
  type: 'assistant',
  uuid,
  parentUuid,
  message: { content, usage },
});
const leaf = (leafUuid) => ({ type: 'active-leaf', leafUuid });
const TWO_TURNS = [user('a', null), reply('b', 'a'), leaf('b'), user('c', 'b'), reply('d', 'c'), leaf('d')];

function store(records, project = '-shop') {
  const home = tempHome();
  const folder = join(home, '.qoder', 'projects', project);
  mkdirSync(folder, { recursive: true });
  const append = (...more) =>
    appendFileSync(join(folder, 's.jsonl'), more.map((one) => `${JSON.stringify(one)}\n`).join(''));
  append(...records);
  return { folder, append, reader: qoder({ home }) };
}

const boundary = {
  type: 'system',
  subtype: 'compact_boundary',
  uuid: 'x',
  parentUuid: null,
  logicalParentUuid: 'd',
  requiresActiveLeafCommit: true,
};

test.each([
  ['a rewind that nothing follows', [leaf('b')], 'a b'],
  ['a rewind to the start', [leaf(null)], ''],
  ['a batch that has no leaf yet', [user('e', 'd')], 'a b c d'],
  ['a leaf that is not in the file', [leaf('gone')], 'a b c d'],
  ['a compaction that was never committed', [boundary, user('e', 'd'), leaf('e')], 'a b c d e'],
  ['a compaction that was', [boundary, leaf('x')], 'a b c d Conversation compacted'],
])('follows the active leaf after %s', async (_, more, expected) => {
  const entries = await readAll(store([...TWO_TURNS, ...more]).reader, 's', { limit: 1 });
  expect(entries.map(({ text }) => text).join(' ')).toBe(expected);
});

test('reads a build that writes no leaf and no project folder, and keeps the title beside the file', async () => {
  const { folder, reader } = store([user('a', null), reply('b', 'a')], '');
  writeFileSync(join(folder, 's-session.json'), '{"title":"Named","working_dir":"/shop"}');
  expect(await readAll(reader, 's')).toHaveLength(2);
  expect((await reader.sessions()).sessions).toMatchObject([{ id: 's', title: 'Named', cwd: '/shop' }]);
});

test('resets the feed on a rewind', async () => {
  const { reader, append } = store(TWO_TURNS);
  const viewer = follow(reader, 's');
  await viewer.settle();
  append(leaf('b'));
  await viewer.settle();
  expect(viewer.updates.at(-1)).toMatchObject({ type: 'reset', reason: 'branch' });
});

test('takes zeroed token counts as unknown', async () => {
  const usage = (tokens) => ({ input_tokens: tokens, output_tokens: tokens, cache_read_input_tokens: 0, credits: 1 });
  const entries = await readAll(store([reply('a', null, 'a', usage(0)), reply('b', 'a', 'b', usage(5))]).reader, 's');
  expect(entries.map((entry) => entry.usage)).toEqual([undefined, { input: 5, output: 5, cacheRead: 0 }]);
});

test('hides injected text that is said to be human', async () => {
  const more = { origin: { kind: 'human' } };
  const records = [
    user('a', null, '<task-notification>x', more),
    user('b', 'a', '[Request interrupted by user]', more),
  ];
  expect(await readAll(store(records).reader, 's')).toMatchObject([{ role: 'notice', kind: 'interrupted' }]);
});

test('gives each result in one record its own outcome', async () => {
  const ids = ['x', 'y', 'z'];
  const calls = ids.map((id) => ({ type: 'tool_use', id, name: 'Bash', input: {} }));
  const results = ids.map((id) => ({ type: 'tool_result', tool_use_id: id, content: id }));
  const toolDenialKind = [null, 'permission-rule', 'cancelled'];
  const [{ tools }] = await readAll(
    store([reply('a', null, calls), user('b', 'a', results, { toolDenialKind })]).reader,
    's',
  );
  expect(tools.map(({ status }) => status)).toEqual(['ok', 'denied', 'interrupted']);
});

test('gives the worktree as the directory, until it is left', async () => {
  const { reader, append } = store([user('a', null, 'a', { cwd: '/shop' })]);
  append({ type: 'worktree-state', worktreeSession: { worktreePath: '/tree' } });
  expect((await reader.session('s')).cwd).toBe('/tree');
  append({ type: 'worktree-state', worktreeSession: null });
  expect((await reader.session('s')).cwd).toBe('/shop');
});

test.each([
  [{ QODER_CONFIG_DIR: '/c', QODER_CLI_HOME: '/q' }, '/c/projects'],
  [{ QODER_CLI_HOME: '/q', GEMINI_CLI_HOME: '/g' }, '/q/.qoder/projects'],
  [{ GEMINI_CLI_HOME: '/g' }, '/g/.qoder/projects'],
])('follows the environment %o', (env, root) => {
  expect(qoder({ home: '/h', env }).source.roots[0]).toBe(root);
});

test("gives a command that resumes the CLI's sessions, and none for the editor's", async () => {
  expect((await store(TWO_TURNS).reader.locate('s')).resume?.argv).toEqual(['qodercli', '--resume', 's']);
  expect((await store(TWO_TURNS, '-shop/transcript').reader.locate('s')).resume).toBeUndefined();
});
