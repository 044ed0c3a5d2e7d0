// A live list with cards over a whole home, while agents in another process work in it.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writerContext } from '@turntail/testing/script';
import { createHistory } from 'turntail';
import type { Load, Seen } from '../board-process.ts';
import type { Work, Write } from '../busy-agents.ts';
import { OWNERS, writeHome } from '../home/stores.ts';
import { cpuMs, interleaved, median, quantile } from '../measure.ts';
import type { Row, Suite } from '../suite.ts';

const SIZES = [500, 5000];
const CARDS = 50;
/** All seven providers of the home are among the last ten. */
const AGENTS = OWNERS.slice(-10);
/**
 * As many writes as ten minutes bring, which gives V8 time to compile. They come one to a tick, because a board with no
 * watch would read faster ones several at a time.
 */
const WARM_UP: Work = { turns: 120, pauseMs: 250 };
/** The compiler and the collector work in bursts, which a shorter time would catch or miss by chance. */
const MEASURED: Work = { turns: 8, pauseMs: 1000 };
/** Long enough for the last write to show, and for a database's last listing. */
const SETTLING_MS = 5500;
/** V8 shrinks its heap once, soon after a process falls idle, so the idle figure is the median of several. */
const IDLE_SPELLS = 9;
const IDLE_MS = 3000;
const LISTING_ROUNDS = 21;

/** A home's transcripts have their own times, but its folders and small files would all look as if they were in use. */
function backdate(home: string): void {
  const end = writerContext(home).now();
  for (const path of readdirSync(home, { recursive: true, encoding: 'utf8' }).map((name) => join(home, name))) {
    if (statSync(path).mtime > end) utimesSync(path, end, end);
  }
}

/** The CPU time of a new reader's first page, without and with cards. */
function costOfFirstPage(home: string): Promise<number[]> {
  const candidates = [false, true].map((latest) => async () => {
    const history = createHistory({ home });
    return cpuMs(
      () => history.sessions({ limit: CARDS, latest }),
      ({ sessions }) =>
        assert.equal(sessions.filter((each) => (latest ? each.latest?.text : each.title)).length, CARDS),
    ).finally(() => history.close());
  });
  return interleaved(candidates, LISTING_ROUNDS);
}

/** A process that answers once when it is ready, and then once to each message. */
async function start(file: string, args: string[]) {
  const child = fork(new URL(file, import.meta.url), args);
  const exit = once(child, 'exit').then(() => undefined);
  async function answer<T>(): Promise<T> {
    const message = await Promise.race([once(child, 'message'), exit]);
    assert(message, `${file} failed.`);
    return message[0];
  }
  await answer();
  return {
    ask<T>(message: Work | 'load' | 'seen'): Promise<T> {
      child.send(message);
      return answer();
    },
    async [Symbol.asyncDispose]() {
      if (child.connected) child.disconnect();
      await exit;
    },
  };
}

/** The delay from each write to the first card that shows it, in milliseconds. */
function delaysOf(writes: Write[], { cards, finishes }: Seen): number[] {
  assert.equal(finishes, AGENTS.length * (WARM_UP.turns + 2 * MEASURED.turns), 'Each turn is announced once.');
  return writes.map(({ id, stamp }) => {
    const card = cards.find((each) => each.id === id && each.stamp >= stamp);
    assert(card, 'Each write reaches a card.');
    return (card.seenAt - stamp) / 1000;
  });
}

/** Two boards follow the same writes, one with a watch and one without. */
async function follow(home: string): Promise<Row[]> {
  // A home's own seeds are negative.
  await using agents = await start('busy-agents.js', [home, '0', ...AGENTS]);
  await using watching = await start('board-process.js', [home, `${CARDS}`, 'true']);
  await using polling = await start('board-process.js', [home, `${CARDS}`, 'false']);
  const askBoards = <T>(asked: 'load' | 'seen') => Promise.all([watching.ask<T>(asked), polling.ask<T>(asked)]);
  async function during<T>(work: () => Promise<T>): Promise<{ result: T; loads: Load[] }> {
    await askBoards('load');
    return { result: await work(), loads: await askBoards<Load>('load') };
  }

  const first = await during(() => agents.ask(MEASURED));
  await agents.ask(WARM_UP);
  const later = await during(() => agents.ask<Write[]>(MEASURED));
  await sleep(SETTLING_MS);
  const idle: Load[][] = [];
  while (idle.length < IDLE_SPELLS) idle.push((await during(() => sleep(IDLE_MS))).loads);

  return (await askBoards<Seen>('seen')).map((seen, index) => {
    const delays = delaysOf(later.result, seen);
    return {
      watch: index === 0 ? 'yes' : 'no',
      writes: delays.length,
      'median ms': median(delays),
      'p99 ms': quantile(delays, 0.99),
      '% of a core at first': Number(first.loads[index]?.total),
      '% of a core': Number(later.loads[index]?.total),
      'on the event loop': Number(later.loads[index]?.eventLoop),
      'idle %': median(idle.map((loads) => Number(loads[index]?.total))),
    };
  });
}

export const board: Suite = async function* ({ folder, progress }) {
  for (const sessions of SIZES) {
    progress(`Following ${AGENTS.length} agents among ${sessions} sessions`);
    const home = join(folder, `${sessions}`);
    writeHome(home, sessions);
    backdate(home);
    const [titles = 0, cards = 0] = await costOfFirstPage(home);
    const firstPage = { '50 titles: CPU ms': titles, '50 cards: CPU ms': cards, '× titles': cards / titles };
    const [watching, polling] = await follow(home);
    yield { sessions, ...watching, ...firstPage };
    yield { sessions, ...polling };
  }
};
