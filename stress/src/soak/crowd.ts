import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Agent } from './agent.ts';

/** Many agents, in another process. */
interface Crowd {
  sessions: Pick<Agent, 'provider' | 'id'>[];
  /** Has a few of them write a little more. */
  step(): Promise<unknown>;
  /** Has all finish what they were writing, and ends the process. */
  finish(): Promise<void>;
}

/** Starts so many sessions, spread evenly over the providers. If their process fails, so does this one. */
export async function startCrowd(home: string, seed: number, count: number): Promise<Crowd> {
  const child = fork(new URL('soak-process.js', import.meta.url), [home, `${seed}`, `${count}`]);
  child.once('exit', (code, signal) => {
    if (code !== 0) throw new Error(`The agents' process ended with ${signal ?? code}.`);
  });
  const [sessions] = await once(child, 'message');

  function order(what: 'step' | 'finish'): Promise<unknown> {
    child.send(what);
    return once(child, 'message');
  }
  return { sessions, step: () => order('step'), finish: () => order('finish').then(() => child.disconnect()) };
}
