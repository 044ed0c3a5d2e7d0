import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { sourceOf } from '@turntail/core/internal';
import { storedFrame } from '@turntail/core/zstd';
import {
  byTurn,
  collect,
  filesIn,
  follow,
  HIDDEN,
  plainTurns,
  readAll,
  stage,
  tempHome,
  undo,
} from '@turntail/testing';
import { codexWriter, legacyCodexWriter } from '@turntail/writers/codex';
import { describe, expect, test } from 'vitest';
import { codex } from '../src/index.ts';
import { answered, event, header, ID, item, lines, OTHER, put, ran, rollout, said } from './rollout.ts';

const paginated = { reader: codex, writer: codexWriter };

async function recorded(name: string) {
  const reader = codex({ home: fileURLToPath(new URL(`../../../fixtures/codex/${name}/home`, import.meta.url)) });
  const { sessions } = await reader.sessions();
  const id = sessions[0]?.id ?? '';
  const entries = await readAll(reader, id);
  return { reader, id, sessions, entries, calls: byTurn(entries).flatMap(({ tools }) => tools) };
}

const prompts = (entries: Parameters<typeof byTurn>[0]) => byTurn(entries).map(({ prompt }) => prompt);

describe('calls', () => {
  test('gives what a script ran as its children, with their own outcomes and paths', async () => {
    const { reader, id, calls } = await recorded('code-mode');
    const nameOf = (parent?: string) => calls.find((call) => call.id === parent)?.name;
    expect(
      calls.filter(({ parent }) => parent).map((call) => [nameOf(call.parent), call.kind, call.title, call.status]),
    ).toEqual([
      ['exec', 'execute', 'cat missing.txt', 'error'],
      ['exec', 'execute', 'ls -1', 'ok'],
      ['exec', 'edit', '/home/dev/shop/cart.js', 'ok'],
    ]);
    const steps = await collect((await sourceOf(reader).open(id)).walk());
    expect(steps.flatMap((step) => ('tools' in step ? step.tools.flatMap(({ paths }) => paths ?? []) : []))).toEqual([
      { path: '/home/dev/shop/cart.js', use: 'edit' },
      { path: '/home/dev/shop/missing.txt', use: 'read' },
    ]);
  });

  test('gives a script the command that ends after its turn was interrupted', async () => {
    const { reader } = rollout(
      header(),
      said('Build'),
      item('custom_tool_call', { call_id: 'c', name: 'exec', input: 'build()' }),
      item('custom_tool_call_output', { call_id: 'c', output: 'aborted by user after 1.4s' }),
      event('turn_aborted'),
      ran('exec-1', 'failed'),
    );
    expect(await readAll(reader, ID)).toMatchObject([
      { role: 'user' },
      { tools: [{ status: 'interrupted' }, { parent: 'c', status: 'error' }] },
      { kind: 'interrupted' },
    ]);
  });

  test('tells a follower how a command ended that was left running', async () => {
    const { reader, path } = rollout(
      header(),
      said('Build'),
      item('function_call', { call_id: 'c', name: 'exec_command', arguments: '{"cmd":"make"}' }),
      item('function_call_output', {
        call_id: 'c',
        output: 'Chunk ID: 1\nProcess running with session ID 7\nOutput:\n',
      }),
      answered('It runs.'),
      said('And?'),
    );
    const viewer = follow(reader, ID);
    await viewer.settle();
    appendFileSync(path, lines(ran('c', 'failed', { aggregated_output: 'No rule' })));
    await viewer.settle();
    expect(viewer.entries[1]).toMatchObject({ tools: [{ status: 'error', output: 'No rule' }] });
  });

  test('tells a refusal from an interrupt', async () => {
    expect((await recorded('denied')).calls.map(({ status }) => status)).toEqual(['denied', 'denied']);
    expect((await recorded('interrupt')).calls.map(({ status }) => status)).toEqual(['interrupted', 'pending']);
  });

  test('gives the words typed after a refusal as a prompt', async () => {
    const { entries } = await recorded('denied');
    const refusal = entries.findLastIndex((entry) => entry.role === 'notice');
    expect(entries.slice(refusal, refusal + 2)).toMatchObject([{ kind: 'interrupted' }, { role: 'user' }]);
  });

  test('reads questions and plans', async () => {
    expect((await recorded('question')).calls[0]?.questions).toMatchObject([{ answer: expect.stringMatching(/\w/) }]);
    expect((await recorded('question-async')).calls[0]?.questions).toEqual([
      { question: 'Which carrier should we use?', options: ['DHL', 'UPS'] },
    ]);
    expect((await recorded('plan')).calls[0]?.plan?.map(({ status }) => status)).toContain('active');
  });

  test.each([
    ['subagent', ['CANARY_SUBAGENT looking.', 'The cart has two exports.']],
    ['field-subagent-replays-parent', ['Count the blue teapots.', 'Six.']],
  ])("links the launch in %s to the child's own records, without the copy of its parent's", async (name, texts) => {
    const { reader, id, calls } = await recorded(name);
    const child = calls[0]?.subagent ?? '';
    expect(await reader.session(child)).toMatchObject({ parent: id });
    expect((await readAll(reader, child)).map(({ text }) => text).filter(Boolean)).toEqual(texts);
  });
});

