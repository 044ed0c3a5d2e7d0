// A home in which several sessions are being written, on one clock.
import { setTimeout as sleep } from 'node:timers/promises';
import { writerFor } from '@turntail/writers';
import { expect, onTestFinished, vi } from 'vitest';
import { createHistory } from '../../turntail/src/index.ts';
import { applySessionsUpdate } from '../src/index.ts';
import { feedOnFakeClock, filesIn, pass, play, tempHome, view, writerContext } from './rig.ts';

export function agents(provider, createWriter = writerFor(provider)) {
  const home = tempHome();
  let time = Date.UTC(2026, 0, 1);
  let seed = 0;
  const now = () => {
    time += 1000;
    return new Date(time);
  };

  function start(...script) {
    const context = { ...writerContext(home, { seed: seed++ }), now };
    const writer = createWriter(context);
    onTestFinished(() => writer.close?.());
    const write = (...actions) => {
      play(writer, context, actions);
      context.disk.flush();
    };
    write(...script);
    return { id: writer.id, write, files: () => filesIn(home).filter((path) => path.includes(writer.id)) };
  }

  function reader() {
    const history = createHistory({ home });
    onTestFinished(history.close);
    return history.reader(provider);
  }
  return { home, start, reader, now };
}

/** A viewer of a list, with the events that it has been sent. */
export function board(subscription) {
  const viewer = view(subscription, applySessionsUpdate);
  return Object.assign(viewer, {
    ids: () => viewer.entries.map(({ id }) => id),
    takeEvents: () => viewer.updates.splice(0).flatMap(({ events = [] }) => events.map(({ id, kind }) => [id, kind])),
  });
}

/** A board over a reader, which says after each change how the reader was listed. */
export async function following(newReader, options = {}) {
  // A folder that has only just been written is listed once more.
  await sleep(40);
  const reader = newReader();
  const query = { latest: true, limit: 10, ...options };
  const viewer = board(feedOnFakeClock().sessions(reader, query));
  await pass(0);
  const listings = vi.spyOn(reader, 'sessions').mock.calls;
  async function listingsFor(change) {
    listings.length = 0;
    change();
    await sleep(40);
    await pass(5000);
    expect(viewer.entries).toEqual((await newReader().sessions(query)).sessions);
    return listings.map(([{ keys }]) => keys ?? 'whole');
  }
  return { viewer, listingsFor };
}
