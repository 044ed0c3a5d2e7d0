import { quietScan, type Scan } from '../../provider/scan.ts';
import type { Change } from '../../provider/transcript.ts';
import type { AnyJournal, Located } from '../jsonl/any-journal.ts';
import type { FileSummaryRules } from '../jsonl/file-summary.ts';
import { Journal } from '../jsonl/journal.ts';
import type { SummarizedJournal } from '../jsonl/storage.ts';

/** Where a plain file may have ended inside a line before an append, this much of its old end is searched again. */
const OVERLAP_BYTES = 64 * 1024;

/** The facts in a window at each end of a journal. Unlike `FileSummary`, it needs no access to the raw bytes. */
export class WindowSummary<R, F> implements SummarizedJournal<R, F> {
  facts: Partial<F> = {};
  readonly journal: AnyJournal<R>;
  readonly #rules: FileSummaryRules<R, F>;
  readonly #windowBytes: number;
  /** Where the search for markers starts after an append. */
  #resumeAt = 0;

  constructor(journal: AnyJournal<R>, rules: FileSummaryRules<R, F>, windowBytes: number) {
    this.journal = journal;
    this.#rules = rules;
    this.#windowBytes = windowBytes;
  }

  /** Reads the facts. After an append, once the head has given enough, only the new bytes are read. */
  async update(scan: Scan, change?: Change): Promise<void> {
    const { size } = this.journal;
    const mayEndInsideLine = this.journal instanceof Journal && !this.journal.endsWithLineFeed;
    const tailStart = Math.max(0, size - this.#windowBytes);
    const resumes = change?.type === 'appended' && this.#rules.enough(this.facts);
    const facts = resumes ? { ...this.facts } : await this.#readHead(scan);
    if (resumes) {
      await this.#addMarked(facts, scan, Math.max(tailStart, this.#resumeAt), size);
    } else if (size < Infinity) {
      if (tailStart > 0) await this.#addMarked(facts, scan, 0, this.#windowBytes);
      await this.#addMarked(facts, scan, tailStart, size);
    }
    this.facts = facts;
    this.#resumeAt = mayEndInsideLine ? size - OVERLAP_BYTES : size;
  }

  async #readHead(scan: Scan): Promise<Partial<F>> {
    const facts: Partial<F> = {};
    for await (const located of this.journal.forward(quietScan(scan), { end: this.#windowBytes })) {
      this.#rules.add(facts, located);
      if (this.#rules.enough(facts)) break;
    }
    return facts;
  }

  /** Adds the records of a range that hold a marker, in file order. */
  async #addMarked(facts: Partial<F>, scan: Scan, start: number, end: number): Promise<void> {
    const marked: Located<R>[] = [];
    for (const marker of this.#rules.markers ?? []) {
      for await (const located of this.journal.backward(quietScan(scan), { start, end }, marker)) marked.push(located);
    }
    marked.sort((a, b) => a.start - b.start || (a.within ?? 0) - (b.within ?? 0));
    for (const located of marked) this.#rules.add(facts, located);
  }
}
