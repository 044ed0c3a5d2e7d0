import { isDeepStrictEqual } from 'node:util';
import {
  HistoryError,
  type OpenSession,
  type PlanItem,
  type Session,
  type SessionRef,
  type Source,
  type View,
} from '@turntail/core';
import type { ResetReason, SourceState, Update } from './client/update.ts';
import { Window } from './window.ts';

/** What to follow. */
export interface Subject {
  source: Source;
  ref: SessionRef;
  view: View;
  limit: number;
  /** The reason that the first reset gives. */
  reason: ResetReason;
}

interface Followed {
  open: OpenSession;
  window: Window;
  session: Session;
  state: SourceState;
  plan?: PlanItem[];
}

/** Turns one session's changes into updates. It has no clock, and its methods must not overlap. */
export class Follower {
  readonly #subject: Subject;
  readonly #signal: AbortSignal;
  readonly #epoch = crypto.randomUUID();
  #revision = 0;
  #ref: SessionRef;
  #followed?: Followed;
  #nextReason: ResetReason;
  #failure?: string;
  #attachment?: AbortController;
  readonly #wake: () => void;

  constructor(subject: Subject, signal: AbortSignal, wake: () => void) {
    this.#wake = wake;
    signal.addEventListener('abort', () => this.#attachment?.abort());
    this.#subject = subject;
    this.#ref = subject.ref;
    this.#nextReason = subject.reason;
    this.#signal = signal;
  }

  /** The files whose change is worth a check. */
  get paths(): readonly string[] {
    return this.#followed?.open.paths ?? [];
  }

  /** Makes the next update a reset. */
  forget(reason: ResetReason): void {
    this.#followed = undefined;
    this.#attachment?.abort();
    this.#nextReason = reason;
  }

  /** What has changed since the last update, if anything. */
  async check(): Promise<Update | undefined> {
    try {
      const outcome = this.#followed ? await this.#advance(this.#followed) : this.#nextReason;
      return typeof outcome === 'string' ? await this.#reset(outcome) : outcome;
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      return this.#fail(error);
    }
  }

  /** The page before the oldest entry delivered, unless there is none or the session has changed under it. */
  async older(): Promise<Update | undefined> {
    const { view, limit } = this.#subject;
    const from = this.#followed?.window.rest;
    if (!this.#followed || !from) return undefined;
    const { open, window } = this.#followed;
    if (window.isFull) {
      throw new HistoryError(
        'limit_reached',
        'This subscription holds all that it can. Read further with reader.page.',
      );
    }
    try {
      const slice = await open.slice({ view, limit, from, signal: this.#signal });
      window.prepend(slice);
      return { type: 'prepend', revision: this.#nextRevision(), page: slice.page };
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      this.forget('rewritten');
      return this.check();
    }
  }

  async #advance(followed: Followed): Promise<Update | ResetReason | undefined> {
    const { open, window } = followed;
    const signal = this.#signal;
    const change = await open.refresh({ floor: window.floor, signal });
    const state = open.state ?? 'recorded';
    if (!change && state === followed.state) return undefined;
    const delta = await window.advance(open, change ?? { type: 'appended' }, signal);
    if (typeof delta === 'string') return delta;
    if (!isDeepStrictEqual(await open.plan({ signal }), followed.plan)) return 'plan';

    const session = await open.describe({ signal });
    // Files grow with records that nobody sees, so a new time alone is no news.
    const isSameSession = isDeepStrictEqual({ ...session, updatedAt: '' }, { ...followed.session, updatedAt: '' });
    const isSame = isSameSession && delta.remove.length + delta.replace.length + delta.append.length === 0;
    if (isSame && state === followed.state) return undefined;
    const newState = state === followed.state ? {} : { state };
    followed.state = state;
    const news = isSameSession && session.updatedAt === followed.session.updatedAt ? {} : { session };
    followed.session = session;
    return { type: 'change', revision: this.#nextRevision(), ...delta, ...news, ...newState };
  }

  async #reset(reason: ResetReason): Promise<Update> {
    const { view, limit } = this.#subject;
    const signal = this.#signal;
    const open = this.#followed?.open ?? (await this.#open());
    const state = open.state ?? 'recorded';
    const session = await open.describe({ signal });
    const slice = await open.slice({ view, limit, signal });
    // A directory's session is chosen once.
    if (typeof this.#ref === 'object' && !('id' in this.#ref) && 'cwd' in this.#ref) this.#ref = open.id;
    this.#followed = {
      open,
      session,
      state,
      window: new Window(view, this.#subject.source.bounds, slice),
      plan: slice.page.plan,
    };
    this.#failure = undefined;
    return { type: 'reset', revision: this.#nextRevision(), reason, state, session, page: slice.page };
  }

  async #open(): Promise<OpenSession> {
    const signal = this.#signal;
    const open = await this.#subject.source.open(this.#ref, { signal });
    if (!open.attach) return open;
    signal.throwIfAborted();
    this.#attachment = new AbortController();
    await open.attach(this.#wake, this.#attachment.signal);
    await open.refresh({ signal });
    return open;
  }

  #fail({ code, message }: HistoryError): Update | undefined {
    const wasFollowing = this.#followed !== undefined;
    // A file that moves under a read is in place by the next check, so viewers keep what they have until then.
    if (code === 'busy' && wasFollowing) return void this.forget('rewritten');
    this.forget('recovered');
    if (this.#failure === code + message) return undefined;
    this.#failure = code + message;
    return { type: 'unavailable', code, message };
  }

  #nextRevision(): string {
    return `${this.#epoch}.${++this.#revision}`;
  }
}
