// Puts one session through each way of reading it, and reports every result, or the code of its refusal.
import { once } from 'node:events';
import { createFeed, HistoryError, search, searchSteps, turns } from '../../src/index.ts';
import { PROVIDERS } from '../../src/providers.ts';

const [{ provider, home, id, bounds }] = await once(process, 'message');
const reader = PROVIDERS[provider]({ home, bounds });
const feed = createFeed();
const long = 'x'.repeat(10_000_000);

const reads = {
  async pages() {
    const pages = [await reader.page(id)];
    while (pages[0].hasMore) pages.unshift(await reader.page(id, { cursor: pages[0].cursor }));
    return pages;
  },
  async hits() {
    const hits = [];
    for await (const step of searchSteps(reader, { query: 'First' })) hits.push(...step.hits);
    return hits;
  },
  sessions: async () => (await reader.sessions()).sessions,
  turns: () => turns(reader, id),
  update: async () => (await feed.subscribe(reader, id)[Symbol.asyncIterator]().next()).value.type,
  longQuery: () => search(reader, { query: long }),
  longSearchCursor: () => search(reader, { query: 'x', cursor: long }),
  longCursor: () => reader.page(id, { cursor: long }),
  longId: () => reader.page(long),
};

const outcomes = {};
for (const [name, read] of Object.entries(reads)) {
  outcomes[name] = await read().catch((error) => {
    if (error instanceof HistoryError) return error.code;
    throw error;
  });
}
feed.close();
reader.close();
process.send(outcomes, () => process.disconnect());
