import { HistoryError, type SessionRef } from '@turntail/core';
import type { OpenSession, Source } from '@turntail/core/internal';
import { type Fence, ownerOf } from './fence.ts';
import { Follower } from './follower.ts';
import type { FeedLimits } from './limits.ts';
import { type Delivery, Pages } from './pages.ts';
import { Tracker } from './tracker.ts';
import type { Failure, Viewer } from './viewer.ts';
import { Watch, type Watches } from './watches.ts';

/** How often a read is made in one go, when the store or the owner changes under it. */
const MOST_ATTEMPTS = 3;
/** How many checks file events may bring forward between two ticks, while none finds anything to send. */
const MOST_WAKES = 4;

/** What a channel follows. */
export interface Subject {
  source: Source;
  ref: SessionRef;
  fence?: Fence;
}

/** One source of a feed: a session that is read once for all its viewers. It does one thing at a time. */
export class Channel {
  /** Each with the function that ends it on an error that is no `HistoryError`, and so a fault in the reader. */
  readonly viewers = new Map<Viewer, (error: unknown) => void>();
  readonly #subject: Subject;
  readonly #limits: FeedLimits;
  readonly #tracker: Tracker;
  readonly #follower: Follower;
  /** Aborted when the last viewer leaves. */
  #activity = new AbortController();
  #isBusy = false;
  #isDue = false;
  #wakes = 0;
  #owner?: string;
  #failure?: Failure;

  constructor(subject: Subject, limits: FeedLimits, watches: Watches | undefined) {
    const watch = new Watch(watches, this.#wake);
    this.#subject = subject;
    this.#limits = limits;
    this.#tracker = new Tracker({ ...subject, limits, watch, wake: this.check });
    this.#follower = new Follower(subject.source.bounds, limits);
  }

  add(viewer: Viewer, crash: (error: unknown) => void): void {
    if (this.viewers.size === 0) this.#activity = new AbortController();
    this.viewers.set(viewer, crash);
    this.check();
  }

  /** Without viewers it holds no file, watch or timer: only what `since` needs. */
  remove(viewer: Viewer): void {
    this.viewers.delete(viewer);
    if (this.viewers.size > 0) return;
    this.#activity.abort();
    this.#tracker.release();
    this.#failure = undefined;
  }

  /** The feed's timer has fired. */
  tick(now: number): void {
    this.#wakes = 0;
    if (this.#isBusy) return;
    if (this.#subject.fence || (!this.#tracker.rests(now) && this.#hasNews())) this.check();
  }

  /** Reads what is new and serves the viewers, now or as soon as the work in hand is done. */
  readonly check = (): void => {
    this.#isDue = true;
    this.#tracker.stir();
    if (!this.#isBusy) void this.#work();
  };

  /** The first news after a tick goes out at once, and what follows it goes out together at the next. */
  readonly #wake = (): void => {
    if (this.#wakes++ < MOST_WAKES) this.check();
  };

  #hasNews(): boolean {
    const { open } = this.#tracker;
    if (this.#tracker.poll(this.#follower.floor, this.#activity.signal)) return true;
    return open !== undefined && (open.state ?? 'recorded') !== this.#follower.heading?.state;
  }

  async #work(): Promise<void> {
    this.#isBusy = true;
    // Viewers that join in one turn share their first read.
    await undefined;
    while (this.#isDue && this.viewers.size > 0) {
      this.#isDue = false;
      const { signal } = this.#activity;
      try {
        await this.#serve(signal);
      } catch (error) {
        if (signal.aborted) this.#tracker.release();
        else if (error instanceof HistoryError) this.#fail(error);
        else for (const crash of [...this.viewers.values()]) crash(error);
      }
      this.#follower.replay.trim();
    }
    this.#isBusy = false;
  }

  async #serve(signal: AbortSignal): Promise<void> {
    if (this.#subject.fence) await this.#checkOwner(this.#subject.fence, signal);
    if (this.#failure && !this.#hasNews()) return this.#report(this.#failure);

    for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
      const deliveries = await this.#readAgainIfStale(signal);
      const { fence } = this.#subject;
      if (fence && deliveries.size > 0 && !(await this.#checkOwner(fence, signal))) continue;
      signal.throwIfAborted();
      this.#failure = undefined;
      for (const [viewer, delivery] of deliveries) {
        viewer.deliver(delivery);
        if (this.#wakes > 0) this.#wakes = MOST_WAKES;
        this.#isDue ||= viewer.isWaiting;
      }
      return;
    }
    throw new HistoryError('ambiguous', 'The owner of this session changes during every read. It is tried again.');
  }

  /** A session that was open may fail only because it is out of date, so that is not yet worth a report. */
  async #readAgainIfStale(signal: AbortSignal): Promise<Map<Viewer, Delivery>> {
    for (let attempt = 1; ; attempt++) {
      const wasOpen = this.#tracker.open !== undefined;
      try {
        return await this.#read(signal);
      } catch (error) {
        const mayPass = error instanceof HistoryError && (wasOpen || error.code === 'busy');
        if (!mayPass || attempt === MOST_ATTEMPTS) throw error;
        this.#tracker.release();
        // A store that is written to all the time can contradict a lane at every attempt, but not a new one.
        if (attempt > 1) this.#follower.endAll('rewritten');
      }
    }
  }

  async #read(signal: AbortSignal): Promise<Map<Viewer, Delivery>> {
    const change = await this.#tracker.refresh(this.#follower.floor, signal);
    signal.throwIfAborted();
    const open = this.#tracker.open as OpenSession;
    await this.#follower.advance(open, change, signal);
    const pages = new Pages(this.#follower, open, signal);
    const deliveries = new Map<Viewer, Delivery>();
    for (const viewer of this.viewers.keys())
      if (viewer.isWaiting) deliveries.set(viewer, await pages.deliveryFor(viewer));
    return deliveries;
  }

  /** Says whether the owner is the same as before. If not, all that was read under the old one is dropped. */
  async #checkOwner(fence: Fence, signal: AbortSignal): Promise<boolean> {
    const { source, ref } = this.#subject;
    const before = this.#owner;
    this.#owner = await ownerOf(fence, { provider: source.provider, ref, signal }, this.#limits.fenceMs);
    if (this.#owner === before) return true;
    this.#tracker.release();
    this.#follower.endAll('session');
    for (const viewer of this.viewers.keys()) viewer.revoke('session');
    return false;
  }

  #fail({ code, message }: HistoryError): void {
    if (code === 'ambiguous' && this.#subject.fence) this.#tracker.release();
    else this.#tracker.fail(code === 'busy' ? 0 : undefined);
    this.#follower.endAll('recovered');
    this.#failure = { type: 'unavailable', code, message };
    this.#report(this.#failure);
  }

  #report(failure: Failure): void {
    for (const viewer of this.viewers.keys()) viewer.fail(failure);
  }
}
