import { FileMemo } from '../../files/file-memo.ts';
import type { Ends } from './file-summary.ts';

/** With the next, this bounds each memo to 16 Mi characters. */
const MAX_FILES = 16 * 1024;
const CHARACTERS_PER_FILE = 1024;

const countOf = (value: object): number => Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_FILE);

/** What listings have read of each plain file, so that the next listing opens only the files that have changed. */
export class ListedFacts<F> {
  /** The facts of a file's head and tail. */
  readonly ends = new FileMemo<Ends<F>>(MAX_FILES, countOf);
  /** Those, with what a search of the rest added. */
  readonly all = new FileMemo<Partial<F>>(MAX_FILES, countOf);

  clear(): void {
    this.ends.clear();
    this.all.clear();
  }
}
