import { isDeepStrictEqual } from 'node:util';
import { HistoryError, type Session, type SessionPage } from '@turntail/core';
import { type Cards, cardOf, cardsOf, createScan, type Look, problemsOf, withCard } from '@turntail/core/internal';
import type { AgentProcess, Register } from '@turntail/core/provider';
import { PathMonitor } from '../detect/path-monitor.ts';
import type { SessionEvent } from '../protocol/sessions-update.ts';
import { Announcements, endingOf, type Moment, momentOf } from './announcements.ts';
import type { ListContext } from './list-page.ts';
import type { ReaderList } from './reader-list.ts';
import type { Row, RowChange } from './rows.ts';

/** How often the register is asked while a process is alive, since no file changes when one is killed. */
const PROCESS_CHECK_MS = 1000;
/** The part of a tick's checks that a register gets, beside those of the sessions. */
const REGISTER_SHARE = 1 / 16;
/** How many turns may begin and end between two looks, and still be announced. */
const MAX_EARLIER_TURNS = 16;

/** An event, with what a list's filters need. */
export interface Announced {
  kind: SessionEvent['kind'];
  session: Session;
  agentName: string;
}

/** Keeps the cards of one reader's list current, and announces what they show to have happened. One call runs at a time. */
export class CardTracker {
  /** The newest activity of any session when the source opened. A session that is first seen later has news only after it. */
  openedAt = Infinity;
  readonly #list: ReaderList;
  readonly #context: ListContext;
  readonly #announce: (event: Announced) => void;
  readonly #cards: Cards;
  /** What each card was made from. */
  readonly #seen = new WeakMap<Row, { path?: string; process?: AgentProcess }>();
  /** By session id. They outlast the rows, since a session can leave the list and come back. */
  readonly #announcements = new Map<string, Announcements>();
  readonly #registerPaths: PathMonitor;
  /** What could not be read of the register since it last changed, by message. */
  readonly #registerErrors = new Map<string, HistoryError>();
  #register?: Register;
  #registerDueAt = 0;

  constructor(list: ReaderList, context: ListContext, announce: (event: Announced) => void) {
    this.#list = list;
    this.#context = context;
    this.#announce = announce;
    this.#cards = cardsOf(list.reader.source);
    this.#registerPaths = new PathMonitor(context.watchers, context.onFileEvent);
  }

  /** The parts of the register that cannot be read. */
  get problems(): SessionPage['problems'] {
    return problemsOf(this.#list.reader.provider, [...this.#registerErrors.values()]);
  }

  poll(now: number): void {
    this.#registerPaths.poll(now, REGISTER_SHARE);
  }

  /** Whether the register is to be read again. */
  isDue(now: number): boolean {
    return this.#registerPaths.hasChanges || now >= this.#registerDueAt;
  }

  async pollAll(): Promise<void> {
    this.#registerDueAt = 0;
    await this.#registerPaths.pollAll(this.#context.signal);
  }

  /** Catches up with some changed sessions, and with the register. Says whether any card or problem differs. */
  async update(changes: readonly RowChange[]): Promise<boolean> {
    const { problems } = this;
    const due = new Map<Row, RowChange>();
    // The register is read first. A process that it shows to have gone has by then written all that it will.
    for (const row of await this.#rowsWithNewProcess()) {
      due.set(row, { row });
      this.#list.retry(row, 0);
    }
    for (const change of changes) {
      const { row, sizeBefore } = change;
      const mayBeNews = sizeBefore !== undefined || Date.parse(row.session.updatedAt) > this.openedAt;
      if (row.carded || mayBeNews) due.set(row, change);
    }
    let hasChanged = false;
    for (const { row, sizeBefore } of due.values()) {
      const before = row.carded;
      await this.#read(row, this.#firstNews(row.session, sizeBefore));
      hasChanged ||= row.carded !== before;
    }
    return hasChanged || !isDeepStrictEqual(problems, this.problems);
  }

  /** Gives a card to a session that is shown without having changed. All that it has done so far is history. */
  async show(row: Row): Promise<void> {
    if (!row.carded) await this.#read(row);
  }

  stop(): void {
    this.#registerPaths.stop();
  }

  async #rowsWithNewProcess(): Promise<Row[]> {
    if (!this.isDue(performance.now())) return [];
    // While no file has changed, all that can happen is that a process ends.
    const hasChanged = this.#registerPaths.takeChanges().length > 0 || this.#registerDueAt === 0;
    if (hasChanged) this.#registerErrors.clear();
    const { result, hasUnseen } = await (hasChanged
      ? this.#registerPaths.replace(() => this.#askRegister(() => true))
      : this.#registerPaths.record(() => this.#askRegister((process) => process?.isRunning === true)));
    // A record was being written. If that never ends, no file changes.
    if (hasUnseen) this.#askAgainSoon();
    return result;
  }

  /** Reads the register again, and gives those of some rows whose process is not as their card has it. */
  async #askRegister(isAsked: (process?: AgentProcess) => boolean): Promise<Row[]> {
    const report = (error: HistoryError) => void this.#registerErrors.set(error.message, error);
    this.#register = await this.#cards.register({ ...createScan(this.#context.signal), report });
    this.#registerDueAt = Infinity;
    const rows: Row[] = [];
    for (const row of this.#list.rows) {
      const seen = this.#seen.get(row);
      if (!seen || !isAsked(seen.process)) continue;
      if (!isDeepStrictEqual(seen.process, await this.#processOf(row.session, seen.path))) rows.push(row);
    }
    return rows;
  }

  async #processOf(session: Session, path: string | undefined): Promise<AgentProcess | undefined> {
    const process = await this.#register?.find(session, path);
    if (process?.isRunning) this.#askAgainSoon();
    return process;
  }

  #askAgainSoon(): void {
    this.#registerDueAt = Math.min(this.#registerDueAt, performance.now() + PROCESS_CHECK_MS);
  }

