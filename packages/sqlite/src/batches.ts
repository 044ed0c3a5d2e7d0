import type { Scan } from '@turntail/core';
import type { Database } from './databases.ts';
import type { Snapshot } from './snapshot.ts';

/** A live update needs only the newest few items, so batches start small and grow. */
const FIRST_BATCH = 4;
const LARGEST_BATCH = 64;

/**
 * Reads a long sequence in batches, one snapshot each, with no transaction open while the caller has an item.
 * `select` gives the items that follow `last`, lazily and with no LIMIT: it is cut off when its batch is full.
 */
export async function* readBatches<T>(
  database: Database,
  scan: Scan,
  select: (snapshot: Snapshot, last: T | undefined) => Iterable<T>,
): AsyncGenerator<T> {
  let last: T | undefined;
  for (let size = FIRST_BATCH; ; size = Math.min(2 * size, LARGEST_BATCH)) {
    const { items, isLast } = await database.read(scan, (snapshot) => {
      const items: T[] = [];
      for (const item of select(snapshot, last)) {
        if (items.push(item) === size || snapshot.isFull) return { items, isLast: false };
      }
      return { items, isLast: true };
    });
    yield* items;
    if (isLast) return;
    last = items.at(-1);
  }
}
