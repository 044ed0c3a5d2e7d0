import type { Change, Scan } from '../provider.ts';
import type { Journal, Located } from './journal.ts';

/** The head is parsed until the facts are complete, but not past both of these. */
const HEAD_BYTES = 256 * 1024;
const HEAD_LINES = 32;
/** This much of the head is searched for markers in any case. */
const HEAD_WINDOW = 16 * 1024;

/** How to learn what a listing shows of a session from bounded windows at the head and the tail of its file. */
export interface OutlineRules<R, F> {
  /** Takes what a record says. Records come in file order, and one may come twice. */
  add(facts: Partial<F>, located: Located<R>): void;
  /** Whether the head has given all that it can, such as the directory and the first prompt. */
  enough(facts: Partial<F>): boolean;
  /** Past the head, only lines that hold one of these texts are parsed. One that starts with a rare byte is found fastest. */
  markers?: readonly string[];
  /** How much of the tail to search for them. Default 64 KiB. */
  tailBytes?: number;
}

/** The facts about a journal, kept current at the cost of only the bytes that are appended. */
export class Outline<R, F> {
  facts: Partial<F> = {};
  readonly journal: Journal<R>;
  readonly #rules: OutlineRules<R, F>;
  /** Where the search for markers goes on. Undefined while the head may have more to give. */
  #searched?: number;

  constructor(journal: Journal<R>, rules: OutlineRules<R, F>) {
    this.journal = journal;
    this.#rules = rules;
  }

  /** Reads the facts, or brings them up to date after a change. */
  async update(scan: Scan, change?: Change): Promise<this> {
    const { journal } = this;
    const { add, enough, markers = [], tailBytes = 64 * 1024 } = this.#rules;
    const search = (start: number, end: number): number => {
      const { found, next } = journal.marked(scan, markers, start, markers.length ? end : start);
      for (const located of found) add(this.facts, located);
      return next;
    };

    let from = change?.type === 'appended' ? this.#searched : undefined;
    if (from === undefined) {
      this.facts = {};
      const head = await this.#readHead(scan);
      const tailStart = journal.size - tailBytes;
      from = tailStart > Math.max(head.end, HEAD_WINDOW) ? search(head.end, HEAD_WINDOW) : head.end;
      const next = search(tailStart > HEAD_WINDOW ? Math.max(from, tailStart) : from, journal.size);
      this.#searched = head.exhausted || enough(this.facts) ? next : undefined;
    } else {
      this.#searched = search(Math.max(from, journal.size - tailBytes), journal.size);
    }
    return this;
  }

  async #readHead(scan: Scan): Promise<{ end: number; exhausted: boolean }> {
    const { add, enough } = this.#rules;
    const head = { end: this.journal.size, exhausted: false };
    const stop = (offset: number, lines: number): boolean => {
      head.exhausted = offset >= HEAD_BYTES && lines >= HEAD_LINES;
      if (head.exhausted || enough(this.facts)) head.end = offset;
      return head.end === offset;
    };
    for await (const located of this.journal.forward(scan, {}, stop)) add(this.facts, located);
    return head;
  }
}