describe('tokens and notices', () => {
  test.each([
    ['compact', 313_213],
    ['legacy-resumed', 38_110],
    ['interrupt', 18_924],
    ['legacy', 78_316 - 9593 - 9724],
  ])('counts each token on the branch of %s once', async (name, input) => {
    const usages = (await recorded(name)).entries.flatMap((entry) => ('usage' in entry ? [entry.usage] : []));
    expect(usages.reduce((sum, usage) => sum + (usage?.input ?? 0) + (usage?.cacheRead ?? 0), 0)).toBe(input);
  });

  test('names the model of a legacy response from its turn', async () => {
    const { id, reader } = stage({ reader: codex, writer: legacyCodexWriter }, plainTurns(1));
    expect((await readAll(reader(), id)).slice(1)).toMatchObject([{ model: 'gpt-5.5' }, { model: 'gpt-5.5' }]);
  });

  test('reports a failed request without its message', async () => {
    const { entries } = await recorded('provider-error');
    expect(entries.filter(({ role }) => role === 'notice')).toMatchObject([{ kind: 'error' }]);
    expect(JSON.stringify(entries)).not.toContain('bad request');
  });

  test('gives a shell escape as a command', async () => {
    const { reader } = rollout(header(), ran('1', 'completed', { source: 'user_shell' }));
    expect(await readAll(reader, ID)).toMatchObject([{ kind: 'command', text: '!make' }]);
  });

  test('takes no bare message for a prompt in a rollout that has events', async () => {
    const { reader } = rollout(header(), {
      type: 'message',
      role: 'user',
      content: [{ type: 'input_text', text: HIDDEN }],
    });
    expect(JSON.stringify([await reader.page(ID), await reader.session(ID)])).not.toContain(HIDDEN);
  });
});

