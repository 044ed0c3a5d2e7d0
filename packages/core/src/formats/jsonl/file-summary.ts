import type { Change, Scan } from '../../provider/contract.ts';
import type { Located } from './any-journal.ts';
import type { Journal } from './journal.ts';
import { NEWLINE } from './line.ts';
import type { OpenFile } from './open-file.ts';

/** The head is parsed until the facts are complete, but not past both of these. */
const HEAD_BYTES = 256 * 1024;
const HEAD_LINES = 32;
/** This much of the head is searched for markers in any case. */
const HEAD_WINDOW = 16 * 1024;
const TAIL_BYTES = 64 * 1024;

/** How to learn what a listing shows of a session from bounded windows at the head and the tail of its file. */
export interface FileSummaryRules<R, F> {
  /** Takes what a record says. Records come in file order, and one may come twice. */
  add(facts: Partial<F>, located: Located<R>): void;
  /** Whether the head has given all that it can, such as the directory and the first prompt. */
  enough(facts: Partial<F>): boolean;
  /** Past the head, only lines that hold one of these texts are parsed. One that starts with a rare byte is found fastest. */
  markers?: readonly string[];
  /** How much of the tail to search for them. Default 64 KiB. */
  tailBytes?: number;
  /**
   * Whether a marked line may lie anywhere. A file of up to 64 MiB is then searched whole when its session is described.
   * The facts are remembered as a shallow copy, so `add` and `resolve` must replace a fact, never change it in place.
   */
  searchesWholeFile?: boolean;
  /** Adds the facts that take a look elsewhere in the file. It runs each time that the session is described. */
  resolve?(facts: Partial<F>, journal: Journal<R>, scan: Scan): Promise<void>;
  /** The part of `resolve` that the session's directory depends on. Adding up a store runs only this. */
  resolveDirectory?(facts: Partial<F>, journal: Journal<R>, scan: Scan): Promise<void>;
}

/** The facts about a journal, kept current at the cost of only the bytes that are appended. */
export class FileSummary<R, F> {
  facts: Partial<F> = {};
  /** Whether some of the file between the head and the tail has not been searched. */
  hasGap = false;
  readonly journal: Journal<R>;
  readonly #rules: FileSummaryRules<R, F>;
  /** Where the search for markers goes on. Undefined while the head may have more to give. */
  #searched?: number;

  constructor(journal: Journal<R>, rules: FileSummaryRules<R, F>) {
    this.journal = journal;
    this.#rules = rules;
  }

  /** Reads the facts, or brings them up to date after a change. */
  async update(scan: Scan, change?: Change): Promise<this> {
    const { size } = this.journal;
    const tailStart = size - (this.#rules.tailBytes ?? TAIL_BYTES);
    const searched = change?.type === 'appended' ? this.#searched : undefined;
    const file = this.journal.open(scan);
    try {
      if (searched !== undefined) {
        this.hasGap ||= tailStart > searched;
        this.#searched = this.#search(file, scan, Math.max(searched, tailStart), size);
        return this;
      }
      this.facts = {};
      const head = await this.#readHead(file, scan);
      this.hasGap = tailStart > Math.max(head.end, HEAD_WINDOW);
      if (this.hasGap) this.#search(file, scan, head.end, HEAD_WINDOW);
      const next = this.#search(file, scan, this.hasGap ? tailStart : head.end, size);
      this.#searched = head.isFinal ? next : undefined;
      return this;
    } finally {
      file.close();
    }
  }

  async #readHead(file: OpenFile, scan: Scan): Promise<{ end: number; isFinal: boolean }> {
    const { size } = this.journal;
    for (let [start, lines] = [0, 0]; ; lines++) {
      const isFinal = this.#rules.enough(this.facts) || (start < size && start >= HEAD_BYTES && lines >= HEAD_LINES);
      if (isFinal || start >= size) return { end: start, isFinal };
      const end = (await file.indexOf(NEWLINE, start, size)) + 1 || size;
      scan.bytes += end - start;
      this.#add(file, scan, start, end);
      start = end;
    }
  }

  /** Takes the marked lines of a window, and says where the search goes on. */
  #search(file: OpenFile, scan: Scan, start: number, end: number): number {
    const { markers } = this.#rules;
    if (!markers?.length || start >= end) return start;
    const { lines, next } = file.linesWith(markers, start, end);
    for (const line of lines) this.#add(file, scan, ...line);
    return next;
  }

  #add(file: OpenFile, scan: Scan, start: number, end: number): void {
    for (const located of this.journal.decode(file, scan, start, end)) this.#rules.add(this.facts, located);
  }
}
