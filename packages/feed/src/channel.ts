import { HistoryError, type SessionRef } from '@turntail/core';
import type { OpenSession, Source } from '@turntail/core/internal';
import { DeliveryPlanner } from './deliver/planner.ts';
import type { Delivery, Failure, Subscriber } from './deliver/subscriber.ts';
import { type Fence, ownerOf } from './detect/fence.ts';
import { SessionMonitor } from './detect/session-monitor.ts';
import { type FolderWatchers, PathWatch } from './detect/watcher.ts';
import { SessionDiffer } from './diff/session-differ.ts';
import type { FeedLimits } from './limits.ts';

/** How many times in a row a read is tried when the store, or the session's owner, changes during it. */
const MAX_ATTEMPTS = 3;
/** How many checks file events may trigger between two ticks, as long as none of them finds anything to send. */
const MAX_EARLY_CHECKS = 4;

/** What a channel follows. Subscriptions that agree on all three share a channel. */
export interface ChannelTarget {
  source: Source;
  ref: SessionRef;
  fence?: Fence;
}

/**
 * One followed session, read once for all its subscribers. Each check detects a change, works out the difference and
 * delivers it. Checks never overlap.
 */
export class Channel {
  /** Each subscriber, with the function that ends its subscription when a reader throws anything but a `HistoryError`. */
  readonly subscribers = new Map<Subscriber, (error: unknown) => void>();
  readonly #target: ChannelTarget;
  readonly #limits: FeedLimits;
  readonly #monitor: SessionMonitor;
  readonly #differ: SessionDiffer;
  /** Aborted when the last subscriber leaves. */
  #lifetime = new AbortController();
  #isChecking = false;
  #needsCheck = false;
  #earlyChecks = 0;
  #owner?: string;
  #failure?: Failure;

