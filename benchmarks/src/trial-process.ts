// Runs one trial in a process of its own, so that no other's memory or compiled code counts for or against it.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { OURS } from './compare/ours.ts';
import type { Job, Result, Trial } from './compare/trial.ts';
import { median, sum } from './measure.ts';

/** Work is done at least twice, and quick work is repeated for this long. */
const BUDGET_MS = 1000;
const MOST_ROUNDS = 400;

const [name = '', json = ''] = process.argv.slice(2);
// What the rivals import is no part of our start.
const trials: Record<string, Trial> = name in OURS ? OURS : (await import('./compare/theirs.ts')).THEIRS;
const work = await (trials[name] as Trial)(JSON.parse(json) as Job);

const delays = monitorEventLoopDelay({ resolution: 2 });
const breathe = () => sleep(3);
const [times, cpuTimes]: [number[], number[]] = [[], []];
let [answer, peakMib]: [unknown, number] = [undefined, 0];
delays.enable();
do {
  await breathe();
  const [start, cpuStart] = [performance.now(), process.cpuUsage()];
  answer = await work();
  times.push(performance.now() - start);
  const { user, system } = process.cpuUsage(cpuStart);
  cpuTimes.push((user + system) / 1000);
  peakMib ||= process.resourceUsage().maxRSS / 1024;
} while (times.length < 2 || (times.length < MOST_ROUNDS && sum(times) < BUDGET_MS));
await breathe();

// The earlier rounds also pay for compiling.
const warm = (figures: number[]) => median(figures.slice(figures.length >> 1));
const result: Result = {
  answer,
  coldMs: times[0] ?? Number.NaN,
  wallMs: warm(times),
  cpuMs: warm(cpuTimes),
  peakMib,
  heldMs: delays.max / 1e6,
};
console.log(JSON.stringify(result));
process.exit();
