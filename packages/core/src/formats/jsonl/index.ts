export { type AttachmentFolder, attachmentFolder, imageFile, spilledOutput } from '../../files/attachments.ts';
export {
  type Files,
  filesUnder,
  isUnchanged,
  mayExist,
  readRange,
  statOf,
  statOrReport,
} from '../../files/confined.ts';
export { FileMemo, inspectingOnce } from '../../files/file-memo.ts';
export { type FileVersion, fileIdentity, isSameFile, versionOf } from '../../files/identity.ts';
export { hasProcess, isOnThisMachine, isProcessAlive, isWriterAlive, pidScope } from '../../files/processes.ts';
export { readRegisterFile } from '../../files/register-file.ts';
export { SideFiles } from '../../files/side-files.ts';
export {
  COMMIT_DELAY_MS,
  Lookout,
  mayHavePendingCommit,
  StatSnapshot,
  type StatSnapshotOptions,
} from '../../files/stat-snapshot.ts';
export { isAtOrBelow } from '../../files/toward.ts';
export { lastRecordTime } from './activity.ts';
export { ancestors } from './ancestors.ts';
export type { AnyJournal, BackwardRange, Located, Range } from './any-journal.ts';
export { isCopy } from './copies.ts';
export { defineJsonlReader } from './define-jsonl-reader.ts';
export { checkUnwritten, misencoding } from './encoding.ts';
export { fileStore, isPlainName } from './file-store.ts';
export { FileSummary, type FileSummaryRules } from './file-summary.ts';
export { findRecord } from './find-record.ts';
export { Journal, type JournalOptions } from './journal.ts';
export { leadingField, recordedId } from './leading-field.ts';
export { isUnwritten, type JsonlProvider, jump, Outline, type OutlineRules, type Surroundings } from './legacy.ts';
export { otherQuote } from './line.ts';
export type {
  Candidate,
  Continuation,
  FileFormat,
  Folders,
  JsonlFormat,
  Launch,
  LaunchSearch,
  Lookup,
  Query,
  Related,
  RelatedFacts,
  RelatedSearch,
  Sidecars,
  SpendFile,
  StoredFormat,
  Summary,
} from './provider.ts';
export { type PartSource, skipByOffset } from './skip.ts';
export type { Storage } from './storage.ts';
export { type RawOptions, type RecordFilter, storedBatches } from './stored-records.ts';
export type { Link, TreeNode, TreeRules } from './tree.ts';
export { followsPrompt, type Marked } from './turn-search.ts';
