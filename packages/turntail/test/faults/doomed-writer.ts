// Writes one turn and gives the session's id. When told to, it writes more in small pieces, and waits to be killed.
import { once } from 'node:events';
import { play, prompt, reply, tool, writerContext } from '@turntail/testing/script';
import { realisticWriterFor } from '../../../../stress/src/writers.ts';

const [provider, home, seed] = process.argv.slice(2);
const context = writerContext(home, { seed: Number(seed) });
const writer = realisticWriterFor(provider)(context);
const turn = (number) => [
  prompt(`Question ${number}`),
  tool({ command: `echo ${number}`, output: `Output ${number}` }),
  reply(`Answer ${number}`),
];

play(writer, context, turn(1));
context.disk.flush();
process.send(writer.id);

const [pieces] = await once(process, 'message');
for (let number = 2; number <= 40; number++) play(writer, context, turn(number));
for (let count = 0; context.disk.flush(97); count++) if (count === pieces) process.send('under way');
await once(process, 'message');
