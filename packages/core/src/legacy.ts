// Names that the root entry point has released, and that now have another place. They stay so that no program breaks.
import * as internal from './internal.ts';
import * as provider from './provider.ts';

/** @deprecated Import it from `@turntail/core/provider`. */
export type Block = provider.Block;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Change = provider.Change;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Description = provider.Description;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Draft = provider.Draft;
/** @deprecated Import it from `@turntail/core/provider`. */
export type DraftCall = provider.DraftCall;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Leaf = provider.Leaf;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Listing = provider.Listing;
/** @deprecated Import it from `@turntail/core/provider`. */
export const NOTICE_TEXT = provider.NOTICE_TEXT;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Observer = provider.Observer;
/** @deprecated Import it from `@turntail/core/provider`. */
export type PageRead = provider.PageRead;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Part = provider.Part;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Place = provider.Place;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Position = provider.Position;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Provider = provider.Provider;
/** @deprecated Import it from `@turntail/core/provider`. */
export type ResponsePart = provider.ResponsePart;
/** @deprecated Import it from `@turntail/core/provider`. */
export type ResultPart = provider.ResultPart;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Scan = provider.Scan;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Settings = provider.Settings;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Sieve = provider.Sieve;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Sifted = provider.Sifted;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Sighting = provider.Sighting;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Step = provider.Step;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Store = provider.Store;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Target = provider.Target;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Time = provider.Time;
/** @deprecated Import it from `@turntail/core/provider`. */
export type ToolTable = provider.ToolTable;
/** @deprecated Import it from `@turntail/core/provider`. */
export type Transcript = provider.Transcript;
/** @deprecated Import it from `@turntail/core/provider`. */
export const addUsage = provider.addUsage;
/** @deprecated Import `quietScan` from `@turntail/core/provider`. */
export const aside = provider.quietScan;
/** @deprecated Import it from `@turntail/core/provider`. */
export const assemble = provider.assemble;
/** @deprecated Import it from `@turntail/core/provider`. */
export const clipId = provider.clipId;
/** @deprecated Import it from `@turntail/core/provider`. */
export const defineReader = provider.defineReader;
/** @deprecated Import it from `@turntail/core/provider`. */
export const dependOn = provider.dependOn;
/** @deprecated Import it from `@turntail/core/provider`. */
export const digest = provider.digest;
/** @deprecated Import it from `@turntail/core/provider`. */
export const expandHome = provider.expandHome;
/** @deprecated Import it from `@turntail/core/provider`. */
export const folderMayHold = provider.folderMayHold;
/** @deprecated Import it from `@turntail/core/provider`. */
export const inDirectory = provider.inDirectory;
/** @deprecated Import it from `@turntail/core/provider`. */
export const isEntry = provider.isEntry;
/** @deprecated Import it from `@turntail/core/provider`. */
export const isoTime = provider.isoTime;
/** @deprecated Import it from `@turntail/core/provider`. */
export const joinBlocks = provider.joinBlocks;
/** @deprecated Import it from `@turntail/core/provider`. */
export const notice = provider.notice;
/** @deprecated Import it from `@turntail/core/provider`. */
export const parseJson = provider.parseJson;
/** @deprecated Import it from `@turntail/core/provider`. */
export const planItem = provider.planItem;
/** @deprecated Import it from `@turntail/core/provider`. */
export const quote = provider.quote;
/** @deprecated Import it from `@turntail/core/provider`. */
export const titleSource = provider.titleSource;
/** @deprecated Import it from `@turntail/core/provider`. */
export const toolCall = provider.toolCall;
/** @deprecated Import it from `@turntail/core/internal`. */
export type Bookmark = internal.Bookmark;
/** @deprecated Import it from `@turntail/core/internal`. */
export type Lister = internal.Lister;
/** @deprecated Import it from `@turntail/core/internal`. */
export type ListingKey = internal.ListingKey;
/** @deprecated Import it from `@turntail/core/internal`. */
export type OpenSession = internal.OpenSession;
/** @deprecated Import it from `@turntail/core/internal`. */
export type Slice = internal.Slice;
/** @deprecated Import it from `@turntail/core/internal`. */
export type Source = internal.Source;
/** @deprecated Import it from `@turntail/core/internal`. */
export type Walk = internal.Walk;
/** @deprecated Import it from `@turntail/core/internal`. */
export type WalkOptions = internal.WalkOptions;
/** @deprecated Import it from `@turntail/core/internal`. */
export const askReaders = internal.askReaders;
/** @deprecated Import it from `@turntail/core/internal`. */
export const checkLimit = internal.checkLimit;
/** @deprecated Import it from `@turntail/core/internal`. */
export const checkRef = internal.checkRef;
/** @deprecated Import it from `@turntail/core/internal`. */
export const checkView = internal.checkView;
/** @deprecated Import it from `@turntail/core/internal`. */
export const clipJson = internal.clipJson;
/** @deprecated Import it from `@turntail/core/internal`. */
export const compareKeys = internal.compareKeys;
/** @deprecated Import it from `@turntail/core/internal`. */
export const createScan = internal.createScan;
/** @deprecated Import it from `@turntail/core/internal`. */
export const decodeCursor = internal.decodeCursor;
/** @deprecated Import it from `@turntail/core/internal`. */
export const encodeCursor = internal.encodeCursor;
/** @deprecated Import it from `@turntail/core/internal`. */
export const listSessions = internal.listSessions;
/** @deprecated Import it from `@turntail/core/internal`. */
export const packBookmark = internal.packBookmark;
/** @deprecated Import it from `@turntail/core/internal`. */
export const pause = internal.pause;
/** @deprecated Import it from `@turntail/core/internal`. */
export const readerOf = internal.readerOf;
/** @deprecated Import it from `@turntail/core/internal`. */
export const retryWhenBusy = internal.retryWhenBusy;
/** @deprecated Import it from `@turntail/core/internal`. */
export const sourceOf = internal.sourceOf;
/** @deprecated Import it from `@turntail/core/internal`. */
export const unpackBookmark = internal.unpackBookmark;
/** @deprecated Import it from `@turntail/core/internal`. */
export const withDependencies = internal.withDependencies;
