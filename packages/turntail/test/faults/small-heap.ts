// Pages, lists and searches one session, and reports the results.
import { searchSteps } from '@turntail/search';
import { PROVIDERS } from '../../src/providers.ts';

const [provider, home, id, recordBytes] = process.argv.slice(2);
const reader = PROVIDERS[provider]({ home, bounds: { recordBytes: Number(recordBytes) } });

const pages = [await reader.page(id)];
while (pages[0].hasMore) pages.unshift(await reader.page(id, { cursor: pages[0].cursor }));
const hits = [];
for await (const step of searchSteps(reader, { query: 'First' })) hits.push(...step.hits);
const { sessions } = await reader.sessions();
reader.close();
process.send({ pages, hits, sessions }, () => process.disconnect());
