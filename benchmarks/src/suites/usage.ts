// Adding up a store's tokens and cost, beside ccusage. Each side is a whole process, and each must give the right totals.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Spending } from 'turntail';
import { median } from '../measure.ts';
import { CCUSAGE, whyAbsent } from '../peers.ts';
import { CHECKOUT } from '../revision.ts';
import type { Row, Run, Suite } from '../suite.ts';
import { node, type Outcome, runIn } from '../usage/processes.ts';
import { type Agent, type Store, writeStore } from '../usage/stores.ts';
import type { Cost } from '../usage-process.ts';

/** A thousand sessions make 1 GiB. */
const SESSION_BYTES = 2 ** 30 / 1000;
/** One program's runs can differ more than the two programs do, so the median needs many. */
const PASSES = 21;
const HOST = fileURLToPath(new URL('usage-process.js', import.meta.url));
const COMMAND_LINE = join(CHECKOUT, 'packages', 'turntail', 'dist', 'bin.js');

/** The end of what `ccusage --json` prints. Its reports call the cost by different names. */
interface TheirReport {
  totals: Record<'inputTokens' | 'outputTokens' | 'cacheReadTokens' | 'cacheCreationTokens', number> & {
    totalCost?: number;
    costUSD?: number;
  };
}

/** One side's run, whose answer is the cost in dollars. */
type Entrant = () => Outcome<number | undefined>;

function entrantsFor(agent: Agent, home: string, { usage }: Store): Map<string, Entrant> {
  const ours = (command: string[]) => () => {
    const { answer, ...used } = runIn<Spending>(home, command);
    assert.deepEqual(answer.total.usage, usage);
    return { ...used, answer: answer.total.estimatedUsd };
  };
  const theirs = () => {
    const { answer, ...used } = runIn<TheirReport>(home, [CCUSAGE, agent, 'daily', '--json', '--offline']);
    const { inputTokens: input, outputTokens: output, cacheReadTokens, cacheCreationTokens, ...cost } = answer.totals;
    assert.deepEqual({ input, output, cacheRead: cacheReadTokens, cacheWrite: cacheCreationTokens }, usage);
    return { ...used, answer: cost.totalCost ?? cost.costUSD };
  };
  return new Map<string, Entrant>([
    ...(whyAbsent('ccusage') ? [] : [['ccusage', theirs] as const]),
    ['spend, in a host of one reader', ours(node(HOST, agent))],
    ['turntail usage', ours(node(COMMAND_LINE, 'usage', '--provider', agent, '--json'))],
  ]);
}

function* measure({ folder, progress }: Run, agent: Agent, sessions: number, passes: number): Generator<Row> {
  const work = `${agent}, ${((sessions * SESSION_BYTES) / 2 ** 30).toFixed(1)} GiB in ${sessions} sessions`;
  progress(`Writing and adding up ${work}`);
  const home = join(folder, agent);
  const store = writeStore(agent, home, sessions, SESSION_BYTES);
  const entrants = entrantsFor(agent, home, store);

  // They take turns, so that a busy moment costs them all alike.
  const outcomes = Array.from({ length: passes }, () => [...entrants.values()].map((run) => run()));
  const costs = outcomes.flat().map(({ answer }) => answer ?? Number.NaN);
  assert(Math.max(...costs) - Math.min(...costs) < 0.01, `The costs differ: ${costs.join(', ')}`);
  const middle = (index: number, figure: 'cpuMs' | 'peakMb') =>
    median(outcomes.map((pass) => pass[index]?.[figure] ?? Number.NaN));
  for (const [index, name] of [...entrants.keys()].entries()) {
    yield {
      work: index ? '' : work,
      by: name,
      'CPU, ms': middle(index, 'cpuMs'),
      '× ccusage': entrants.has('ccusage') ? middle(index, 'cpuMs') / middle(0, 'cpuMs') : '',
      'peak MB': middle(index, 'peakMb') || '',
    };
  }

  const { path, responses } = store.next;
  const [first, ...later] = runIn<[Cost, ...Cost[]]>(home, node(HOST, agent, path, ...responses)).answer;
  const again = (by: string, costs: Cost[]) => ({
    work: '',
    by,
    'CPU, ms': median(costs.map(({ cpuMs }) => cpuMs)),
    '× the first call: CPU': median(costs.map(({ cpuMs }) => cpuMs / first.cpuMs)),
    elapsed: median(costs.map(({ elapsedMs }) => elapsedMs / first.elapsedMs)),
  });
  yield again('spend again, after one append', later.slice(0, 1));
  yield again('and after each further one', later.slice(1));
  rmSync(home, { recursive: true });
}

/** Each store is measured at its size, and once at ten times that. */
export const usage: Suite = async function* (run) {
  const absent = whyAbsent('ccusage');
  if (absent) run.progress(`Left out ccusage: ${absent}`);
  for (const agent of ['claude', 'codex'] as const) {
    if (!run.providers.includes(agent)) continue;
    yield* measure(run, agent, run.sessions, PASSES);
    yield* measure(run, agent, 10 * run.sessions, 1);
  }
};
