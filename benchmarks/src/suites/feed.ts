// What idle sources cost, and how soon another process's write reaches a viewer.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { prompt, reply, writeSession } from '@turntail/testing/script';
import { createFeed, createHistory } from 'turntail';
import { median } from '../measure.ts';
import { type Benched, PROVIDERS } from '../providers.ts';
import type { Row, Suite } from '../suite.ts';

const SOURCES = 1000;
const INTERVAL_MS = 250;
const IDLE_MS = 5000;
/** Each agent writes at most once a tick, so several run side by side. */
const AGENTS = 4;
const WRITES = 30;

/** The share of one core that this process uses while it is left alone, in percent. */
async function idlePercent(): Promise<number> {
  // The first ticks also pay for compiling, and for collecting the garbage of opening.
  await sleep(IDLE_MS);
  const [cpu, start] = [process.cpuUsage(), performance.now()];
  await sleep(IDLE_MS);
  const { user, system } = process.cpuUsage(cpu);
  return (user + system) / 10 / (performance.now() - start);
}

async function idleCost(provider: string, home: string): Promise<Row> {
  const { writer } = PROVIDERS[provider] as Benched;
  const ids = Array.from({ length: SOURCES }, (_, seed) =>
    writeSession(writer, home, [prompt('Hello'), reply('Hello.')], { seed, cwd: `/home/dev/project-${seed % 20}` }),
  );
  const history = createHistory({ home });
  const feed = createFeed({ limits: { sources: SOURCES } });
  for (const id of ids) {
    const { value } = await feed.subscribe(history.reader(provider), id)[Symbol.asyncIterator]().next();
    assert.equal(value.page?.entries.at(-1)?.text, 'Hello.');
  }
  const following = await idlePercent();
  feed.close();
  history.close();

  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((item) => item.isFile());
  const paths = ids
    .map((_, index) => files[index % files.length])
    .map((file) => join(`${file?.parentPath}`, `${file?.name}`));
  const timer = setInterval(() => {
    for (const path of paths) statSync(path, { throwIfNoEntry: false });
  }, INTERVAL_MS);
  const bare = await idlePercent();
  clearInterval(timer);
  return { 'idle sources, % of a core': following, 'bare stat loop, %': bare, ratio: following / bare };
}

/** The milliseconds from each of one agent's writes to its update. */
async function latenciesOf(provider: string, home: string, watch: boolean): Promise<number[]> {
  const agent = fork(new URL('slow-agent.js', import.meta.url), [provider, home, `${WRITES}`, `${INTERVAL_MS}`]);
  const exit = once(agent, 'exit');
  const [id] = await Promise.race([once(agent, 'message'), exit]);
  assert.equal(typeof id, 'string', 'The writing process failed.');
  const history = createHistory({ home });
  const signal = AbortSignal.timeout(10 * WRITES * INTERVAL_MS);
  const latencies: number[] = [];
  try {
    for await (const update of createFeed({ watch }).subscribe(history.reader(provider), id, { signal })) {
      const now = process.hrtime.bigint();
      if (update.type !== 'change') {
        assert.equal(update.type === 'reset' && update.reason, 'opened');
        agent.send('start');
        continue;
      }
      for (const { role, text } of update.append) if (role === 'user') latencies.push(Number(now - BigInt(text)) / 1e6);
      if (latencies.length === WRITES) break;
    }
  } finally {
    agent.kill();
    await exit;
    history.close();
  }
  return latencies;
}

async function latency(provider: string, folder: string, watch: boolean): Promise<Row> {
  const homes = Array.from({ length: AGENTS }, (_, index) => join(folder, `${provider}-${watch}-${index}`));
  const all = (await Promise.all(homes.map((home) => latenciesOf(provider, home, watch)))).flat().sort((a, b) => a - b);
  const name = watch ? 'watch' : 'no watch';
  const p99 = all[Math.ceil(0.99 * all.length) - 1] ?? Number.NaN;
  return { [`${name}: median ms`]: median(all), [`${name}: p99 ms`]: p99 };
}

export const feed: Suite = async function* ({ providers, folder, progress }) {
  for (const provider of providers) {
    progress(`Following ${SOURCES} idle ${provider} sessions`);
    const idle = await idleCost(provider, join(folder, provider));
    progress(`Timing ${AGENTS * WRITES} writes, with and without watch`);
    yield {
      provider,
      ...idle,
      ...(await latency(provider, folder, true)),
      ...(await latency(provider, folder, false)),
    };
  }
};
