import { HistoryError } from '@turntail/core';
import { quote } from '@turntail/core/provider';

/** What a feed holds at most, and how long it waits. Passing a limit gives `limit_reached` or a reset. */
export interface FeedLimits {
  /** Sessions and session lists that are followed at once. Default 64. */
  sources: number;
  /** Subscriptions to one source. Default 8. */
  viewers: number;
  /** Entries of one source that are kept current, over all its viewers. Default 20,000. */
  entries: number;
  /** The changes that a source keeps for `since`, and by which a viewer may fall behind. Default 128. */
  replayBatches: number;
  /** The same in bytes, as serialized. Default 2 MiB. */
  replayBytes: number;
  /** The paths that are remembered of one look-up. One that has more is repeated every `retryMs`. Default 8,192. */
  paths: number;
  /** How soon an unavailable source is tried again while its files stay as they are. Default 5,000. */
  retryMs: number;
  /** How often a quiet session is asked although its files show nothing. It bounds a lost event's delay. Default 5,000. */
  recheckMs: number;
  /** How long a fence may take to answer. Default 2,000. */
  fenceMs: number;
}

const DEFAULT_LIMITS: FeedLimits = {
  sources: 64,
  viewers: 8,
  entries: 20_000,
  replayBatches: 128,
  replayBytes: 2 * 1024 * 1024,
  paths: 8192,
  retryMs: 5000,
  recheckMs: 5000,
  fenceMs: 2000,
};

/** A timer that is set for longer fires at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** Checks a time that is given to a timer. */
export function checkDelay(name: string, value: unknown): number {
  if (typeof value === 'number' && value > 0 && value <= LONGEST_DELAY_MS) return value;
  throw new HistoryError('invalid_argument', `${name} must be a positive number, not ${quote(value)}.`);
}

/** Checks a host's limits, and fills in the defaults. */
export function resolveLimits(given: Partial<FeedLimits> = {}): FeedLimits {
  const limits = { ...DEFAULT_LIMITS };
  for (const [name, value] of Object.entries(given ?? {})) {
    if (!Object.hasOwn(limits, name)) {
      const known = Object.keys(limits).join(', ');
      throw new HistoryError('invalid_argument', `A feed has no limit called ${quote(name)}. It has ${known}.`);
    }
    if (value === undefined) continue;
    if (!(typeof value === 'number' && value >= 1 && Math.floor(value) === value)) {
      throw new HistoryError(
        'invalid_argument',
        `limits.${name} must be a whole number of at least 1, not ${quote(value)}.`,
      );
    }
    limits[name as keyof FeedLimits] = value;
  }
  checkDelay('limits.fenceMs', limits.fenceMs);
  return limits;
}

/** The error for a limit that a request would pass. */
export const limitReached = (what: string, name: keyof FeedLimits, remedy: string): HistoryError =>
  new HistoryError('limit_reached', `${what}. ${remedy}, or raise limits.${name} in createFeed.`);
