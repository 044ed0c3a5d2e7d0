import type { Stats } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { type Files, isUnchanged } from './confined.ts';
import { type FileVersion, versionOf } from './identity.ts';
import { isFreshlyWritten } from './time-step.ts';

const MAX_FILES = 50_000;

/** One small fact about each of many files, remembered for as long as a file's status stays the same. */
export class FileMemo<T> {
  readonly #known: LRUCache<string, { version: FileVersion; value: T }>;

  /** Past `maxFiles`, the file that was asked about least recently is forgotten. A large fact may count as several files. */
  constructor(maxFiles = MAX_FILES, countOf: (value: T) => number = () => 1) {
    // Unlike `max`, a size allocates nothing in advance.
    this.#known = new LRUCache({ maxSize: maxFiles, sizeCalculation: ({ value }) => countOf(value) });
  }

  /** The fact about a file that has this status. `read` must depend on that file alone. A failure is not remembered. */
  async get(path: string, status: FileVersion, read: () => Promise<T>): Promise<T> {
    const known = this.#known.get(path);
    if (known && isUnchanged(known.version, status)) return known.value;
    const canTrust = !isFreshlyWritten(status);
    const value = await read();
    if (canTrust) this.#known.set(path, { version: versionOf(status), value });
    return value;
  }

  /** The fact about a file that has this status, if it is known. */
  peek(path: string, status: FileVersion): T | undefined {
    const known = this.#known.get(path);
    return known && isUnchanged(known.version, status) ? known.value : undefined;
  }

  /** Forgets every file. */
  clear(): void {
    this.#known.clear();
  }
}

/** Access that inspects one file only once. A listing opens a file to place it, and again to describe it. */
export function inspectingOnce(files: Files, path: string): Files {
  let stats: Stats | undefined;
  function inspect(each: string): Stats {
    if (each !== path) return files.inspect(each);
    stats ??= files.inspect(path);
    return stats;
  }
  return { ...files, inspect };
}
