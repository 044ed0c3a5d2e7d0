import type { ReaderOptions } from '../../model/options.ts';
import type { Reader } from '../../reader/reader.ts';
import { defineJsonlReader } from '../jsonl/define-jsonl-reader.ts';
import type { FileSummaryRules } from '../jsonl/file-summary.ts';
import type { FileFormat, StoredFormat } from '../jsonl/provider.ts';
import { type DocumentLayout, jsonDocuments } from './storage.ts';

/**
 * An agent that keeps each session in one JSON document, and writes all of it again at each change.
 * `R` is its record, and `F` the facts that a listing needs.
 */
export interface JsonFormat<R, F> extends Omit<FileFormat<R, F>, 'summary' | 'checkHeader'>, DocumentLayout<F> {
  /** How to gather facts from the first records. Leave it out if the header or sidecars hold them all. */
  summary?: Pick<FileSummaryRules<R, F>, 'add' | 'enough'>;
}

/**
 * Makes the reader factory of an agent that keeps each session in a JSON document. The reader keeps the last whole
 * version while a file is cut short, tells a feed only of the records that changed, and lists a large file from its ends.
 */
export function defineJsonReader<R, F>(format: JsonFormat<R, F>): (options?: ReaderOptions) => Reader {
  const stored: StoredFormat<R, F> = { ...format, storage: jsonDocuments(format) };
  return defineJsonlReader(stored);
}
