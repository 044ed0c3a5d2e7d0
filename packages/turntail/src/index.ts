export type {
  Activity,
  AssistantEntry,
  Bounds,
  Changes,
  ChangesOptions,
  EntriesOptions,
  Entry,
  ErrorCode,
  FileChange,
  Image,
  ImageData,
  ImageRequest,
  Json,
  Latest,
  NoticeEntry,
  Page,
  PlanItem,
  Question,
  Reader,
  ReaderOptions,
  Redact,
  Session,
  SessionFilter,
  SessionLocation,
  SessionPage,
  SessionRef,
  TextPiece,
  TextRequest,
  ToolCall,
  Turn,
  Usage,
  UserEntry,
  View,
} from '@turntail/core';
export { activityOf, changesSince, HistoryError, turns } from '@turntail/core';
export { type Export, entryJsonSchema, exportAll, exportSession } from '@turntail/export';
export {
  applySessionsUpdate,
  applyUpdate,
  createFeed,
  type Feed,
  type FeedOptions,
  type SessionEvent,
  type SessionsSubscription,
  type SessionsUpdate,
  type Subscription,
  type Update,
} from '@turntail/feed';
export { antigravity } from '@turntail/reader-antigravity';
export { claude, qoder } from '@turntail/reader-claude';
export { cline } from '@turntail/reader-cline';
export { codex } from '@turntail/reader-codex';
export { copilot } from '@turntail/reader-copilot';
export { cursor } from '@turntail/reader-cursor';
export { cursorEditor } from '@turntail/reader-cursor-editor';
export { dsh } from '@turntail/reader-dsh';
export { gemini } from '@turntail/reader-gemini';
export { goose } from '@turntail/reader-goose';
export { hermes } from '@turntail/reader-hermes';
export { kimi } from '@turntail/reader-kimi';
export { openclaw } from '@turntail/reader-openclaw';
export { kilo, opencode } from '@turntail/reader-opencode';
export { ohMyOpenCode, ohMyPi } from '@turntail/reader-pi';
export { qwen } from '@turntail/reader-qwen';
export { t3 } from '@turntail/reader-t3';
export { type Hit, type SearchOptions, type SearchStep, search, searchSteps } from '@turntail/search';
export { type Stats, stats, type Trace, trace } from '@turntail/trace';
export { type Price, type Spending, type SpendOptions, type SpendRow, type Spent, spend } from '@turntail/usage';
export { createHistory, type History, type HistoryOptions } from './history.ts';
export { pi } from './pi.ts';
export { PROVIDERS, type ReaderFactory } from './providers.ts';
export { redactSecrets } from './secrets.ts';
