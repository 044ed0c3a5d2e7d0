import type { HistoryError } from '../model/errors.ts';
import type { Page } from '../model/page.ts';

/** What one call has read and skipped so far. Core makes one for each call, and the provider keeps it up to date. */
export interface Scan {
  /** Bytes read so far. A page ends at the first position after this passes `scanBytes`. */
  bytes: number;
  /** Set when something shows that the entries may not be the branch that the agent would resume. */
  unverified: boolean;
  /**
   * What the caller will look at, if not everything. `text` needs no call's input or output, `links` needs no message's
   * content, and `positions` needs only some of the positions along the branch.
   */
  readonly wants?: 'text' | 'links' | 'positions';
  /** Set only by a caller that surveys a store. Call it with `?.` for each record, known or not, and each version. */
  readonly observe?: Observer;
  /** Set while one page is read. That is brief and never waits for the host, so a store may hold a transaction open for it. */
  readonly page?: PageRead;
  /** Counts something that was skipped. The code is fixed wording, never text from the store. */
  note(code: string): void;
  /** Tells of a part of the store that could not be looked at, without failing the call. */
  report(problem: HistoryError): void;
  /** Throws if the call was aborted, and lets the event loop turn if it is due. Await it in every long loop. */
  pause(): Promise<void> | undefined;
}

/** The reading of one page. */
export interface PageRead {
  /** Set it to end the page at the next position. */
  isSpent: boolean;
  /**
   * For a search that can read far more than `scanBytes` before the next position, and that keeps its progress in memory.
   * Call it after each piece, with the object that holds the progress. It throws to end the page after its last entry.
   */
  cutShort?(progress: object): void;
  /** What to call when the page has been read, or has failed. */
  readonly releases: (() => void)[];
}

/** What kind of record was met, and which release or format wrote it. Both are as the store has them, unchecked. */
export interface Sighting {
  type?: unknown;
  version?: unknown;
}

/** Called for each record that a read meets, possibly twice for one. */
export type Observer = (sighting: Sighting) => void;

/**
 * How long reading may hold the event loop. A host's timer can be delayed by two such slices and by the work between two
 * pauses, which together stay under 40 ms.
 */
const SLICE_MS = 10;

// Taken now, so that a host's fake timers cannot stall a read.
const nextTurn: (callback: () => void) => unknown = globalThis.setImmediate ?? globalThis.setTimeout;

/** When the event loop last turned for a read. All calls share it, since many short calls in a row block like one long one. */
let heldSince: number | undefined;

/** Throws if the signal is aborted, and lets the event loop turn if reading has held it for long enough. */
export function pause(signal?: AbortSignal): Promise<void> | undefined {
  signal?.throwIfAborted();
  if (heldSince === undefined) {
    heldSince = performance.now();
    nextTurn(() => {
      heldSince = undefined;
    });
  }
  if (performance.now() - heldSince < SLICE_MS) return undefined;
  return new Promise<void>((resolve) => nextTurn(resolve)).then(() => pause(signal));
}

/** A scan, with what it has gathered. */
export interface Tally extends Scan {
  readonly problems: HistoryError[];
  diagnostics(): Page['diagnostics'];
}

/** Makes the scan of one call. */
export function createScan(
  signal?: AbortSignal,
  { wants, observe, page }: Pick<Scan, 'wants' | 'observe' | 'page'> = {},
): Tally {
  signal?.throwIfAborted();
  const counts = new Map<string, number>();
  const problems: HistoryError[] = [];
  return {
    bytes: 0,
    unverified: false,
    wants,
    observe,
    page,
    problems,
    note: (code) => void counts.set(code, (counts.get(code) ?? 0) + 1),
    report: (problem) => void problems.push(problem),
    pause: () => pause(signal),
    diagnostics: () => Array.from(counts, ([code, count]) => ({ code, count })),
  };
}

/** A scan for a second look at some records: its bytes count, but what it skips is not counted twice. */
export function quietScan(scan: Scan, wants?: Scan['wants']): Scan {
  return {
    page: scan.page,
    wants,
    get bytes() {
      return scan.bytes;
    },
    set bytes(bytes) {
      scan.bytes = bytes;
    },
    unverified: false,
    note() {},
    report: scan.report,
    pause: scan.pause,
  };
}
