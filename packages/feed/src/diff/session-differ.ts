import { isDeepStrictEqual } from 'node:util';
import type { Bounds, PlanItem, Session, View } from '@turntail/core';
import type { OpenSession } from '@turntail/core/internal';
import type { Change } from '@turntail/core/provider';
import type { FeedLimits } from '../limits.ts';
import type { ResetReason, SourceState } from '../protocol/update.ts';
import type { Delta } from './delivered-entries.ts';
import { type ChangeBody, ReplayBuffer } from './replay-buffer.ts';
import { readTails, TailReader } from './tail-reader.ts';
import type { ViewLog } from './view-log.ts';

/** The facts about a session that are the same in every view. */
export interface SessionMeta {
  session: Session;
  state: SourceState;
  plan?: PlanItem[];
}

const isEmpty = ({ remove, replace, append }: Delta): boolean => remove.length + replace.length + append.length === 0;

/**
 * Works out how each view of a session has changed, and puts that in the replay buffer. It holds no file, so it can
 * outlive its subscribers and serve one that returns with `since`.
 */
export class SessionDiffer {
  readonly logs = new Map<View, ViewLog>();
  readonly replay: ReplayBuffer;
  meta?: SessionMeta;
  readonly #bounds: Bounds;
  readonly #limits: FeedLimits;

  constructor(bounds: Bounds, limits: FeedLimits) {
    this.#bounds = bounds;
    this.#limits = limits;
    this.replay = new ReplayBuffer(limits);
  }

  /** No entry that a subscriber holds lies below this position. */
  get floor(): number {
    let floor = Infinity;
    for (const { delivered } of this.logs.values()) floor = Math.min(floor, delivered.floor);
    return floor === Infinity ? -Infinity : floor;
  }

  /** How many more entries `limits.entries` allows. */
  get freeEntries(): number {
    return [...this.logs.values()].reduce((free, { delivered }) => free - delivered.size, this.#limits.entries);
  }

  /** Ends every log, so that all subscribers get a reset. */
  endLogs(reason: ResetReason): void {
    for (const log of this.logs.values()) this.#endLog(log, reason);
  }

  /** Brings every log up to date, after a change or after the session has been opened afresh. */
  async update(open: OpenSession, change: Change | 'opened' | undefined, signal: AbortSignal): Promise<void> {
    const state = open.state ?? 'recorded';
    if (!change && state === this.meta?.state) return;
    const meta = { state, session: await open.describe({ signal }), plan: await open.plan({ signal }) };
    signal.throwIfAborted();
    if (meta.session.id !== this.meta?.session.id) this.endLogs('session');
    if (!isDeepStrictEqual(meta.plan, this.meta?.plan)) this.endLogs('plan');

    const readers = new Map<ViewLog, TailReader>();
    for (const log of this.logs.values()) {
      if (change) log.delivered.invalidate(change === 'opened' ? { type: 'rewritten' } : change);
      readers.set(log, new TailReader(log.delivered, open, this.#bounds));
    }
    await readTails(open, [...readers.values()], signal);
    signal.throwIfAborted();

    const isRewritten = change !== 'opened' && change?.type === 'rewritten';
    for (const [log, { tail }] of readers) {
      const delta = log.delivered.applyTail(tail);
      if (typeof delta === 'string') this.#endLog(log, isRewritten ? 'rewritten' : delta);
      // A file that was only touched, moved or copied back has the same entries, and needs no reset.
      else if (isRewritten && (change.reset || !isEmpty(delta))) this.#endLog(log, 'rewritten');
      else this.#publish(log, delta, meta);
    }
    this.meta = meta;
    if (this.freeEntries < 0) this.#endLargestLog();
  }

  #publish(log: ViewLog, delta: Delta, { session, state }: SessionMeta): void {
    const { removedAt, ...entries } = delta;
    const body: ChangeBody = entries;
    if (!isDeepStrictEqual(session, log.session)) body.session = session;
    if (state !== this.meta?.state) body.state = state;
    // Agents also append records that are never shown, so a new `updatedAt` alone is not worth an update.
    const isSameSession = isDeepStrictEqual({ ...session, updatedAt: '' }, { ...log.session, updatedAt: '' });
    if (isSameSession && !body.state && isEmpty(delta)) return;
    log.session = session;
    this.replay.add(log, body, removedAt);
  }

  #endLog(log: ViewLog, reason: ResetReason): void {
    log.endReason = reason;
    this.logs.delete(log.delivered.view);
  }

  #endLargestLog(): void {
    const [largest] = [...this.logs.values()].sort((a, b) => b.delivered.size - a.delivered.size);
    if (largest) this.#endLog(largest, 'overflow');
  }
}
