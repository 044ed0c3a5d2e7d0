import type { Stats } from 'node:fs';
import { isFreshlyWritten } from '@turntail/core/internal';
import { fileIdentity, mayHavePendingCommit, statOf } from '@turntail/core/jsonl';
import { hashKey } from './keys.ts';

/** The files that a session was read from. One is kept for each session, so it holds only a hash of their statuses. */
export class ReadFiles {
  /** When the first of them was made, in epoch milliseconds. */
  bornAt = 0;
  #paths: readonly string[] = [];
  /** Undefined once a change might not show in them. */
  #hash: number | undefined = 0;

  /** Records a path, which need not exist, before it is read. A database's commit may become readable only after a delay. */
  add(path: string, mayBeDatabase = false): void {
    const stats = statOf(path);
    if (this.#paths.length === 0) this.bornAt = stats?.birthtimeMs ?? 0;
    // Unlike `push`, this leaves no spare room in the array.
    this.#paths = this.#paths.concat(path);
    if (stats && (isFreshlyWritten(stats) || (mayBeDatabase && mayHavePendingCommit(stats)))) this.invalidate();
    if (this.#hash !== undefined) this.#hash = withStatus(this.#hash, stats);
  }

  /** Makes it report a change whatever the files show. */
  invalidate(): void {
    this.#hash = undefined;
  }

  hasChanged(): boolean {
    return this.#hash !== this.#paths.reduce((hash, path) => withStatus(hash, statOf(path)), 0);
  }
}

const withStatus = (hash: number, stats: Stats | undefined): number =>
  stats ? hashKey(`${hash} ${fileIdentity(stats)} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`) : hash;
