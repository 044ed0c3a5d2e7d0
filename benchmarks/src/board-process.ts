// A host that follows a board, in a process of its own. It answers once when the board is open, and then once to each message.
import assert from 'node:assert/strict';
import { createFeed, createHistory } from 'turntail';
import type { Write } from './busy-agents.ts';

/** What the process has used since its last answer, in percent of a core. */
export interface Load {
  total: number;
  eventLoop: number;
}

/** When each card arrived, with the newest write that it showed, and how many finishes were announced. */
export interface Seen {
  cards: (Write & { seenAt: number })[];
  finishes: number;
}

const [home, limit, watch] = process.argv.slice(2);
const [history, feed] = [createHistory({ home }), createFeed({ watch: watch === 'true' })];
const board = feed.sessions(history.readers, { latest: true, limit: Number(limit) });
const seen: Seen = { cards: [], finishes: 0 };

const usage = () => ({ cpu: process.cpuUsage(), loop: performance.eventLoopUtilization(), at: performance.now() });
let last = usage();

function takeLoad(): Load {
  const { user, system } = process.cpuUsage(last.cpu);
  const total = (user + system) / 10 / (performance.now() - last.at);
  const eventLoop = 100 * performance.eventLoopUtilization(last.loop).utilization;
  last = usage();
  return { total, eventLoop };
}

/** A call's title may put the tool's name before its command. */
const stampIn = (line = ''): number => Number(/\d+$/.exec(line)?.[0] ?? 0);

process.on('message', (asked: 'load' | 'seen') => process.send?.(asked === 'load' ? takeLoad() : seen));
process.on('disconnect', () => {
  feed.close();
  history.close();
});

for await (const update of board) {
  const seenAt = Number(process.hrtime.bigint() / 1000n);
  assert.deepEqual(update.problems, []);
  if (update.type === 'reset') process.send?.(takeLoad());
  if (update.type !== 'change') continue;
  seen.finishes += update.events?.length ?? 0;
  for (const { id, latest } of [...update.added, ...update.updated]) {
    seen.cards.push({ id, seenAt, stamp: Math.max(stampIn(latest?.prompt), stampIn(latest?.text)) });
  }
}