describe('branches', () => {
  test('rolls back a steered turn as one', async () => {
    const turn = (turn_id: string, ...texts: string[]) => [
      event('task_started', { turn_id }),
      ...texts.flatMap((text) => [said(text), answered('Yes')]),
      event('task_complete', { turn_id }),
    ];
    const { reader } = rollout(
      header(),
      ...turn('a', 'One'),
      ...turn('b', 'Two', 'Steer'),
      event('thread_rolled_back', { num_turns: 1 }),
    );
    expect(prompts(await readAll(reader, ID))).toEqual(['One']);
  });

  test('resets the feed on an undo that only creates a file, in the folder of a new year', async () => {
    const first = [header(), said('One'), answered('Yes')];
    const { home, reader, path } = rollout(...first, said('Two'), answered('No'));
    const viewer = follow(reader, ID);
    await viewer.settle();
    const next = put(join(home, `.codex/sessions/2027/01/01/rollout-2027-01-01T00-00-00-${ID}_${OTHER}.jsonl`), '{"ty');
    expect(prompts(await readAll(reader, ID))).toEqual(['One', 'Two']);
    writeFileSync(next, lines(header({ history_base: { thread_id: ID, end_byte_offset: lines(...first).length } })));
    await viewer.settle();
    expect(viewer.updates.at(-1)).toMatchObject({ type: 'reset', reason: 'branch' });
    expect(prompts(viewer.entries)).toEqual(['One']);
    expect(prompts(await readAll(reader, { path }))).toEqual(['One']);
  });

  test('tells the feed of a new name and of a move to the archive', async () => {
    const { home, reader, path } = rollout(header(), said('One'), answered('Yes'));
    const viewer = follow(reader, ID);
    const session = () => viewer.updates.flatMap((update) => ('session' in update ? [update.session] : [])).at(-1);
    await viewer.settle();
    put(join(home, '.codex/session_index.jsonl'), lines({ id: ID, thread_name: 'Named' }));
    await viewer.until(() => session()?.title === 'Named');
    mkdirSync(join(home, '.codex/archived_sessions'));
    renameSync(path, join(home, '.codex/archived_sessions', basename(path)));
    await viewer.until(() => session()?.archived);
    expect(viewer.updates.map(({ type }) => type)).toEqual(['reset', 'change', 'change']);
  });

  test('takes the later of two undos by its id, whatever the local time in its name', async () => {
    const { home, reader } = rollout(header(), said('One'));
    const day = join(home, '.codex/sessions/2026/01/01');
    put(join(day, `rollout-2026-01-01T02-50-00-${ID}_${OTHER}.jsonl`), lines(header(), said('Two')));
    const later = OTHER.replace('019fa7f4', '019fa7f5');
    put(join(day, `rollout-2026-01-01T02-10-00-${ID}_${later}.jsonl`), lines(header(), said('Three')));
    expect(prompts(await readAll(reader, ID))).toEqual(['Three']);
  });

  test('calls a history unverified when its base is gone', async () => {
    const { id, home, reader } = stage(paginated, [...plainTurns(2), undo(1, 'Instead')]);
    rmSync(filesIn(home)[0] ?? '');
    expect(await reader().page(id)).toMatchObject({
      entries: [{ text: 'Instead' }],
      branch: 'unverified',
      diagnostics: [{ code: 'missing_base' }],
    });
  });

  test('refuses a history that leads back to itself', async () => {
    const { reader } = rollout(header({ history_base: { thread_id: ID, end_byte_offset: 9 } }));
    await expect(reader.page(ID)).rejects.toMatchObject({ code: 'corrupt' });
  });

  test('reads a copy under another name, and refuses a file that is no rollout', async () => {
    const { home, reader } = rollout({ type: 'session', id: ID });
    await expect(reader.page(ID)).rejects.toMatchObject({ code: 'unsupported_format' });
    const path = put(join(home, 'copy.jsonl'), lines(header(), said('One')));
    expect(await reader.session({ path })).toMatchObject({ id: ID, title: 'One' });
  });
});

describe('listing', () => {
  test("leaves out a sync tool's conflict copies", async () => {
    const { reader, path } = rollout(header(), said('One'));
    for (const mark of ['.sync-conflict-20260101-120000-ABCDEFG', ' (conflicted copy 2026-01-01)', ' 2']) {
      put(path.replace('.jsonl', `${mark}.jsonl`), lines(header(), said('Stale')));
    }
    expect((await reader.sessions()).sessions).toMatchObject([{ id: ID, title: 'One' }]);
  });

  const context = (cwd: string, turn_id: string) => ({ type: 'turn_context', payload: { cwd, turn_id } });

  test('finds a thread in the directory that it was last resumed in', async () => {
    const { reader } = rollout(header(), context('/srv/app', 'a'), said('One'), context('/srv/shop', 'b'), said('Two'));
    expect((await reader.sessions({ cwd: '/srv/shop' })).sessions).toMatchObject([{ id: ID }]);
    expect(await reader.session(ID)).toMatchObject({ cwd: '/srv/shop' });
  });

  test('takes no directory from the turns that a fork copied', async () => {
    const { reader } = rollout(header({ forked_from_id: 'source' }), context('/srv/source', '019f0000'), said('One'));
    expect(await reader.session(ID)).toMatchObject({ cwd: '/srv/app' });
  });

  test.each([{ internal: 'guardian' }, { subagent: 'memory_consolidation' }, { subagent: { other: 'guardian' } }])(
    'lists a thread from %j only among subagents, without its prompt',
    async (source) => {
      const { reader } = rollout(header({ source }), said(HIDDEN), answered('Done'));
      expect((await reader.sessions()).sessions).toEqual([]);
      const { sessions } = await reader.sessions({ subagents: true });
      expect(sessions).toMatchObject([{ id: ID }]);
      expect(JSON.stringify([sessions, await reader.page(ID)])).not.toContain(HIDDEN);
    },
  );
});

