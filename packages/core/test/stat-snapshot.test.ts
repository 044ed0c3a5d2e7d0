import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { dependOn, withDependencies } from '../src/files/dependencies.ts';
import { Lookout, StatSnapshot, statOf } from '../src/formats/jsonl/index.ts';

/** A file, and a way to set the clock to some time after it was written. */
function written() {
  const folder = mkdtempSync(join(tmpdir(), 'turntail-'));
  const path = join(folder, 'file');
  writeFileSync(path, 'one');
  const now = vi.spyOn(Date, 'now');
  onTestFinished(() => {
    now.mockRestore();
    rmSync(folder, { recursive: true });
  });
  const age = (ms) => now.mockReturnValue(statSync(path).ctimeMs + ms);
  age(1000);
  return { path, age };
}

function snapshotOf(paths, options?) {
  const snapshot = new StatSnapshot(options);
  for (const path of paths) snapshot.add(path);
  return snapshot;
}

test('notices a write, and a path that appears even if it goes again', () => {
  const { path } = written();
  const [file, absent] = [snapshotOf([path]), snapshotOf([`${path}2`])];
  expect([file.hasChanged(), absent.hasChanged()]).toEqual([false, false]);
  appendFileSync(path, 'two');
  writeFileSync(`${path}2`, '');
  expect([file.hasChanged(), absent.hasChanged()]).toEqual([true, true]);
  rmSync(`${path}2`);
  expect(absent.hasChanged()).toBe(true);
});

test('counts a path that was only just written as changed: at once, after its time step, or never if trusted', () => {
  const { path, age } = written();
  age(1);
  const trusting = new StatSnapshot();
  trusting.set(path, statOf(path));
  const snapshots = [snapshotOf([path]), snapshotOf([path], { waitsForTimeStep: true }), trusting];
  expect(snapshots.map((each) => each.hasChanged())).toEqual([true, false, false]);
  age(100);
  expect(snapshots.map((each) => each.hasChanged())).toEqual([true, true, false]);
});

test('checks a large set a part at a time, and reaches every path', () => {
  const stat = vi.fn();
  const snapshot = snapshotOf(['a', 'b', 'c'], { stat, maxChecks: 2 });
  stat.mockClear();
  snapshot.hasChanged();
  snapshot.hasChanged();
  expect(stat.mock.calls.join('')).toBe('abca');
});

test('moves paths to another snapshot as they were', () => {
  const { path } = written();
  const snapshot = snapshotOf([path, `${path}2`]);
  appendFileSync(path, 'two');
  expect([snapshot.extract([path]).hasChanged(), snapshot.hasChanged()]).toEqual([true, false]);
});

test('still works under its released name', () => {
  const { path } = written();
  const lookout = new Lookout();
  lookout.add(path);
  lookout.keep([]);
  appendFileSync(path, 'two');
  expect(lookout.hasNews).toBe(false);
  lookout.doubt();
  expect(lookout.hasNews).toBe(true);
});

test('a write counts as delayed unless the file functions or the provider say otherwise', async () => {
  const heard = [];
  async function lookUp() {
    statOf('plain');
    dependOn('said', 'immediate');
    dependOn('unsaid');
  }
  await withDependencies(lookUp, (...call) => heard.push(call.join(' ')));
  expect(heard).toEqual(['plain immediate', 'said immediate', 'unsaid delayed']);
});
