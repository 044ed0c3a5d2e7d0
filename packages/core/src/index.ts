// What hosts use.
export { type Activity, activityOf } from './activity.ts';
// What packages that work with any reader are made with.
export { checkLimit, checkRef, checkView } from './arguments.ts';
// What readers are made with.
export { assemble, type Block, joinBlocks, type Part, type ResponsePart, type ResultPart } from './assemble.ts';
export { type Bounds, DEFAULT_BOUNDS } from './bounds.ts';
export { clipJson } from './clip-json.ts';
export { defineReader, readerOf } from './define-reader.ts';
export { digest } from './digest.ts';
export { folderMayHold, inDirectory } from './directory.ts';
export { HistoryError, quote } from './errors.ts';
export { type Lister, type ListingKey, listSessions } from './listing.ts';
export type * from './model.ts';
export { NOTICE_TEXT, notice } from './notices.ts';
export * from './provider.ts';
export type * from './reader.ts';
export { aside, pause } from './scan.ts';
export * from './source.ts';
export { isoTime } from './text.ts';
export { planItem, type ToolTable, toolCall } from './tools.ts';
export { type TurnPage, turns } from './turns.ts';
export { addUsage } from './usage.ts';
