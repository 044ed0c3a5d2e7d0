import type { HistoryError } from '../model/errors.ts';
import type { Page } from '../model/page.ts';
import type { Scan } from './contract.ts';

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
