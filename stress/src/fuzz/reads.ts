import { createFeed, exportAll, exportSession, type Reader, searchSteps, stats, trace, turns } from 'turntail';
import { forkAt as forkClaude } from '../../../packages/reader-claude/src/native/index.ts';
import { forkAt as forkDsh } from '../../../packages/reader-dsh/src/native.ts';
import { planPrune } from '../../../packages/reader-opencode/src/native/index.ts';
import { forkAt as forkPi } from '../../../packages/reader-pi/src/native/index.ts';
import type { Random } from '../random.ts';

/** No fixture has nearly this many entries. */
const MOST_STEPS = 5000;

const PLANS: Record<string, (reader: Reader, id: string, turn: string) => Promise<unknown>> = {
  claude: forkClaude,
  dsh: forkDsh,
  pi: forkPi,
  opencode: (reader, id) => planPrune(reader, id),
};

async function drain(items: AsyncIterable<unknown>): Promise<number> {
  let steps = 0;
  for await (const item of items) {
    JSON.stringify(item);
    if (++steps > MOST_STEPS) throw new Error('The iteration does not end.');
  }
  return steps;
}

async function* following(read: (cursor: string | null) => Promise<{ cursor: string | null }>) {
  for (let page = await read(null); ; page = await read(page.cursor)) {
    yield page;
    if (page.cursor === null) return;
  }
}

/** The first update of a subscription. */
export async function firstUpdate(reader: Reader, id: string) {
  const feed = createFeed({ watch: false });
  try {
    return (await feed.subscribe(reader, id)[Symbol.asyncIterator]().next()).value;
  } finally {
    feed.close();
  }
}

/** Every way to read a store, or a session in it. */
export const READS: ((reader: Reader, id: string, random: Random) => Promise<unknown>)[] = [
  (reader) => drain(following((cursor) => reader.sessions({ limit: 1, cursor }))),
  (reader) => reader.session({ cwd: '/home/dev/shop' }),
  (reader) => drain(exportAll([reader])),
  async (reader, _id, random) => {
    const query = random.pick(['e', 'the', 'absent from all']);
    for await (const { hits } of searchSteps(reader, { query, technical: random.below(2) === 0 })) {
      const [hit] = hits;
      if (!hit) continue;
      await reader.page(hit.session, { around: hit.anchor, limit: 3 });
      await reader.text(hit.session, { entry: hit.anchor, tool: hit.tool });
    }
    return query;
  },
  (reader, id, random) => {
    const paging = { limit: random.pick([2, 5, 80]), view: random.pick(['full', 'conversation'] as const) };
    return drain(following((cursor) => reader.page(id, { ...paging, cursor })));
  },
  (reader, id) => drain(following((cursor) => turns(reader, id, { limit: 2, cursor }))),
  async (reader, id, random) => {
    const all = (await turns(reader, id)).turns;
    return (all.length > 0 && PLANS[reader.provider]?.(reader, id, random.pick(all).id)) || all;
  },
  (reader, id) => stats(reader, id),
  (reader, id) => trace(reader, id),
  async (reader, id) => drain(await exportSession(reader, id)),
  (reader, id) => firstUpdate(reader, id),
];
