import { HistoryError, type Page, type View } from '@turntail/core';
import type { OpenSession, Slice } from '@turntail/core/internal';
import { isEntry } from '@turntail/core/provider';
import type { ResetReason, Update } from './client/update.ts';
import type { Follower, Heading } from './follower.ts';
import { bytesOf, Lane, type Parcel, type Place, revisionOf } from './lane.ts';
import { limitReached } from './limits.ts';
import type { Viewer } from './viewer.ts';

/** How many entries are passed in search of a position below a page. */
const FLOOR_REACH = 200;

/** What a viewer is to be given, and what it then holds. */
export interface Delivery {
  parcels: Parcel[];
  place: Place;
  /** Whether there is a page before what it holds, where this delivery tells. */
  hasMore?: boolean;
  /** The answer to its oldest call of `older`. */
  older?: 'done' | HistoryError;
}

/** Works out, for one state of a session, what each viewer lacks. Viewers that want the same page share its read. */
export class Pages {
  readonly #follower: Follower;
  readonly #open: OpenSession;
  readonly #signal: AbortSignal;
  readonly #slices = new Map<string, Slice>();

  constructor(follower: Follower, open: OpenSession, signal: AbortSignal) {
    this.#follower = follower;
    this.#open = open;
    this.#signal = signal;
  }

  /** The changes that a viewer has missed, or else a reset; then an older page, if it has asked for one. */
  async deliveryFor(viewer: Viewer): Promise<Delivery> {
    const { view, limit, wantsOlder } = viewer;
    const { lanes, replay } = this.#follower;
    const held = viewer.placeIn(lanes.get(view));
    const missed = typeof held === 'string' ? undefined : replay.since(held);
    const delivery: Delivery = missed ?? (await this.#reset(view, limit, typeof held === 'string' ? held : 'gap'));
    if (!wantsOlder) return delivery;
    if (!(delivery.hasMore ?? viewer.hasMore)) return { ...delivery, older: 'done' };

    const { place } = delivery;
    const room = this.#follower.room + place.from - place.lane.window.start;
    if (room <= 0) {
      const what = 'This session has all the entries that a feed keeps current';
      return { ...delivery, older: limitReached(what, 'entries', 'Read further with reader.page') };
    }
    const older = await this.#prepend(place, Math.min(limit, room));
    return { ...older, parcels: [...delivery.parcels, ...older.parcels], older: 'done' };
  }

  async #reset(view: View, limit: number, reason: ResetReason): Promise<Delivery> {
    const { lanes } = this.#follower;
    const { session, state } = this.#follower.heading as Heading;
    const lane = lanes.get(view) ?? new Lane(view, session);
    const { page, provisional, place } = await this.#read(lane, lane.window.end, limit, undefined);
    lanes.set(view, lane);
    const reset = { type: 'reset', revision: revisionOf(place), reason, state, session, page } as const;
    if (!provisional) return deliveryOf([reset], page, place);
    const change: Update = { type: 'change', revision: reset.revision, remove: [], replace: [], append: [provisional] };
    // A viewer that has only the first of the two holds no place in the lane, and cannot resume.
    return deliveryOf([{ ...reset, revision: lane.epoch }, change], page, place);
  }

  async #prepend(held: Place, limit: number): Promise<Delivery> {
    const { lane, from } = held;
    const isAtStart = from === lane.window.start && lane.window.oldest === undefined;
    const { page, place } = isAtStart
      ? { page: emptyPage(lane), place: held }
      : await this.#read(lane, from, limit, lane.window.restAt(from));
    return deliveryOf([{ type: 'prepend', revision: revisionOf(place), page }], page, place);
  }

  /** Reads the page that ends at an index, and takes it into the lane. */
  async #read(lane: Lane, end: number, limit: number, from: Slice['rest']): Promise<Slice & { place: Place }> {
    const key = `${lane.epoch} ${end - lane.window.end} ${limit} ${from !== undefined}`;
    let slice = this.#slices.get(key);
    if (!slice) {
      slice = await this.#open.slice({ view: lane.window.view, limit, from, signal: this.#signal });
      const floor = await this.#floorOf(slice);
      this.#signal.throwIfAborted();
      if (!lane.window.join(slice, end, floor)) {
        throw new HistoryError('busy', 'The session changed while a page of it was being read. Try again.');
      }
      this.#slices.set(key, slice);
      lane.branch = slice.page.branch;
    }
    const size = slice.page.entries.length + (slice.provisional ? 1 : 0);
    return { ...slice, place: { lane, count: lane.count, from: end - size } };
  }

  /** A position below all of a page's entries. It spares a database from checking older rows for edits. */
  async #floorOf({ rest }: Slice): Promise<number> {
    if (!rest) return -Infinity;
    if (rest.position && !rest.skip) return rest.position.at;
    let passed = 0;
    for await (const step of this.#open.walk({ from: rest, signal: this.#signal })) {
      if (!isEntry(step)) return step.at;
      if (++passed === FLOOR_REACH) break;
    }
    return -Infinity;
  }
}

function deliveryOf(updates: Update[], { hasMore }: Page, place: Place): Delivery {
  return { parcels: updates.map((update) => ({ update, bytes: bytesOf(update) })), place, hasMore };
}

function emptyPage({ branch }: Lane): Page {
  return { entries: [], hasMore: false, cursor: null, total: null, branch, diagnostics: [] };
}
