// Which finishes, failures and waits of a session are news. Each is known by marks that stay the same when its file is
// restamped or read again. Times tell one that an undo has uncovered from one that has just happened.
import type { Latest } from '@turntail/core';
import type { Look, Tail } from '@turntail/core/internal';
import type { AgentProcess } from '@turntail/core/provider';
import type { SessionEvent } from '../protocol/sessions-update.ts';

const MAX_MARKS = 32;
/** How long a finish that the store does not mark must stand. Gemini CLI writes a reply's calls just after its text. */
const UNMARKED_END_MS = 500;

/** A finish, a failure or a wait. */
export interface Moment {
  kind: SessionEvent['kind'];
  /** One wait can show in both the store and the register, and in either first. It is known by any of its marks. */
  marks: string[];
  /** Epoch milliseconds, or NaN where the store has no time. */
  at: number;
  /** Set for a request for permission, which no undo brings back. */
  isCurrent?: boolean;
  /** Set for a finish that the store does not mark, which a call may yet follow. */
  isUnmarked?: boolean;
}

const timeOf = (time: string | undefined): number => Date.parse(time ?? '');

/** How a turn ended, if that is worth announcing. */
export function endingOf({ state, last }: Tail): Moment | undefined {
  if (state?.activity !== 'idle' || !last || last.outcome === 'interrupted') return undefined;
  return { kind: last.outcome, marks: [`end ${last.id}`], at: timeOf(last.at), isUnmarked: state.isUnmarkedEnd };
}

/** What a card shows that is worth announcing. */
export function momentOf(latest: Latest, { tail, approval }: Look, process?: AgentProcess): Moment | undefined {
  if (latest.activity !== 'waiting') return endingOf(tail);
  const call = tail.state?.call;
  const marks = [
    call?.waitingFor && `call ${call.id}`,
    approval && `approval ${approval.id}`,
    process?.waitingFor && `process ${process.since ?? tail.last?.id}`,
  ];
  return {
    kind: 'waiting',
    marks: marks.flatMap((mark) => mark ?? []),
    at: timeOf(latest.since),
    isCurrent: !call?.waitingFor,
  };
}

/** What is known of one session's past. */
export class Announcements {
  /** The id of its newest turn at the last look. */
  turn?: string;
  readonly #marks = new Set<string>();
  /** Whatever happened before this time is history. */
  #since: number;
  /** Its file's size at the last look. Where the store has no times, only growth tells news from history. */
  #size: number | undefined;
  #hasLooked = false;
  /** The last unmarked finish that was held back, and until when. */
  #held?: { mark?: string; until: number };

  /** For a session that has not been looked at: what came after `since`, or after its file had `size`, is news. */
  constructor(since: number, size: number | undefined) {
    this.#since = since + 1;
    this.#size = size;
  }

  /** Whether a moment of the session, as a look found it, is yet to be announced. */
  isNews({ marks, at, isCurrent }: Moment, { size }: Look): boolean {
    if (marks.some((mark) => this.#marks.has(mark))) return false;
    if (isCurrent && this.#hasLooked) return true;
    if (!Number.isNaN(at)) return at >= this.#since;
    return this.#hasLooked ? !(Number(size) < Number(this.#size)) : Number(size) > Number(this.#size);
  }

  /** For how many more milliseconds the newest turn's moment is to be held back. It counts from the first call for it. */
  holdFor(moment: Moment, look: Look): number {
    if (!moment.isUnmarked || !this.isNews(moment, look)) return 0;
    const [mark] = moment.marks;
    const now = performance.now();
    if (!this.#held || this.#held.mark !== mark) this.#held = { mark, until: now + UNMARKED_END_MS };
    return Math.max(0, this.#held.until - now);
  }

  /** Whether a turn before the newest may be news. Without times, that takes a turn from the last look to go back to. */
  mayPrecede({ last }: Tail): boolean {
    const at = timeOf(last?.at);
    return Number.isNaN(at) ? this.#hasLooked || this.#size === 0 : at >= this.#since;
  }

  /** Notes a look, and the moments that it showed, oldest first. */
  add({ tail, size }: Look, moments: readonly Moment[]): void {
    for (const mark of moments.flatMap(({ marks }) => marks)) {
      this.#marks.delete(mark);
      this.#marks.add(mark);
    }
    for (const mark of this.#marks) if (this.#marks.size > MAX_MARKS) this.#marks.delete(mark);
    const time = timeOf(tail.last?.at ?? tail.turn?.at) || -Infinity;
    this.#since = this.#hasLooked ? Math.max(this.#since, time) : time;
    this.turn = tail.turn?.id ?? this.turn;
    this.#size = size;
    this.#hasLooked = true;
  }
}
