// Released names that have been replaced. They stay so that no program breaks.
import type { BackwardRange, Located } from '../jsonl/any-journal.ts';

/** @deprecated Use `Located` from `@turntail/core/jsonl`. */
export type InFrame<R> = Located<R>;
/** @deprecated Use `BackwardRange` from `@turntail/core/jsonl`. */
export type FrameRange = BackwardRange;
