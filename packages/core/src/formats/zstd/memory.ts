import type { JournalOptions } from '../jsonl/journal.ts';
import type { FrameIndex } from './frame-index.ts';

const MAX_FILES = 64;

/** What one reader keeps of its compressed files from call to call, since they cannot be read from the end. */
export interface ZstdMemory {
  /** Expanded texts. Together they take no more than the largest one may. */
  texts: Recent<Buffer>;
  /** Where frames lie, by path. */
  indexes: Recent<FrameIndex>;
}

/** What a compressed journal needs to know. `recordBytes` also limits the text that is expanded in one piece. */
export interface ZstdOptions<R> extends JournalOptions<R> {
  memory: ZstdMemory;
}

/** The values that were last used. */
interface Recent<T> {
  get(key: string): T | undefined;
  set(key: string, value: T): void;
  clear(): void;
}

/** An empty memory, which holds at most `recordBytes` of text. */
export const createZstdMemory = (recordBytes: number): ZstdMemory => ({
  texts: recent(recordBytes, (text) => text.length),
  indexes: recent(MAX_FILES, () => 1),
});

function recent<T>(maxWeight: number, weigh: (value: T) => number): Recent<T> {
  const values = new Map<string, T>();
  let weight = 0;

  function take(key: string): T | undefined {
    const value = values.get(key);
    if (value !== undefined) weight -= weigh(value);
    values.delete(key);
    return value;
  }

  function set(key: string, value: T): void {
    take(key);
    values.set(key, value);
    weight += weigh(value);
    for (const oldest of values.keys()) {
      if (weight <= maxWeight) break;
      take(oldest);
    }
  }

  return {
    get(key) {
      const value = values.get(key);
      if (value !== undefined) set(key, value);
      return value;
    },
    set,
    clear() {
      values.clear();
      weight = 0;
    },
  };
}
