import {
  createFeed,
  createHistory,
  exportAll,
  exportSession,
  HistoryError,
  type Reader,
  searchSteps,
  stats,
  trace,
  turns,
} from 'turntail';
import type { Random } from '../random.ts';
import type { DamagedStore } from './store.ts';

/** No fixture has nearly this many entries. */
const MOST_STEPS = 5000;

/** How the calls on one store ended. */
export interface Tally {
  results: number;
  refusals: number;
  faults: string[];
}

/** A refusal that only wraps a slip in our own code is no refusal. */
const bugBehind = ({ cause }: HistoryError): Error | undefined =>
  cause instanceof TypeError || cause instanceof RangeError ? cause : undefined;

async function drain(items: AsyncIterable<unknown>): Promise<void> {
  let steps = 0;
  for await (const item of items) {
    JSON.stringify(item);
    if (++steps > MOST_STEPS) throw new Error('The iteration does not end.');
  }
}

async function* following(read: (cursor: string | null) => Promise<{ cursor: string | null }>) {
  for (let page = await read(null); ; page = await read(page.cursor)) {
    yield page;
    if (page.cursor === null) return;
  }
}

async function firstUpdate(reader: Reader, id: string): Promise<unknown> {
  const feed = createFeed({ watch: false });
  try {
    return await feed.subscribe(reader, id)[Symbol.asyncIterator]().next();
  } finally {
    feed.close();
  }
}

/** Puts a store through everything that reads one. Whatever is neither a result nor a `HistoryError` is a fault. */
export async function exercise({ home, provider, ids }: DamagedStore, random: Random): Promise<Tally> {
  const tally: Tally = { results: 0, refusals: 0, faults: [] };
  const bounds = random.pick([{}, {}, { scanBytes: 2000 }, { recordBytes: 4000, entryBytes: 1000 }]);
  const history = createHistory({ home, bounds, reasoning: random.below(2) === 0 });
  const reader = history.reader(provider);

  async function call<T>(read: () => Promise<T>): Promise<T | undefined> {
    try {
      const result = await read();
      JSON.stringify(result);
      tally.results++;
      return result;
    } catch (error) {
      const fault = error instanceof HistoryError ? bugBehind(error) : error;
      if (fault === undefined) tally.refusals++;
      else tally.faults.push(((fault as Error).stack ?? String(fault)).split('\n', 4).join('\n'));
      return undefined;
    }
  }

  const listed = (await call(() => reader.sessions({ subagents: true })))?.sessions ?? [];
  await call(() => drain(following((cursor) => reader.sessions({ limit: 1, cursor }))));
  await call(() => reader.session({ cwd: '/home/dev/shop' }));
  await call(() => drain(exportAll([reader])));
  await call(async () => {
    const query = random.pick(['e', 'the', 'absent from all']);
    for await (const { hits } of searchSteps(reader, { query, technical: random.below(2) === 0 })) {
      for (const hit of hits.slice(0, 1)) await reader.page(hit.session, { around: hit.anchor, limit: 3 });
    }
  });
  for (const id of new Set([...ids, ...listed.map((session) => session.id)])) {
    const paging = { limit: random.pick([1, 3, 80]), view: random.pick(['full', 'conversation'] as const) };
    await call(() => drain(following((cursor) => reader.page(id, { ...paging, cursor }))));
    await call(() => drain(reader.entries(id, { order: 'newest' })));
    await call(() => drain(following((cursor) => turns(reader, id, { limit: 2, cursor }))));
    await call(() => stats(reader, id));
    await call(() => trace(reader, id));
    await call(async () => drain(await exportSession(reader, id)));
    await call(() => firstUpdate(reader, id));
  }
  history.close();
  if ('polluted' in {}) throw new Error('A record changed Object.prototype.');
  return tally;
}
