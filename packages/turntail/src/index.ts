export type {
  Activity,
  AssistantEntry,
  Bounds,
  Entry,
  ErrorCode,
  Json,
  NoticeEntry,
  Page,
  PlanItem,
  Question,
  Reader,
  ReaderOptions,
  Session,
  SessionPage,
  SessionRef,
  ToolCall,
  Turn,
  Usage,
  UserEntry,
  View,
} from '@turntail/core';
export { activityOf, HistoryError, turns } from '@turntail/core';
export { type Export, entryJsonSchema, exportAll, exportSession } from '@turntail/export';
export { applyUpdate, createFeed, type Feed, type Subscription, type Update } from '@turntail/feed';
export { type Hit, type SearchOptions, type SearchStep, search, searchSteps } from '@turntail/search';
export { type Stats, stats, type Trace, trace } from '@turntail/trace';
export { createHistory, type History, type HistoryOptions } from './history.ts';
