// The agents of the soak test. They run apart, since what their writers remember would count as a leak of the feed's.

import { PROVIDERS } from 'turntail';
import { seeded } from './random.ts';
import { startAgent } from './soak/agent.ts';
import { realisticWriterFor } from './writers.ts';

const WRITES_PER_STEP = 3;

const [home = '', seed, count] = process.argv.slice(2);
const random = seeded(Number(seed), 1);
const writers = Object.keys(PROVIDERS).map((provider) => [provider, realisticWriterFor(provider)] as const);
const agents = Array.from({ length: Math.ceil(Number(count) / writers.length) }, () => writers)
  .flat()
  .slice(0, Number(count))
  .map(([provider, writer], index) => startAgent(provider, writer, home, index, random));

process.on('message', (order: 'step' | 'finish') => {
  if (order === 'finish') for (const agent of agents) agent.finish();
  else for (let written = 0; written < WRITES_PER_STEP; written++) random.pick(agents).step();
  process.send?.('done');
});
process.send?.(agents.map(({ provider, id }) => ({ provider, id })));