  /** What is news in a session that is seen for the first time. Undefined if nothing is. */
  #firstNews({ forkedFrom, createdAt = '' }: Session, sizeBefore: number | undefined): Announcements | undefined {
    // A fork begins as a copy of turns that were announced in its source.
    if (forkedFrom !== undefined) return undefined;
    // So does the session in which Cline goes on after an undo. It names no source, but those turns are older than it is.
    return new Announcements(Math.max(this.openedAt, Date.parse(createdAt) - 1 || -Infinity), sizeBefore);
  }

  /** `first` says what is news if the session has not been looked at before. Without it, nothing is. */
  async #read(row: Row, first = new Announcements(Infinity, undefined)): Promise<void> {
    const { session } = row;
    if (session.problem) {
      row.carded = session;
      return;
    }
    const past = this.#announcements.get(session.id) ?? first;
    let look: Look;
    let moments: Moment[];
    try {
      look = await this.#cards.look(row, this.#context.signal);
      moments = await this.#earlierEndings(row, look, past);
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      // A file that is being replaced or deleted keeps its card until the list knows which.
      const isPassing = error.code === 'busy' || error.code === 'not_found';
      if (!isPassing || !row.carded) setCard(row, { ...session, problem: error.code });
      this.#list.retry(row, error.code === 'busy' ? 0 : this.#context.limits.retryMs);
      return;
    }

    const process =
      this.#register && (await this.#registerPaths.record(() => this.#processOf(session, look.path))).result;
    const latest = cardOf(look, process);
    const moment = momentOf(latest, look, process);
    const heldMs = moment ? past.holdFor(moment, look) : 0;
    if (heldMs > 0) this.#list.retry(row, heldMs);
    else if (moment) moments.push(moment);
    const news = moments.filter((each) => past.isNews(each, look));
    past.add(look, moments);
    this.#announcements.set(session.id, past);
    this.#seen.set(row, { path: look.path, process });
    setCard(row, withCard(session, latest));
    for (const { kind } of news) this.#announce({ kind, session, agentName: this.#list.reader.source.name });
  }

  /** How the turns ended that a newer one has followed since the last look, oldest first. */
  async #earlierEndings(row: Row, { tail }: Look, past: Announcements): Promise<Moment[]> {
    const newest = tail.turn?.id;
    if (newest === undefined || newest === past.turn || !past.mayPrecede(tail)) return [];
    const endings: Moment[] = [];
    let passed = 0;
    for await (const turn of this.#cards.turns(row, this.#context.signal)) {
      // The session may have gone on since the look.
      if (passed === 0 && turn.turn?.id !== newest) continue;
      if (passed++ === 0) continue;
      if (!past.mayPrecede(turn)) break;
      const ending = endingOf(turn);
      if (ending) endings.unshift(ending);
      if (turn.turn?.id === past.turn || passed > MAX_EARLIER_TURNS) break;
    }
    return endings;
  }
}

/** A card that is as it was keeps its identity. */
function setCard(row: Row, carded: Session): void {
  if (!isDeepStrictEqual(row.carded, carded)) row.carded = carded;
}
