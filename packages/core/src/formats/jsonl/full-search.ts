// Some agents write a title once, wherever the file then ended. Only a search of the whole file finds it. That is too slow
// for every page, so it is done only when a session is described, and what it found is remembered while the file only grows.
import { LRUCache } from 'lru-cache';
import type { Scan } from '../../provider/scan.ts';
import type { FileSummary, FileSummaryRules } from './file-summary.ts';
import { hasOnlyGrown, type Prefix, prefixOf } from './growth.ts';
import type { Journal } from './journal.ts';

/** No more than this is searched in one go. A larger file keeps the facts of its head and tail. */
const MAX_SEARCH_BYTES = 64 * 1024 * 1024;
/** A marked line is found if it is shorter than this. */
const WINDOW_BYTES = 256 * 1024;
const MAX_REMEMBERED_FILES = 8192;
const MAX_REMEMBERED_CHARACTERS = 4 * 1024 * 1024;

/** What a search found, and how far it got. */
interface Searched<F> extends Prefix {
  facts: Partial<F>;
}

/** Gives all the facts about a file. The summary is left as it is. */
export type FullSearch<R, F> = (summary: FileSummary<R, F>, scan: Scan) => Promise<Partial<F>>;

/** Makes the search of one store, with its own bounded memory. */
export function createFullSearch<R, F>(rules: FileSummaryRules<R, F>): FullSearch<R, F> {
  const memory = new LRUCache<string, Searched<F>>({
    maxSize: MAX_REMEMBERED_CHARACTERS,
    sizeCalculation: ({ facts }, path) =>
      Math.max(path.length + JSON.stringify(facts).length, MAX_REMEMBERED_CHARACTERS / MAX_REMEMBERED_FILES),
  });

  return async (summary, scan) => {
    const { journal } = summary;
    const { stats } = journal;
    const wantsSearch = rules.searchesWholeFile && summary.hasGap;
    const remembered = wantsSearch ? memory.get(journal.path) : undefined;
    const known = remembered && hasOnlyGrown(journal, remembered) ? remembered : undefined;
    const start = known?.end ?? 0;
    const searches = wantsSearch && stats.size - start <= MAX_SEARCH_BYTES;

    const facts = { ...(searches && known ? known : summary).facts };
    const end = searches ? await addMarkedLines(journal, rules, facts, scan, start) : undefined;
    await rules.resolve?.(facts, journal, scan);
    // A feed may have refreshed the journal meanwhile, and the facts may then be of two versions of the file.
    if (end !== undefined && journal.stats === stats) {
      memory.set(journal.path, { facts, ...prefixOf(journal, end) });
    }
    return facts;
  };
}

/** Adds the marked lines from an offset on, in file order. Returns where the next search starts. */
async function addMarkedLines<R, F>(
  journal: Journal<R>,
  rules: FileSummaryRules<R, F>,
  facts: Partial<F>,
  scan: Scan,
  from: number,
): Promise<number> {
  const { size } = journal;
  if (from >= size) return from;
  const file = journal.open(scan);
  try {
    for (let start = from; ; ) {
      await scan.pause();
      const end = Math.min(size, start + WINDOW_BYTES);
      const { lines, next } = file.linesWith(rules.markers ?? [], start, end);
      for (const line of lines) {
        for (const located of journal.decode(file, scan, ...line)) rules.add(facts, located);
      }
      if (end === size) return next;
      // A window that no line ends in is part of one long line.
      start = next > start ? next : end;
    }
  } finally {
    file.close();
  }
}
