import type { FileMemo } from '../../files/file-memo.ts';
import type { Scan } from '../../provider/scan.ts';
import type { Change } from '../../provider/transcript.ts';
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

/** What the head and the tail of a file gave. */
export interface Ends<F> {
  facts: Partial<F>;
  hasGap: boolean;
  /** Where the search for markers goes on. Undefined while the head may have more to give. */
  searched?: number;
}

/** The facts about a journal, kept current at the cost of only the bytes that are appended. */
export class FileSummary<R, F> {
  facts: Partial<F> = {};
  /** Whether some of the file between the head and the tail has not been searched. */
  hasGap = false;
  readonly journal: Journal<R>;
  readonly #rules: FileSummaryRules<R, F>;
  readonly #memo?: FileMemo<Ends<F>>;
  #searched: Ends<F>['searched'];

  /** A `memo` shares its facts with other summaries, so it suits only a journal that is never refreshed. */
  constructor(journal: Journal<R>, rules: FileSummaryRules<R, F>, memo?: FileMemo<Ends<F>>) {
    this.journal = journal;
    this.#rules = rules;
    this.#memo = memo;
  }

  /** Reads the facts, or brings them up to date after a change. */
  async update(scan: Scan, change?: Change): Promise<this> {
    if (change?.type === 'appended' && this.#searched !== undefined) {
      this.#readAppended(scan, this.#searched);
      return this;
    }
    const { path, stats } = this.journal;
    const read = () => this.#readEnds(scan);
    const ends = await (this.#memo?.get(path, stats, read) ?? read());
    this.facts = ends.facts;
    this.hasGap = ends.hasGap;
    this.#searched = ends.searched;
    return this;
  }

  get #tailStart(): number {
    return this.journal.size - (this.#rules.tailBytes ?? TAIL_BYTES);
  }

  #readAppended(scan: Scan, searched: number): void {
    const file = this.journal.open(scan);
    try {
      this.hasGap ||= this.#tailStart > searched;
      this.#searched = this.#search(file, scan, Math.max(searched, this.#tailStart), this.journal.size);
    } finally {
      file.close();
    }
  }

  async #readEnds(scan: Scan): Promise<Ends<F>> {
    const { size } = this.journal;
    const tailStart = this.#tailStart;
    const file = this.journal.open(scan);
    try {
      this.facts = {};
      const head = await this.#readHead(file, scan);
      const hasGap = tailStart > Math.max(head.end, HEAD_WINDOW);
      if (hasGap) this.#search(file, scan, head.end, HEAD_WINDOW);
      const next = this.#search(file, scan, hasGap ? tailStart : head.end, size);
      return { facts: this.facts, hasGap, searched: head.isFinal ? next : undefined };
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
