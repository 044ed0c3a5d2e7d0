import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { activityOf, turns } from '@turntail/core';
import { expect, test } from 'vitest';
import { tempHome } from '../homes.ts';
import { byTurn, follow, readAll } from '../reading.ts';
import { prompt, reply, tool, undo, writeSession } from '../script/index.ts';
import { plainTurns } from './scripts.ts';
import { abilitiesOf, type ReaderSubject, stage } from './subject.ts';

/** Adds the tests of what the `Reader` interface promises. */
export function testContract(subject: ReaderSubject): void {
  test('finds no sessions and no problem where the agent is not installed', async () => {
    const home = tempHome();
    const reader = subject.reader({ home });
    expect(await reader.sessions()).toEqual({ sessions: [], hasMore: false, cursor: null, problems: [] });
    await expect(reader.page('missing')).rejects.toMatchObject({ code: 'not_found' });
    reader.close();
    expect(readdirSync(home)).toEqual([]);
  });

  test('lists each session once, newest first, and by directory', async () => {
    const { home, reader: open } = stage(subject);
    const ids = ['/srv/app', '/srv/app/api', '/srv/app2'].map((cwd, seed) =>
      writeSession(subject.writer, home, plainTurns(1), { cwd, seed: seed + 1 }),
    );
    const reader = open();
    const { sessions } = await reader.sessions();
    expect(sessions.map(({ id }) => id).sort()).toEqual(ids.toSorted());
    const times = sessions.map(({ updatedAt }) => updatedAt);
    expect(times).toEqual(times.toSorted().reverse());

    const first = await reader.sessions({ limit: 2 });
    const second = await reader.sessions({ limit: 2, cursor: first.cursor });
    expect([first.hasMore, second.hasMore, [...first.sessions, ...second.sessions]]).toEqual([true, false, sessions]);

    const within = async (descendants: boolean) =>
      (await reader.sessions({ cwd: '/srv/app/', descendants })).sessions.map(({ id }) => id).sort();
    expect(await within(false)).toEqual(ids.slice(0, 1));
    expect(await within(true)).toEqual(ids.slice(0, 2).sort());
    expect(await reader.session({ cwd: '/srv/app2' })).toEqual(sessions.find(({ id }) => id === ids[2]));
    await expect(reader.page({ id: ids[0] ?? '', cwd: '/srv/app2' })).rejects.toMatchObject({ code: 'not_found' });
  });

  test('accepts a cursor in another reader, but not for another view or after its time', async () => {
    const { id, reader } = stage(subject, plainTurns(3));
    const { cursor, entries } = await reader().page(id, { limit: 4 });
    const rest = await reader().page(id, { cursor });
    expect([...rest.entries, ...entries]).toEqual(await readAll(reader(), id));
    await expect(reader().page(id, { cursor, view: 'conversation' })).rejects.toMatchObject({ code: 'cursor_invalid' });
    await expect
      .poll(() =>
        reader({ bounds: { cursorTtlMs: 1 } })
          .page(id, { cursor })
          .catch((error) => error.code),
      )
      .toBe('cursor_expired');
  });

  test('calls a cursor stale once its page is undone, and resets the feed', async ({ skip }) => {
    skip(!abilitiesOf(subject).undo, 'this agent has no undo');
    const { id, reader, write } = stage(subject, plainTurns(4));
    const viewer = follow(reader(), id);
    const { cursor } = await reader().page(id, { limit: 2 });
    await viewer.settle();
    write([undo(2, 'Instead')]);
    await expect(reader().page(id, { cursor })).rejects.toMatchObject({ code: 'cursor_stale' });
    await viewer.settle();
    expect(byTurn(viewer.entries).map((turn) => turn.prompt)).toEqual(['Question 1', 'Question 2', 'Instead']);
  });

  test('opens a window around an entry, and pages both ways from it', async () => {
    const { id, reader: open } = stage(subject, plainTurns(8));
    const reader = open();
    const whole = await readAll(reader, id);
    const middle = whole[Math.floor(whole.length / 2)];
    const window = await reader.page(id, { around: middle?.id, limit: 4 });
    expect(window.entries).toContainEqual(middle);

    const entries = [...(await reader.page(id, { cursor: window.cursor })).entries, ...window.entries];
    for (let { newer } = window; newer; ) {
      const page = await reader.page(id, { cursor: newer, limit: 3 });
      entries.push(...page.entries);
      newer = page.newer;
    }
    expect(entries).toEqual(whole);
  });

  test('groups entries into turns, and knows that the last is not over', async () => {
    const { id, reader } = stage(subject, [...plainTurns(3), prompt('Go on'), tool({ command: 'sleep 9' })]);
    const newest = await turns(reader(), id, { limit: 2 });
    const oldest = await turns(reader(), id, { cursor: newest.cursor });
    expect(
      [...oldest.turns, ...newest.turns].map((turn) => [
        turn.prompt,
        turn.replies,
        Object.values(turn.toolCounts),
        turn.complete,
      ]),
    ).toEqual([
      ['Question 1', ['Answer 1'], [1], true],
      ['Question 2', ['Answer 2'], [1], true],
      ['Question 3', ['Answer 3'], [1], true],
      ['Go on', [], [1], false],
    ]);
    expect(activityOf((await reader().page(id)).entries)).toBe('working');
  });

  test('sends growth as changes, and older pages on request', async () => {
    const { id, reader, write } = stage(subject, plainTurns(3));
    const viewer = follow(reader(), id, { limit: 4 });
    await viewer.until(() => viewer.entries.length === 4);
    await viewer.subscription.older();
    write([prompt('More'), tool({ command: 'ls', output: 'a' }), reply('Done')]);
    await viewer.subscription.older();
    await viewer.settle();
    expect(new Set(viewer.updates.slice(1).map(({ type }) => type))).toEqual(new Set(['prepend', 'change']));
  });

  test('waits for a session that does not exist yet, and drops one that is deleted', async () => {
    const { id, home, reader, write, finish } = stage(subject);
    const viewer = follow(reader(), id);
    await viewer.until(() => viewer.updates.length);
    expect(viewer.updates).toMatchObject([{ type: 'unavailable', code: 'not_found' }]);
    write(plainTurns(1));
    await viewer.settle();
    expect(byTurn(viewer.entries)).toHaveLength(1);
    finish();
    for (const name of readdirSync(home)) rmSync(join(home, name), { recursive: true });
    await viewer.until(() => viewer.updates.at(-1)?.type === 'unavailable');
  });

  test('rejects with the reason of an aborted signal', async () => {
    const { id, reader } = stage(subject, plainTurns(1));
    const reason = new Error('No longer wanted');
    const signal = AbortSignal.abort(reason);
    await expect(reader().page(id, { signal })).rejects.toBe(reason);
    await expect(reader().sessions({ signal })).rejects.toBe(reason);
    await expect(reader().entries(id, { signal })[Symbol.asyncIterator]().next()).rejects.toBe(reason);
  });
}
