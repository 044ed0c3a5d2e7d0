// Times, amounts and paths, in a few characters each.
import type { Usage } from '@turntail/core';
import type { Spent } from '@turntail/usage';

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const DOLLARS = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });
const MOMENT = { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' } as const;
const THIS_YEAR = new Intl.DateTimeFormat(undefined, MOMENT);
const OTHER_YEAR = new Intl.DateTimeFormat(undefined, { ...MOMENT, year: 'numeric' });

/** A day and a time, with the year unless it is this one. */
export function moment(time: string): string {
  const date = new Date(time);
  return (date.getFullYear() === new Date().getFullYear() ? THIS_YEAR : OTHER_YEAR).format(date);
}

/** How long something took. */
export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 1) return '<1 ms';
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (seconds < 60) return `${Number((ms / 1000).toFixed(1))} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

/** A large number, such as `1.25M`. */
export const compact = (count: number): string => COMPACT.format(count);

/** A number with its noun, such as `2 files`. */
export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** Dollars and cents. An amount that is not nothing never shows as nothing. */
export const dollars = (usd: number): string => (usd > 0 && usd < 0.005 ? '<$0.01' : DOLLARS.format(usd));

/** The recorded and the estimated cost together. */
export const costOf = ({ recordedUsd = 0, estimatedUsd = 0 }: Spent): number => recordedUsd + estimatedUsd;

/** A cost, with `+` if it leaves out requests that have no price. Undefined if none has one. */
export const costText = (spent: Spent): string | undefined =>
  (spent.recordedUsd ?? spent.estimatedUsd) === undefined
    ? undefined
    : dollars(costOf(spent)) + (spent.unpriced > 0 ? '+' : '');

/** Tokens of every kind together. */
export const tokensOf = ({ input = 0, output = 0, cacheRead = 0, cacheWrite = 0 }: Usage): number =>
  input + output + cacheRead + cacheWrite;

/** The last part of a directory's path, which is what people call a project. */
export const projectOf = (cwd: string): string => cwd.split(/[\\/]/).findLast(Boolean) ?? cwd;

/** A path from a directory, if it lies in it. */
export const relativeTo = (cwd: string | undefined, path: string): string =>
  cwd && path.startsWith(cwd) && /^[\\/]./.test(path.slice(cwd.length)) ? path.slice(cwd.length + 1) : path;
