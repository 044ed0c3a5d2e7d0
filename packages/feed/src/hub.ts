import { Channel, type Subject } from './channel.ts';
import { sharingStatuses } from './dependencies.ts';
import { type FeedLimits, limitReached } from './limits.ts';
import { Watches } from './watches.ts';

/** Something that is checked at every tick. */
export interface Ticking {
  tick(now: number): void;
}

/** A feed's sources and its one timer, which runs only while a source has viewers. */
export class Hub {
  readonly limits: FeedLimits;
  readonly watches?: Watches;
  readonly #intervalMs: number;
  readonly #active = new Set<Ticking>();
  /** Those without viewers are kept for `since` while there is room. The least recently used comes first. */
  readonly #channels = new Map<string, Channel>();
  readonly #numbers = new WeakMap<object, number>();
  #lastNumber = 0;
  #timer?: NodeJS.Timeout;

  constructor(limits: FeedLimits, intervalMs: number, watch: boolean) {
    this.limits = limits;
    this.#intervalMs = intervalMs;
    this.watches = watch ? new Watches() : undefined;
  }

  /** The started channel of a subject, with room for one more viewer. */
  channelFor(subject: Subject): Channel {
    const key = JSON.stringify([this.#numberOf(subject.source), subject.ref, this.#numberOf(subject.fence)]);
    const channel = this.#channels.get(key) ?? new Channel(subject, this.limits, this.watches);
    if (channel.viewers.size >= this.limits.viewers) {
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

  start(source: Ticking): void {
    if (!this.#active.has(source) && this.#active.size >= this.limits.sources) {
      throw limitReached(`This feed already follows ${this.limits.sources} sources`, 'sources', 'Close one');
    }
    this.#active.add(source);
    this.#timer ??= setInterval(sharingStatuses, this.#intervalMs, this.#tick);
  }

  stop(source: Ticking): void {
    this.#active.delete(source);
    if (this.#active.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  /** Forgets what was kept for `since`. */
  clear(): void {
    this.#channels.clear();
  }

  readonly #tick = (): void => {
    const now = performance.now();
    for (const each of this.#active) each.tick(now);
  };

  #numberOf(value: object | undefined): number | undefined {
    if (value && !this.#numbers.has(value)) this.#numbers.set(value, ++this.#lastNumber);
    return value && this.#numbers.get(value);
  }
}
