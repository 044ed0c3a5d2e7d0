// Agents that work side by side in one home. Each write puts its own time in the text that the session's card shows.
// A message asks for some `Work`, and the answer lists the writes.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Action, play, prompt, reply, writerContext } from '@turntail/testing/script';
import { realWriterFor } from '@turntail/writers/real-mix';

/** One write: its session, and its time in microseconds by `process.hrtime`, which is the same in every process. */
export interface Write {
  id: string;
  stamp: number;
}

/** How many turns each agent is to take, and its mean pause between two writes. */
export interface Work {
  turns: number;
  pauseMs: number;
}

/** Its multiples spread the writes evenly over the phases of a feed's timer. */
const GOLDEN_RATIO = 0.618;

const OUTPUT = 'ok: prices are summed\n'.repeat(50);
/** A card shows the command instead of the text where the agent stores no results. */
const call = (text: string): Action => ({ type: 'tool', calls: [{ command: text, output: OUTPUT }], text });
const TURN = [prompt, call, call, call, reply];

const [home = '', firstSeed, ...providers] = process.argv.slice(2);
const agents = providers.map((provider, index) => {
  const seed = Number(firstSeed) + index;
  const context = { ...writerContext(home, { seed, cwd: `/home/dev/project${index}` }), now: () => new Date() };
  const writer = realWriterFor(provider)(context);
  function write(...actions: Action[]): void {
    play(writer, context, actions);
    context.disk.flush();
  }
  write(prompt('Start'), reply('Ready.'));
  if (provider === 'claude' && process.platform === 'linux') register(writer.id, index);
  return { writer, write };
});

/** A running Claude Code is in its register, which a board then checks every second. This process stands in for each. */
function register(sessionId: string, index: number): void {
  const folder = join(home, '.claude', 'sessions');
  const procStart = readFileSync('/proc/self/stat', 'latin1').split(') ')[1]?.split(' ')[19];
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${index}.json`), JSON.stringify({ pid: process.pid, procStart, sessionId }));
}

async function work({ turns, pauseMs }: Work): Promise<Write[]> {
  const writes: Write[] = [];
  const steps = Array.from({ length: turns }, () => TURN).flat();
  await Promise.all(
    agents.map(async ({ writer, write }, offset) => {
      for (const [index, step] of steps.entries()) {
        await sleep(pauseMs * (0.5 + (((offset + index) * GOLDEN_RATIO) % 1)));
        const stamp = Number(process.hrtime.bigint() / 1000n);
        write(step(String(stamp)));
        writes.push({ id: writer.id, stamp });
      }
    }),
  );
  return writes;
}

process.on('message', async (asked: Work) => process.send?.(await work(asked)));
process.on('disconnect', () => {
  for (const { writer } of agents) writer.close?.();
});
process.send?.([]);
