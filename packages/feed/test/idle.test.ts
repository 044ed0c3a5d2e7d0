// What quiet sources cost, in calls, and that their rest hides no change.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writerFor } from '@turntail/writers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PROVIDERS } from '../../turntail/src/providers.ts';
import * as rig from './rig.ts';

const { feedOnFakeClock, filesIn, PI, pass, plainTurns, prompt, readAll, reply, stage, tempHome, undo, viewing } = rig;

const onLinux = test.runIf(process.platform === 'linux');
const subjectOf = (provider) => ({ reader: PROVIDERS[provider], writer: writerFor(provider) });

/** Replaces a function of `node:fs` for every module that imports it. */
function spyOnFs(name, replacement = fs[name]) {
  const spy = vi.spyOn(fs, name).mockImplementation(replacement);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}

/** A reader that counts how often its sessions are opened and refreshed. */
function counting(reader) {
  const counts = { opens: 0, refreshes: 0 };
  async function open(...given) {
    counts.opens++;
    const session = await reader.source.open(...given);
    const refresh = (options) => ++counts.refreshes && session.refresh(options);
    return Object.setPrototypeOf({ refresh }, session);
  }
  return { counts, reader: { ...reader, source: { ...reader.source, open } } };
}

/** Lets real time pass, for file events and for the times of files, and then some ticks, each with its work. */
async function wait(ms) {
  await sleep(60);
  for (let left = ms; left > 0; left -= 250) await pass();
}

/** Leaves a source alone until it rests, with its next recheck more than 3 s away. */
const fallAsleep = () => wait(4750);

async function resting(subject, options, by = 'id') {
  const staged = stage(subject, plainTurns(2));
  const { counts, reader } = counting(staged.reader());
  await sleep(60);
  const viewer = await viewing(feedOnFakeClock(options), reader, { [by]: staged[by] });
  await fallAsleep();
  expect(viewer.story).toEqual(['reset opened']);
  Object.assign(counts, { opens: 0, refreshes: 0 });
  return { ...staged, viewer, counts, cold: () => readAll(staged.reader(), staged.id) };
}

describe.each(Object.keys(PROVIDERS))('a quiet session of %s', (provider) => {
  const subject = subjectOf(provider);

  onLinux.each(['id', 'cwd'])('by %s costs no call between two rechecks, and is woken by a write', async (by) => {
    const { counts, viewer, write, cold } = await resting(subject, { watch: true }, by);
    const spies = [spyOnFs('statSync'), spyOnFs('lstatSync')];
    await wait(2500);
    expect([counts.refreshes, ...spies.flatMap(({ mock }) => mock.calls)]).toEqual([0]);
    await wait(10_000);
    expect(counts).toEqual({ opens: 0, refreshes: 2 });
    write([prompt('More'), reply('Done')]);
    await wait(250);
    expect(viewer.entries).toEqual(await cold());
  });

  test('costs one stat a path and tick without a watch, and shows a write or an undo at the next tick', async () => {
    const { counts, viewer, write, cold } = await resting(subject, { watch: false });
    const { calls } = spyOnFs('statSync').mock;
    await wait(2500);
    expect([counts.refreshes, calls.length]).toEqual([0, 10 * new Set(calls.map(([path]) => path)).size]);

    const canUndo = subject.writer(rig.writerContext(tempHome())).undo !== undefined;
    for (const action of [prompt('More'), canUndo ? undo(2, 'Instead') : reply('Done')]) {
      write([action]);
      await wait(250);
      expect(viewer.entries).toEqual(await cold());
      await fallAsleep();
    }
  });
});

test('takes the status of a database once a tick, however many sessions it holds', async () => {
  const { writer, reader: open } = subjectOf('opencode');
  const [home, feed] = [tempHome(), feedOnFakeClock()];
  const reader = open({ home });
  onTestFinished(() => reader.close());
  const ids = [1, 2, 3].map((seed) => rig.writeSession(writer, home, plainTurns(1), { seed }));
  for (const id of ids) await viewing(feed, reader, id);
  await fallAsleep();
  const { calls } = spyOnFs('statSync').mock;
  await pass();
  expect(calls.map(([path]) => path.slice(path.indexOf('.db'))).sort()).toEqual(['.db', '.db-wal']);
});

describe('a resting source is checked at every tick', () => {
  async function seesWrite({ viewer, write }, text, ms) {
    write([prompt(text)]);
    await wait(ms);
    return viewer.texts.at(-1) === text;
  }

  test('where no watch can be had', async () => {
    spyOnFs('watch', () => {
      throw Object.assign(new Error('No watches are left.'), { code: 'ENOSPC' });
    });
    expect(await seesWrite(await resting(PI, { watch: true }), 'Now', 250)).toBe(true);
  });

  test('once its watch has failed', async () => {
    const { results } = spyOnFs('watch').mock;
    const source = await resting(PI, { watch: true });
    for (const { value } of results) value.emit('error', new Error('Lost.'));
    expect(await seesWrite(source, 'Now', 250)).toBe(true);
  });

  onLinux.each([
    [undefined, 5000],
    [8000, 8000],
  ])('once a recheck has found a write that gave no event, with recheckMs %s', async (recheckMs, bound) => {
    const { watch } = fs;
    spyOnFs('watch', (path, options) => watch(path, options));
    const source = await resting(PI, { watch: true, limits: { recheckMs } });
    expect(await seesWrite(source, 'Missed', bound - 2000)).toBe(false);
    await wait(2000);
    expect(source.viewer.texts.at(-1)).toBe('Missed');
    await fallAsleep();
    expect(await seesWrite(source, 'Now', 250)).toBe(true);
  });

  test.each(['symlinkSync', 'linkSync'])('where its file is written under another name, by %s', async (link) => {
    const { home, reader, write } = stage(PI, plainTurns(1));
    const path = join(tempHome(), 'linked.jsonl');
    fs[link](filesIn(home)[0], path);
    const viewer = await viewing(feedOnFakeClock({ watch: true }), reader(), { path });
    await fallAsleep();
    expect(await seesWrite({ viewer, write }, 'Now', 250)).toBe(true);
  });
});

describe.each(['opencode', 't3', 'hermes'])("a directory's session in %s's database", (provider) => {
  const subject = subjectOf(provider);
  const addRival = (home) => rig.writeSession(subject.writer, home, [prompt('Afresh')], { seed: 99 });

  test.each([true, false])('is not looked for again at each of its commits, with watch %s', async (watch) => {
    const { counts, viewer, write } = await resting(subject, { watch }, 'cwd');
    for (let turn = 3; turn < 12; turn++) {
      write(plainTurns(1, turn));
      await wait(turn % 2 ? 250 : 750);
    }
    expect([counts.opens, viewer.texts.at(-1)]).toEqual([0, 'Answer 11']);
  });

  test.each([true, false])('moves to a newer one within a second, with watch %s', async (watch) => {
    const { home, viewer } = await resting(subject, { watch }, 'cwd');
    addRival(home);
    await wait(1000);
    expect([viewer.story, viewer.texts]).toEqual([['reset opened', 'reset session'], ['Afresh']]);
  });

  test('moves within 5 s to a newer one that came in the same tick as its own growth', async () => {
    const { home, viewer, write } = await resting(subject, { watch: false }, 'cwd');
    write([prompt('Last')]);
    addRival(home);
    await wait(5250);
    expect(viewer.texts).toEqual(['Afresh']);
  });
});
