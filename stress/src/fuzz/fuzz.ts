import { type ChildProcess, fork } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Tally } from './exercise.ts';

const HANG_MS = 60_000;

/** One case, which its seed and number fix completely. */
export interface Job {
  seed: number;
  number: number;
  home: string;
}

/** What came of a case. */
export interface Outcome extends Tally {
  fixture?: string;
}

const start = (): ChildProcess =>
  fork(new URL('fuzz-process.js', import.meta.url), { execArgv: ['--max-old-space-size=256'] });

function attempt(child: ChildProcess, job: Job): Promise<Outcome> {
  return new Promise((resolve) => {
    let cause = 'The process died';
    const watchdog = setTimeout(() => {
      cause = `No answer in ${HANG_MS / 1000} s`;
      child.kill('SIGKILL');
    }, HANG_MS);
    const end = (outcome: Outcome): void => {
      clearTimeout(watchdog);
      child.off('message', end).off('exit', died);
      resolve(outcome);
    };
    const died = (): void => end({ results: 0, refusals: 0, faults: [`${cause} (case ${job.number}).`] });
    child.on('message', end).on('exit', died).send(job);
  });
}

/** Reads damaged fixtures for so long, or only one case, whose store is then kept. Says whether all went well. */
export async function fuzz({ minutes, seed, only }: { minutes: number; seed: number; only?: number }) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'turntail-fuzz-')));
  const home = join(folder, 'home');
  const began = Date.now();
  const seen = new Set<string>();
  const total = { cases: 0, results: 0, refusals: 0 };
  let child = start();
  console.log(`Fuzzing with seed ${seed}.`);

  do {
    const number = only ?? total.cases;
    if (child.exitCode !== null || child.signalCode !== null) child = start();
    const { fixture = 'a fixture', results, refusals, faults } = await attempt(child, { seed, number, home });
    total.cases++;
    total.results += results;
    total.refusals += refusals;
    for (const fault of faults) {
      if (!seen.has(fault)) console.log(`\nFault in ${fixture}: pnpm fuzz --seed ${seed} --case ${number}\n${fault}`);
      seen.add(fault);
    }
  } while (only === undefined && Date.now() - began < minutes * 60_000);

  child.kill();
  if (only === undefined) rmSync(folder, { recursive: true, force: true });
  else console.log(`The damaged store is in ${home}.`);
  const seconds = Math.round((Date.now() - began) / 1000);
  console.log(
    `${total.cases} cases in ${seconds} s: ${total.results} results, ${total.refusals} HistoryErrors, ${seen.size} faults.`,
  );
  return seen.size === 0;
}
