import { utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { filesIn, plainTurns, tempHome, writeSession } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { onTestFinished } from 'vitest';
import { createHistory } from '../src/index.ts';

/** When the session with a seed begins. Each lasts less than a minute. */
export const startOf = (seed) => Date.UTC(2026, 0, 1) + seed * 60_000;

/** Lets what was just written grow old enough for its status to be trusted. */
export const settle = () => sleep(40);

export const stamp = (path, time) => utimesSync(path, new Date(time), new Date(time));

/** A home of short sessions, oldest first, whose files have the times of their ends. */
export async function manySessions(provider, count, cwdOf = (_seed) => '/srv/app') {
  const home = tempHome();
  const ids = Array.from({ length: count }, (_, seed) =>
    writeSession(writerFor(provider), home, plainTurns(1), { seed, cwd: cwdOf(seed) }),
  );
  const files = filesIn(home);
  const filesOf = (id) => files.filter((path) => path.includes(id));
  for (const [seed, id] of ids.entries()) for (const path of filesOf(id)) stamp(path, startOf(seed + 1) - 1);
  await settle();

  function reader() {
    const history = createHistory({ home });
    onTestFinished(history.close);
    return history.reader(provider);
  }
  return { home, ids, filesOf, reader };
}

export const idsIn = ({ sessions }) => sessions.map(({ id }) => id);

/** Every page of a listing, joined. */
export async function pagedIds(reader, options, between = () => {}) {
  const ids = [];
  for (let cursor; cursor !== null; await between()) {
    const page = await reader.sessions({ ...options, cursor });
    ids.push(...idsIn(page));
    cursor = page.cursor;
  }
  return ids;
}
