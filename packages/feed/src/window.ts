// What a viewer holds of a session, and how that differs from the store now.
import { hash } from 'node:crypto';
import {
  type Bookmark,
  type Bounds,
  type Change,
  type Entry,
  isEntry,
  type OpenSession,
  type Position,
  type Slice,
  type View,
} from '@turntail/core';
import type { ResetReason } from './client/update.ts';

const MOST_ROWS = 20_000;
const MOST_MARKS = 4096;

/** An entry that has been delivered. Its digest stands in for it. */
interface Row {
  id: string;
  digest: string;
  /** Whether it can vanish with no undo: a streamed reply, or a notice whose record the agent overwrites. */
  fleeting: boolean;
}

/** A position that a walk has passed, and how many rows lie beyond it. */
interface Mark {
  key: string;
  at: number;
  older: number;
}

/** What turns the entries that a viewer holds into those of the store. */
export interface Delta {
  remove: string[];
  replace: Entry[];
  append: Entry[];
}

/** The newest part of the branch as it is now, down to where it joins what is held. */
interface Tail {
  /** Newest first, each with the entry itself only if the viewer may need it. */
  rows: (Row & { entry?: Entry })[];
  /** Every entry passed, shown or not. */
  ids: Set<string>;
  marks: Slice['marks'];
  /** The known position at which it ends. Without one, it covers all that is held. */
  joint?: Mark;
}

const rowOf = (entry: Entry, json = JSON.stringify(entry)): Row => ({
  id: entry.id,
  digest: hash('sha1', json, 'base64'),
  fleeting: 'provisional' in entry || entry.role === 'notice',
});

const keyOf = ({ at, state }: Position): string => `${at} ${JSON.stringify(state)}`;

const marksOf = (marks: Slice['marks'], rows: number): Mark[] =>
  marks.map(({ position, newer }) => ({ key: keyOf(position), at: position.at, older: rows - newer })).reverse();

/**
 * The entries from the newest down to the oldest that was delivered. Whatever follows a position depends only on the
 * records below it, so after a change it is enough to read backwards to a position that has been passed before.
 */
export class Window {
  /** Where the page before these entries starts, or undefined at the start of the session. */
  rest?: Bookmark;
  readonly #view: View;
  readonly #bounds: Bounds;
  /** Oldest first, like the marks. */
  #rows: Row[] = [];
  #marks: Mark[] = [];
  readonly #digests = new Map<string, string>();
  /** The oldest entry covered, shown or not, and a position below it, if one has been passed. */
  #oldest?: string;
  #floor = -Infinity;

  constructor(view: View, bounds: Bounds, newest: Slice) {
    this.#view = view;
    this.#bounds = bounds;
    this.prepend(newest);
  }

  /** No entry that is held lies below this position. */
  get floor(): number {
    return this.#floor;
  }

  /** Whether it is too large to take another page. */
  get isFull(): boolean {
    return this.#rows.length + this.#bounds.pageEntries > MOST_ROWS;
  }

