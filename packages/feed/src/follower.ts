import { isDeepStrictEqual } from 'node:util';
import type { Bounds, PlanItem, Session, View } from '@turntail/core';
import type { OpenSession } from '@turntail/core/internal';
import type { Change } from '@turntail/core/provider';
import type { ResetReason, SourceState } from './client/update.ts';
import { type Lane, type News, Replay } from './lane.ts';
import type { FeedLimits } from './limits.ts';
import { readTails, Tail } from './tail.ts';
import type { Delta } from './window.ts';

/** What is true of a session in every view. */
export interface Heading {
  session: Session;
  state: SourceState;
  plan?: PlanItem[];
}

const isEmpty = ({ remove, replace, append }: Delta): boolean => remove.length + replace.length + append.length === 0;

/** Turns one session's changes into each view's changes. It holds no file, and so outlives its viewers for `since`. */
export class Follower {
  readonly lanes = new Map<View, Lane>();
  readonly replay: Replay;
  heading?: Heading;
  readonly #bounds: Bounds;
  readonly #limits: FeedLimits;

  constructor(bounds: Bounds, limits: FeedLimits) {
    this.#bounds = bounds;
    this.#limits = limits;
    this.replay = new Replay(limits);
  }

  /** No entry that a viewer holds lies below this position. */
  get floor(): number {
    let floor = Infinity;
    for (const { window } of this.lanes.values()) floor = Math.min(floor, window.floor);
    return floor === Infinity ? -Infinity : floor;
  }

  /** How many more entries may be kept current. */
  get room(): number {
    return [...this.lanes.values()].reduce((room, { window }) => room - window.size, this.#limits.entries);
  }

  /** Ends a lane, so that its viewers are reset. */
  end(lane: Lane, reason: ResetReason): void {
    lane.ended = reason;
    this.lanes.delete(lane.window.view);
  }

  endAll(reason: ResetReason): void {
    for (const lane of this.lanes.values()) this.end(lane, reason);
  }

  /** Brings every lane up to date, after a change or with a session that has been opened afresh. */
  async advance(open: OpenSession, change: Change | 'opened' | undefined, signal: AbortSignal): Promise<void> {
    const state = open.state ?? 'recorded';
    if (!change && state === this.heading?.state) return;
    const heading = { state, session: await open.describe({ signal }), plan: await open.plan({ signal }) };
    signal.throwIfAborted();
    if (heading.session.id !== this.heading?.session.id) this.endAll('session');
    if (!isDeepStrictEqual(heading.plan, this.heading?.plan)) this.endAll('plan');

    const lanes = [...this.lanes.values()];
    for (const { window } of lanes) if (change) window.distrust(change === 'opened' ? { type: 'rewritten' } : change);
    const tails = lanes.map(({ window }) => new Tail(window, open, this.#bounds));
    await readTails(open, tails, signal);
    signal.throwIfAborted();

    const isRewritten = change !== 'opened' && change?.type === 'rewritten';
    for (const [index, lane] of lanes.entries()) {
      const delta = lane.window.splice(tails[index] as Tail);
      // A file that was only touched, moved or copied back needs no reset.
      if (typeof delta === 'string') this.end(lane, isRewritten ? 'rewritten' : delta);
      else if (isRewritten && (change.reset || !isEmpty(delta))) this.end(lane, 'rewritten');
      else this.#publish(lane, delta, heading);
    }
    this.heading = heading;
    if (this.room < 0) this.#endLargest();
  }

  #publish(lane: Lane, { removedAt, ...entries }: Delta, { session, state }: Heading): void {
    const news: News = entries;
    if (!isDeepStrictEqual(session, lane.session)) news.session = session;
    if (state !== this.heading?.state) news.state = state;
    // Files grow with records that nobody sees, so a new time alone is no news.
    const isSameSession = isDeepStrictEqual({ ...session, updatedAt: '' }, { ...lane.session, updatedAt: '' });
    if (isSameSession && !news.state && isEmpty({ ...entries, removedAt })) return;
    lane.session = session;
    this.replay.add(lane, news, removedAt);
  }

  #endLargest(): void {
    const [largest] = [...this.lanes.values()].sort((a, b) => b.window.size - a.window.size);
    if (largest) this.end(largest, 'overflow');
  }
}
