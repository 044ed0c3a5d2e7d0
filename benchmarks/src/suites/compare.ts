// Turntail beside the alternatives, on the same data.
import { cpSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { isEntry } from '@turntail/core/provider';
import { turnMaker } from '@turntail/writers/real-mix';
import { createHistory } from 'turntail';
import { type Entrant, race } from '../compare/run-trial.ts';
import type { Job } from '../compare/trial.ts';
import { filesIn } from '../files.ts';
import { writeDated } from '../home/stores.ts';
import { EARLY_WORD, LAST_REPLY } from '../landmarks.ts';
import { PEERS, whyAbsent } from '../peers.ts';
import { CHECKOUT } from '../revision.ts';
import { MIB, writeLargeSession } from '../stores.ts';
import type { Row, Run, Suite } from '../suite.ts';

const ABSENT_WORD = 'quixotic';
const MINUTES_APART = 100;

type Rival = Entrant & { name: string; absent?: string };

/** A row for Turntail, and one for each rival with its time as a multiple of Turntail's. */
function* contest({ baseline, progress }: Run, work: string, ours: Entrant, rivals: Rival[]): Generator<Row> {
  progress(`Timing: ${work}`);
  const entrants: Rival[] = [
    { ...ours, name: 'Turntail' },
    ...(baseline
      ? [{ ...ours, name: `Turntail at ${baseline.ref}`, job: { ...ours.job, checkout: baseline.checkout } }]
      : []),
    ...rivals.filter(({ absent }) => !absent),
  ];
  for (const { name, absent } of rivals) if (absent) progress(`Left out ${name}: ${absent}`);
  const results = race(entrants);
  for (const [index, { coldMs, wallMs, cpuMs, peakMib, heldMs }] of results.entries()) {
    const { name, trial } = entrants[index] as Rival;
    // ripgrep runs in a process of its own, which only the clock sees.
    const own = (figure: number) => (trial === 'ripgrep' ? '' : figure);
    yield {
      Work: index ? '' : work,
      Reader: name,
      'Cold, ms': coldMs,
      'Warm, ms': wallMs,
      '× Turntail': wallMs / (results[0]?.wallMs ?? Number.NaN),
      'Warm, CPU ms': own(cpuMs),
      'Peak, MiB': own(peakMib),
      'Loop held, ms': own(heldMs),
    };
  }
}

function jobFor(provider: Job['provider'], home: string, id: string): Job {
  const file = readdirSync(home, { recursive: true, encoding: 'utf8' }).find((name) => name.endsWith(`${id}.jsonl`));
  return { checkout: CHECKOUT, peers: PEERS, provider, home, id, path: join(home, file ?? '') };
}

/** The bytes of the records that the newest 50 entries are made from. */
async function bytesOfPage({ home, provider, id, path }: Job): Promise<number> {
  const walk = (await createHistory({ home }).reader(provider).source.open(id)).walk();
  let entries = 0;
  for await (const step of walk) {
    if (isEntry(step)) entries++;
    else if (entries >= 50) return statSync(path).size - step.at;
  }
  throw new Error('The session has fewer than 50 entries.');
}

async function* largeSession(run: Run, provider: Job['provider']): AsyncGenerator<Row> {
  const size = run.sizes[1];
  run.progress(`Writing a ${provider} session of ${size} MiB`);
  const home = join(run.folder, provider);
  const { id, prompts } = writeLargeSession(provider, home, size * MIB);
  const job = jobFor(provider, home, id);
  // Pi's `open` writes, so peers get a copy.
  cpSync(home, `${home}-copy`, { recursive: true });
  const copy = jobFor(provider, `${home}-copy`, id);

  const of = `${provider}, ${size} MiB`;
  const page: Entrant = { trial: 'page', job, answer: LAST_REPLY };
  const parseAll: Rival = { name: 'readline and JSON.parse', trial: 'parseAll', job, answer: LAST_REPLY };
  const peer: Rival =
    provider === 'claude'
      ? { name: 'Claude Agent SDK, back to the last compaction only', trial: 'sdkPage', job: copy, answer: LAST_REPLY }
      : { name: "Pi's SessionManager", trial: 'piPage', job: copy, answer: LAST_REPLY };
  peer.absent = whyAbsent(provider);

  yield* contest(run, `Newest 50 entries (${of})`, page, [
    { name: 'Turntail, a page at the far end', trial: 'deepPage', job, answer: LAST_REPLY },
    {
      name: 'Floor: parse the same bytes',
      trial: 'floor',
      job: { ...job, argument: await bytesOfPage(job) },
      answer: LAST_REPLY,
    },
    peer,
  ]);
  if (provider === 'claude') {
    yield* contest(run, `Every entry, newest first (${of})`, { trial: 'newestFirst', job, answer: prompts }, [
      { name: 'Turntail, oldest first', trial: 'oldestFirst', job, answer: prompts },
      parseAll,
    ]);
    for (const [word, what] of [
      [ABSENT_WORD, 'an absent word'],
      [EARLY_WORD, 'a word in the first prompt'],
    ]) {
      const search: Entrant = { trial: 'search', job: { ...job, argument: word }, answer: word === EARLY_WORD };
      const ripgrep: Rival = { ...search, name: 'ripgrep, raw lines', trial: 'ripgrep', absent: whyAbsent('ripgrep') };
      yield* contest(run, `Search for ${what} (${of})`, search, [ripgrep]);
    }
  }
  for (const folder of [home, copy.home]) rmSync(folder, { recursive: true });
}

function* manySessions(run: Run): Generator<Row> {
  const { sessions, folder, progress } = run;
  progress(`Writing ${sessions} claude sessions`);
  const home = join(folder, 'many');
  const turn = turnMaker('claude', 3, true);
  const ids = Array.from({ length: sessions }, (_, index) => {
    const place = { seed: (index - sessions) * MINUTES_APART, cwd: `/home/dev/project${index % 20}` };
    return writeDated('claude', home, turn(), place).writer.id;
  });
  function listing(count: number, remark = ''): Generator<Row> {
    const list: Entrant = {
      trial: 'list',
      job: { ...jobFor('claude', home, ids[0] ?? ''), argument: count },
      answer: count,
    };
    // The SDK leaves out about one of these sessions in 5,000.
    const mayMiss = count / 1000;
    const sdk: Rival = { ...list, name: 'Claude Agent SDK', trial: 'sdkList', absent: whyAbsent('claude'), mayMiss };
    return contest(run, `Newest ${count} of ${sessions} sessions, with titles${remark}`, list, [sdk]);
  }
  const page = Math.min(50, sessions);
  for (const count of new Set([page, sessions])) yield* listing(count);
  const now = new Date();
  for (const path of filesIn(home)) utimesSync(path, now, now);
  yield* listing(page, ', just copied');
}

/** Only Claude Code and Pi have libraries of their own to compare with. */
export const compare: Suite = async function* (run) {
  for (const provider of ['claude', 'pi'] as const)
    if (run.providers.includes(provider)) yield* largeSession(run, provider);
  if (run.providers.includes('claude')) yield* manySessions(run);
};
