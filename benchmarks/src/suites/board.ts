// A live list with cards over a whole home, while agents in another process work in it.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writerContext } from '@turntail/testing/script';
import { createFeed, createHistory, type SessionsSubscription } from 'turntail';
import type { Work, Write } from '../busy-agents.ts';
import { OWNERS, writeHome } from '../home/stores.ts';
import { cpuMs, interleaved, median, percentOfCore } from '../measure.ts';
import type { Row, Suite } from '../suite.ts';

const SIZES = [500, 5000];
const CARDS = 50;
/** All seven providers of the home are among the last ten. */
const AGENTS = OWNERS.slice(-10);
/** A board runs for hours, so its code is given some minutes' worth of writes to be compiled with. */
const WARM_UP: Work = { turns: 15, pauseMs: 100 };
/** The compiler and the collector work in bursts, which a shorter time would catch or miss by chance. */
const MEASURED: Work = { turns: 8, pauseMs: 1000 };
/** Long enough for the last write to show, and for a database's last listing. */
const SETTLING_MS = 5500;
/** V8 shrinks its heap once, soon after a process falls idle, so the idle figure is the median of several. */
const IDLE_SPELLS = 5;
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

/** A call's title may put the tool's name before its command. */
const stampIn = (line = ''): number => Number(/\d+$/.exec(line)?.[0] ?? 0);

/** Notes when each card arrives, with the newest write that it shows, and counts the finishes. */
async function observe(board: SessionsSubscription) {
  const cards: (Write & { seenAt: number })[] = [];
  let finishes = 0;
  for await (const update of board) {
    const seenAt = Number(process.hrtime.bigint() / 1000n);
    assert.deepEqual(update.problems, []);
    if (update.type !== 'change') continue;
    finishes += update.events?.length ?? 0;
    for (const { id, latest } of [...update.added, ...update.updated]) {
      cards.push({ id, seenAt, stamp: Math.max(stampIn(latest?.prompt), stampIn(latest?.text)) });
    }
  }
  return { cards, finishes };
}

async function follow(home: string, watch: boolean): Promise<Row> {
  // A home's own seeds are negative.
  const firstSeed = watch ? 0 : AGENTS.length;
  const agents = fork(new URL('busy-agents.js', import.meta.url), [home, `${firstSeed}`, ...AGENTS]);
  const exit = once(agents, 'exit');
  async function answer(): Promise<Write[]> {
    const [writes] = await Promise.race([once(agents, 'message'), exit]);
    assert(Array.isArray(writes), 'The writing process failed.');
    return writes;
  }
  function work(asked: Work): Promise<Write[]> {
    agents.send(asked);
    return answer();
  }

  const [history, feed] = [createHistory({ home }), createFeed({ watch })];
  try {
    await answer();
    const board = feed.sessions(history.readers, { latest: true, limit: CARDS });
    await board[Symbol.asyncIterator]().next();
    const observed = observe(board);
    await work(WARM_UP);
    await sleep(1000);
    const writes = work(MEASURED);
    const loopBefore = performance.eventLoopUtilization();
    const busy = await percentOfCore(writes);
    const loop = performance.eventLoopUtilization(loopBefore);
    await sleep(SETTLING_MS);
    const idle: number[] = [];
    while (idle.length < IDLE_SPELLS) idle.push(await percentOfCore(sleep(IDLE_MS)));
    board.close();

    const { cards, finishes } = await observed;
    assert.equal(finishes, AGENTS.length * (WARM_UP.turns + MEASURED.turns), 'Each turn is announced once.');
    const delays = (await writes).map(({ id, stamp }) => {
      const card = cards.find((each) => each.id === id && each.stamp >= stamp);
      assert(card, 'Each write reaches a card.');
      return (card.seenAt - stamp) / 1000;
    });
    return {
      writes: delays.length,
      'median ms': median(delays),
      'p99 ms': delays.toSorted((a, b) => a - b)[Math.ceil(0.99 * delays.length) - 1] ?? Number.NaN,
      'busy % of a core': busy,
      'on the event loop': 100 * loop.utilization,
      'idle %': median(idle),
    };
  } finally {
    feed.close();
    history.close();
    if (agents.connected) agents.disconnect();
    await exit;
  }
}

export const board: Suite = async function* ({ folder, progress }) {
  for (const sessions of SIZES) {
    progress(`Following ${AGENTS.length} agents among ${sessions} sessions`);
    const home = join(folder, `${sessions}`);
    writeHome(home, sessions);
    backdate(home);
    const [titles = 0, cards = 0] = await costOfFirstPage(home);
    const firstPage = { '50 titles: CPU ms': titles, '50 cards: CPU ms': cards, '× titles': cards / titles };
    yield { sessions, watch: 'yes', ...(await follow(home, true)), ...firstPage };
    yield { sessions, watch: 'no', ...(await follow(home, false)) };
  }
};
