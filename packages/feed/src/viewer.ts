import type { View } from '@turntail/core';
import type { ResetReason, Update } from './client/update.ts';
import type { Lane, Place } from './lane.ts';
import type { FeedLimits } from './limits.ts';
import type { Delivery } from './pages.ts';
import { Queue } from './queue.ts';

/** What a viewer has asked for. */
export interface Request {
  view: View;
  limit: number;
  since?: string;
}

/** The update that says why a session cannot be read. */
export type Failure = Extract<Update, { type: 'unavailable' }>;

/** One subscription: what it holds, what it waits for, and the updates that it has not taken. */
export class Viewer {
  readonly view: View;
  readonly limit: number;
  /** Whether there may be a page before what it holds. */
  hasMore = true;
  /** Resolves once it has been given all that it had missed, or has been closed. */
  readonly ready: Promise<void>;
  #setReady!: () => void;
  readonly #limits: FeedLimits;
  readonly #demand: () => void;
  readonly #updates = new Queue<Update>();
  readonly #olders: { resolve(): void; reject(error: unknown): void }[] = [];
  /** What it holds once it has taken its updates; what it claims to hold; or why it holds nothing. */
  #holds: Place | { since: string } | ResetReason;
  #failure?: Failure;
  /** It fell too far behind, and is given nothing until it asks for its next update. */
  #isStalled = false;
  #isClosed = false;

  /** `demand` is called when it wants something of its source. */
  constructor({ view, limit, since }: Request, limits: FeedLimits, demand: () => void) {
    this.view = view;
    this.limit = limit;
    this.#holds = since === undefined ? 'opened' : { since };
    this.#limits = limits;
    this.#demand = demand;
    this.ready = new Promise((resolve) => {
      this.#setReady = resolve;
    });
  }

  get wantsOlder(): boolean {
    return this.#olders.length > 0;
  }

  /** Whether its source owes it something. */
  get isWaiting(): boolean {
    if (this.#isStalled) return false;
    const holds = this.#holds;
    if (typeof holds === 'string' || 'since' in holds) return true;
    return this.wantsOlder || holds.lane.ended !== undefined || holds.count < holds.lane.count;
  }

  /** Its place in its view's lane, or the reason to reset it. */
  placeIn(lane: Lane | undefined): Place | ResetReason {
    const holds = this.#holds;
    if (typeof holds === 'string') return holds;
    return 'since' in holds ? (lane?.placeOf(holds.since) ?? 'gap') : (holds.lane.ended ?? holds);
  }

  deliver({ parcels, place, hasMore = this.hasMore, older }: Delivery): void {
    if (parcels[0]?.update.type === 'reset') this.#updates.clear();
    for (const { update, bytes } of parcels) this.#updates.push(update, bytes);
    [this.#holds, this.hasMore, this.#failure] = [place, hasMore, undefined];
    if (older === 'done') this.#olders.shift()?.resolve();
    else if (older) this.#olders.shift()?.reject(older);
    this.#setReady();

    // Twice the bytes leave room for a page beside the changes.
    const { length, bytes } = this.#updates;
    const isBehind = length > this.#limits.replayBatches + 1 || (length > 1 && bytes > 2 * this.#limits.replayBytes);
    if (isBehind) this.#drop('overflow', true);
  }

  /** Takes back the updates that it has not taken. Its next one is a reset. */
  revoke(reason: ResetReason): void {
    if (typeof this.#holds === 'string' || 'since' in this.#holds) return;
    this.#updates.clear();
    this.#holds = reason;
  }

  /** Tells it that the session cannot be read, unless it has been told just that. */
  fail(failure: Failure): void {
    if (failure.code === this.#failure?.code && failure.message === this.#failure.message) this.#answerOlders();
    else {
      this.#drop('recovered', false);
      this.#failure = failure;
      this.#updates.push(failure);
    }
    this.#setReady();
  }

  next(): Promise<IteratorResult<Update, undefined>> {
    const next = this.#updates.next();
    if (this.#isStalled) {
      this.#isStalled = false;
      this.#demand();
    }
    return next;
  }

  older(): Promise<void> {
    if (this.#isClosed || this.#isStalled) return Promise.resolve();
    return new Promise((resolve, reject) => {
      this.#olders.push({ resolve, reject });
      this.#demand();
    });
  }

  /** With an error, iteration rejects with it. */
  close(error?: unknown): void {
    this.#isClosed = true;
    this.#drop('opened', false);
    this.#updates.end(error);
    this.#setReady();
  }

  #drop(reason: ResetReason, isStalled: boolean): void {
    this.#updates.clear();
    [this.#holds, this.#isStalled] = [reason, isStalled];
    this.#answerOlders();
  }

  #answerOlders(): void {
    for (const { resolve } of this.#olders.splice(0)) resolve();
  }
}
