// A feed when the signs of change that it could rely on fail.
import { EventEmitter } from 'node:events';
import { utimesSync, watch } from 'node:fs';
import { byTurn, filesIn, follow, plainTurns, stage } from '@turntail/testing';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { coldRead, providers, shows, subjectOf } from './rig.ts';

vi.mock('node:fs', async (original) => ({ ...(await original()), watch: vi.fn() }));
afterEach(() => {
  vi.restoreAllMocks();
  watch.mockReset();
});

const silentWatcher = () => Object.assign(new EventEmitter(), { close() {} });

/** Writes three more turns, and waits for a viewer to show each. */
async function followsGrowth(provider, afterWrite = (_home, _turn) => {}) {
  const store = stage(subjectOf(provider), plainTurns(1));
  afterWrite(store.home, 1);
  const viewer = follow(store.reader(), store.id);
  await shows(viewer, await coldRead(store));
  for (const turn of [2, 3, 4]) {
    store.write(plainTurns(1, turn));
    afterWrite(store.home, turn);
    await shows(viewer, await coldRead(store));
  }
  expect(byTurn(viewer.entries)).toHaveLength(4);
}

function setTimes(home, seconds) {
  for (const path of filesIn(home)) utimesSync(path, seconds, seconds);
}

describe.each(providers)('%s', (provider) => {
  test('is followed while mtime stands still and watches have run out', async () => {
    watch.mockImplementation(() => {
      throw Object.assign(new Error('System limit for number of file watchers reached'), { code: 'ENOSPC' });
    });
    await followsGrowth(provider, (home) => setTimes(home, 1e9));
    expect(watch).toHaveBeenCalled();
  });

  test('is followed while the clock and mtime step back and watches break', async () => {
    watch.mockImplementation(() => {
      const watcher = silentWatcher();
      setImmediate(() => watcher.emit('error', new Error('EPERM')));
      return watcher;
    });
    const { now } = Date;
    await followsGrowth(provider, (home, turn) => {
      vi.spyOn(Date, 'now').mockImplementation(() => now() - turn * 3_600_000);
      setTimes(home, Date.now() / 1000);
    });
    expect(watch).toHaveBeenCalled();
  });
});
