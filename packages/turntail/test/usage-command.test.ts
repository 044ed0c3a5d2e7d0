import { plainTurns, tempHome, writeSession } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { expect, test } from 'vitest';
import { turntail } from './command-line.ts';

function store() {
  const home = tempHome();
  const id = writeSession(writerFor('claude'), home, plainTurns(20));
  writeSession(writerFor('claude'), home, plainTurns(5), { seed: 1440, cwd: '/home/dev/\x1b[31mblog' });
  writeSession(writerFor('cursor'), home, plainTurns(1), { seed: 1 });
  return { id, run: (args, options = {}) => turntail([...args, '--home', home], options) };
}

test('prints an aligned table with bars, a total, and what the figures leave out', async () => {
  const { code, stdout, stderr } = await store().run(['usage', '--time-zone', 'UTC']);
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout.split('\n')).toEqual([
    'Day         Requests  Input  Output  Cache read  Cache write   Cost',
    '2026-01-01        40    480   2,240      16,000          120  $0.04  ████████████████',
    '2026-01-02        10    120     560       4,000           30  $0.01  ████',
    'Total             50    600   2,800      20,000          150  $0.05',
    '$0.05 is estimated from list prices. A subscription bills otherwise.',
    'Cursor has requests for which it stored no token counts. Their cost is unknown.',
    '',
  ]);
});

test('groups, narrows, and prints JSON', async () => {
  const { run } = store();
  const args = ['usage', '--by', 'cwd,model', '--since', '2026-01-02', '--until', '2026-01-02', '--time-zone', 'UTC'];
  expect(JSON.parse((await run([...args, '--json'])).stdout).rows).toMatchObject([
    { model: 'claude-sonnet-4-6', requests: 10 },
  ]);
  const { stdout } = await run(args);
  expect(stdout).toMatch(/^\/home\/dev\/blog +claude-sonnet-4-6 +10 /m);
});

test.each([
  [['--by', 'week'], /one or more of day/],
  [['--since', 'monday'], /must be a date/],
])('refuses %j', async (args, message) => {
  expect(await store().run(['usage', ...args])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test("stats shows a session's cost", async () => {
  const { id, run } = store();
  expect((await run(['stats', id])).stdout).toMatch(/^Cost +\$0\.04 at list prices/m);
  expect(JSON.parse((await run(['stats', id, '--json'])).stdout).spent).toMatchObject({ requests: 40, unpriced: 0 });
});
