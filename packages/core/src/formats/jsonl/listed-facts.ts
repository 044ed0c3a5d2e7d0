import { FileMemo } from '../../files/file-memo.ts';
import type { Ends } from './file-summary.ts';

const MAX_FILES = 16 * 1024;
/** Longer facts count as several files, so a memo holds at most 16 Mi characters. */
const CHARACTERS_PER_FILE = 1024;

const countOf = (value: object): number => Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_FILE);

/** What listings have read of each plain file, so that the next listing opens only the files that have changed. */
export class ListedFacts<F> {
  /** The facts of a file's head and tail. */
  readonly ends = new FileMemo<Ends<F>>(MAX_FILES, countOf);
  /** All of a file's facts, with those that only a search of the whole file finds. */
  readonly all = new FileMemo<Partial<F>>(MAX_FILES, countOf);

  clear(): void {
    this.ends.clear();
    this.all.clear();
  }
}
