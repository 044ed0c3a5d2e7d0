// Released names that have been replaced. They stay so that no program breaks.

import type { Part } from '../../provider/assemble.ts';
import type { Scan } from '../../provider/scan.ts';
import type { Leaf, Position } from '../../provider/transcript.ts';
import { FileSummary, type FileSummaryRules } from './file-summary.ts';
import type { Journal } from './journal.ts';
import type { Folders, JsonlFormat, Query, Sidecars, Summary } from './provider.ts';
import { skipByOffset } from './skip.ts';

/** @deprecated Use `FileSummary`. */
export const Outline = FileSummary;
/** @deprecated Use `FileSummary`. */
export type Outline<R, F> = FileSummary<R, F>;
/** @deprecated Use `FileSummaryRules`. */
export type OutlineRules<R, F> = FileSummaryRules<R, F>;
/** @deprecated Use `Sidecars`. */
export type Surroundings = Omit<Sidecars, 'files' | 'read'>;
/** @deprecated Use `skipByOffset`. */
export const jump = skipByOffset;
/** @deprecated Use `journal.isUnwritten()`. */
export const isUnwritten = (journal: Journal<unknown>): boolean => journal.isUnwritten();

/** @deprecated Use `JsonlFormat`, in which `outline` is called `summary`. */
export interface JsonlProvider<R, F> extends Omit<JsonlFormat<R, F>, 'summary' | 'locate' | 'describe' | 'parts'> {
  outline: FileSummaryRules<R, F>;
  locate(root: string, query: Query, folders: Folders): Iterable<string>;
  describe(facts: Partial<F>, surroundings: Surroundings): Summary | undefined;
  parts(journal: Journal<R>, scan: Scan, from?: Position, leaf?: Leaf): AsyncIterable<Part>;
}
