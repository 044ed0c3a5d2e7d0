import { HistoryError } from '@turntail/core';
import { checkNumber, resolveNumbers } from '@turntail/core/internal';

/** What a feed holds at most, and how long it waits. Passing a limit gives `limit_reached` or a reset. */
export interface FeedLimits {
  /** Sessions and session lists that are followed at once. Lists that share their reads count as one. Default 64. */
  sources: number;
  /** Subscriptions to one session. Default 8. */
  viewers: number;
  /** Entries of one session that are kept current, over all its subscriptions. Default 20,000. */
  entries: number;
  /** How many of a session's changes are kept for `since`, and how far a subscriber may fall behind. Default 128. */
  replayBatches: number;
  /** The same in bytes, as serialized. Default 2 MiB. */
  replayBytes: number;
  /** How many paths of one session's look-up are remembered. A look-up that reads more is repeated every `retryMs`. Default 8,192. */
  paths: number;
  /** How soon an unavailable session is tried again while its files stay as they are. Default 5,000. */
  retryMs: number;
  /** How often an idle session is polled although its files seem unchanged, in case an event was lost. Default 5,000. */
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

/** A timer that is set for longer than this fires at once. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** Checks a time that is given to a timer. */
export const checkDelay = (name: string, value: unknown): number =>
  checkNumber(name, value, { min: 'positive', max: MAX_DELAY_MS });

/** Checks a host's limits, and fills in the defaults. */
export const resolveLimits = (given?: Partial<FeedLimits>): FeedLimits =>
  resolveNumbers('limit', DEFAULT_LIMITS, given, (name) => (name === 'fenceMs' ? { max: MAX_DELAY_MS } : undefined));

/** The error for a limit that a request would pass. */
export const limitReached = (what: string, name: keyof FeedLimits, remedy: string): HistoryError =>
  new HistoryError('limit_reached', `${what}. ${remedy}, or raise limits.${name} in createFeed.`);
