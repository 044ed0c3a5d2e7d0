import type { Entry, View } from '@turntail/core';
import type { Bookmark, Slice } from '@turntail/core/internal';
import { type Change, digest, type Position } from '@turntail/core/provider';
import type { ResetReason } from './client/update.ts';
import { keyOf, type Mark, marksOf, type Row, rowOf } from './rows.ts';
import type { Tail } from './tail.ts';

const MOST_MARKS = 4096;

/** What turns the entries of a window into those of the store. */
export interface Delta {
  remove: string[];
  replace: Entry[];
  append: Entry[];
  /** The indexes that the removed rows had. */
  removedAt: number[];
}

/**
 * One view's entries, from the newest down to the oldest that any viewer was given. Each viewer holds those from
 * some index on. Older pages count down from 0, so taking one in moves no index.
 */
export class Window {
  readonly view: View;
  /** The index of the oldest row. */
  start = 0;
  /** The oldest entry covered, shown or not. Undefined if the window reaches the start of the session. */
  oldest?: string;
  /** No entry that is covered lies below this position. */
  floor = -Infinity;
  /** Oldest first, like the marks. */
  #rows: Row[] = [];
  #marks: Mark[] = [];
  readonly #digests = new Map<string, string>();
  /** Where the page before an index starts, for those at which a page has ended. */
  readonly #rests = new Map<number, Bookmark>();

  constructor(view: View) {
    this.view = view;
  }

  get size(): number {
    return this.#rows.length;
  }

  /** The index after the newest row. */
  get end(): number {
    return this.start + this.size;
  }

  /** The newest position that is known. */
  get ceiling(): number {
    return this.#marks.at(-1)?.at ?? -Infinity;
  }

  digestOf(id: string): string | undefined {
    return this.#digests.get(id);
  }

  /** The mark of a position that has been passed before. */
  markAt(position: Position): Mark | undefined {
    const key = keyOf(position);
    const mark = this.#marks.findLast((each) => each.key === key || each.at < position.at);
    return mark?.key === key ? mark : undefined;
  }

  /** Where the page before an index starts. Undefined is the end of the session. */
  restAt(index: number): Bookmark | undefined {
    const row = this.#rows[index - this.start];
    return this.#rests.get(index) ?? (row && { head: digest(row.id), after: digest(row.id), skip: true });
  }

  /**
   * Takes in a page that was read backwards from the index `end`, with a position below it. It is refused if it
   * contradicts the rows, which means that the store has changed since they were compared.
   */
  join({ page, provisional, rest, oldest, marks }: Slice, end: number, floor: number): boolean {
    const rows = page.entries.concat(provisional ?? []).map((entry) => rowOf(entry));
    const first = end - rows.length;
    const added = rows.slice(0, Math.max(0, this.start - first));
    const isKnown = ({ digest }: Row, offset: number) => digest === this.#rows[first + offset - this.start]?.digest;
    if (!rows.every((row, offset) => offset < added.length || isKnown(row, offset))) return false;
    if (!rest && first > this.start) return false;

    const isDeeper = added.length > 0 || end === this.start || !rest;
    if (rest && (isDeeper || first > this.start)) this.#rests.set(first, rest);
    if (!isDeeper) return true;
    for (const { id, digest } of added) this.#digests.set(id, digest);
    this.#rows = added.concat(this.#rows);
    this.start = first;
    const lowest = this.#marks[0]?.at ?? Infinity;
    this.#marks = [...marksOf(marks, end).filter(({ at }) => at < lowest), ...this.#marks].slice(-MOST_MARKS);
    this.oldest = rest && (oldest ?? this.oldest);
    this.floor = floor;
    return true;
  }

  /** Forgets the positions that a change may have made wrong. */
  distrust(change: Change): void {
    if (change.type === 'edited') this.#marks = this.#marks.filter(({ at }) => at <= change.at);
    if (change.type === 'rewritten') [this.#marks, this.floor] = [[], -Infinity];
  }

  /** Takes in a tail and gives the difference, or the reason for a reset, after which the window is of no use. */
  splice({ rows, ids, marks, joint, rest, lost }: Tail): Delta | ResetReason {
    if (lost) return lost;
    const cut = joint?.index ?? this.start;
    const [before, after] = [this.#rows.slice(cut - this.start), rows.toReversed()];
    if (before.some(({ id, isTransient }) => !isTransient && !ids.has(id))) return 'branch';
    const delta = this.#compare(before, after, cut);
    if (!delta) return 'overflow';

    for (const { id } of before) this.#digests.delete(id);
    for (const { id, digest } of after) this.#digests.set(id, digest);
    this.#rows.length = cut - this.start;
    for (const { id, digest, isTransient } of after) this.#rows.push({ id, digest, isTransient });
    // A damaged store can repeat an id, which a change cannot express.
    if (this.#digests.size !== this.size) return 'branch';

    const below = joint ? this.#marks.slice(0, this.#marks.lastIndexOf(joint) + 1) : [];
    this.#marks = below.concat(marksOf(marks, this.end)).slice(-MOST_MARKS);
    for (const index of this.#rests.keys()) {
      if (!joint || (index >= cut && index > this.start)) this.#rests.delete(index);
    }
    if (!joint) this.#restate(rest);
    return delta;
  }

  /** After a walk over the whole window, what lies before it is as that walk found it. */
  #restate(rest: Bookmark | undefined): void {
    if (rest) this.#rests.set(this.start, rest);
    else [this.oldest, this.floor] = [undefined, -Infinity];
    if (rest?.position && !rest.skip) this.floor = rest.position.at;
  }

  /** Undefined if it would need an entry that the tail has not kept. */
  #compare(before: Row[], after: Tail['rows'], cut: number): Delta | undefined {
    // An entry can leave a view without leaving the branch, as when a reply gains a call.
    const shown = new Set(after.map(({ id }) => id));
    const staying = before.filter(({ id }) => shown.has(id));
    const moved = after.findIndex(({ id }, index) => id !== staying[index]?.id);
    const inPlace = after.slice(0, moved < 0 ? after.length : moved);
    const append = after.slice(inPlace.length).flatMap(({ entry }) => entry ?? []);
    if (inPlace.length + append.length < after.length) return undefined;

    const settled = new Set(inPlace.map(({ id }) => id));
    return {
      remove: before.flatMap(({ id }) => (settled.has(id) ? [] : id)),
      replace: inPlace.flatMap(({ id, digest, entry }) => (entry && digest !== this.#digests.get(id) ? entry : [])),
      append,
      removedAt: before.flatMap(({ id }, offset) => (settled.has(id) ? [] : cut + offset)),
    };
  }
}
