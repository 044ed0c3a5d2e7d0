import { HistoryError } from '@turntail/core';
import { type Random, seeded } from '../random.ts';

/** Makes one call on damaged input. Undefined, and a `HistoryError`, are refusals; any other error is a fault. */
export type Attempt = <T>(read: () => T | Promise<T>) => Promise<T | undefined>;

/** One case, which its random choices fix completely. */
export type Case = (random: Random, attempt: Attempt) => Promise<unknown>;

/** A way into some parsers. It prepares once, with an empty folder of its own. */
export type Target = (folder: string) => Case | Promise<Case>;

/** How some cases ended. */
export interface Tally {
  results: number;
  refusals: number;
  seconds: number;
  faults: { number: number; message: string }[];
}

/** What is wrong with an error, unless it is a refusal. One that only wraps a slip in our own code is none. */
function faultIn(error: unknown): string | undefined {
  const isRefusal = error instanceof HistoryError;
  const cause = isRefusal ? error.cause : error;
  const trace = ((cause as Error | undefined)?.stack ?? String(cause)).split('\n', 4).join('\n');
  const isSlip = (cause instanceof TypeError || cause instanceof RangeError) && !trace.includes('node_modules');
  return isRefusal && !isSlip ? undefined : trace;
}

/** Runs some cases in a row, and counts their calls. */
export async function tallyOf(run: Case, seed: number, first: number, count: number): Promise<Tally> {
  const tally: Tally = { results: 0, refusals: 0, seconds: 0, faults: [] };
  const began = performance.now();
  for (let number = first; number < first + count; number++) {
    await run(seeded(seed, number), async (read) => {
      try {
        const result = await read();
        tally[result === undefined ? 'refusals' : 'results']++;
        return result;
      } catch (error) {
        const message = faultIn(error);
        if (message) tally.faults.push({ number, message });
        else tally.refusals++;
        return undefined;
      }
    });
    if ('polluted' in {}) throw new Error(`Case ${number} changed Object.prototype.`);
  }
  return { ...tally, seconds: (performance.now() - began) / 1000 };
}
