import type { HistoryError, View } from '@turntail/core';
import type { SizedUpdate } from '../diff/replay-buffer.ts';
import type { Revision, ViewLog } from '../diff/view-log.ts';
import type { FeedLimits } from '../limits.ts';
import type { ResetReason, Update } from '../protocol/update.ts';
import { Queue } from './queue.ts';

/** What a subscriber has asked for. */
export interface SubscriberRequest {
  view: View;
  limit: number;
  since?: string;
}

/** The update that says why a session cannot be read. */
export type Failure = Extract<Update, { type: 'unavailable' }>;

/** What a subscriber is to be given, and the revision that it then holds. */
export interface Delivery {
  updates: SizedUpdate[];
  revision: Revision;
  /** Whether the session has older entries than it then holds. Absent unless a page was read. */
  hasMore?: boolean;
  /** The answer to its earliest unanswered call of `older`. */
  older?: 'done' | HistoryError;
}

/** The feed's side of one subscription: what the consumer holds, what it has asked for, and its queue of updates. */
export class Subscriber {
  readonly view: View;
  readonly limit: number;
  /** Whether the session may have older entries than it holds. */
  hasMore = true;
  /** Resolves once it has been given all that it had missed, or has been closed. */
  readonly ready: Promise<void>;
  #setReady!: () => void;
  readonly #limits: FeedLimits;
  readonly #requestCheck: () => void;
  readonly #queue = new Queue<Update>();
  readonly #olderCalls: { resolve(): void; reject(error: unknown): void }[] = [];
  /** Its revision after all the queued updates, or a `since` that has not been checked yet, or why it needs a reset. */
  #held: Revision | { since: string } | ResetReason;
  #failure?: Failure;
  /** Set when the consumer has fallen too far behind. Nothing is queued until it asks for its next update. */
  #isStalled = false;
  #isClosed = false;

  /** `requestCheck` asks the channel for a delivery. */
  constructor({ view, limit, since }: SubscriberRequest, limits: FeedLimits, requestCheck: () => void) {
    this.view = view;
    this.limit = limit;
    this.#held = since === undefined ? 'opened' : { since };
    this.#limits = limits;
    this.#requestCheck = requestCheck;
    this.ready = new Promise((resolve) => {
      this.#setReady = resolve;
    });
  }

  get wantsOlder(): boolean {
    return this.#olderCalls.length > 0;
  }

  /** Whether it is behind its log, needs a reset, or has asked for an older page. */
  get needsDelivery(): boolean {
    if (this.#isStalled) return false;
    const held = this.#held;
    if (typeof held === 'string' || 'since' in held) return true;
    return this.wantsOlder || held.log.endReason !== undefined || held.count < held.log.count;
  }

  /** Its revision in its view's current log, or the reason to reset it. */
  revisionIn(log: ViewLog | undefined): Revision | ResetReason {
    const held = this.#held;
    if (typeof held === 'string') return held;
    return 'since' in held ? (log?.decodeRevision(held.since) ?? 'gap') : (held.log.endReason ?? held);
  }

  deliver({ updates, revision, hasMore = this.hasMore, older }: Delivery): void {
    if (updates[0]?.update.type === 'reset') this.#queue.clear();
    for (const { update, bytes } of updates) this.#queue.push(update, bytes);
    this.#held = revision;
    this.hasMore = hasMore;
    this.#failure = undefined;
    if (older === 'done') this.#olderCalls.shift()?.resolve();
    else if (older) this.#olderCalls.shift()?.reject(older);
    this.#setReady();

    // The queue may hold a page as well as a full replay, hence the extra update and twice the bytes.
    const { length, bytes } = this.#queue;
    const isBehind = length > this.#limits.replayBatches + 1 || (length > 1 && bytes > 2 * this.#limits.replayBytes);
    if (isBehind) this.#drop('overflow', true);
  }

  /** Drops the queued updates. The next update is a reset. */
  revoke(reason: ResetReason): void {
    if (typeof this.#held === 'string' || 'since' in this.#held) return;
    this.#queue.clear();
    this.#held = reason;
  }

  /** Queues a failure, unless it is the same as the last one. */
  fail(failure: Failure): void {
    if (failure.code === this.#failure?.code && failure.message === this.#failure.message) this.#resolveOlderCalls();
    else {
      this.#drop('recovered', false);
      this.#failure = failure;
      this.#queue.push(failure);
    }
    this.#setReady();
  }

  next(): Promise<IteratorResult<Update, undefined>> {
    const next = this.#queue.next();
    if (this.#isStalled) {
      this.#isStalled = false;
      this.#requestCheck();
    }
    return next;
  }

  older(): Promise<void> {
    if (this.#isClosed || this.#isStalled) return Promise.resolve();
    return new Promise((resolve, reject) => {
      this.#olderCalls.push({ resolve, reject });
      this.#requestCheck();
    });
  }

  /** With an error, iteration rejects with it. */
  close(error?: unknown): void {
    this.#isClosed = true;
    this.#drop('opened', false);
    this.#queue.end(error);
    this.#setReady();
  }

  #drop(reason: ResetReason, isStalled: boolean): void {
    this.#queue.clear();
    this.#held = reason;
    this.#isStalled = isStalled;
    this.#resolveOlderCalls();
  }

  #resolveOlderCalls(): void {
    for (const { resolve } of this.#olderCalls.splice(0)) resolve();
  }
}
