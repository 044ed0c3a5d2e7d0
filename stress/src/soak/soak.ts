import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createFeed, createHistory } from 'turntail';
import { seeded } from '../random.ts';
import { startCrowd } from './crowd.ts';
import { type Sample, sample, trendsOf } from './gauges.ts';
import { startViewer, type Viewer } from './viewer.ts';

const SESSIONS = 200;
const VIEWERS = 300;
const SAMPLES = 30;
const STEP_MS = 50;
const SETTLE_MS = 30_000;
/**
 * A source keeps entries and changes up to these limits. The defaults would take hours to reach, and filling them looks
 * just like a leak. These are reached during the warm-up, and again and again after it.
 */
const LIMITS = { sources: SESSIONS, viewers: VIEWERS, entries: 20, replayBatches: 4 };
/** About five turns in each session. It is counted in work, so that a slow machine warms up as far as a fast one. */
const WARM_UP_STEPS = 1000;

/** The viewers that still differ from a cold read when they have had time to catch up. */
async function stragglers(viewers: { provider: string; viewer: Viewer }[], home: string): Promise<string[]> {
  const cold = createHistory({ home });
  const deadline = Date.now() + SETTLE_MS;
  const names: string[] = [];
  for (const { provider, viewer } of viewers) {
    const agrees = () => viewer.agreesWith(cold.reader(provider));
    while (Date.now() < deadline && !(await agrees())) await sleep(250);
    if (!(await agrees())) names.push(`A viewer of ${viewer.name} differs from a cold read.`);
  }
  cold.close();
  return names;
}

/** Follows changing sessions of every provider for so long. Says whether all stayed flat and right. */
export async function soak({ minutes, seed }: { minutes: number; seed: number }): Promise<boolean> {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'turntail-soak-')));
  const random = seeded(seed);
  const crowd = await startCrowd(home, seed, SESSIONS);

  const { descriptors: unused = 0 } = sample();
  const history = createHistory({ home });
  const feed = createFeed({ limits: LIMITS });
  const total = { viewers: 0, updates: 0 };
  function arrive({ provider, id } = random.pick(crowd.sessions)) {
    total.viewers++;
    return { provider, viewer: startViewer(feed, history.reader(provider), id, () => total.updates++) };
  }
  const viewers = Array.from({ length: VIEWERS }, (_, index) => arrive(crowd.sessions[index]));

  async function step(): Promise<void> {
    viewers.splice(random.below(VIEWERS), 1)[0]?.viewer.close();
    const newcomer = arrive();
    viewers.push(newcomer);
    // On a busy machine, arrivals would otherwise outrun the feed, and the gauges would measure that queue.
    await Promise.all([newcomer.viewer.ready, crowd.step(), sleep(STEP_MS)]);
  }

  console.log(`Soaking ${SESSIONS} sessions with seed ${seed}, after a minute or two of warming up.`);
  for (let count = 0; count < WARM_UP_STEPS; count++) await step();
  const began = Date.now();
  const samples: Sample[] = [];
  while (samples.length < SAMPLES) {
    await step();
    if (Date.now() - began < ((samples.length + 1) * minutes * 60_000) / SAMPLES) continue;
    samples.push(sample());
    console.log(`${Math.round((Date.now() - began) / 1000)} s`, JSON.stringify({ ...samples.at(-1), ...total }));
  }

  await crowd.finish();
  const trends = trendsOf(samples);
  for (const { gauge, before, after, slack } of trends)
    console.log(`${gauge}: ${before}, then ${after}. It may rise by ${slack}.`);
  const rises = trends
    .filter(({ before, after, slack }) => after > before + slack)
    .map(({ gauge }) => `${gauge} rose.`);
  const faults = [...rises, ...(await stragglers(viewers, home))];
  feed.close();
  history.close();
  await sleep(STEP_MS);
  const closed = sample();
  console.log('Closed', JSON.stringify(closed));
  if (closed.watches) faults.push(`${closed.watches} watches outlive the feed.`);
  // The one that Node keeps for watching takes the place of the channel to the agents.
  const leaked = (closed.descriptors ?? 0) - unused;
  if (leaked > 0) faults.push(`${leaked} descriptors outlive the readers.`);
  rmSync(home, { recursive: true, force: true });
  console.log(faults.join('\n') || 'Everything stayed flat, and every viewer equals a cold read.');
  return faults.length === 0;
}
