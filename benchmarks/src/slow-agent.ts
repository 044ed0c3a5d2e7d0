// Writes a session as an agent in another process would. Each prompt after the first holds the time of its write.
import { setTimeout as sleep } from 'node:timers/promises';
import { play, prompt, reply, writerContext } from '@turntail/testing/script';
import { type Benched, PROVIDERS } from './providers.ts';

const [provider = '', home = '', writes, pauseMs] = process.argv.slice(2);
const context = writerContext(home);
const writer = (PROVIDERS[provider] as Benched).writer(context);

function write(text: string): void {
  play(writer, context, [prompt(text), reply('Done.')]);
  context.disk.flush();
}

write('Start');
process.send?.(writer.id);
await new Promise((resolve) => process.once('message', resolve));
for (let index = 0; index < Number(writes); index++) {
  // The golden ratio spreads the writes evenly over the phases of the feed's timer.
  await sleep(Number(pauseMs) * (1 + ((index * 0.618) % 1)));
  // This clock is the same in every process.
  write(String(process.hrtime.bigint()));
}
writer.close?.();
process.disconnect();