  /** Takes in the page before what is held. */
  prepend({ page, rest, oldest, marks }: Slice): void {
    const rows = page.entries.map((entry) => rowOf(entry));
    for (const { id, digest } of rows) this.#digests.set(id, digest);
    for (const mark of this.#marks) mark.older += rows.length;
    this.#rows = rows.concat(this.#rows);
    this.#marks = marksOf(marks, rows.length).concat(this.#marks).slice(-MOST_MARKS);
    this.rest = rest;
    this.#oldest = oldest ?? this.#oldest;
    this.#floor = rest?.position && !rest.skip ? rest.position.at : -Infinity;
  }

  /** Catches up with a change, and gives the difference, or the reason why only a reset will do. */
  async advance(session: OpenSession, change: Change, signal: AbortSignal): Promise<Delta | ResetReason> {
    const isRewritten = change.type === 'rewritten';
    if (isRewritten) [this.#marks, this.#floor] = [[], -Infinity];
    if (change.type === 'edited') this.#marks = this.#marks.filter(({ at }) => at <= change.at);

    const tail = await this.#readTail(session, signal);
    const delta = typeof tail === 'string' ? tail : this.#replaceTail(tail);
    // A file that was only touched, moved or copied back needs no reset.
    const isSame = typeof delta !== 'string' && delta.remove.length + delta.replace.length + delta.append.length === 0;
    return isRewritten && !isSame ? 'rewritten' : delta;
  }

  async #readTail(session: OpenSession, signal: AbortSignal): Promise<Tail | ResetReason> {
    const { pageEntries, pageBytes, scanBytes } = this.#bounds;
    const tail: Tail = { rows: [], ids: new Set(), marks: [] };
    const walk = session.walk({ signal });
    const news = { entries: 0, bytes: 0 };
    let bytes = 0;
    let reachedHeld = false;

    for await (const step of walk) {
      if (!isEntry(step)) {
        tail.joint = this.#markAt(step);
        if (tail.joint) return tail;
        if (step.at < this.#floor) return 'branch';
        if (!reachedHeld && tail.ids.size > pageEntries && walk.bytes > scanBytes) return 'overflow';
        tail.marks.push({ position: step, newer: tail.rows.length });
        continue;
      }
      tail.ids.add(step.id);
      reachedHeld ||= this.#digests.has(step.id);
      const entry = session.present(step, this.#view);
      if (entry) {
        const json = JSON.stringify(entry);
        const [row, size] = [rowOf(entry, json), Buffer.byteLength(json)];
        const isNews = this.#digests.get(row.id) !== row.digest;
        if (isNews) [news.entries, news.bytes] = [news.entries + 1, news.bytes + size];
        if (news.entries > pageEntries || news.bytes > pageBytes) return this.#whyLost(tail, reachedHeld);
        // Unchanged entries are sent again only after one that appears in the middle, and only while they fit.
        bytes += size;
        tail.rows.push(isNews || (bytes <= pageBytes && tail.rows.length < pageEntries) ? { ...row, entry } : row);
      }
      if (this.rest && step.id === this.#oldest) return tail;
    }
    return this.rest ? 'branch' : tail;
  }

  #markAt(position: Position): Mark | undefined {
    const key = keyOf(position);
    for (let index = this.#marks.length - 1; index >= 0; index--) {
      const mark = this.#marks[index];
      if (!mark || mark.at < position.at) break;
      if (mark.key === key) return mark;
    }
    return undefined;
  }

  /** A walk that is already below the newest known position, and has met nothing held, has followed an undo. */
  #whyLost(tail: Tail, reachedHeld: boolean): ResetReason {
    const isBelow = (tail.marks.at(-1)?.position.at ?? Infinity) < (this.#marks.at(-1)?.at ?? -Infinity);
    return isBelow && !reachedHeld ? 'branch' : 'overflow';
  }

  #replaceTail({ rows, ids, marks, joint }: Tail): Delta | ResetReason {
    const kept = joint?.older ?? 0;
    const [before, after] = [this.#rows.slice(kept), rows.toReversed()];
    if (before.some(({ id, fleeting }) => !fleeting && !ids.has(id))) return 'branch';
    if (kept + after.length > MOST_ROWS) return 'overflow';

    // An entry can leave a view without leaving the branch, as when a reply gains a call.
    const shown = new Set(after.map(({ id }) => id));
    const staying = before.filter(({ id }) => shown.has(id));
    const moved = after.findIndex(({ id }, index) => id !== staying[index]?.id);
    const inPlace = after.slice(0, moved < 0 ? after.length : moved);
    const appended = after.slice(inPlace.length);
    const settled = new Set(inPlace.map(({ id }) => id));
    const delta = {
      remove: before.map(({ id }) => id).filter((id) => !settled.has(id)),
      replace: inPlace.flatMap(({ id, digest, entry }) => (entry && digest !== this.#digests.get(id) ? [entry] : [])),
      append: appended.flatMap(({ entry }) => entry ?? []),
    };
    if (delta.append.length < appended.length) return 'overflow';

    for (const { id } of before) this.#digests.delete(id);
    for (const { id, digest } of after) this.#digests.set(id, digest);
    // A damaged store can repeat an id, which a change cannot express.
    if (this.#digests.size !== kept + after.length) return 'branch';
    this.#rows.splice(kept, Infinity, ...after.map(({ id, digest, fleeting }) => ({ id, digest, fleeting })));
    this.#marks = this.#marks
      .slice(0, joint ? this.#marks.lastIndexOf(joint) + 1 : 0)
      .concat(marksOf(marks, this.#rows.length))
      .slice(-MOST_MARKS);
    return delta;
  }
}
