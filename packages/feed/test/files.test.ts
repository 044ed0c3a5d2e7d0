import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createFeed } from '../src/index.ts';
import * as rig from './rig.ts';

const { CLAUDE, feedOnFakeClock, filesIn, PI, pass, plainTurns, prompt, readAll, reply, stage, tool, undo, viewing } =
  rig;

const watchers = vi.hoisted(() => []);
vi.mock('node:fs', async (original) => {
  const fs = await original();
  const watch = (...given) => {
    const watcher = fs.watch(...given);
    vi.spyOn(watcher, 'close');
    watchers.push(watcher);
    return watcher;
  };
  return { ...fs, watch };
});

describe.each([
  ['Claude Code', CLAUDE],
  ['Pi', PI],
])('a session of %s', (_name, subject) => {
  async function following(script = plainTurns(3)) {
    const staged = stage(subject, script);
    const reader = staged.reader();
    const viewer = await viewing(feedOnFakeClock(), reader, staged.id, { limit: 200 });
    const caughtUp = async () => {
      await pass();
      expect(viewer.entries).toEqual(await readAll(reader, staged.id));
    };
    return { ...staged, viewer, caughtUp, path: filesIn(staged.home)[0] };
  }

  test("gets a tool's result as a change to the entry that holds the call", async () => {
    const { viewer, path, caughtUp, write } = await following([prompt('List')]);
    write([tool({ command: 'ls', output: 'a.txt' })]);
    const whole = readFileSync(path);
    const resultAt = whole.lastIndexOf('\n', whole.indexOf('a.txt')) + 1;
    truncateSync(path, resultAt);
    await caughtUp();
    const [asked, pending] = viewer.entries;
    expect(pending.tools).toMatchObject([{ status: 'pending' }]);

    appendFileSync(path, whole.subarray(resultAt));
    await caughtUp();
    const replace = [{ id: pending.id, tools: [{ status: 'ok', output: 'a.txt' }] }];
    expect(viewer.updates.at(-1)).toMatchObject({ type: 'change', remove: [], append: [], replace });
    expect(viewer.entries[0]).toBe(asked);
  });

  test('is read at the next tick once its file and folders exist', async () => {
    const { viewer, write, caughtUp } = await following([]);
    await pass(1000);
    write(plainTurns(1));
    await caughtUp();
    expect(viewer.story).toEqual(['unavailable not_found', 'reset recovered']);
  });

  test('is followed to where its file is moved', async () => {
    const { viewer, path, caughtUp } = await following([prompt('One')]);
    const moved = join(`${dirname(path)}-moved`, basename(path));
    mkdirSync(dirname(moved));
    renameSync(path, moved);
    await caughtUp();
    expect(viewer.story).toEqual(['reset opened']);
    writeFileSync(moved, readFileSync(moved, 'utf8').replaceAll('One', 'Other'));
    await caughtUp();
    expect(viewer.texts).toEqual(['Other']);
  });

  test('is reset when its file is replaced by one of the same size', async () => {
    const { viewer, path, disk, caughtUp } = await following();
    disk.replace(path, readFileSync(path, 'utf8').replaceAll('Answer 1', 'Answer X'));
    disk.flush();
    await caughtUp();
    expect(viewer.story).toEqual(['reset opened', 'reset rewritten']);
    expect(viewer.texts).toContain('Answer X');
  });

  test('is reset when its file is truncated', async () => {
    const { viewer, path, caughtUp } = await following();
    truncateSync(path, readFileSync(path).indexOf('Question 2'));
    await caughtUp();
    expect(viewer.story).toEqual(['reset opened', 'reset rewritten']);
    expect(viewer.texts.at(-1)).toBe('Answer 1');
  });

  test('is reset when it is rewound', async () => {
    const { viewer, write, caughtUp } = await following();
    write([undo(2, 'Instead')]);
    await caughtUp();
    expect(viewer.story).toEqual(['reset opened', 'reset branch']);
    expect(viewer.texts.slice(-2)).toEqual(['Answer 1', 'Instead']);
  });

  test('is reported once when it is deleted, and comes back with its file', async () => {
    const { viewer, path, caughtUp } = await following();
    const bytes = readFileSync(path);
    rmSync(path);
    await pass(12_000);
    writeFileSync(path, bytes);
    await caughtUp();
    expect(viewer.story).toEqual(['reset opened', 'unavailable not_found', 'reset recovered']);
  });

  test('decodes only a few records for one that is appended to a long open turn', async () => {
    const calls = Array.from({ length: 190 }, (_, index) => tool({ command: `echo ${index}`, output: 'done' }));
    const { viewer, write, caughtUp } = await following([prompt('Go'), ...calls]);
    write([tool({ command: 'warm', output: 'done' })]);
    await caughtUp();

    write([reply('Finished')]);
    const parse = vi.spyOn(JSON, 'parse');
    await pass();
    const decoded = parse.mock.calls.length;
    parse.mockRestore();
    expect(viewer.updates.at(-1)).toMatchObject({ type: 'change', append: [{ text: 'Finished' }] });
    expect(decoded).toBeGreaterThan(0);
    expect(decoded).toBeLessThanOrEqual(8);
  });
});

test('follows a continued Claude Code session while only its newest file grows', async () => {
  const { home, id, reader, write } = stage(CLAUDE, plainTurns(1));
  const [first] = filesIn(home);
  const viewer = await viewing(feedOnFakeClock(), reader(), id);
  const nextId = '11111111-2222-4333-8444-555555555555';
  const inBackground = () =>
    readFileSync(first, 'utf8').replaceAll('"isSidechain"', '"sessionKind":"bg","isSidechain"');
  const [old, copied] = [readFileSync(first, 'utf8'), inBackground()];
  write(plainTurns(1, 2));
  const growth = inBackground().slice(copied.length);
  writeFileSync(first, `${old}${JSON.stringify({ type: 'continued-in', continuedInSessionId: nextId })}\n`);
  await pass();

  const newest = join(dirname(first), `${nextId}.jsonl`);
  writeFileSync(newest, copied);
  await pass();
  appendFileSync(newest, growth);
  await pass();
  expect(viewer.story).toEqual(['reset opened', 'change', 'change']);
  expect(viewer.updates[1].session).toMatchObject({ id, resumeId: nextId });
  expect(viewer.texts.at(-1)).toBe('Answer 2');
});

test('is woken by file events long before a tick, and releases its watch', async () => {
  const { id, reader, write } = stage(PI, plainTurns(1));
  const feed = createFeed({ intervalMs: 3_600_000 });
  onTestFinished(() => feed.close());
  const updates = feed.subscribe(reader(), id)[Symbol.asyncIterator]();
  await updates.next();
  write([prompt('Now')]);
  expect((await updates.next()).value).toMatchObject({ append: [{ text: 'Now' }] });
  await updates.return();
  expect(watchers.map(({ close }) => close.mock.calls.length)).toEqual([1]);
});