describe('links and unreadable folders', () => {
  test('follows a sessions folder that is a link, by id and by the real path of an undone file', async () => {
    const { home, reader } = rollout(header(), said('One'));
    const disk = join(tempHome(), 'codex-rollouts');
    renameSync(join(home, '.codex/sessions'), disk);
    symlinkSync(disk, join(home, '.codex/sessions'));
    put(join(disk, `2026/01/02/rollout-2026-01-02T00-00-00-${ID}_${OTHER}.jsonl`), lines(header(), said('Two')));
    expect((await reader.sessions()).sessions).toMatchObject([{ id: ID, title: 'Two' }]);
    expect(prompts(await readAll(reader, ID))).toEqual(['Two']);
    const path = join(disk, `2026/01/01/rollout-2026-01-01T00-00-00-${ID}.jsonl`);
    expect(prompts(await readAll(reader, { path }))).toEqual(['Two']);
  });

  // Permissions do not stop root, but a link that leads out of the store is refused to everybody.
  function deny(home: string, folder: string): void {
    const path = join(home, '.codex/sessions', folder);
    rmSync(path, { recursive: true, force: true });
    symlinkSync(tempHome(), path);
  }

  test('names the folder, and does not call its thread missing', async () => {
    const { home, reader } = rollout(header(), said('One'));
    deny(home, '2026/01');
    await expect(reader.page(ID)).rejects.toMatchObject({
      code: 'access_denied',
      message: expect.stringContaining('2026/01'),
    });
  });

  test.each([
    ['2025', 'verified', []],
    ['2026/01/02', 'unverified', [{ code: 'unreadable_folder', count: 1 }]],
    ['2027', 'unverified', [{ code: 'unreadable_folder', count: 1 }]],
  ])('with %s unreadable, calls a thread of the first day of 2026 %s', async (folder, branch, diagnostics) => {
    const { home, reader } = rollout(header(), said('One'));
    deny(home, folder);
    expect(await reader.page(ID)).toMatchObject({ entries: [{ text: 'One' }], branch, diagnostics });
  });
});

describe('compressed rollouts', () => {
  async function compress(path: string): Promise<string> {
    writeFileSync(`${path}.zst`, await storedFrame(readFileSync(path)));
    rmSync(path);
    return `${path}.zst`;
  }

  test('keeps entries and cursors when a base and its successor are compressed', async () => {
    const { id, home, reader } = stage(paginated, [...plainTurns(3), undo(1, 'Instead')]);
    const [whole, { cursor }] = [await readAll(reader(), id), await reader().page(id, { limit: 3 })];
    for (const path of filesIn(home)) await compress(path);
    expect(await readAll(reader(), id, { limit: 2 })).toEqual(whole);
    expect((await reader().page(id, { cursor })).entries).toEqual(whole.slice(0, -3));
  });

  test('lists one that expands past recordBytes from its head, and refuses to page it', async () => {
    const { id, home, reader: open } = stage(paginated, plainTurns(100));
    await compress(filesIn(home)[0] ?? '');
    const reader = open({ bounds: { recordBytes: 200_000 } });
    expect((await reader.sessions()).sessions).toMatchObject([{ title: 'Question 1' }]);
    await expect(reader.page(id)).rejects.toMatchObject({
      code: 'too_large',
      message: expect.stringContaining('recordBytes'),
    });
  });

  test('calls one that is cut short corrupt', async () => {
    const { reader, path } = rollout(header(), said('One'));
    const compressed = await compress(path);
    writeFileSync(compressed, readFileSync(compressed).subarray(0, -9));
    expect((await reader.sessions()).sessions).toMatchObject([{ problem: 'corrupt' }]);
  });
});
