import { isDeepStrictEqual } from 'node:util';
import type { Session, SessionPage } from '@turntail/core';
import { passesTest, type SessionTest } from '@turntail/core/internal';
import { Queue } from '../deliver/queue.ts';
import { type FeedLimits, limitReached } from '../limits.ts';
import { bySessionOrder, type SessionEvent, type SessionsUpdate, sessionKey } from '../protocol/sessions-update.ts';
import type { Announced } from './card-tracker.ts';
import { Front, newestFront } from './front.ts';
import type { ListSource, SourcePart, SourceUser } from './list-source.ts';
import type { Row } from './rows.ts';

type Listed = Omit<SessionPage, 'cursor'>;
type Chosen = { part: SourcePart; row: Row };

/** What one list takes from its source. */
export interface ListRequest {
  limit: number;
  test: SessionTest;
  filter?(session: Session): boolean | Promise<boolean>;
}

/** One consumer's list: the newest of a source's sessions that pass its filters, and the events of all that do. */
export class LiveList implements SourceUser {
  limit: number;
  readonly crash: (error: unknown) => void;
  readonly #source: ListSource;
  readonly #request: ListRequest;
  readonly #limits: FeedLimits;
  readonly #updates = new Queue<SessionsUpdate>();
  readonly #matches = new WeakMap<Session, boolean>();
  /** What the filter has refused. A list may pass over thousands of those at every change, so it asks only every `retryMs`. */
  #refusals?: { sessions: Set<Session>; expiresAt: number };
  /** When the list is next to be worked out again. */
  #dueAt = Infinity;
  #delivered?: Listed;
  #announced: Announced[] = [];
  #awaitingOlder: (() => void)[] = [];
  #state: 'joining' | 'idle' | 'busy' | 'closed' = 'joining';

