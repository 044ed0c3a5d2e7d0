// How a compressed file or a JSON document plugs into the kit. The reader passes the storage in, so that a host loads
// only the code of the storages that its readers use.

import type { Settings } from '../../provider/contract.ts';
import type { Scan } from '../../provider/scan.ts';
import type { Change } from '../../provider/transcript.ts';
import type { AnyJournal } from './any-journal.ts';
import type { FileSummaryRules } from './file-summary.ts';
import type { JournalOptions } from './journal.ts';

/** A journal, and the facts about it that a listing shows. */
export interface SummarizedJournal<R, F> {
  readonly journal: AnyJournal<R>;
  readonly facts: Partial<F>;
  /** Reads the facts, or brings them up to date after a change. */
  update(scan: Scan, change?: Change): Promise<unknown>;
}

/** A way to store records other than as plain lines. `zstd` and `jsonDocuments` make one. */
export interface Storage<F> {
  /** Set if the facts cost more to read than a page does. They are then read only when a description is asked for. */
  readonly isCostlyToSummarize?: boolean;
  /** Starts the storage for one reader, with caches of its own. */
  connect(settings: Pick<Settings, 'bounds'>): OpenStorage<F>;
}

/** A storage in use by one reader. */
export interface OpenStorage<F> {
  /** Opens a file, without reading its facts. Undefined leaves the file to be read as plain lines. */
  open<R>(
    path: string,
    options: JournalOptions<R>,
    rules: FileSummaryRules<R, F>,
    scan: Scan,
  ): Promise<SummarizedJournal<R, F> | undefined>;
  /** Empties its caches. */
  close(): void;
}
