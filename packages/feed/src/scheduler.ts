import { Channel, type ChannelTarget } from './channel.ts';
import { withSharedStats } from './detect/dependencies.ts';
import { FolderWatchers } from './detect/watcher.ts';
import { type FeedLimits, limitReached } from './limits.ts';

/** What the timer drives: a channel or a live session list. Each counts towards `limits.sources`. */
export interface Scheduled {
  tick(now: number): void;
}

/** Owns a feed's channels and its one timer. The timer runs only while something has a subscriber. */
export class Scheduler {
  readonly limits: FeedLimits;
  readonly watchers?: FolderWatchers;
  readonly #intervalMs: number;
  readonly #active = new Set<Scheduled>();
  /** Least recently used first. A channel without subscribers stays while there is room, so that `since` can resume. */
  readonly #channels = new Map<string, Channel>();
  /** Numbers that stand for readers and fences in the keys of `#channels`. */
  readonly #objectIds = new WeakMap<object, number>();
  #lastObjectId = 0;
  #timer?: NodeJS.Timeout;

  constructor(limits: FeedLimits, intervalMs: number, watch: boolean) {
    this.limits = limits;
    this.#intervalMs = intervalMs;
    this.watchers = watch ? new FolderWatchers() : undefined;
  }

  /** Finds or makes the channel of a target, and starts it. Throws `limit_reached` if it can take no more subscribers. */
  channelFor(target: ChannelTarget): Channel {
    const key = JSON.stringify([this.#idOf(target.source), target.ref, this.#idOf(target.fence)]);
    const channel = this.#channels.get(key) ?? new Channel(target, this.limits, this.watchers);
    if (channel.subscribers.size >= this.limits.viewers) {
      throw limitReached(`This session already has ${this.limits.viewers} viewers`, 'viewers', 'Close one');
    }
    this.start(channel);
    this.#channels.delete(key);
    this.#channels.set(key, channel);
    for (const [oldKey, old] of this.#channels) {
      if (this.#channels.size <= this.limits.sources) break;
      if (!this.#active.has(old)) this.#channels.delete(oldKey);
    }
    return channel;
  }

  start(scheduled: Scheduled): void {
    if (!this.#active.has(scheduled) && this.#active.size >= this.limits.sources) {
      throw limitReached(`This feed already follows ${this.limits.sources} sources`, 'sources', 'Close one');
    }
    this.#active.add(scheduled);
    this.#timer ??= setInterval(withSharedStats, this.#intervalMs, this.#tick);
  }

  stop(scheduled: Scheduled): void {
    this.#active.delete(scheduled);
    if (this.#active.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  /** Forgets the channels that were kept for `since`. */
  clear(): void {
    this.#channels.clear();
  }

  readonly #tick = (): void => {
    const now = performance.now();
    for (const scheduled of this.#active) scheduled.tick(now);
  };

  #idOf(value: object | undefined): number | undefined {
    if (value && !this.#objectIds.has(value)) this.#objectIds.set(value, ++this.#lastObjectId);
    return value && this.#objectIds.get(value);
  }
}
