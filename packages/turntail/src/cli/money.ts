// How the command line shows what something cost.
import type { Price, Spending, Spent } from '@turntail/usage';
import { plainLine, type Terminal } from './terminal.ts';
import { problemLine } from './warnings.ts';

/** The default prices. Only the commands that need them pay for loading them. */
export const loadPrice = async (): Promise<Price> => (await import('@turntail/usage/prices')).listPrice;

/** A whole number with its thousands marked. */
export const figure = (count: number): string => count.toLocaleString('en-US');

/** The recorded and the estimated cost together, or undefined if there is neither. */
export const costOf = ({ recordedUsd, estimatedUsd }: Spent): number | undefined =>
  (recordedUsd ?? estimatedUsd) === undefined ? undefined : (recordedUsd ?? 0) + (estimatedUsd ?? 0);

/** Dollars and cents. An amount that is not nothing never shows as nothing. */
export function dollars(usd: number): string {
  if (usd > 0 && usd < 0.005) return '<$0.01';
  const [whole, cents] = usd.toFixed(2).split('.');
  return `$${figure(Number(whole))}.${cents}`;
}

/** Says which stores and sessions are missing from some figures. */
export async function warnOfProblems(err: Terminal, { problems }: Spending): Promise<void> {
  for (const problem of problems) await err.print(err.paint.yellow(problemLine(problem)));
}

/** What a reader of these figures must know, a line each. */
export function notesOn({ total, caveats }: Spending): string[] {
  const { estimatedUsd, unpriced } = total;
  return [
    estimatedUsd !== undefined &&
      `${dollars(estimatedUsd)} is estimated from list prices. A subscription bills otherwise.`,
    unpriced > 0 && `+ marks a cost that leaves out requests with no known price: ${figure(unpriced)} in all.`,
    ...caveats.map(({ message }) => plainLine(message)),
  ].filter((note) => note !== false);
}

/** A cost in a few characters. */
export function costText(spent: Spent): string {
  const cost = costOf(spent);
  return cost === undefined ? 'unknown' : dollars(cost) + (spent.unpriced > 0 ? '+' : '');
}
