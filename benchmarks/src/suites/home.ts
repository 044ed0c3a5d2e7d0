// Whether anything grows faster than the store does: on a heavy user's whole home, and on awkward single sessions.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CONTESTS, type Contest, type Side } from '../home/contests.ts';
import type { Costs, Job } from '../home/job.ts';
import { CHECKOUT } from '../revision.ts';
import type { Row, Suite } from '../suite.ts';

/** How long one piece of work may take, here and in another revision. Quadratic work would take many minutes. */
const [OWN_SECONDS, BASELINE_SECONDS] = [60, 10];

/** Measures a revision. Work that two rows share is done once. Undefined means that it ran out of time. */
function measurer(checkout: string, seconds: number) {
  const done = new Map<string, Costs | undefined>();
  return (home: string, { work, answer, ...side }: Side & { name?: string }): Costs | undefined => {
    const job: Job = { checkout, home, provider: 'claude', id: '', path: '', ...side };
    const args = [work, JSON.stringify({ ...job, name: undefined })];
    if (done.has(args.join())) return done.get(args.join());
    const program = fileURLToPath(new URL('home-process.js', import.meta.url));
    const { output, status, stderr, error } = spawnSync(process.execPath, [program, ...args], {
      env: { HOME: job.home },
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      timeout: 1000 * seconds,
    });
    const isLate = (error as NodeJS.ErrnoException | undefined)?.code === 'ETIMEDOUT';
    assert(isLate || status === 0, `${work} failed: ${stderr}`);
    const costs: Costs | undefined = isLate ? undefined : JSON.parse(String(output[3]));
    if (costs) assert.equal(costs.answer, answer, `${work} answered ${costs.answer}, not ${answer}`);
    done.set(args.join(), costs);
    return costs;
  };
}

/** Gives a revision's figures for each contest. Those on the smaller store must come first. */
function judge(checkout: string, seconds: number) {
  const measure = measurer(checkout, seconds);
  const smaller = new Map<string, number | undefined>();
  return (home: string, { name, measured, beside }: Contest) => {
    const costs = measure(home, measured);
    const smallerMs = smaller.get(name);
    smaller.set(name, costs?.firstMs);
    const besideMs =
      'ms' in beside ? beside.ms : 'work' in beside ? measure(home, beside)?.firstMs : smallerMs && 10 * smallerMs;
    const ratio = costs && besideMs ? costs.firstMs / besideMs : '';
    return {
      firstMs: costs?.firstMs ?? `Over ${seconds} s`,
      againMs: costs?.againMs ?? '',
      besideMs: besideMs ?? '',
      ratio,
    };
  };
}

export const home: Suite = async function* ({ providers, sessions, baseline, folder, progress }) {
  const ours = judge(CHECKOUT, OWN_SECONDS);
  const theirs = baseline && judge(baseline.checkout, BASELINE_SECONDS);
  for (const contests of CONTESTS) {
    const rows = new Map<string, Row[]>();
    for (const scale of [sessions / 1000, sessions / 100]) {
      const store = join(folder, `${contests.name}-${scale}`);
      mkdirSync(store);
      for await (const contest of contests(store, scale, providers)) {
        const { name, size, beside } = contest;
        progress(`Timing: ${name}, ${size}`);
        const { firstMs, againMs, besideMs, ratio } = ours(store, contest);
        const row: Row = {
          Work: name,
          Size: size,
          'Cold, CPU ms': firstMs,
          'Warm, CPU ms': againMs,
          Beside: besideMs && beside.name,
          'Its cold CPU ms': besideMs,
          Ratio: ratio,
        };
        const before = theirs?.(store, contest);
        if (before) {
          row[`Cold at ${baseline?.ref}`] = before.firstMs;
          row[`Ratio at ${baseline?.ref}`] = before.ratio;
        }
        rows.set(name, [...(rows.get(name) ?? []), row]);
      }
      rmSync(store, { recursive: true });
    }
    yield* [...rows.values()].flat();
  }
};
