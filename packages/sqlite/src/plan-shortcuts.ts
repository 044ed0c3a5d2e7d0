// A session's plan can lie far back, or nowhere. SQLite tests the rows on the way for the provider's `planMarkers`, so that
// only those near a match are loaded and parsed.
import type { Bounds } from '@turntail/core';
import type { Scan, Transcript } from '@turntail/core/provider';
import type { Database } from './databases.ts';
import type { Row, Snapshot } from './snapshot.ts';

/** How much one sift tests. The search may pass `planBytes` by this much. */
const SIFT_BYTES = 128 * 1024;
/** How many compressed rows it loads at once, since their size is not known until they are expanded. */
const MAX_COMPRESSED = 16;

/** How the rows of a session are searched for its plan. A row's `at` is the position just below it. */
export interface PlanRows {
  /**
   * The rows below a position, newest first, each with its `at` and with the columns that `test` gives for the column of its
   * text. They may include rows that are off the branch.
   */
  below(snapshot: Snapshot, at: number, test: (column: string) => string): Iterable<Row>;
  /** For rows that may be compressed: the text of a row's `compressed` column, unless that is damaged. */
  expand?(compressed: Uint8Array, scan: Scan): Promise<string | undefined>;
  /** The `at` of the branch's row that comes `count` rows after the first one at or above a position, if that can be told. */
  above(snapshot: Snapshot, at: number, count: number): unknown;
}

const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** Implements `Transcript.planShortcuts`. */
export function planShortcuts(
  database: Database,
  rows: PlanRows,
  markers: readonly string[],
  { recordBytes, blocksPerEntry }: Bounds,
): Transcript['planShortcuts'] {
  function test(column: string): string {
    // A walk skips an oversized row too, without loading it.
    const ifLoaded = (sql: string) => `iif(octet_length(${column}) <= ${recordBytes}, ${sql}, 0)`;
    const isMarked = markers.map((marker) => `instr(${column}, ${literal(marker)}) > 0`).join(' OR ');
    return `${ifLoaded(`octet_length(${column})`)} AS size, ${ifLoaded(isMarked)} AS marked`;
  }

  /** The next rows, as far as the first that SQLite finds a marker in. */
  function nextRows(snapshot: Snapshot, below: number): Row[] {
    const batch: Row[] = [];
    let bytes = 0;
    let compressed = 0;
    for (const row of rows.below(snapshot, below, test)) {
      // A damaged table can be out of order, and a search must end.
      if (typeof row.at !== 'number' || row.at >= Number(batch.at(-1)?.at ?? below)) continue;
      batch.push(row);
      bytes += Number(row.size);
      if (row.compressed) compressed++;
      if (row.marked || compressed === MAX_COMPRESSED || bytes + snapshot.bytes >= SIFT_BYTES) break;
    }
    return batch;
  }

  return {
    async sift(scan, _sieve, below) {
      const batch = await database.read(scan, (snapshot) => nextRows(snapshot, below));
      const limit = scan.bytes + SIFT_BYTES;
      let clear = 0;
      for (const { at, size, marked, compressed } of batch) {
        clear = Number(at);
        scan.bytes += Number(size);
        const text = compressed instanceof Uint8Array ? await rows.expand?.(compressed, scan) : undefined;
        if (marked || (text && markers.some((marker) => text.includes(marker)))) {
          return { clear: clear + 1, suspect: clear };
        }
        if (scan.bytes > limit) break;
      }
      return { clear };
    },
    async leap(scan, from, above) {
      // A call counts only with its result, which may come after a row for each other call of the response and its result.
      const at = await database.read(scan, (snapshot) => rows.above(snapshot, above, 2 * blocksPerEntry));
      return typeof at === 'number' && at >= above && at < from.at ? { at } : undefined;
    },
  };
}
