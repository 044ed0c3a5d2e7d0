import type { Bounds } from '@turntail/core';
import type { OpenSession, Walk } from '@turntail/core/internal';
import { type Draft, isEntry, type Position, type Step } from '@turntail/core/provider';
import type { ResetReason } from '../protocol/update.ts';
import type { DeliveredEntries, Tail } from './delivered-entries.ts';
import { digestEntry } from './digests.ts';

/**
 * Collects one view's tail from the steps of a walk. What follows a position depends only on the records below it, so
 * it is enough to read backwards to a position that has been passed before.
 */
export class TailReader {
  readonly tail: Tail = { entries: [], ids: new Set(), positions: [] };
  readonly #delivered: DeliveredEntries;
  readonly #open: OpenSession;
  readonly #bounds: Bounds;
  readonly #changed = { entries: 0, bytes: 0 };
  #bytes = 0;
  #hasMetDelivered = false;
  #hasMetOldest = false;

  constructor(delivered: DeliveredEntries, open: OpenSession, bounds: Bounds) {
    this.#delivered = delivered;
    this.#open = open;
    this.#bounds = bounds;
  }

  /** Takes a walk's next step, and says whether it needs more. */
  take(step: Step, walk: Walk): boolean {
    const { tail } = this;
    if (this.#hasMetOldest) {
      tail.olderBookmark = walk.bookmark();
      if (!isEntry(step)) tail.positions.push({ position: step, newer: tail.entries.length });
      return false;
    }
    tail.resetReason = isEntry(step) ? this.#takeEntry(step) : this.#takePosition(step, walk);
    return !tail.resetReason && !tail.joinsAt;
  }

  /** Call this if the walk reaches the start of the session while more steps are needed. */
  end(): void {
    if (this.#delivered.oldestId !== undefined && !this.#hasMetOldest) this.tail.resetReason = 'branch';
  }

  #takePosition(position: Position, walk: Walk): ResetReason | undefined {
    const { tail } = this;
    const { pageEntries, scanBytes } = this.#bounds;
    tail.joinsAt = this.#delivered.markAt(position);
    if (tail.joinsAt) return undefined;
    if (position.at < this.#delivered.floor) return 'branch';
    if (!this.#hasMetDelivered && tail.ids.size > pageEntries && walk.bytes > scanBytes) return 'overflow';
    tail.positions.push({ position, newer: tail.entries.length });
    return undefined;
  }

  #takeEntry(draft: Draft): ResetReason | undefined {
    const { ids, entries } = this.tail;
    const { pageEntries, pageBytes } = this.#bounds;
    ids.add(draft.id);
    this.#hasMetDelivered ||= this.#delivered.digestOf(draft.id) !== undefined;
    this.#hasMetOldest = draft.id === this.#delivered.oldestId;
    const entry = this.#open.present(draft, this.#delivered.view);
    if (!entry) return undefined;

    const json = JSON.stringify(entry);
    const digested = digestEntry(entry, json);
    const size = Buffer.byteLength(json);
    const isChanged = this.#delivered.digestOf(digested.id) !== digested.digest;
    if (isChanged) {
      this.#changed.entries++;
      this.#changed.bytes += size;
      if (this.#changed.entries > pageEntries || this.#changed.bytes > pageBytes) return this.#whyTooManyChanges();
    }
    // If an entry appears in the middle, the unchanged ones after it are sent again. Up to a page of them is kept for that.
    this.#bytes += size;
    const isKept = isChanged || (this.#bytes <= pageBytes && entries.length < pageEntries);
    entries.push(isKept ? { ...digested, entry } : digested);
    return undefined;
  }

  /** A walk that has got below the newest mark without meeting a delivered entry is on another branch. */
  #whyTooManyChanges(): ResetReason {
    const isBelowMarks = (this.tail.positions.at(-1)?.position.at ?? Infinity) < this.#delivered.newestMarkAt;
    return isBelowMarks && !this.#hasMetDelivered ? 'branch' : 'overflow';
  }
}

/** Feeds the readers of all a session's views from one walk. */
export async function readTails(open: OpenSession, readers: readonly TailReader[], signal: AbortSignal): Promise<void> {
  if (readers.length === 0) return;
  const walk = open.walk({ signal });
  let unfinished = readers;
  for await (const step of walk) {
    unfinished = unfinished.filter((reader) => reader.take(step, walk));
    if (unfinished.length === 0) return;
  }
  for (const reader of unfinished) reader.end();
}
