import type { Reader } from '@turntail/core';
import { readerSet } from '@turntail/core/internal';
import type { ListQuery } from '@turntail/core/provider';
import type { FolderWatchers } from '../detect/watcher.ts';
import type { FeedLimits } from '../limits.ts';
import { type Announced, CardTracker } from './card-tracker.ts';
import type { ListContext } from './list-page.ts';
import { ReaderList } from './reader-list.ts';
import type { Row } from './rows.ts';

/** How long file events may keep a source busy between two ticks. Later ones wait for the tick. */
const EVENT_BUDGET_MS = 50;

/** What lists must have in common to share a source. */
export interface ListTarget {
  readers: readonly Reader[];
  query: ListQuery;
  latest: boolean;
}

/** What a source needs of each list that it serves. */
export interface SourceUser {
  readonly limit: number;
  /** Whether its consumer has taken its last update. */
  readonly isWaiting: boolean;
  /** Called after each check. */
  onChecked(hasChanged: boolean): void;
  onAnnounced(event: Announced): void;
  /** Called when a reader throws anything but a `HistoryError`. */
  crash(error: unknown): void;
}

/** One reader's part of a source. */
export interface SourcePart {
  list: ReaderList;
  cards?: CardTracker;
}

/** The sessions of some readers, kept current once for all the lists that show them. */
export class ListSource {
  readonly users = new Set<SourceUser>();
  readonly parts: readonly SourcePart[];
  readonly #lifetime = new AbortController();
  /** Resolves when all the work that has been asked for is over. */
  #lastWork: Promise<unknown> = Promise.resolve();
  #unfinished = 0;
  #isCheckQueued = false;
  #spentMs = 0;
  #openedAt?: number;

  constructor({ readers, query, latest }: ListTarget, limits: FeedLimits, watchers: FolderWatchers | undefined) {
    const { signal } = this.#lifetime;
    const onFileEvent = () => {
      if (this.#spentMs < EVENT_BUDGET_MS) this.#checkSoon();
    };
    const context: ListContext = { readers: readerSet(readers), query, limits, watchers, signal, onFileEvent };
    const announce = (event: Announced) => {
      for (const user of this.users) user.onAnnounced(event);
    };
    this.parts = readers.map((reader) => {
      const list = new ReaderList(reader, context);
      return { list, cards: latest ? new CardTracker(list, context, announce) : undefined };
    });
  }

  /** Whether it can serve another list. It cannot once its work has been cut off. */
  get isUsable(): boolean {
    return !this.#lifetime.signal.aborted;
  }

  /** Adds a list, and resolves once the source is as current as a cold listing. */
  join(user: SourceUser): Promise<void> {
    this.users.add(user);
    return this.#inTurn(async () => {
      for (const { list, cards } of this.parts) {
        await list.pollAll();
        await cards?.pollAll();
      }
      await this.#check();
    });
  }

  /** Removes a list. Without any, it holds no watch. */
  leave(user: SourceUser): void {
    this.users.delete(user);
    if (this.users.size > 0) return;
    if (this.#unfinished > 0) this.#lifetime.abort();
    this.#releaseWatches();
  }

  /** Called by the feed's timer. */
  tick(now: number): void {
    this.#spentMs = 0;
    // Nothing is read for consumers that are behind, unless a wait could pass unannounced meanwhile.
    if (!this.parts[0]?.cards && ![...this.users].some(({ isWaiting }) => isWaiting)) return;
    const pathCount = this.parts.reduce((total, { list }) => total + list.pathCount, 0);
    for (const { list, cards } of this.parts) {
      list.poll(now, list.pathCount / (pathCount || 1));
      cards?.poll(now);
    }
    if (this.parts.some((part) => isDue(part, now))) this.#checkSoon();
    else for (const user of this.users) user.onChecked(false);
  }

  /** Reads more of one reader's sessions. */
  extend({ list }: SourcePart): Promise<void> {
    const count = list.rows.length;
    // Another list may ask for the same page.
    return this.#inTurn(async () => (list.rows.length <= count ? list.extend() : undefined));
  }

  /** Gives cards to the sessions that a list is about to show, if it has cards. */
  async show(rows: readonly { part: SourcePart; row: Row }[]): Promise<void> {
    const bare = rows.filter(({ part, row }) => part.cards && !row.carded);
    if (bare.length === 0) return;
    await this.#inTurn(async () => {
      for (const { part, row } of bare) await part.cards?.show(row);
    });
  }

  #checkSoon(): void {
    if (this.#isCheckQueued) return;
    this.#isCheckQueued = true;
    const checked = this.#inTurn(() => {
      this.#isCheckQueued = false;
      return this.#check();
    });
    // The users have been told of a failure.
    checked.catch(() => {});
  }

  async #check(): Promise<void> {
    const start = performance.now();
    const startedAt = Date.now();
    const count = Math.max(0, ...Array.from(this.users, ({ limit }) => limit)) + 1;
    let hasChanged = false;
    for (const part of this.parts) {
      if (!isDue(part, performance.now())) continue;
      const { list, cards } = part;
      const { rows, problems } = list;
      const since = cards ? Math.max(newestIn(list), cards.openedAt) : Infinity;
      const changes = list.isDue(performance.now()) ? await list.update(count, since) : [];
      const hasNewCards = await cards?.update(changes);
      hasChanged ||= hasNewCards === true || list.rows !== rows || list.problems !== problems;
    }
    this.#openedAt ??= Math.min(startedAt, Math.max(...this.parts.map(({ list }) => newestIn(list))));
    for (const { cards } of this.parts) if (cards) cards.openedAt = this.#openedAt;
    this.#spentMs += performance.now() - start;
    for (const user of this.users) user.onChecked(hasChanged);
  }

  /** Runs some work after all that was asked for before it. A failure ends the source. */
  #inTurn(work: () => Promise<void>): Promise<void> {
    this.#unfinished++;
    const run = async () => {
      try {
        this.#lifetime.signal.throwIfAborted();
        await work();
      } catch (error) {
        this.#lifetime.abort(error);
        for (const user of [...this.users]) user.crash(error);
        throw error;
      } finally {
        this.#unfinished--;
        // Work that was cut off may have added watches since the last list left.
        if (this.users.size === 0) this.#releaseWatches();
      }
    };
    const done = this.#lastWork.then(run, run);
    this.#lastWork = done;
    return done;
  }

  #releaseWatches(): void {
    for (const { list, cards } of this.parts) {
      list.stop();
      cards?.stop();
    }
  }
}

const isDue = ({ list, cards }: SourcePart, now: number): boolean => list.isDue(now) || cards?.isDue(now) === true;

const newestIn = ({ rows }: ReaderList): number => Date.parse(rows[0]?.session.updatedAt ?? '') || -Infinity;
