import type { Entry, View } from '@turntail/core';
import type { Bookmark, Slice } from '@turntail/core/internal';
import { type Change, digest, type Position } from '@turntail/core/provider';
import type { ResetReason } from '../protocol/update.ts';
import { digestEntry, type EntryDigest, type Mark, marksOf, positionKey } from './digests.ts';

const MAX_MARKS = 4096;

/** What turns the delivered entries into those that the store has now. */
export interface Delta {
  remove: string[];
  replace: Entry[];
  append: Entry[];
  /** The indexes that the removed entries had. */
  removedAt: number[];
}

/** The newest part of the branch as it is now, down to where it joins the delivered entries. */
export interface Tail {
  /** Newest first. The entry itself is kept only where a subscriber may need it. */
  entries: (EntryDigest & { entry?: Entry })[];
  /** The id of every entry passed, including those that the view hides. */
  ids: Set<string>;
  positions: Slice['marks'];
  /** The mark at which the walk stopped. Without one, the tail reaches as far back as the delivered entries. */
  joinsAt?: Mark;
  /** Without `joinsAt`: where the next older page now starts, if there is one. */
  olderBookmark?: Bookmark;
  /** Set if no change can express the difference. */
  resetReason?: ResetReason;
}

/**
 * The digests of one view's entries, from the newest down to the oldest that any subscriber was given. A subscriber holds
 * those from some index on. Older pages get indexes below 0, so adding one moves no other entry.
 */
export class DeliveredEntries {
  readonly view: View;
  /** The index of the oldest entry. */
  start = 0;
  /** The oldest entry that has been read, even if the view hides it. Undefined once the start of the session is reached. */
  oldestId?: string;
  /** No entry that has been read lies below this position. */
  floor = -Infinity;
  /** Oldest first. */
  #entries: EntryDigest[] = [];
  /** Oldest first. */
  #marks: Mark[] = [];
  readonly #digestsById = new Map<string, string>();
  /** For each index at which a page has ended, where the next older page starts. */
  readonly #olderBookmarks = new Map<number, Bookmark>();

  constructor(view: View) {
    this.view = view;
  }

  get size(): number {
    return this.#entries.length;
  }

  /** The index after the newest entry. */
  get end(): number {
    return this.start + this.size;
  }

  /** The position of the newest mark. */
  get newestMarkAt(): number {
    return this.#marks.at(-1)?.at ?? -Infinity;
  }

  digestOf(id: string): string | undefined {
    return this.#digestsById.get(id);
  }

  /** The mark of a position, if a walk has passed it before. */
  markAt(position: Position): Mark | undefined {
    const key = positionKey(position);
    const mark = this.#marks.findLast((each) => each.key === key || each.at < position.at);
    return mark?.key === key ? mark : undefined;
  }

  /** Where to read the page before an index. Undefined means from the newest entry. */
  bookmarkBefore(index: number): Bookmark | undefined {
    const entry = this.#entries[index - this.start];
    return (
      this.#olderBookmarks.get(index) ?? (entry && { head: digest(entry.id), after: digest(entry.id), skip: true })
    );
  }

  /**
   * Adds a page that was read backwards from the index `end`. `floor` is a position below the page. It returns false if the
   * page contradicts the entries that are already here, which means that the store has changed since the last diff.
   */
  addPage({ page, provisional, rest: older, oldest, marks }: Slice, end: number, floor: number): boolean {
    const entries = page.entries.concat(provisional ?? []).map((entry) => digestEntry(entry));
    const first = end - entries.length;
    const added = entries.slice(0, Math.max(0, this.start - first));
    const isKnown = ({ digest }: EntryDigest, offset: number) =>
      digest === this.#entries[first + offset - this.start]?.digest;
    if (!entries.every((entry, offset) => offset < added.length || isKnown(entry, offset))) return false;
    if (!older && first > this.start) return false;

    const reachesFurtherBack = added.length > 0 || end === this.start || !older;
    if (older && (reachesFurtherBack || first > this.start)) this.#olderBookmarks.set(first, older);
    if (!reachesFurtherBack) return true;
    for (const { id, digest } of added) this.#digestsById.set(id, digest);
    this.#entries = added.concat(this.#entries);
    this.start = first;
    const lowest = this.#marks[0]?.at ?? Infinity;
    this.#marks = [...marksOf(marks, end).filter(({ at }) => at < lowest), ...this.#marks].slice(-MAX_MARKS);
    this.oldestId = older && (oldest ?? this.oldestId);
    this.floor = floor;
    return true;
  }

