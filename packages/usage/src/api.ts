import type { Abortable, Diagnostic, Session, SessionPage, SessionRef, Usage } from '@turntail/core';

/** What rows can be grouped by. */
export const DIMENSIONS = ['day', 'month', 'provider', 'model', 'cwd', 'session'] as const;

/** One thing that rows can be grouped by. */
export type Dimension = (typeof DIMENSIONS)[number];

/** What `spend` takes. */
export interface SpendOptions extends Abortable {
  /** The first day, such as `2026-03-01`, or the first moment, in ISO 8601 with an offset. */
  from?: string;
  /** The last day, which counts whole, or the first moment that does not count. */
  to?: string;
  /** Only the sessions of this directory. */
  cwd?: string;
  /** With `cwd`: those of the directories below it too. */
  descendants?: boolean;
  /** One session, with its subagents. */
  session?: SessionRef;
  /** Only the sessions for which this is true. It is asked about each subagent too. */
  filter?(session: Session): boolean | Promise<boolean>;
  /** Gives a row for each combination of these. Without any, there are no rows. */
  by?: readonly Dimension[];
  /** The IANA name of the zone whose days and months are meant. Default: the system's. */
  timeZone?: string;
  price?: Price;
  onProgress?(progress: { sessions: number; total: number }): void;
}

/**
 * Prices a request for which the agent recorded no cost, in US dollars. Undefined leaves it unpriced.
 * Its answers are remembered for as long as the same function is passed, so pass a new one when prices change.
 */
export type Price = (request: PricedRequest) => number | undefined;

/** What a `Price` is asked about. */
export interface PricedRequest {
  provider: string;
  model?: string;
  /** ISO 8601. */
  at?: string;
  /** `cacheWrite1h` is the part of `cacheWrite` that is kept for an hour. */
  usage: Usage & { cacheWrite1h?: number };
  /** Set if this is the sum of several requests, so that its size says nothing of the length of any one's context. */
  isTotal?: boolean;
}

/** What some requests cost. A figure that none of them has is absent, not 0. */
export interface Spent {
  requests: number;
  usage: Usage;
  /** As the agents recorded it. */
  recordedUsd?: number;
  /** As `price` gave it, for the requests with no recorded cost. */
  estimatedUsd?: number;
  /** Requests with neither. */
  unpriced: number;
  /** Requests for which the agent kept no token counts. */
  uncounted?: number;
}

/**
 * One group of requests. A `model` or `cwd` that is unknown is absent. A `session` includes its subagents, and comes with
 * its `provider`.
 */
export type SpendRow = Spent & Partial<Record<Dimension, string>>;

/** Why a provider's figures say less than the others'. */
export interface Caveat {
  provider: string;
  /**
   * `no_counts`: it keeps none, or none for some requests. `totals`: some tokens are known only as a session's sum, which
   * falls on one day. `from_entries`: its reader supplies no billed requests, so undone turns and compactions are missed.
   */
  code: 'no_counts' | 'totals' | 'from_entries';
  message: string;
}

/** What `spend` gives. */
export interface Spending {
  total: Spent;
  /** In ascending order of their `by` values. */
  rows: SpendRow[];
  /** The stores and sessions that could not be read, and so are not in the figures. At most 20 for each reader. */
  problems: (SessionPage['problems'][number] & { session?: string })[];
  caveats: Caveat[];
  /** What had to be skipped in the sessions that were counted. */
  diagnostics: Diagnostic[];
}
