import type { Bounds, Entry } from '@turntail/core';
import type { Bookmark, OpenSession, Slice, Walk } from '@turntail/core/internal';
import { type Draft, isEntry, type Position, type Step } from '@turntail/core/provider';
import type { ResetReason } from './client/update.ts';
import { type Mark, type Row, rowOf } from './rows.ts';
import type { Window } from './window.ts';

/**
 * The newest part of the branch as it is now, down to where it joins a window. Whatever follows a position depends
 * only on the records below it, so it is enough to read backwards to a position that has been passed before.
 */
export class Tail {
  /** Newest first, each with the entry itself only if a viewer may need it. */
  readonly rows: (Row & { entry?: Entry })[] = [];
  /** Every entry passed, shown or not. */
  readonly ids = new Set<string>();
  readonly marks: Slice['marks'] = [];
  /** The known position at which it ends. Without one, it covers the whole window. */
  joint?: Mark;
  /** Without a joint: where the page before the window now starts, if there is one. */
  rest?: Bookmark;
  /** Why only a reset will do. */
  lost?: ResetReason;
  readonly window: Window;
  readonly #open: OpenSession;
  readonly #bounds: Bounds;
  readonly #news = { entries: 0, bytes: 0 };
  #bytes = 0;
  #reachedHeld = false;
  #reachedOldest = false;

  constructor(window: Window, open: OpenSession, bounds: Bounds) {
    this.window = window;
    this.#open = open;
    this.#bounds = bounds;
  }

  /** Takes a walk's next step, and says whether it needs more. */
  take(step: Step, walk: Walk): boolean {
    if (this.#reachedOldest) {
      this.rest = walk.bookmark();
      if (!isEntry(step)) this.marks.push({ position: step, newer: this.rows.length });
      return false;
    }
    this.lost = isEntry(step) ? this.#takeEntry(step) : this.#takePosition(step, walk);
    return !this.lost && !this.joint;
  }

  /** The walk has come to the start of the session. */
  end(): void {
    if (this.window.oldest !== undefined && !this.#reachedOldest) this.lost = 'branch';
  }

  #takePosition(position: Position, walk: Walk): ResetReason | undefined {
    const { pageEntries, scanBytes } = this.#bounds;
    this.joint = this.window.markAt(position);
    if (this.joint) return undefined;
    if (position.at < this.window.floor) return 'branch';
    if (!this.#reachedHeld && this.ids.size > pageEntries && walk.bytes > scanBytes) return 'overflow';
    this.marks.push({ position, newer: this.rows.length });
    return undefined;
  }

  #takeEntry(draft: Draft): ResetReason | undefined {
    const { pageEntries, pageBytes } = this.#bounds;
    this.ids.add(draft.id);
    this.#reachedHeld ||= this.window.digestOf(draft.id) !== undefined;
    this.#reachedOldest = draft.id === this.window.oldest;
    const entry = this.#open.present(draft, this.window.view);
    if (!entry) return undefined;

    const json = JSON.stringify(entry);
    const [row, size] = [rowOf(entry, json), Buffer.byteLength(json)];
    const isNews = this.window.digestOf(row.id) !== row.digest;
    if (isNews) {
      this.#news.entries++;
      this.#news.bytes += size;
      if (this.#news.entries > pageEntries || this.#news.bytes > pageBytes) return this.#whyLost();
    }
    // Unchanged entries are sent again only after one that appears in the middle, and only while they fit.
    this.#bytes += size;
    this.rows.push(isNews || (this.#bytes <= pageBytes && this.rows.length < pageEntries) ? { ...row, entry } : row);
    return undefined;
  }

  /** A walk that is already below the newest known position, and has met nothing held, has followed an undo. */
  #whyLost(): ResetReason {
    const isBelow = (this.marks.at(-1)?.position.at ?? Infinity) < this.window.ceiling;
    return isBelow && !this.#reachedHeld ? 'branch' : 'overflow';
  }
}

/** Fills the tails of all a session's views from one walk. */
export async function readTails(open: OpenSession, tails: readonly Tail[], signal: AbortSignal): Promise<void> {
  if (tails.length === 0) return;
  const walk = open.walk({ signal });
  let unfinished = tails;
  for await (const step of walk) {
    unfinished = unfinished.filter((tail) => tail.take(step, walk));
    if (unfinished.length === 0) return;
  }
  for (const tail of unfinished) tail.end();
}
