import { Channel, type ChannelTarget } from './channel.ts';
import { withSharedStats } from './detect/dependencies.ts';
import { FolderWatchers } from './detect/watcher.ts';
import { type FeedLimits, limitReached } from './limits.ts';
import { ListSource, type ListTarget } from './sessions/list-source.ts';

/** A view that changes its filter closes one list and opens the next, which then need not describe the sessions again. */
const MAX_UNUSED_LIST_SOURCES = 4;

/** What the timer drives: a channel or the source of some lists. Each counts towards `limits.sources`. */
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
  /** Least recently used first. */
  readonly #listSources = new Map<string, ListSource>();
  /** Numbers that stand for readers and fences in the keys of those two. */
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

  /** Finds or makes the source of a list, and starts it. Throws `limit_reached` if it can serve no more lists. */
  listSourceFor(target: ListTarget): ListSource {
    const key = JSON.stringify([target.readers.map((reader) => this.#idOf(reader)), target.query, target.latest]);
    const known = this.#listSources.get(key);
    const source = known?.isUsable ? known : new ListSource(target, this.limits, this.watchers);
    const most = Math.max(this.limits.viewers, this.limits.sources);
    if (source.users.size >= most) throw limitReached(`This list already has ${most} viewers`, 'viewers', 'Close one');
    this.start(source);
    this.#listSources.delete(key);
    this.#listSources.set(key, source);
    const unused = [...this.#listSources].filter(([, each]) => !this.#active.has(each));
    for (const [oldKey] of unused.slice(0, -MAX_UNUSED_LIST_SOURCES)) this.#listSources.delete(oldKey);
    return source;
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

  /** Forgets the channels and the sources that were kept without subscribers. */
  clear(): void {
    this.#channels.clear();
    this.#listSources.clear();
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
