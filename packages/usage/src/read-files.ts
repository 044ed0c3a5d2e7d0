import { isFreshlyWritten, type ListedAccount } from '@turntail/core/internal';
import { type FileVersion, isUnchanged, mayHavePendingCommit, statOf, versionOf } from '@turntail/core/jsonl';

/** The files that a session was read from. One is kept for each session, so it holds only what shows a change. */
export class ReadFiles {
  /** When the first of them was made, in epoch milliseconds. */
  bornAt = 0;
  #paths: readonly string[] = [];
  /** One for each path. Undefined where nothing was there. */
  #versions: readonly (FileVersion | undefined)[] = [];
  #isTrusted = true;

  /** Records a path, which need not exist, before it is read. A database's commit may become readable only after a delay. */
  add(path: string, mayBeDatabase = false): void {
    const stats = statOf(path);
    if (this.#paths.length === 0) this.bornAt = stats?.birthtimeMs ?? 0;
    // Unlike `push`, this leaves no spare room in the arrays.
    this.#paths = this.#paths.concat(path);
    this.#versions = this.#versions.concat(stats && versionOf(stats));
    if (stats && (isFreshlyWritten(stats) || (mayBeDatabase && mayHavePendingCommit(stats)))) this.invalidate();
  }

  /** Makes it report a change whatever the files show. */
  invalidate(): void {
    this.#isTrusted = false;
  }

  /** `listed` may have the status of one of the files. */
  hasChanged(listed: Pick<ListedAccount, 'path' | 'stats'>): boolean {
    if (!this.#isTrusted) return true;
    const statusOf = (path: string) => (path === listed.path && listed.stats) || statOf(path);
    return this.#paths.some((path, index) => !isUnchanged(this.#versions[index], statusOf(path)));
  }
}
