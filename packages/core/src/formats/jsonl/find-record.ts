import { quietScan, type Scan } from '../../provider/scan.ts';
import type { Located, Range } from './any-journal.ts';
import { BLOCK_BYTES, ID_CHARACTER, idFiltersOf } from './id-filters.ts';
import type { Journal } from './journal.ts';
import { NEWLINE } from './line.ts';
import type { OpenFile } from './open-file.ts';
import type { TreeNode, TreeRules } from './tree.ts';

const PLAIN_ID = new RegExp(`^${ID_CHARACTER}{1,256}$`);

/** The newest record in a range with this id. Raw bytes are searched, so the records between cost no parsing. */
export async function findRecord<R>(
  journal: Journal<R>,
  linkOf: TreeRules<R>['link'],
  scan: Scan,
  id: string,
  range: Range,
): Promise<TreeNode<R> | undefined> {
  const quiet = quietScan(scan);
  // An id that JSON may have escaped has no one spelling to look for.
  const candidates = PLAIN_ID.test(id) ? recordsNaming(journal, quiet, id, range) : journal.backward(quiet, range);
  for await (const located of candidates) {
    const link = linkOf(located.record);
    if (link?.id === id) return { ...located, ...link };
  }
  return undefined;
}

/** The records of the lines in a range that hold an id in quotes, newest first. */
async function* recordsNaming<R>(
  journal: Journal<R>,
  scan: Scan,
  id: string,
  { start = 0, end = journal.size }: Range,
): AsyncGenerator<Located<R>> {
  const file = journal.open(scan);
  try {
    for (let top = Math.min(end, journal.size); top > start; ) {
      const inside = await lastMention(journal, file, scan, id, { start, end: top });
      if (inside < 0) return;
      const lineEnd = (await file.indexOf(NEWLINE, inside, top)) + 1 || top;
      top = (await file.lastIndexOf(NEWLINE, start, inside)) + 1 || start;
      scan.bytes += inside - top;
      yield* journal.decode(file, scan, top, lineEnd).toReversed();
    }
  } finally {
    file.close();
  }
}

/** The offset at which a range last holds an id in quotes, or -1. It reads only the blocks that no filter rules out. */
async function lastMention<R>(
  journal: Journal<R>,
  file: OpenFile,
  scan: Scan,
  id: string,
  { start, end }: Required<Range>,
): Promise<number> {
  const needle = Buffer.from(`"${id}"`);
  const first = Math.floor(start / BLOCK_BYTES);
  const last = Math.floor((end - 1) / BLOCK_BYTES);
  // Nearly every search ends a few records away, and those do without the filters.
  let filters: ReturnType<typeof idFiltersOf> | undefined;
  for (let block = last; block >= first; block = filters.lastCandidate(id, first, block - 1)) {
    const low = Math.max(start, block * BLOCK_BYTES);
    const high = Math.min(end, (block + 1) * BLOCK_BYTES + needle.length);
    const found = await file.lastIndexOf(needle, low, high);
    scan.bytes += high - Math.max(low, found);
    if (found >= 0 || block === first) return found;

    filters ??= idFiltersOf(journal, id.length);
    if (high - low < BLOCK_BYTES + needle.length || filters.has(block)) continue;
    filters.add(block, file.slice(low, high));
    scan.page?.cutShort?.(filters);
  }
  return -1;
}
