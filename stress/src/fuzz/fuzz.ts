import { type ChildProcess, fork } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Tally } from './target.ts';

const HANG_MS = 60_000;
/** A message to a process costs more than most cases do, so it carries about this much work. */
const JOB_SECONDS = 0.2;

/** Each target's share of the time. Only whole stores reach the readers' own formats, and they are by far the slowest. */
export const SHARES = {
  stores: 14,
  lines: 1,
  zstd: 1,
  protobuf: 1,
  shell: 1,
  plainText: 1,
  cursors: 2,
  frames: 1,
  hellos: 1,
};

/** The name of a target. */
export type TargetName = keyof typeof SHARES;

/** Some cases in a row. A case's target, seed and number fix it completely. */
export interface Job {
  seed: number;
  target: TargetName;
  first: number;
  count: number;
}

/** What to fuzz, and for how long. With a `target` and a `number` it is one case, whose files are then kept. */
interface Run {
  minutes: number;
  seed: number;
  target?: TargetName;
  number?: number;
}

const start = (folder: string): ChildProcess =>
  fork(new URL('fuzz-process.js', import.meta.url), [mkdtempSync(join(folder, 'w'))], {
    execArgv: ['--max-old-space-size=256'],
  });

function attempt(child: ChildProcess, job: Job): Promise<Tally> {
  return new Promise((resolve) => {
    let cause = 'The process died';
    const watchdog = setTimeout(() => {
      cause = `No answer in ${HANG_MS / 1000} s`;
      child.kill('SIGKILL');
    }, HANG_MS);
    const end = (tally: Tally): void => {
      clearTimeout(watchdog);
      child.off('message', end).off('exit', died);
      resolve(tally);
    };
    const died = (): void => {
      const message = `${cause}, in this case or one of the next ${job.count - 1}.`;
      end({ results: 0, refusals: 0, seconds: JOB_SECONDS, faults: [{ number: job.first, message }] });
    };
    child.on('message', end).on('exit', died).send(job);
  });
}

/** Feeds damaged input to the parsers, on every core. Says whether all went well. */
export async function fuzz({ minutes, seed, target: only, number: onlyNumber }: Run): Promise<boolean> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'turntail-')));
  const deadline = Date.now() + minutes * 60_000;
  const targets = only ? [only] : (Object.keys(SHARES) as TargetName[]);
  const totals = targets.map((target) => ({ target, cases: 0, results: 0, refusals: 0, seconds: 0 }));
  const used = ({ target, seconds }: (typeof totals)[number]) => seconds / SHARES[target];
  const seen = new Set<string>();

  async function work(): Promise<void> {
    let child = start(folder);
    do {
      if (child.exitCode !== null || child.signalCode !== null) child = start(folder);
      const total = totals.reduce((least, each) => (used(each) < used(least) ? each : least));
      const { target, cases, seconds } = total;
      const count = seconds ? Math.min(cases, Math.ceil((JOB_SECONDS * cases) / seconds)) : 1;
      total.cases += count;
      const tally = await attempt(child, { seed, target, first: onlyNumber ?? cases, count });
      for (const key of ['results', 'refusals', 'seconds'] as const) total[key] += tally[key];
      for (const { number, message } of tally.faults) {
        if (!seen.has(message))
          console.log(`\npnpm fuzz --seed ${seed} --target ${target} --case ${number}\n${message}`);
        seen.add(message);
      }
    } while (onlyNumber === undefined && Date.now() < deadline);
    if (child.connected) child.disconnect();
  }

  console.log(`Fuzzing with seed ${seed}.`);
  await Promise.all(Array.from({ length: onlyNumber === undefined ? availableParallelism() : 1 }, work));
  console.table(totals.map((total) => ({ ...total, seconds: Math.round(total.seconds) })));
  console.log(`${totals.reduce((sum, { cases }) => sum + cases, 0)} cases, ${seen.size} faults.`);
  if (onlyNumber !== undefined) {
    console.log(`Its files are in ${folder}.`);
    return seen.size === 0;
  }
  rmSync(folder, { recursive: true, force: true });
  const idle = totals.filter(({ results }) => results === 0).map(({ target }) => target);
  if (idle.length > 0) console.log(`No input got past the first check of: ${idle.join(', ')}.`);
  return seen.size + idle.length === 0;
}
