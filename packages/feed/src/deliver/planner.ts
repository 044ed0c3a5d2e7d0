import { HistoryError, type Page, type View } from '@turntail/core';
import type { Bookmark, OpenSession, Slice } from '@turntail/core/internal';
import { isEntry } from '@turntail/core/provider';
import { bytesOf } from '../diff/replay-buffer.ts';
import type { SessionDiffer, SessionMeta } from '../diff/session-differ.ts';
import { encodeRevision, type Revision, ViewLog } from '../diff/view-log.ts';
import { limitReached } from '../limits.ts';
import type { ResetReason, Update } from '../protocol/update.ts';
import type { Delivery, Subscriber } from './subscriber.ts';

/** How many entries below a page are read, at most, to find a position there. */
const MAX_FLOOR_SEARCH = 200;

/** Works out, for one state of a session, what each subscriber lacks. Those that want the same page share its read. */
export class DeliveryPlanner {
  readonly #differ: SessionDiffer;
  readonly #open: OpenSession;
  readonly #signal: AbortSignal;
  readonly #slices = new Map<string, Slice>();

  constructor(differ: SessionDiffer, open: OpenSession, signal: AbortSignal) {
    this.#differ = differ;
    this.#open = open;
    this.#signal = signal;
  }

  /** The changes that a subscriber has missed, or else a reset; then an older page, if it has asked for one. */
  async deliveryFor(subscriber: Subscriber): Promise<Delivery> {
    const { view, limit, wantsOlder } = subscriber;
    const { logs, replay } = this.#differ;
    const held = subscriber.revisionIn(logs.get(view));
    const missed = typeof held === 'string' ? undefined : replay.since(held);
    const delivery: Delivery = missed ?? (await this.#reset(view, limit, typeof held === 'string' ? held : 'gap'));
    if (!wantsOlder) return delivery;
    if (!(delivery.hasMore ?? subscriber.hasMore)) return { ...delivery, older: 'done' };

    // Older entries that another subscriber has been given are already counted against the limit.
    const { revision } = delivery;
    const allowed = this.#differ.freeEntries + revision.from - revision.log.delivered.start;
    if (allowed <= 0) {
      const what = 'This session has all the entries that a feed keeps current';
      return { ...delivery, older: limitReached(what, 'entries', 'Read further with reader.page') };
    }
    const older = await this.#prepend(revision, Math.min(limit, allowed));
    return { ...older, updates: [...delivery.updates, ...older.updates], older: 'done' };
  }

  async #reset(view: View, limit: number, reason: ResetReason): Promise<Delivery> {
    const { logs } = this.#differ;
    const { session, state } = this.#differ.meta as SessionMeta;
    const log = logs.get(view) ?? new ViewLog(view, session);
    const { page, provisional, revision } = await this.#readPage(log, log.delivered.end, limit, undefined);
    logs.set(view, log);
    const reset = { type: 'reset', revision: encodeRevision(revision), reason, state, session, page } as const;
    if (!provisional) return deliveryOf([reset], page, revision);
    const change: Update = { type: 'change', revision: reset.revision, remove: [], replace: [], append: [provisional] };
    // No revision describes the page without its provisional entry, so the reset gets one that cannot be resumed from.
    return deliveryOf([{ ...reset, revision: log.id }, change], page, revision);
  }

  async #prepend(held: Revision, limit: number): Promise<Delivery> {
    const { log, from } = held;
    const isAtStart = from === log.delivered.start && log.delivered.oldestId === undefined;
    const { page, revision } = isAtStart
      ? { page: emptyPage(log), revision: held }
      : await this.#readPage(log, from, limit, log.delivered.bookmarkBefore(from));
    return deliveryOf([{ type: 'prepend', revision: encodeRevision(revision), page }], page, revision);
  }

  /** Reads the page that ends at an index, and adds it to the log's delivered entries. */
  async #readPage(
    log: ViewLog,
    end: number,
    limit: number,
    from: Bookmark | undefined,
  ): Promise<Slice & { revision: Revision }> {
    const key = `${log.id} ${end - log.delivered.end} ${limit} ${from !== undefined}`;
    let slice = this.#slices.get(key);
    if (!slice) {
      slice = await this.#open.slice({ view: log.delivered.view, limit, from, signal: this.#signal });
      const floor = await this.#floorOf(slice);
      this.#signal.throwIfAborted();
      if (!log.delivered.addPage(slice, end, floor)) {
        throw new HistoryError('busy', 'The session changed while a page of it was being read. Try again.');
      }
      this.#slices.set(key, slice);
      log.branch = slice.page.branch;
    }
    const size = slice.page.entries.length + (slice.provisional ? 1 : 0);
    return { ...slice, revision: { log, count: log.count, from: end - size } };
  }

  /** A position below all of a page's entries. With it, a database's reader need not check older rows for edits. */
  async #floorOf({ rest: older }: Slice): Promise<number> {
    if (!older) return -Infinity;
    if (older.position && !older.skip) return older.position.at;
    let passed = 0;
    for await (const step of this.#open.walk({ from: older, signal: this.#signal })) {
      if (!isEntry(step)) return step.at;
      if (++passed === MAX_FLOOR_SEARCH) break;
    }
    return -Infinity;
  }
}

function deliveryOf(updates: Update[], { hasMore }: Page, revision: Revision): Delivery {
  return { updates: updates.map((update) => ({ update, bytes: bytesOf(update) })), revision, hasMore };
}

function emptyPage({ branch }: ViewLog): Page {
  return { entries: [], hasMore: false, cursor: null, total: null, branch, diagnostics: [] };
}