  /** `crash` is called when a reader or the filter throws anything but a `HistoryError`. */
  constructor(source: ListSource, request: ListRequest, limits: FeedLimits, crash: (error: unknown) => void) {
    this.limit = request.limit;
    this.crash = crash;
    this.#source = source;
    this.#request = request;
    this.#limits = limits;
    source.join(this).then(() => {
      if (this.#state === 'joining') this.#state = 'idle';
      this.onChecked(true);
    }, crash);
  }

  get isWaiting(): boolean {
    return this.#updates.length === 0;
  }

  next(): Promise<IteratorResult<SessionsUpdate, undefined>> {
    return this.#updates.next();
  }

  /** Lengthens the list by its first limit. */
  async older(): Promise<void> {
    if (this.#state === 'closed' || this.#delivered?.hasMore === false) return;
    this.limit += this.#request.limit;
    const queued = new Promise<void>((resolve) => this.#awaitingOlder.push(resolve));
    this.onChecked(true);
    await queued;
  }

  /** With an error, iteration rejects with it. */
  close(error?: unknown): void {
    this.#state = 'closed';
    this.#updates.end(error);
    this.#source.leave(this);
    for (const resolve of this.#awaitingOlder.splice(0)) resolve();
  }

  onAnnounced(event: Announced): void {
    // What happened before the first update is in that update, as history.
    if (!this.#delivered || !passesTest(this.#request.test, event.session, event.agentName)) return;
    this.#dueAt = 0;
    if (this.#announced.push(event) <= this.#limits.entries) return;
    this.crash(limitReached(`This list has ${this.#limits.entries} events waiting`, 'entries', 'Take its updates'));
  }

  onChecked(hasChanged: boolean): void {
    if (hasChanged) this.#dueAt = 0;
    // Changes are summed up until the consumer has taken its last update, so a slow consumer costs no memory.
    const isWanted = this.isWaiting || this.#awaitingOlder.length > 0;
    if (this.#state === 'idle' && isWanted && performance.now() >= this.#dueAt) this.#publish().catch(this.crash);
  }

  async #publish(): Promise<void> {
    this.#state = 'busy';
    const now = performance.now();
    if (!this.#refusals?.sessions.size || now >= this.#refusals.expiresAt) {
      this.#refusals = { sessions: new Set(), expiresAt: now + this.#limits.retryMs };
      this.#dueAt = Infinity;
    } else this.#dueAt = this.#refusals.expiresAt;
    const { limit } = this;
    const answered = this.#awaitingOlder.length;
    const events = await this.#takeEvents();
    const chosen = await this.#choose(limit + 1);
    const shown = chosen.slice(0, limit);
    await this.#source.show(shown);
    if (this.#state !== 'busy') return;

    const listed = {
      sessions: shown.map(({ row }) => row.carded ?? row.session).sort(bySessionOrder),
      hasMore: chosen.length > limit,
      problems: this.#source.parts.flatMap(({ list, cards }) => [...list.problems, ...(cards?.problems ?? [])]),
    };
    const update = this.#delivered
      ? changeBetween(this.#delivered, listed, events)
      : { type: 'reset' as const, ...listed };
    this.#delivered = listed;
    if (update) this.#updates.push(update);
    for (const resolve of this.#awaitingOlder.splice(0, answered)) resolve();
    this.#state = 'idle';
    this.onChecked(false);
  }

  async #takeEvents(): Promise<SessionEvent[]> {
    const { filter } = this.#request;
    const events: SessionEvent[] = [];
    for (const { kind, session } of this.#announced.splice(0)) {
      if (!filter || (await filter(session))) events.push({ provider: session.provider, id: session.id, kind });
    }
    return events;
  }

  /** The newest sessions that pass, over all the readers. A reader is read further only if its next session could be one. */
  async #choose(count: number): Promise<Chosen[]> {
    const { test, filter } = this.#request;
    const fronts = this.#source.parts
      .filter(({ list }) => list.rows.length > 0 || list.hasMore)
      .map((part) => new Front(part, (session) => this.#mayShow(session, part)));
    const chosen = new Map<string, Chosen>();
    while (chosen.size < count && this.#state === 'busy') {
      const front = newestFront(fronts);
      if (!front) break;
      const { part, row, session } = front;
      if (session && test.updatedAfter !== undefined && Date.parse(session.updatedAt) <= test.updatedAfter) break;
      if (!row) {
        await this.#source.extend(part);
        return this.#choose(count);
      }
      front.advance();
      // If two readers of one provider list the same session, the more recently updated copy is kept.
      if (chosen.has(row.key)) continue;
      if (filter && !(await filter(row.session))) this.#refusals?.sessions.add(row.session);
      else chosen.set(row.key, { part, row });
    }
    for (const { part, depth } of fronts) part.list.keep(depth);
    return [...chosen.values()];
  }

  #mayShow(session: Session, { list }: SourcePart): boolean {
    const { words } = this.#request.test;
    if (words && !this.#matches.has(session)) {
      this.#matches.set(session, passesTest({ words }, session, list.reader.source.name));
    }
    return this.#matches.get(session) !== false && !this.#refusals?.sessions.has(session);
  }
}

function changeBetween(before: Listed, after: Listed, events: SessionEvent[]): SessionsUpdate | undefined {
  if (events.length === 0 && isDeepStrictEqual(before, after)) return undefined;
  // Most sessions are the very objects that were delivered, and need no key.
  const [held, kept] = [new Set(before.sessions), new Set(after.sessions)];
  const old = new Map(
    before.sessions.filter((session) => !kept.has(session)).map((session) => [sessionKey(session), session]),
  );
  const added: Session[] = [];
  const updated: Session[] = [];
  for (const session of after.sessions.filter((each) => !held.has(each))) {
    const previous = old.get(sessionKey(session));
    old.delete(sessionKey(session));
    if (!previous) added.push(session);
    else if (!isDeepStrictEqual(previous, session)) updated.push(session);
  }
  const removed = Array.from(old.values(), ({ provider, id }) => ({ provider, id }));
  const { hasMore, problems } = after;
  return { type: 'change', added, updated, removed, hasMore, problems, ...(events.length > 0 && { events }) };
}
