import { HistoryError } from '@turntail/core';
import type { Random } from '../random.ts';

/** Makes one call on damaged input. Undefined, and a `HistoryError`, are refusals; any other error is a fault. */
export type Attempt = <T>(read: () => T | Promise<T>) => Promise<T | undefined>;

/** One case, which its random choices fix completely. */
export type Case = (random: Random, attempt: Attempt) => Promise<unknown>;

/** A way into some parsers. It prepares once, with an empty folder of its own. */
export type Target = (folder: string) => Case | Promise<Case>;

/** How some calls ended. */
export interface Tally {
  results: number;
  refusals: number;
  faults: string[];
}

/** A refusal that only wraps a slip in our own code is no refusal. */
const isRefusal = (error: unknown): boolean =>
  error instanceof HistoryError && !(error.cause instanceof TypeError || error.cause instanceof RangeError);

/** Runs a case, and counts its calls. */
export async function tallyOf(run: Case, random: Random): Promise<Tally> {
  const tally: Tally = { results: 0, refusals: 0, faults: [] };
  await run(random, async (read) => {
    try {
      const result = await read();
      tally[result === undefined ? 'refusals' : 'results']++;
      return result;
    } catch (error) {
      const fault = (error instanceof HistoryError ? error.cause : error) as Error | undefined;
      if (isRefusal(error)) tally.refusals++;
      else tally.faults.push((fault?.stack ?? String(fault)).split('\n', 4).join('\n'));
      return undefined;
    }
  });
  if ('polluted' in {}) throw new Error('A record changed Object.prototype.');
  return tally;
}
