// A feed on a fake clock, and viewers that record what they are given.
import { setImmediate as turn } from 'node:timers/promises';
import { claudeWriter } from '@turntail/writers/claude';
import { piWriter } from '@turntail/writers/pi';
import { onTestFinished, vi } from 'vitest';
import { claude } from '../../reader-claude/src/index.ts';
import { pi } from '../../reader-pi/src/index.ts';
import { applyUpdate, createFeed } from '../src/index.ts';

export * from '../../testing/src/index.ts';

export const PI = { reader: pi, writer: piWriter };
export const CLAUDE = { reader: claude, writer: claudeWriter };

/** Dates stay real, since they are compared with the times of files. */
function fakeClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
}

/** Moves the clock, and lets the work that this starts come to its end. */
export async function pass(ms = 250) {
  await vi.advanceTimersByTimeAsync(ms);
  for (let turns = 0; turns < 3; turns++) await turn();
}

export function feedOnFakeClock(options = {}) {
  fakeClock();
  const feed = createFeed({ watch: false, ...options });
  onTestFinished(() => feed.close());
  return feed;
}

/** Takes a stream's updates as they come. */
export function view(subscription, apply = applyUpdate) {
  const viewer = {
    subscription,
    entries: [],
    updates: [],
    error: undefined,
    get texts() {
      return viewer.entries.map(({ text }) => text);
    },
    get revision() {
      return viewer.updates.at(-1).revision;
    },
    /** Each update as its type, with the reason or code if it has one. */
    get story() {
      return viewer.updates.map(({ type, reason, code }) => [type, reason ?? code ?? []].flat().join(' '));
    },
  };
  (async () => {
    for await (const update of subscription) {
      viewer.updates.push(update);
      viewer.entries = apply(viewer.entries, update);
    }
  })().catch((error) => {
    viewer.error = error;
  });
  return viewer;
}

/** A viewer that has had its first update. */
export async function viewing(feed, reader, ref, options?) {
  const viewer = view(feed.subscribe(reader, ref, options));
  await pass(0);
  return viewer;
}
