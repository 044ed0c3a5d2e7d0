import { LRUCache } from 'lru-cache';
import type { JournalOptions } from '../jsonl/journal.ts';
import type { FrameIndex } from './frame-index.ts';

const MAX_FILES = 64;

/** What one reader keeps of its compressed files from call to call, since they cannot be read from the end. */
export interface ZstdMemory {
  /** Expanded texts. Together they take no more than the largest one may. */
  texts: Cache<Buffer>;
  /** Where frames lie, by path. */
  indexes: Cache<FrameIndex>;
}

/** What a compressed journal needs to know. `recordBytes` also limits the text that is expanded in one piece. */
export interface ZstdOptions<R> extends JournalOptions<R> {
  memory: ZstdMemory;
}

/** The part of a least-recently-used cache that journals use. The functions need no `this`. */
interface Cache<T> {
  get(key: string): T | undefined;
  set(key: string, value: T): void;
  clear(): void;
}

/** An empty memory, which holds at most `recordBytes` of text. */
export const createZstdMemory = (recordBytes: number): ZstdMemory => ({
  texts: cacheOf({ maxSize: recordBytes, sizeCalculation: (text) => text.length || 1 }),
  indexes: cacheOf({ max: MAX_FILES }),
});

function cacheOf<T extends object>(options: LRUCache.Options<string, T, unknown>): Cache<T> {
  const cache = new LRUCache(options);
  return { get: (key) => cache.get(key), set: (key, value) => void cache.set(key, value), clear: () => cache.clear() };
}
