// Writes sessions as agents in another process would. Each prompt after the first holds the time of its write.
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { play, prompt, reply, writerContext } from '@turntail/testing/script';
import { writerFor } from '@turntail/writers';

/** Its multiples spread the writes evenly over the phases of a feed's timer. */
const GOLDEN_RATIO = 0.618;

const [folder = '', writes, pauseMs, ...providers] = process.argv.slice(2);
const agents = providers.map((provider, index) => {
  const context = writerContext(join(folder, `${index}`));
  const writer = writerFor(provider)(context);
  function write(text: string): void {
    play(writer, context, [prompt(text), reply('Done.')]);
    context.disk.flush();
  }
  write('Start');
  return { writer, write };
});

process.send?.(agents.map(({ writer }) => writer.id));
await once(process, 'message');
await Promise.all(
  agents.map(async ({ write }, offset) => {
    for (let index = 0; index < Number(writes); index++) {
      await sleep(Number(pauseMs) * (1 + (((offset + index) * GOLDEN_RATIO) % 1)));
      // This clock is the same in every process.
      write(String(process.hrtime.bigint()));
    }
  }),
);
// Closing a database takes time that would count against the writes of the others.
for (const { writer } of agents) writer.close?.();
process.disconnect();
