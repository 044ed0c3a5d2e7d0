export { ancestors, findRecord, type Link, type TreeNode, type TreeRules } from './ancestors.ts';
export { defineJsonlReader, isPlainName } from './define-jsonl-reader.ts';
export { type Files, filesUnder, isUnchanged, mayExist, readRange, statOf } from './files.ts';
export { Journal, type JournalOptions, type Located, type Range } from './journal.ts';
export { jump } from './leap.ts';
export { Lookout } from './lookout.ts';
export { Outline, type OutlineRules } from './outline.ts';
export type * from './provider.ts';
export { isUnwritten } from './session-file.ts';
