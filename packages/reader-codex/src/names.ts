// Codex appends a line to an index each time that a thread is named. Searching that for every thread would be quadratic.
import { join } from 'node:path';
import { HistoryError } from '@turntail/core';
import { type FileVersion, isUnchanged, Journal, statOf } from '@turntail/core/jsonl';
import { quietScan, type Scan } from '@turntail/core/provider';
import type { RolloutFile } from './locate.ts';
import type { FileAccess } from './rollout.ts';
import { IndexLine } from './schemas.ts';

/** How much of the end of the index is read. */
const INDEX_BYTES = 16 * 1024 * 1024;
/** Parsing some bytes costs about this many times as much as searching them. */
const PARSING_COST = 64;
/** Opening the file costs about as much as searching this much of it. */
const OPENING_BYTES = 256 * 1024;

/** The file that holds the names of a root's threads. */
export const indexPathOf = ({ root }: RolloutFile): string => join(root, 'session_index.jsonl');

/** What is known of one version of an index. */
interface Index {
  stats: FileVersion;
  searchedBytes: number;
  names?: Map<string, string>;
}

/** The names of threads. An index is searched for each one until that has cost as much as parsing all of it. */
export class ThreadNames {
  readonly #access: Pick<FileAccess, 'files' | 'recordBytes'>;
  readonly #indexes = new Map<string, Index>();

  constructor({ files, recordBytes }: FileAccess) {
    this.#access = { files, recordBytes };
  }

  /** The name that a thread was last given, by the person or by Codex. If the index cannot be read, it has none. */
  async of(file: RolloutFile, scan: Scan): Promise<string | undefined> {
    const path = indexPathOf(file);
    const stats = statOf(path);
    if (!stats) return undefined;
    const known = this.#indexes.get(path);
    const index = known && isUnchanged(known.stats, stats) ? known : { stats, searchedBytes: 0 };
    this.#indexes.set(path, index);
    try {
      return index.names ? index.names.get(file.thread) : await this.#read(path, index, file.thread, quietScan(scan));
    } catch (error) {
      if (!(error instanceof HistoryError) || error.code === 'busy') throw error;
      return undefined;
    }
  }

  clear(): void {
    this.#indexes.clear();
  }

  async #read(path: string, index: Index, thread: string, scan: Scan): Promise<string | undefined> {
    const decode = (value: object) => IndexLine.safeParse(value).data;
    const journal = new Journal(path, { ...this.#access, once: true, decode });
    const start = Math.max(0, journal.size - INDEX_BYTES);
    if (index.searchedBytes > PARSING_COST * (journal.size - start)) {
      const names = new Map<string, string>();
      for await (const { record } of journal.backward(scan, { start })) {
        if (!names.has(record.id)) names.set(record.id, record.thread_name.trim());
      }
      index.names = names;
      return names.get(thread);
    }
    index.searchedBytes += OPENING_BYTES;
    for await (const { record, start: at } of journal.backward(scan, { start }, thread)) {
      if (record.id !== thread) continue;
      index.searchedBytes += journal.size - at;
      return record.thread_name.trim();
    }
    index.searchedBytes += journal.size - start;
    return undefined;
  }
}
