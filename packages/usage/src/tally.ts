import type { Usage } from '@turntail/core';
import { defined } from '@turntail/core/provider';
import type { Spent } from './api.ts';
import type { LedgerRequest } from './ledger.ts';

/** A sum of requests. A figure stays unknown until one of its terms is known. */
export class Tally {
  requests = 0;
  unpriced = 0;
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
  recordedUsd?: number;
  estimatedUsd?: number;
  uncounted?: number;

  addRequest({ kind: { count = 1 }, usage, recordedUsd }: LedgerRequest, estimatedUsd: number | undefined): void {
    this.requests += count;
    if ((recordedUsd ?? estimatedUsd) === undefined) this.unpriced += count;
    this.recordedUsd = plus(this.recordedUsd, recordedUsd);
    this.estimatedUsd = plus(this.estimatedUsd, estimatedUsd);
    if (usage) this.#addTokens(usage);
    else this.uncounted = plus(this.uncounted, count);
  }

  add(other: Tally): void {
    this.requests += other.requests;
    this.unpriced += other.unpriced;
    this.recordedUsd = plus(this.recordedUsd, other.recordedUsd);
    this.estimatedUsd = plus(this.estimatedUsd, other.estimatedUsd);
    this.uncounted = plus(this.uncounted, other.uncounted);
    this.#addTokens(other);
  }

  toSpent(): Spent {
    const { requests, input, output, cacheRead, cacheWrite, recordedUsd, estimatedUsd, unpriced, uncounted } = this;
    const usage = defined({ input, output, cacheRead, cacheWrite });
    return defined({ requests, usage, recordedUsd, estimatedUsd, unpriced, uncounted });
  }

  #addTokens({ input, output, cacheRead, cacheWrite }: Usage): void {
    this.input = plus(this.input, input);
    this.output = plus(this.output, output);
    this.cacheRead = plus(this.cacheRead, cacheRead);
    this.cacheWrite = plus(this.cacheWrite, cacheWrite);
  }
}

const plus = (sum: number | undefined, more: number | undefined): number | undefined =>
  more === undefined ? sum : (sum ?? 0) + more;
