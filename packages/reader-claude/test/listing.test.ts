import { appendFileSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { qoder } from '../src/index.ts';
import { assistant, bytesOf, ID, store, user } from './store.ts';

const OTHER = ID.replace('1111', '2222');
const talk = [user('p', null), assistant('a', 'p')];
const task = (text = 'task') => [user('s', null, text, { isSidechain: true })];
const filler = Array.from({ length: 600 }, () => ({ type: 'mode', mode: 'x'.repeat(1000) }));
const listed = async (reader, options = {}) => (await reader.sessions({ subagents: true, ...options })).sessions;

function writeTalk(home, folder) {
  const path = join(home, folder, `${ID}.jsonl`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bytesOf(talk));
}

describe('finds', () => {
  test.each(['Library/Application Support', 'AppData/Roaming', '.config'])("the apps' sessions in %s", async (data) => {
    const { home, reader } = store();
    writeTalk(home, `${data}/Claude/local-agent-mode-sessions/account/team/local_1/.claude/projects/-home-dev-shop`);
    writeTalk(home, `${data}/Qoder/SharedClientCache/cli/projects`);
    for (const each of [reader, qoder({ home })]) {
      expect([await listed(each), (await each.page(ID)).total]).toMatchObject([[{ id: ID }], 2]);
    }
  });

  test("the sessions in the `transcript` folder of Qoder's editor", async () => {
    const { home } = store();
    writeTalk(home, '.qoder/projects/-home-dev-shop/transcript');
    expect(await qoder({ home }).session({ cwd: '/home/dev/shop' })).toMatchObject({ id: ID });
  });

  test.each([
    ['workflows/wf_1', ID],
    ['agent-a0/subagents', 'agent-a0'],
  ])('a subagent in %s', async (folder, parent) => {
    const { reader, put, texts } = store();
    put(`${ID}/subagents/${folder}/agent-a1`, task());
    expect([await listed(reader), await texts('agent-a1')]).toMatchObject([[{ id: 'agent-a1', parent }], ['task']]);
  });

  test("a subagent whose name only ends like a copy's", async () => {
    const { reader, put } = store();
    put(`${ID}/subagents/agent-fix_conflict`, task());
    expect(await listed(reader)).toHaveLength(1);
  });

  test('a session whose id also names a newer stub', async () => {
    const { reader, put, path, texts } = store(talk);
    put(ID, [{ type: 'ai-title', aiTitle: 'Stub', sessionId: ID }], '-home-dev-shop-worktree');
    utimesSync(path, 1000, 1000);
    expect([await listed(reader), await texts()]).toMatchObject([[{ title: 'p' }], ['p', 'a']]);
  });

  test('by directory a project whose folder has any name', async () => {
    const { reader, put } = store();
    put(ID, talk, 'work');
    expect(await listed(reader, { cwd: '/home/dev/shop' })).toHaveLength(1);
  });

  test('by its new directory a project that was moved', async () => {
    const { reader, put } = store();
    put(ID, [...talk, ...filler, user('q', 'a', 'Hi', { cwd: '/home/dev/shop2/src' })], '-home-dev-shop2');
    expect(await listed(reader, { cwd: '/home/dev/shop2' })).toMatchObject([{ cwd: '/home/dev/shop2' }]);
  });
});

describe('does not list', () => {
  test.each([
    [`${ID}.orphaned-1797760800000-1a2b`, talk],
    [`${ID}.sync-conflict-20260101-120000-ABCDEFG`, talk],
    [`${ID} (conflicted copy 2026-01-01)`, talk],
    [`${ID} 2`, talk],
    [`${ID}_NAS_Jan-01-120000-2026_Conflict`, talk],
    [OTHER, [{ type: 'teleported-from', messageCount: 0 }]],
    ['agent-1a2b', task('Warmup')],
  ])('%s', async (name, records) => {
    const { reader, put } = store(talk);
    put(name, records);
    expect((await listed(reader)).map(({ id }) => id)).toEqual([ID]);
  });

  test.each(['compact', 'side_question', 'prompt_suggestion'])('or open the agent of a %s', async (label) => {
    const { reader, put } = store();
    const path = put(`${ID}/subagents/agent-a${label}-1f2e`, task());
    expect(await listed(reader)).toEqual([]);
    for (const ref of [`agent-a${label}-1f2e`, { path }])
      await expect(reader.page(ref)).rejects.toThrow(/made for itself/);
  });
});

describe('a title', () => {
  const [renamed, generated] = [
    { type: 'custom-title', customTitle: 'Mine' },
    { type: 'ai-title', aiTitle: 'Theirs' },
  ];
  const titleOf = async (reader) => (await reader.session(ID)).title;

  test('is found in the middle of a file, where a rename beats a later generated one', async () => {
    expect(await titleOf(store([...talk, ...filler, renamed, ...filler, generated]).reader)).toBe('Mine');
  });

  test('is remembered while the file grows, and not once it is rewritten', async () => {
    const { reader, path } = store([...talk, ...filler, generated, ...filler]);
    expect(await titleOf(reader)).toBe('Theirs');
    appendFileSync(path, bytesOf([...filler, user('q', 'a')]));
    const parse = vi.spyOn(JSON, 'parse');
    expect(await titleOf(reader)).toBe('Theirs');
    expect(parse.mock.calls.filter(([text]) => text.includes('Theirs'))).toEqual([]);
    parse.mockRestore();
    writeFileSync(path, bytesOf([...talk, ...filler, ...filler, ...filler, ...filler]));
    expect(await titleOf(reader)).toBe('p');
  });

  test('is a summary only if its leaf is in the file', async () => {
    const summary = (leafUuid) => ({ type: 'summary', summary: `Of ${leafUuid}`, leafUuid });
    const { reader } = store([summary('a'), summary('elsewhere'), ...talk, ...filler]);
    expect([await titleOf(reader), await titleOf(reader)]).toEqual(['Of a', 'Of a']);
    expect(await titleOf(store([...talk, summary('elsewhere')]).reader)).toBe('p');
  });
});
