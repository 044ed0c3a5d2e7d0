import { expect, test } from 'vitest';
import { groupsOf } from '../src/board/groups.ts';

const NOW = Date.parse('2026-03-10T12:00Z');

const session = (id, hoursAgo, latest, more) => ({
  provider: 'claude',
  id,
  updatedAt: new Date(NOW - hoursAgo * 3_600_000).toISOString(),
  latest,
  ...more,
});
const [working, waiting] = [{ activity: 'working' }, { activity: 'waiting' }];
const [finished, failed] = ['finished', 'failed'].map((outcome) => ({ activity: 'idle', outcome }));

const boardOf = (sessions, by = 'status') =>
  groupsOf(sessions, by, NOW).map(({ title, families }) => {
    const rows = families.map(({ session: head, subagents }) => [head, ...subagents].map(({ id }) => id).join('>'));
    return `${title}: ${rows.join(', ')}`;
  });

test('lets a failure, a wait and silent work sink with time, unless the process is known to run', () => {
  expect(
    boardOf([
      session('silent', 2, working),
      session('slow', 2, { ...working, running: true }),
      session('failed', 23, failed),
      session('old failure', 25, failed),
      session('weekend', 60, waiting),
      session('forgotten', 80, waiting),
    ]),
  ).toEqual([
    'Needs you: failed, weekend',
    'Working: slow',
    'Last 24 hours: silent',
    'Earlier: old failure, forgotten',
  ]);
});

test('raises a parent for a subagent that waits or works at any depth, and not for one that has failed', () => {
  expect(
    boardOf([
      session('a2', 0, waiting, { parent: 'a1' }),
      session('a1', 0, working, { parent: 'a' }),
      session('b1', 0, working, { parent: 'b' }),
      session('c1', 0, failed, { parent: 'c' }),
      ...['a', 'b', 'c'].map((id) => session(id, 1, finished)),
    ]),
  ).toEqual(['Needs you: a>a1>a2', 'Working: b>b1', 'Last 24 hours: c>c1']);
});

test('orders working sessions by the start of their turns, so that a write does not swap them', () => {
  const [early, late] = ['11:00', '11:30'].map((time) =>
    session(time, 0, { ...working, since: `2026-03-10T${time}:00.000Z` }),
  );
  expect([boardOf([early, late]), boardOf([late, early])].flat()).toEqual(Array(2).fill('Working: 11:30, 11:00'));
});

test('puts the most urgent project first, and keeps directories of one name apart', () => {
  const sessions = [
    session('done', 0, finished, { cwd: '/work/shop' }),
    session('loose', 1, finished),
    session('asks', 2, waiting, { cwd: 'C:\\fork\\shop' }),
  ];
  expect(boardOf(sessions, 'project')).toEqual(['shop: asks', 'shop: done', 'No directory: loose']);
});
