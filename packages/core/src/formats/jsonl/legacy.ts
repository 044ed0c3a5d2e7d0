// Released names that have been replaced. They stay so that no program breaks.
import { FileSummary, type FileSummaryRules } from './file-summary.ts';
import type { JsonlFormat, Sidecars } from './provider.ts';
import { skipByOffset } from './skip.ts';

/** @deprecated Use `FileSummary`. */
export const Outline = FileSummary;
/** @deprecated Use `FileSummary`. */
export type Outline<R, F> = FileSummary<R, F>;
/** @deprecated Use `FileSummaryRules`. */
export type OutlineRules<R, F> = FileSummaryRules<R, F>;
/** @deprecated Use `Sidecars`. */
export type Surroundings = Sidecars;
/** @deprecated Use `skipByOffset`. */
export const jump = skipByOffset;

/** @deprecated Use `JsonlFormat`, in which `outline` is called `summary`. */
export interface JsonlProvider<R, F> extends Omit<JsonlFormat<R, F>, 'summary'> {
  outline: FileSummaryRules<R, F>;
}
