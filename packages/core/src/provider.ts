// The entry point for reader authors. Like the root, it imports none of Node's modules; file formats have their own entry points.

export { clipId } from './clip/entry.ts';
export { titleSource } from './clip/text.ts';
export { digest } from './encoding/digest.ts';
export { defined, parseJson } from './encoding/json.ts';
export { isoTime } from './encoding/time.ts';
export { appDataFolders } from './files/app-data.ts';
export { dependOn, isFollowed, type WriteVisibility, withoutDependencies } from './files/dependencies.ts';
export {
  expandHome,
  folderMayHold,
  inDirectory,
  isFolderOf,
  isRelative,
  pathFrom,
  withoutLongPrefix,
} from './files/directory.ts';
export { quote, sessionDeleted } from './model/errors.ts';
export { addUsage } from './model/usage.ts';
export {
  assemble,
  type Block,
  joinBlocks,
  type Part,
  type ResponsePart,
  type ResultPart,
} from './provider/assemble.ts';
export type { BilledRequest, BilledRequests, BilledUsage } from './provider/billed.ts';
export { countBelow, countLeading } from './provider/binary-search.ts';
export type { Place, Provider, Settings } from './provider/contract.ts';
export type {
  Description,
  Draft,
  DraftCall,
  DraftImage,
  DraftPrompt,
  DraftResponse,
  Edit,
  Hunk,
  PatchHunk,
  Replacement,
  TaskChange,
  Time,
} from './provider/draft.ts';
export {
  applyPatchEdits,
  deleteEdit,
  patchTitle,
  replaceEdit,
  type UnifiedFile,
  unifiedFiles,
  writeEdit,
} from './provider/edits.ts';
export { type GenaiPart, partAttachments, textsBeforeFiles } from './provider/genai-parts.ts';
export { dataUrlImage, imageFields, inlineImage } from './provider/images.ts';
export { type InjectedRule, type InjectedText, injectedText, withoutReminders } from './provider/injected-text.ts';
export { joinStores } from './provider/join-stores.ts';
export { type LabelledOutput, labelledOutput } from './provider/labelled-output.ts';
export { awaitsSubagent, type Lookback, type SubagentNews, withLookback } from './provider/lookback.ts';
export { errorReason, NOTICE_TEXT, notice } from './provider/notices.ts';
export { rangeAround, type TimedLog } from './provider/range-around.ts';
export { type Observer, type PageRead, quietScan, type Scan, type Sighting } from './provider/scan.ts';
export type {
  Account,
  AgentProcess,
  Listing,
  ListQuery,
  Register,
  SessionTracker,
  Store,
  Target,
} from './provider/store.ts';
export { titleOf } from './provider/titles.ts';
export { planItem, question, type ToolTable, toolCall } from './provider/tools.ts';
export {
  type Approval,
  type Change,
  isEntry,
  type Leaf,
  type Position,
  type Sieve,
  type Sifted,
  type Step,
  type Transcript,
} from './provider/transcript.ts';
export { defineReader } from './reader/define-reader.ts';
