export {
  type Files,
  filesUnder,
  isUnchanged,
  mayExist,
  readRange,
  statOf,
  statOrReport,
} from '../../files/confined.ts';
export {
  COMMIT_DELAY_MS,
  Lookout,
  mayHavePendingCommit,
  StatSnapshot,
  type StatSnapshotOptions,
} from '../../files/stat-snapshot.ts';
export { ancestors, findRecord, type Link, type TreeNode, type TreeRules } from './ancestors.ts';
export { defineJsonlReader, isPlainName } from './define-jsonl-reader.ts';
export { misencoding } from './encoding.ts';
export { FileSummary, type FileSummaryRules } from './file-summary.ts';
export { Journal, type JournalOptions, type Located, type Range } from './journal.ts';
export { type JsonlProvider, jump, Outline, type OutlineRules, type Surroundings } from './legacy.ts';
export type { Continuation, Folders, JsonlFormat, Sidecars, Summary } from './provider.ts';
export { isUnwritten } from './session-file.ts';
export { type PartSource, skipByOffset } from './skip.ts';