  /** Forgets the marks that a change may have made wrong. */
  invalidate(change: Change): void {
    if (change.type === 'edited') this.#marks = this.#marks.filter(({ at }) => at <= change.at);
    if (change.type !== 'rewritten') return;
    this.#marks = [];
    this.floor = -Infinity;
  }

  /** Replaces its newest entries with a tail, and returns the difference. After a reset reason, it must be discarded. */
  applyTail({ entries, ids, positions, joinsAt, olderBookmark, resetReason }: Tail): Delta | ResetReason {
    if (resetReason) return resetReason;
    const cut = joinsAt?.index ?? this.start;
    const before = this.#entries.slice(cut - this.start);
    const after = entries.toReversed();
    if (before.some(({ id, isTransient }) => !isTransient && !ids.has(id))) return 'branch';
    const delta = this.#compare(before, after, cut);
    if (!delta) return 'overflow';

    for (const { id } of before) this.#digestsById.delete(id);
    for (const { id, digest } of after) this.#digestsById.set(id, digest);
    this.#entries.length = cut - this.start;
    for (const { id, digest, isTransient } of after) this.#entries.push({ id, digest, isTransient });
    // A damaged store can repeat an id, which a change cannot express.
    if (this.#digestsById.size !== this.size) return 'branch';

    const keptMarks = joinsAt ? this.#marks.slice(0, this.#marks.lastIndexOf(joinsAt) + 1) : [];
    this.#marks = keptMarks.concat(marksOf(positions, this.end)).slice(-MAX_MARKS);
    for (const index of this.#olderBookmarks.keys()) {
      if (!joinsAt || (index >= cut && index > this.start)) this.#olderBookmarks.delete(index);
    }
    if (!joinsAt) this.#setLowerEnd(olderBookmark);
    return delta;
  }

  /** Records what a walk over all the delivered entries found below them. */
  #setLowerEnd(older: Bookmark | undefined): void {
    if (older) {
      this.#olderBookmarks.set(this.start, older);
      if (older.position && !older.skip) this.floor = older.position.at;
    } else {
      this.oldestId = undefined;
      this.floor = -Infinity;
    }
  }

  /** The difference between two runs that start at the index `cut`. Undefined if it needs an entry that the tail dropped. */
  #compare(before: EntryDigest[], after: Tail['entries'], cut: number): Delta | undefined {
    // An entry can leave a view without leaving the branch, as when a reply gains a call.
    const shown = new Set(after.map(({ id }) => id));
    const staying = before.filter(({ id }) => shown.has(id));
    const firstMoved = after.findIndex(({ id }, index) => id !== staying[index]?.id);
    const inPlace = after.slice(0, firstMoved < 0 ? after.length : firstMoved);
    const append = after.slice(inPlace.length).flatMap(({ entry }) => entry ?? []);
    if (inPlace.length + append.length < after.length) return undefined;

    const inPlaceIds = new Set(inPlace.map(({ id }) => id));
    return {
      remove: before.flatMap(({ id }) => (inPlaceIds.has(id) ? [] : id)),
      replace: inPlace.flatMap(({ id, digest, entry }) => (entry && digest !== this.digestOf(id) ? entry : [])),
      append,
      removedAt: before.flatMap(({ id }, offset) => (inPlaceIds.has(id) ? [] : cut + offset)),
    };
  }
}
