import { quietScan, type Scan } from '../../provider/scan.ts';
import type { FileSummaryRules } from '../jsonl/file-summary.ts';
import type { SummarizedJournal } from '../jsonl/storage.ts';
import { lazyFields, type RawFields, splitDocument, trailingFields } from './document.ts';
import { checkShape, type DocumentJournal, decodeRecord, readUnlessChanging } from './document-journal.ts';

/** How much of the head is read first, and how much of the tail is read at all. */
const WINDOW_BYTES = 64 * 1024;
const DEFAULT_HEAD_BYTES = 1024 * 1024;

/** How a listing learns from the fields beside a document's records. */
export interface HeaderRules<F> {
  /**
   * The first facts, from the fields that lie in the part of the head that was read or in the last 64 KiB.
   * A field is parsed only if this reads it. `summary.add` then takes the first records.
   */
  header?(fields: object): Partial<F> | undefined;
  /** The most of a file's head that is read for `summary` to have enough. Default 1 MiB. */
  headBytes?: number;
}

/** Some version of a file. `read` gives undefined if that version is gone. */
interface Bytes {
  size: number;
  read(start: number, end: number): Buffer | undefined;
}

/** The facts at the two ends of a document. They are the same whether or not the whole of it has been loaded. */
export class DocumentSummary<R, F> implements SummarizedJournal<R, F> {
  facts: Partial<F> = {};
  readonly journal: DocumentJournal<R>;
  readonly #rules: FileSummaryRules<R, F>;
  readonly #header: HeaderRules<F>;

  constructor(journal: DocumentJournal<R>, rules: FileSummaryRules<R, F>, header: HeaderRules<F>) {
    this.journal = journal;
    this.#rules = rules;
    this.#header = header;
  }

  /** Reads the facts afresh, since any save may change any of them. */
  async update(scan: Scan): Promise<void> {
    const { path, stats, version } = this.journal;
    const file: Bytes = { size: stats.size, read: (start, end) => readUnlessChanging(path, stats, start, end) };
    const fromFile = version ? undefined : await this.#gather(file, scan, false);
    if (fromFile) {
      this.facts = fromFile;
      return;
    }
    // A listing gets here only if the file is cut short or changing. Loading it finds the last whole version.
    const { bytes } = version ?? (await this.journal.load(scan));
    const loaded: Bytes = { size: bytes.length, read: (start, end) => bytes.subarray(start, end) };
    this.facts = (await this.#gather(loaded, scan, true)) ?? {};
  }

  /** Reads more and more of the head, until the facts are enough. Undefined if the bytes cannot be relied on. */
  async #gather({ size, read }: Bytes, scan: Scan, mayBeCut: boolean): Promise<Partial<F> | undefined> {
    const { path, options } = this.journal;
    const limit = Math.min(size, this.#header.headBytes ?? DEFAULT_HEAD_BYTES);
    const tail = size > WINDOW_BYTES ? read(size - WINDOW_BYTES, size) : Buffer.alloc(0);
    if (!tail) return undefined;
    const trailing: RawFields = trailingFields(tail);

    for (let length = Math.min(WINDOW_BYTES, limit); ; length = Math.min(4 * length, limit)) {
      const head = read(0, length);
      if (!head) return undefined;
      scan.bytes += length;
      const document = await splitDocument(path, head, options.listName, scan);
      checkShape(this.journal, document);
      if (!mayBeCut && length === size && document.state === 'cut') return undefined;

      const fields = length === size ? document.fields : new Map([...trailing, ...document.fields]);
      const facts: Partial<F> = { ...this.#header.header?.(lazyFields(fields)) };
      for (const span of document.records) {
        if (this.#rules.enough(facts)) break;
        await scan.pause();
        const record = decodeRecord(document, span, options.decode, { ...quietScan(scan), observe: scan.observe });
        if (record !== undefined) this.#rules.add(facts, { record, ...span });
      }
      if (length === limit || this.#rules.enough(facts)) return facts;
    }
  }
}
