import type { PageRead, Scan } from '@turntail/core/provider';
import type { Database } from './databases.ts';
import { type Row, SNAPSHOT_BYTES, type Snapshot } from './snapshot.ts';

/** A live update needs only the newest few items, so batches start small and grow. */
const FIRST_BATCH = 4;
const MAX_BATCH = 64;

/** The bytes that each page has read, summed over all its calls of `readBatches`. */
const spent = new WeakMap<PageRead, number>();

/**
 * Reads a long sequence in batches. A page's batches share one snapshot, and the page ends once they reach 8 MiB.
 * Outside a page each batch has its own snapshot, and no transaction is open while the caller has an item.
 * `select` gives the items that follow `last`, lazily and with no LIMIT: it is cut off when its batch is full.
 */
export async function* readBatches<T>(
  database: Database,
  scan: Scan,
  select: (snapshot: Snapshot, last: T | undefined) => Iterable<T>,
): AsyncGenerator<T> {
  let last: T | undefined;
  const { page } = scan;
  let bytes = 0;
  for (let size = FIRST_BATCH; ; size = Math.min(2 * size, MAX_BATCH)) {
    const { items, isLast } = await database.read(scan, (snapshot) => {
      const items: T[] = [];
      const before = (page && spent.get(page)) ?? 0;
      for (const item of select(snapshot, last)) {
        bytes = before + snapshot.bytes;
        if (items.push(item) === size || bytes >= SNAPSHOT_BYTES) return { items, isLast: false };
      }
      return { items, isLast: true };
    });
    if (page) spent.set(page, bytes);
    yield* items;
    if (page && bytes >= SNAPSHOT_BYTES) page.isSpent = true;
    if (isLast) return;
    last = items.at(-1);
  }
}

/**
 * Reads in batches the rows whose column `at` is below a number, and leaves out oversized ones. `select` gives the rows
 * below `limit`, in descending order of `at`, which no two of them share.
 */
export function readBelow(
  database: Database,
  scan: Scan,
  below: number,
  select: (snapshot: Snapshot, limit: number) => Iterable<Row>,
): AsyncGenerator<Row & { at: number }> {
  return readBatches(database, scan, function* (snapshot, last) {
    let limit = last?.at ?? below;
    for (const row of select(snapshot, limit)) {
      // A damaged table can be out of order, and a walk must end.
      if (typeof row.at !== 'number' || row.at >= limit || row.oversized) continue;
      limit = row.at;
      yield { ...row, at: limit };
    }
  });
}

/** Pairs each item of a newest-first sequence with the next older one. */
export async function* withOlder<T>(items: AsyncIterable<T>): AsyncGenerator<[item: T, older?: T]> {
  let newer: { item: T } | undefined;
  for await (const item of items) {
    if (newer) yield [newer.item, item];
    newer = { item };
  }
  if (newer) yield [newer.item];
}
