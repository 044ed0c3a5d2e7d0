// `turntail list --watch`.
import { stripVTControlCharacters } from 'node:util';
import { prompt, reply, stage, tempHome, writeSession } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { expect, test } from 'vitest';
import { boardLines } from '../src/cli/board-lines.ts';
import { pi } from '../src/index.ts';
import { start } from './command-line.ts';

const PATIENT = { timeout: 20_000 };

/** Watches a store whose one session has finished a turn. */
function watch(flags = [], options = {}) {
  const session = stage({ reader: pi, writer: writerFor('pi') }, [prompt('Fix \x1b]0;x\x07the cart'), reply('Done')]);
  const running = start(['list', '--watch', '-p', 'pi', '--home', session.home, ...flags], options);
  const screen = () => stripVTControlCharacters(running.printed.stdout.split('\x1b[H').at(-1)).split('\n');
  return { ...session, ...running, screen };
}

test('redraws a terminal when a session changes or appears, and when it is resized', async () => {
  const { home, write, screen, stdout, printed, stop, exited } = watch([], { terminals: ['stdout'], columns: 80 });
  await expect.poll(() => screen()[2], PATIENT).toMatch(/^finished .* the cart$/);
  expect(screen()[0]).toBe('0 waiting, 0 working');
  write([prompt('Again'), reply('Done again')]);
  await expect.poll(() => screen()[0], PATIENT).toMatch(/ \d\d:\d\d finished: Fix .*the cart$/);
  writeSession(writerFor('pi'), home, [prompt('Another'), reply('Done')], { seed: 99 });
  await expect.poll(() => screen()[2], PATIENT).toMatch(/Another$/);

  stdout.rows = 5;
  stdout.emit('resize');
  expect(screen().slice(4)).toEqual(['1 more below. Ctrl+C stops.']);
  expect(printed.stdout).not.toContain('\x1b]');
  stop();
  expect([await exited, stdout.listenerCount('resize')]).toEqual([0, 0]);
});

test.for([
  ['a pipe', {}],
  ['a terminal with no cursor', { terminals: ['stdout'], env: { TERM: 'dumb' } }],
])('gives %s a line for each change of status, and for each turn that ends', async ([, options]) => {
  const { id, write, printed } = watch([], options);
  const rows = () =>
    printed.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => line.split('\t'));
  const statuses = () => rows().map((row) => row[5]);
  await expect.poll(statuses, PATIENT).toEqual(['finished']);
  expect(rows()[0]).toEqual([
    'pi',
    id,
    expect.any(String),
    '/home/dev/shop',
    expect.stringMatching(/cart$/),
    'finished',
  ]);
  write([prompt('Again'), reply('Done again')]);
  await expect.poll(statuses, PATIENT).toEqual(['finished', 'finished']);
  // The writer dates its records long ago, so an open turn counts as abandoned.
  write([prompt('Once more')]);
  await expect.poll(statuses, PATIENT).toEqual(['finished', 'finished', 'unfinished']);
  expect(printed.stdout).not.toContain('\x1b');
});

test("--json prints the feed's updates, with cards and events", async () => {
  const { id, write, printed } = watch(['--json']);
  const last = () => JSON.parse(printed.stdout.trimEnd().split('\n').at(-1) || 'null');
  await expect
    .poll(last, PATIENT)
    .toMatchObject({ type: 'reset', sessions: [{ id, latest: { outcome: 'finished' } }] });
  write([prompt('Again'), reply('Done again')]);
  await expect.poll(last, PATIENT).toMatchObject({ events: [{ id, kind: 'finished' }] });
});

test('says so while there are no sessions', async () => {
  const { printed } = start(['list', '--watch', '-p', 'pi', '--home', tempHome()], { terminals: ['stdout'] });
  await expect.poll(() => printed.stdout, PATIENT).toContain('No sessions yet.');
});

test('puts those that wait first, with their question, and subagents under their parent', () => {
  const updatedAt = new Date().toISOString();
  const session = (id, latest, parent) => ({ provider: 'pi', id, title: id, updatedAt, latest, parent });
  const sessions = [
    session('helper', { activity: 'idle' }, 'busy'),
    session('done', { activity: 'idle', outcome: 'finished' }),
    session('busy', { activity: 'working', text: 'npm test' }),
    session('asks', { activity: 'waiting', waitingFor: 'question', text: 'Which one?' }),
  ];
  const problems = [{ provider: 'codex', code: 'access_denied', message: 'No permission.' }];
  const out = { paint: new Proxy({}, { get: () => String }), width: 100, height: 24 };
  expect(boardLines({ sessions, problems, hasMore: true }, '/home/dev', out)).toEqual([
    '1 waiting, 1 working',
    'codex: No permission.',
    '',
    'waiting: question  now  pi  asks    asks',
    '                        Which one?',
    'working            now  pi  busy    busy',
    '                        npm test',
    'idle               now  pi  helper  ↳ subagent: helper',
    'finished           now  pi  done    done',
    'Raise --limit to see more. Ctrl+C stops.',
  ]);
});
