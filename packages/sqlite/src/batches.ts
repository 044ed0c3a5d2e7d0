import type { PageRead, Scan } from '@turntail/core/provider';
import type { Database } from './databases.ts';
import { SNAPSHOT_BYTES, type Snapshot } from './snapshot.ts';

/** A live update needs only the newest few items, so batches start small and grow. */
const FIRST_BATCH = 4;
const LARGEST_BATCH = 64;

/** The bytes that each page has read, in however many sequences. */
const spent = new WeakMap<PageRead, number>();

/**
 * Reads a long sequence in batches. A page's batches share one snapshot, and the page ends once they reach 8 MiB.
 * In any other walk each has its own, and no transaction is open while the caller has an item.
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
  for (let size = FIRST_BATCH; ; size = Math.min(2 * size, LARGEST_BATCH)) {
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

/** Each item of a walk backwards, with the one that was written before it. */
export async function* withOlder<T>(items: AsyncIterable<T>): AsyncGenerator<[item: T, older?: T]> {
  let newer: { item: T } | undefined;
  for await (const item of items) {
    if (newer) yield [newer.item, item];
    newer = { item };
  }
  if (newer) yield [newer.item];
}
