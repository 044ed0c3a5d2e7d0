// The entry point for Turntail's own packages. Hosts and reader authors need nothing from here.

export { changesOf } from './clip/changes.ts';
export { clipJson } from './clip/json.ts';
export { withoutTerminalCodes } from './clip/text.ts';
export { lengthOfCopy } from './copy/checkpoint.ts';
export { parseIsoTime } from './encoding/time.ts';
export { instantiate } from './encoding/web-assembly.ts';
export { withDependencies } from './files/dependencies.ts';
export { isFreshlyWritten } from './files/time-step.ts';
export { cardOf, type Look, withCard } from './latest/card.ts';
export { type Cards, cardsOf } from './latest/cards.ts';
export type { Tail } from './latest/tail.ts';
export { activityAfter } from './model/activity.ts';
export { addDiagnostics } from './model/diagnostics.ts';
export { retryWhenBusy } from './model/errors.ts';
export { checkNumber, resolveNumbers } from './model/numbers.ts';
export { createScan, pause } from './provider/scan.ts';
export { checkLimit, checkName, checkRef, checkView } from './reader/arguments.ts';
export { readerOf } from './reader/define-reader.ts';
export { belongsToAnother, type ListOptions, listSessions, problemsOf } from './reader/listing.ts';
export { compareKeys } from './reader/listing-order.ts';
export { sourceOf } from './reader/reader.ts';
export { askReaders, type FoundSession, mostTelling, type ReaderSet, readerSet } from './reader/reader-set.ts';
export { checkSessionTest, passesTest, type SessionTest } from './reader/session-filter.ts';
export type { AccountOptions, ListedAccount, OpenAccount } from './walk/accounts.ts';
export type { CheckedRequest } from './walk/billed.ts';
export { packBookmark, unpackBookmark } from './walk/bookmark.ts';
export { decodeCursor, encodeCursor } from './walk/cursor.ts';
export type {
  Bookmark,
  Listed,
  Lister,
  ListingKey,
  OpenSession,
  Slice,
  Source,
  Walk,
  WalkOptions,
} from './walk/source.ts';
