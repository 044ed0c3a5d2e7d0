import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { OURS } from './ours.ts';
import type { THEIRS } from './theirs.ts';
import type { Job, Result } from './trial.ts';

const PASSES = 3;

/** One side of a comparison, and the answer that it must give. */
export interface Entrant {
  trial: keyof typeof OURS | keyof typeof THEIRS;
  job: Job;
  answer: unknown;
  /** By how much a count may fall short of the answer. */
  mayMiss?: number;
}

function runOnce({ trial, job, answer, mayMiss = 0 }: Entrant): Result {
  const program = fileURLToPath(new URL('trial-process.js', import.meta.url));
  const command = [process.execPath, program, trial, JSON.stringify(job)];
  // A child's peak memory starts at its parent's, so a shell stands between them. The peers find their store by HOME.
  const output = execFileSync('sh', ['-c', '"$@"; exit $?', 'sh', ...command], {
    env: { PATH: process.env.PATH, HOME: job.home },
  });
  const result: Result = JSON.parse(output.toString());
  const missed = Number(answer) - Number(result.answer);
  assert(
    result.answer === answer || (missed > 0 && missed <= mayMiss),
    `${trial} answered ${result.answer}, not ${answer}`,
  );
  return result;
}

/** Each entrant's middle result. They take turns, so that a busy moment costs them all alike. */
export function race(entrants: Entrant[]): Result[] {
  const passes = Array.from({ length: PASSES }, () => entrants.map(runOnce));
  return entrants.map(
    (_, index) =>
      passes.flatMap((results) => results[index] ?? []).sort((a, b) => a.wallMs - b.wallMs)[PASSES >> 1] as Result,
  );
}