  constructor(target: ChannelTarget, limits: FeedLimits, watchers: FolderWatchers | undefined) {
    const watch = new PathWatch(watchers, this.#onFileEvent);
    this.#target = target;
    this.#limits = limits;
    this.#monitor = new SessionMonitor({ ...target, limits, watch, onChange: this.check });
    this.#differ = new SessionDiffer(target.source.bounds, limits);
  }

  add(subscriber: Subscriber, crash: (error: unknown) => void): void {
    if (this.subscribers.size === 0) this.#lifetime = new AbortController();
    this.subscribers.set(subscriber, crash);
    this.check();
  }

  /** Once the last subscriber has gone, the channel holds no file, watch or timer. It keeps only what `since` needs. */
  remove(subscriber: Subscriber): void {
    this.subscribers.delete(subscriber);
    if (this.subscribers.size > 0) return;
    this.#lifetime.abort();
    this.#monitor.release();
    this.#failure = undefined;
  }

  /** Called by the feed's timer. */
  tick(now: number): void {
    this.#earlyChecks = 0;
    if (this.#isChecking) return;
    if (this.#target.fence || (!this.#monitor.canSkipPoll(now) && this.#poll())) this.check();
  }

  /** Reads what is new and delivers it: now, or as soon as the running check is done. */
  readonly check = (): void => {
    this.#needsCheck = true;
    this.#monitor.resetBackoff();
    if (!this.#isChecking) void this.#runChecks();
  };

  /** The first change after a tick is sent at once. Later ones wait for the next tick, and are sent together. */
  readonly #onFileEvent = (): void => {
    if (this.#earlyChecks++ < MAX_EARLY_CHECKS) this.check();
  };

  /** Whether a check is needed now. If the poll finds a change in the session, the monitor calls `check` itself. */
  #poll(): boolean {
    const { open } = this.#monitor;
    if (this.#monitor.poll(this.#differ.floor, this.#lifetime.signal)) return true;
    return open !== undefined && (open.state ?? 'recorded') !== this.#differ.meta?.state;
  }

  async #runChecks(): Promise<void> {
    this.#isChecking = true;
    // Waiting for a microtask lets subscribers that are added together share their first read.
    await undefined;
    while (this.#needsCheck && this.subscribers.size > 0) {
      this.#needsCheck = false;
      const { signal } = this.#lifetime;
      try {
        await this.#readAndDeliver(signal);
      } catch (error) {
        if (signal.aborted) this.#monitor.release();
        else if (error instanceof HistoryError) this.#fail(error);
        else for (const crash of [...this.subscribers.values()]) crash(error);
      }
      this.#differ.replay.trim();
    }
    this.#isChecking = false;
  }

  async #readAndDeliver(signal: AbortSignal): Promise<void> {
    const { fence } = this.#target;
    if (fence) await this.#confirmOwner(fence, signal);
    if (this.#failure && !this.#poll()) return this.#report(this.#failure);

    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
      const deliveries = await this.#readWithRetries(signal);
      if (fence && deliveries.size > 0 && !(await this.#confirmOwner(fence, signal))) continue;
      signal.throwIfAborted();
      this.#failure = undefined;
      for (const [subscriber, delivery] of deliveries) {
        subscriber.deliver(delivery);
        if (this.#earlyChecks > 0) this.#earlyChecks = MAX_EARLY_CHECKS;
        this.#needsCheck ||= subscriber.needsDelivery;
      }
      return;
    }
    throw new HistoryError('ambiguous', 'The owner of this session changes during every read. It is tried again.');
  }

  /** A session that was opened earlier may fail only because it is out of date, so it is reopened before giving up. */
  async #readWithRetries(signal: AbortSignal): Promise<Map<Subscriber, Delivery>> {
    for (let attempt = 1; ; attempt++) {
      const wasOpen = this.#monitor.open !== undefined;
      try {
        return await this.#read(signal);
      } catch (error) {
        const isWorthRetrying = error instanceof HistoryError && (wasOpen || error.code === 'busy');
        if (!isWorthRetrying || attempt === MAX_ATTEMPTS) throw error;
        this.#monitor.release();
        // In a store that is written to all the time, each page that is read may contradict what has been delivered.
        // The last attempt therefore starts from empty logs, which nothing can contradict.
        if (attempt > 1) this.#differ.endLogs('rewritten');
      }
    }
  }

  async #read(signal: AbortSignal): Promise<Map<Subscriber, Delivery>> {
    const change = await this.#monitor.refresh(this.#differ.floor, signal);
    signal.throwIfAborted();
    const open = this.#monitor.open as OpenSession;
    await this.#differ.update(open, change, signal);
    const planner = new DeliveryPlanner(this.#differ, open, signal);
    const deliveries = new Map<Subscriber, Delivery>();
    for (const subscriber of this.subscribers.keys()) {
      if (subscriber.needsDelivery) deliveries.set(subscriber, await planner.deliveryFor(subscriber));
    }
    return deliveries;
  }

  /** Says whether the owner is the same as before. If not, all that was read under the old one is dropped. */
  async #confirmOwner(fence: Fence, signal: AbortSignal): Promise<boolean> {
    const { source, ref } = this.#target;
    const before = this.#owner;
    this.#owner = await ownerOf(fence, { provider: source.provider, ref, signal }, this.#limits.fenceMs);
    if (this.#owner === before) return true;
    this.#monitor.release();
    this.#differ.endLogs('session');
    for (const subscriber of this.subscribers.keys()) subscriber.revoke('session');
    return false;
  }

  #fail({ code, message }: HistoryError): void {
    if (code === 'ambiguous' && this.#target.fence) this.#monitor.release();
    else this.#monitor.retryLater(code === 'busy' ? 0 : undefined);
    this.#differ.endLogs('recovered');
    this.#failure = { type: 'unavailable', code, message };
    this.#report(this.#failure);
  }

  #report(failure: Failure): void {
    for (const subscriber of this.subscribers.keys()) subscriber.fail(failure);
  }
}
