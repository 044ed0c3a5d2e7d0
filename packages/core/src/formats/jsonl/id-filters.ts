// Only a search of all that lies below a record shows that its parent is missing. So that the next search need not read
// all that again, each block that was searched in vain leaves a Bloom filter of the ids in it.
import type { Stats } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { hasOnlyGrown, type Prefix, prefixOf } from './growth.ts';
import type { TrackedFile } from './tracked-file.ts';

/** How much of a file one filter stands for. */
export const BLOCK_BYTES = 256 * 1024;
/** With the few hundred ids of a usual block, a filter is wrong about one absent id in a thousand. */
const FILTER_BYTES = 2048;
/** Enough for 4 GiB of sessions. */
const MAX_REMEMBERED_BYTES = 32 * 1024 * 1024;

/** The characters of an id that JSON writes in only one way. */
export const ID_CHARACTER = '[\\w.:-]';

/** Which quoted ids of one length each block of a file may hold. Knowing the length makes them quick to pick out. */
export class IdFilters {
  readonly #pattern: RegExp;
  readonly #filters: (Uint8Array | undefined)[] = [];

  constructor(idLength: number) {
    this.#pattern = new RegExp(`"${ID_CHARACTER}{${idLength}}(?=")`, 'g');
  }

  /** Whether a block has a filter. */
  has(block: number): boolean {
    return this.#filters[block] !== undefined;
  }

  /** Makes a block's filter from its bytes, which go on far enough to end an id that starts in it. */
  add(block: number, bytes: Buffer): void {
    const filter = new Uint8Array(FILTER_BYTES);
    for (const quoted of bytes.toString('latin1').match(this.#pattern) ?? []) {
      for (const bit of bitsOf(quoted)) filter[bit >> 3] = (filter[bit >> 3] ?? 0) | (1 << (bit & 7));
    }
    this.#filters[block] = filter;
  }

  /** The last block from `first` to `last` in which an id may start, or -1. */
  lastCandidate(id: string, first: number, last: number): number {
    const [one, other] = bitsOf(`"${id}`);
    for (let block = last; block >= first; block--) {
      const filter = this.#filters[block];
      if (!filter || (isSet(filter, one) && isSet(filter, other))) return block;
    }
    return -1;
  }
}

const isSet = (filter: Uint8Array, bit: number): boolean => ((filter[bit >> 3] ?? 0) & (1 << (bit & 7))) !== 0;

/** A text's two bits in a filter, from the halves of its FNV-1a hash. */
function bitsOf(text: string): [number, number] {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return [(hash & 0xffff) % (8 * FILTER_BYTES), (hash >>> 16) % (8 * FILTER_BYTES)];
}

/** By id length and path. Each call opens a session afresh, so the filters must outlive the journal. */
const remembered = new LRUCache<string, { prefix: Prefix; filters: IdFilters }>({
  maxSize: MAX_REMEMBERED_BYTES,
  sizeCalculation: ({ prefix }) => Math.ceil(prefix.end / BLOCK_BYTES) * FILTER_BYTES,
});

/** A long read keeps the filters of the version that it is reading, whatever newer reads do to `remembered`. */
const inUse = new WeakMap<Stats, Map<number, IdFilters>>();

/** The filters of a file that is not empty, with what earlier searches have left in them. */
export function idFiltersOf(file: TrackedFile, idLength: number): IdFilters {
  const byLength = inUse.get(file.stats) ?? new Map<number, IdFilters>();
  const current = byLength.get(idLength);
  if (current) return current;

  const key = `${idLength} ${file.path}`;
  const known = remembered.get(key);
  const filters = known && hasOnlyGrown(file, known.prefix) ? known.filters : new IdFilters(idLength);
  remembered.set(key, { prefix: prefixOf(file, file.size), filters });
  inUse.set(file.stats, byLength.set(idLength, filters));
  return filters;
}
