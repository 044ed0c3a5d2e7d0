// Runs one trial in a process of its own, so that no other's memory or compiled code counts for or against it.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { OURS } from './compare/ours.ts';
import type { Job, Result, Trial } from './compare/trial.ts';
import { median } from './measure.ts';

const MOST_ROUNDS = 400;

const [name = '', json = '', budgetMs = '0'] = process.argv.slice(2);
// What the rivals import is no part of our start.
const trials: Record<string, Trial> = name in OURS ? OURS : (await import('./compare/theirs.ts')).THEIRS;
const work = await (trials[name] as Trial)(JSON.parse(json) as Job);

const delays = monitorEventLoopDelay({ resolution: 2 });
const breathe = () => (Number(budgetMs) > 0 ? sleep(3) : undefined);
const times: number[] = [];
let [answer, peakMib]: [unknown, number] = [undefined, 0];
delays.enable();
do {
  await breathe();
  const start = performance.now();
  answer = await work();
  times.push(performance.now() - start);
  peakMib ||= process.resourceUsage().maxRSS / 1024;
} while (times.length < MOST_ROUNDS && times.reduce((sum, time) => sum + time) < Number(budgetMs));
await breathe();

// The earlier rounds also pay for compiling, which the trial of a fresh process shows.
const result: Result = { answer, wallMs: median(times.slice(times.length >> 1)), peakMib, heldMs: delays.max / 1e6 };
console.log(JSON.stringify(result));
process.exit();
