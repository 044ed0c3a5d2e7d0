// What idle sources cost, and how soon another process's write reaches a viewer. The chosen providers share the work.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { prompt, reply, writeSession } from '@turntail/testing/script';
import { writerFor } from '@turntail/writers';
import { createFeed, createHistory, type Reader } from 'turntail';
import { median, percentOfCore } from '../measure.ts';
import type { Row, Suite } from '../suite.ts';

const SOURCES = 1000;
const INTERVAL_MS = 250;
/** A source rests once it has been quiet for a little over 3 s. */
const SETTLING_MS = 4500;
/** Two of the rechecks that a resting source gets. */
const IDLE_MS = 10_500;
const BARE_MS = 5000;
/** Each agent writes at most once a tick, so several run side by side. */
const FEWEST_AGENTS = 4;
const WRITES = 30;

interface Followed {
  reader: Reader;
  id: string;
}

const inTurn = (providers: string[], count: number): string[] =>
  Array.from({ length: count }, (_, index) => providers[index % providers.length] as string);

async function costOfFollowing(sessions: Followed[], watch: boolean): Promise<number> {
  const feed = createFeed({ watch, limits: { sources: SOURCES } });
  const endings = [];
  for (const { reader, id } of sessions) {
    const updates = feed.subscribe(reader, id)[Symbol.asyncIterator]();
    assert.equal((await updates.next()).value.page?.entries.at(-1)?.text, 'Hello.');
    endings.push(updates.next());
  }
  await sleep(SETTLING_MS);
  const percent = await percentOfCore(sleep(IDLE_MS));
  feed.close();
  // A source that had failed would be cheap for the wrong reason.
  for (const { value } of await Promise.all(endings)) assert.equal(value, undefined);
  return percent;
}

/** What the machine takes for one `stat` a source and tick, which is the least that polling files can cost. */
async function costOfBareLoop(folder: string): Promise<number> {
  mkdirSync(folder);
  const paths = Array.from({ length: SOURCES }, (_, index) => join(folder, `${index}`));
  for (const path of paths) writeFileSync(path, '');
  const timer = setInterval(() => {
    for (const path of paths) statSync(path, { throwIfNoEntry: false });
  }, INTERVAL_MS);
  await sleep(2 * INTERVAL_MS);
  return percentOfCore(sleep(BARE_MS)).finally(() => clearInterval(timer));
}

async function idleCost(providers: string[], home: string): Promise<Row> {
  const history = createHistory({ home });
  const sessions = inTurn(providers, SOURCES).map((provider, seed) => {
    const writer = writerFor(provider);
    const cwd = `/home/dev/project-${seed % 20}`;
    const id = writeSession(writer, home, [prompt('Hello'), reply('Hello.')], { seed, cwd });
    return { reader: history.reader(provider), id };
  });
  // This also lets the stores age, as those of idle sessions have.
  const bare = await costOfBareLoop(join(home, 'bare'));
  const row = {
    'watch: idle % of a core': await costOfFollowing(sessions, true),
    'no watch: idle %': await costOfFollowing(sessions, false),
    'bare stat loop: %': bare,
  };
  history.close();
  return row;
}

/** Subscribes, and then gathers the milliseconds from each write to its update. */
async function listen(provider: string, home: string, id: string, watch: boolean) {
  const history = createHistory({ home });
  const signal = AbortSignal.timeout(10 * WRITES * INTERVAL_MS);
  const updates = createFeed({ watch }).subscribe(history.reader(provider), id, { signal });
  await updates.ready;
  async function gather(): Promise<number[]> {
    const latencies: number[] = [];
    for await (const update of updates) {
      const now = process.hrtime.bigint();
      if (update.type !== 'change') assert.equal(update.type === 'reset' && update.reason, 'opened');
      const prompts = update.type === 'change' ? update.append.filter(({ role }) => role === 'user') : [];
      for (const { text } of prompts) latencies.push(Number(now - BigInt(text)) / 1e6);
      if (latencies.length === WRITES) break;
    }
    return latencies;
  }
  return { latencies: gather().finally(() => history.close()) };
}

/** Each agent's latencies with and without `watch`, for the same writes. */
async function timeWrites(agents: string[], folder: string) {
  const writing = fork(new URL('slow-agent.js', import.meta.url), [folder, `${WRITES}`, `${INTERVAL_MS}`, ...agents]);
  const exit = once(writing, 'exit');
  try {
    const [ids] = await Promise.race([once(writing, 'message'), exit]);
    assert(Array.isArray(ids), 'The writing process failed.');
    const viewers = [];
    for (const [index, provider] of agents.entries()) {
      for (const watch of [true, false]) {
        viewers.push({ provider, watch, ...(await listen(provider, join(folder, `${index}`), ids[index], watch)) });
      }
    }
    writing.send('start');
    return await Promise.all(viewers.map(async (viewer) => ({ ...viewer, latencies: await viewer.latencies })));
  } finally {
    writing.kill();
    await exit;
  }
}

/** Of fewer than 100 writes, the 99th percentile is the slowest. */
function summarize(timed: { watch: boolean; latencies: number[] }[]): Row {
  const row: Row = {};
  for (const [name, wanted] of Object.entries({ watch: true, 'no watch': false })) {
    const all = timed.flatMap(({ watch, latencies }) => (watch === wanted ? latencies : [])).sort((a, b) => a - b);
    row.writes = all.length;
    row[`${name}: median ms`] = median(all);
    row[`${name}: p99 ms`] = all[Math.ceil(0.99 * all.length) - 1] ?? Number.NaN;
  }
  return row;
}

export const feed: Suite = async function* ({ providers, folder, progress }) {
  progress(`Following ${SOURCES} idle sessions, with and without watch`);
  const idle = await idleCost(providers, join(folder, 'idle'));
  const agents = inTurn(providers, Math.max(providers.length, FEWEST_AGENTS));
  progress(`Timing ${agents.length * WRITES} writes`);
  const timed = await timeWrites(agents, join(folder, 'busy'));
  yield { provider: providers.length > 1 ? 'together' : `${providers[0]}`, ...summarize(timed), ...idle };
  for (const provider of providers.length > 1 ? providers : []) {
    yield { provider, ...summarize(timed.filter((viewer) => viewer.provider === provider)) };
  }
};
