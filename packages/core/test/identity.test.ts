// Imitates how Node reports a file's device and id on Windows.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempHome } from '@turntail/testing';
import { afterEach, expect, test, vi } from 'vitest';
import { filesUnder, readRange, statOf } from '../src/files/confined.ts';
import { fileIdentity, isSameFile } from '../src/files/identity.ts';

const imitated = vi.hoisted(() => ({ deviceByPath: undefined, idOffset: 0n }));

vi.mock('node:fs', async (original) => {
  const fs = await original();
  /** Files are numbered 0, 1, 2 in the order in which they are met, so that large ids round to the same number. */
  const numbers = new Map();
  function imitate(stats, device) {
    if (!stats) return stats;
    const like = typeof stats.ino === 'bigint' ? BigInt : Number;
    if (!numbers.has(Number(stats.ino))) numbers.set(Number(stats.ino), BigInt(numbers.size));
    const ino = like(imitated.idOffset + numbers.get(Number(stats.ino)));
    return Object.assign(stats, { ino, dev: like(device ?? stats.dev) });
  }
  return {
    ...fs,
    statSync: (...args) => imitate(fs.statSync(...args), imitated.deviceByPath),
    fstatSync: (...args) => imitate(fs.fstatSync(...args)),
  };
});

const { platform } = process;
const setPlatform = (value) => Object.defineProperty(process, 'platform', { value });
afterEach(() => {
  setPlatform(platform);
  Object.assign(imitated, { deviceByPath: undefined, idOffset: 0n });
});

function newFile(text) {
  const path = join(tempHome(), 'session.jsonl');
  writeFileSync(path, text);
  return path;
}

test('reads a file whose device differs by path and by descriptor, but only on Windows', () => {
  const path = newFile('first');
  imitated.deviceByPath = 2 ** 60;
  const read = () => String(readRange(path, filesUnder().inspect(path), 0, 5));
  setPlatform('win32');
  expect(read()).toBe('first');
  setPlatform('linux');
  expect(read).toThrow(expect.objectContaining({ code: 'busy' }));
});

test('tells apart files whose 64-bit ids round to one number', () => {
  imitated.idOffset = 2n ** 62n;
  const [path, other] = [newFile('first'), newFile('other')];
  const inspected = filesUnder().inspect(path);
  expect(String(readRange(path, inspected, 0, 5))).toBe('first');
  expect(isSameFile(inspected, statOf(path))).toBe(true);

  renameSync(other, path);
  const replaced = statOf(path);
  expect(replaced.ino).toBe(inspected.ino);
  expect(isSameFile(inspected, replaced)).toBe(false);
  expect(fileIdentity(replaced)).not.toBe(fileIdentity(inspected));
  expect(() => readRange(path, inspected, 0, 5)).toThrow(expect.objectContaining({ code: 'busy' }));
});
