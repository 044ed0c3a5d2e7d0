import type { Page, Session, View } from '@turntail/core';
import type { ResetReason, Update } from './client/update.ts';
import type { FeedLimits } from './limits.ts';
import { Window } from './window.ts';

/** A change without its revision, which differs from viewer to viewer. */
export type News = Omit<Extract<Update, { type: 'change' }>, 'type' | 'revision'>;

/** An update and its size, as serialized. */
export interface Parcel {
  update: Update;
  bytes: number;
}

/** What a viewer holds: a lane's rows from the index `from` on, as of its change number `count`. */
export interface Place {
  lane: Lane;
  count: number;
  from: number;
}

interface Batch {
  lane: Lane;
  count: number;
  news: News;
  removedAt: number[];
  bytes: number;
}

/** The bytes of a value as JSON. */
export const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** A place as text. It is all that a viewer needs to come back, so the feed remembers nothing of one that has left. */
export const revisionOf = ({ lane, count, from }: Place): string => `${lane.epoch}.${count}.${from}`;

/** One view of a session, from one reset to the next. */
export class Lane {
  readonly epoch = crypto.randomUUID();
  readonly window: Window;
  /** How many changes it has had. */
  count = 0;
  /** As its latest page said. */
  branch: Page['branch'] = 'verified';
  /** As its viewers were last told. */
  session: Session;
  /** Why it is over, once it is. */
  ended?: ResetReason;

  constructor(view: View, session: Session) {
    this.session = session;
    this.window = new Window(view);
  }

  /** The place that a revision of this lane names. Revisions are untrusted. */
  placeOf(revision: string): Place | undefined {
    const [, epoch, count, from] = /^([\w-]{36})\.(\d{1,15})\.(-?\d{1,15})$/.exec(revision) ?? [];
    return epoch === this.epoch ? { lane: this, count: Number(count), from: Number(from) } : undefined;
  }
}

/** A source's latest changes. Viewers are served from here, whether they are one behind or coming back. */
export class Replay {
  readonly #limits: FeedLimits;
  #batches: Batch[] = [];
  #bytes = 0;

  constructor(limits: FeedLimits) {
    this.#limits = limits;
  }

  /** Adds a lane's next change. */
  add(lane: Lane, news: News, removedAt: number[]): void {
    const bytes = bytesOf(news);
    this.#batches.push({ lane, count: ++lane.count, news, removedAt, bytes });
    this.#bytes += bytes;
  }

  /** Forgets the oldest changes until the rest are within the limits, and those of lanes that are over. */
  trim(): void {
    const { replayBatches, replayBytes } = this.#limits;
    let count = this.#batches.length;
    this.#batches = this.#batches.filter(({ lane, bytes }) => {
      if (!lane.ended && count <= replayBatches && this.#bytes <= replayBytes) return true;
      count--;
      this.#bytes -= bytes;
      return false;
    });
  }

  /** The changes since a place, and the place that they lead to. Undefined if any is missing. */
  since(place: Place): { parcels: Parcel[]; place: Place } | undefined {
    const { lane } = place;
    const parcels: Parcel[] = [];
    let { count, from } = place;
    for (const batch of this.#batches) {
      if (batch.lane !== lane || batch.count !== count + 1) continue;
      from -= batch.removedAt.filter((index) => index < from).length;
      const revision = revisionOf({ lane, count: ++count, from });
      parcels.push({ update: { type: 'change', revision, ...batch.news }, bytes: batch.bytes });
    }
    const isCurrent = count === lane.count && from >= lane.window.start && from <= lane.window.end;
    return isCurrent ? { parcels, place: { lane, count, from } } : undefined;
  }
}
