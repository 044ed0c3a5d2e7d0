// A home in which several sessions are being written, on one clock.
import { writerFor } from '@turntail/writers';
import { onTestFinished } from 'vitest';
import { createHistory } from '../../turntail/src/index.ts';
import { applySessionsUpdate } from '../src/index.ts';
import { filesIn, play, tempHome, view, writerContext } from './rig.ts';

export function agents(provider) {
  const home = tempHome();
  let time = Date.UTC(2026, 0, 1);
  let seed = 0;
  const now = () => {
    time += 1000;
    return new Date(time);
  };

  function start(...script) {
    const context = { ...writerContext(home, { seed: seed++ }), now };
    const writer = writerFor(provider)(context);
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
