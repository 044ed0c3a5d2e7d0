// The interface between a reader and the packages that build on it. They may come from different releases,
// so within one protocol number it only ever gains members.
import type { Bounds } from '../model/bounds.ts';
import type { Entry, PlanItem } from '../model/entry.ts';
import type { Abortable } from '../model/options.ts';
import type { Page, View } from '../model/page.ts';
import type { Session, SessionLocation, SessionRef } from '../model/session.ts';
import type { Description, Draft } from '../provider/draft.ts';
import type { Observer, PageRead, Scan } from '../provider/scan.ts';
import type { Listing, ListQuery, Register, SessionTracker } from '../provider/store.ts';
import type { Approval, Change, Leaf, Position, Sieve, Step } from '../provider/transcript.ts';
import type { ListedAccount } from './accounts.ts';
import type { ReadBilled } from './billed.ts';

/** A reader, as other packages see it. */
export interface Source extends Lister {
  readonly protocol: 1;
  /** The agent's name, and the other names that it goes by. */
  readonly name: string;
  readonly aliases: readonly string[];
  readonly roots: readonly string[];
  readonly bounds: Bounds;
  /** Whether the host asked for images. */
  readonly showsImages?: boolean;
  /** Whether the host gave `redact`. A wrapper must then add no text of its own. */
  readonly isRedacted?: boolean;
  /** Whether the store holds no token counts at all. */
  readonly keepsNoCounts?: boolean;
  /** Every session and subagent, in any order. Of two with one key, the first counts. Unlike `list`, it reads none of them. */
  accounts?(scan: Scan): Promise<ListedAccount[]>;
  /** The file of each session that may pass a query, reading none of them. Undefined if the store does not name them. */
  files?(query: ListQuery, scan: Scan): Promise<string[] | undefined>;
  /** See `Store.processes`. */
  processes?(scan: Scan): Promise<Register | undefined>;
  /** See `Store.track`. */
  track?(scan: Scan): Promise<SessionTracker | undefined>;
  open(ref: SessionRef, options?: { observe?: Observer } & Abortable): Promise<OpenSession>;
}

/** One session, as of when it was opened or last refreshed. It needs no closing. */
export interface OpenSession {
  readonly id: string;
  /** The files whose change may mean that the session has changed. */
  readonly paths: readonly string[];
  describe(options?: Abortable): Promise<Session>;
  locate?(options?: Abortable): Promise<SessionLocation>;
  /**
   * Catches up with the store, and says how it changed. Edits below the position `floor` may go unnoticed.
   * It may answer or throw at once, so that an idle session costs no promise. A feed asks a quiet session only now
   * and then, while `paths` and the paths that one refresh gave to `dependOn` stay as they are.
   */
  refresh(options?: { floor?: number } & Abortable): Change | undefined | Promise<Change | undefined>;
  /**
   * For a caller that is about to read the whole session and will then refresh it. Without this, a database's first change
   * is reported as an edit of everything, since it has not yet noted its rows.
   */
  watchEdits?(options?: Abortable): Promise<void>;
  /** Unclipped entries and the positions between them, newest first. */
  walk(options?: WalkOptions): Walk;
  /** One bounded page, and what is needed to follow it. */
  slice(options: { view: View; limit: number; from?: Bookmark } & Abortable): Promise<Slice>;
  /** Where the entries come from, if not from the store alone. It is current after `refresh`. */
  readonly state?: 'recorded' | 'live' | 'incomplete';
  /**
   * On a session that a running agent can feed: attaches to it until the signal is aborted, and calls `wake` whenever
   * a `refresh` is worth while. A feed calls this once, before its first read.
   */
  attach?(wake: () => void, signal: AbortSignal): Promise<void>;
  /** Makes later walks follow the branch that a running agent has selected. Only formats that store a tree can. */
  select?(leaf: Leaf): void;
  /** The current plan. `note` hears of what was skipped on the way to it. */
  plan(options?: { note?(code: string): void } & Abortable): Promise<PlanItem[] | undefined>;
  /** See `Transcript.approval`. */
  approval?(options?: Abortable): Promise<Approval | undefined>;
  /** The requests that were billed, from the providers that supply them. */
  readonly spend?: ReadBilled;
  /** An entry as a view shows it and within the bounds, or undefined if the view hides it. */
  present(draft: Draft, view: View): Entry | undefined;
  /** The store's state as of now, for `changesSince`, if it has one that another process can compare. It catches up too. */
  revision?(options?: Abortable): Promise<Revision | undefined>;
  /**
   * A digest that stays the same, in any process, while the entries below a position do. Undefined if there is none.
   * Those below the position `floor` may be left out of it.
   */
  prove?(position: Position, options?: { floor?: number } & Abortable): Promise<string | undefined>;
  /** Whether a bookmark's newest entry is still on the branch. Appends leave it there; an undo may not. */
  holds(bookmark: Bookmark, options?: Abortable): Promise<boolean>;
  /** What `page` takes as `around`, for an entry that a walk met after the position `at`. */
  toAnchor(id: string, at: number | undefined): string;
  /** The entry that an anchor names, and its position if that still holds. Any other string is taken as an id. */
  readAnchor(anchor: string): { id: string; at?: number };
  /** Makes a cursor that only this session accepts, and only for the same purpose. */
  toCursor(bookmark: Bookmark, purpose: string): string;
  /** Throws unless the cursor is ours, fresh, and still on the active branch. */
  fromCursor(cursor: string, purpose: string, options?: Abortable): Promise<Bookmark>;
}

/** The state of a session's store. */
export interface Revision {
  /** Differs after any change. */
  token: string;
  /** Set if its files have only just been written, so that one more write might leave the token as it is. */
  isFresh?: boolean;
  /** Of a session that is a file: its size, and a digest of when it was written. */
  file?: { size: number; written: string };
}

/** Where a walk starts, and what it may leave out. */
export interface WalkOptions extends Abortable {
  from?: Bookmark;
  /** Entries may be left out if it refuses their raw records. */
  sieve?: Sieve;
  /** Entries may be left out until the walk is close above this position. */
  toward?: number;
  /** With `toward`: how many entries of a view the walk must meet above that position, if there are so many. */
  newer?: { view: View; count: number };
  /** Calls may come without their inputs and outputs. */
  textOnly?: boolean;
  /** Makes it the walk of one page. */
  page?: PageRead;
  /** Hears of the type and version of each record, from the providers that report them. */
  observe?: Observer;
}

/** One pass backwards over a session. */
export interface Walk extends AsyncIterable<Step> {
  /** Bytes read so far. */
  readonly bytes: number;
  readonly branch: Page['branch'];
  readonly diagnostics: Page['diagnostics'];
  /** The id of the last entry passed. An entry is passed once the step after it is asked for. */
  readonly passed: string | undefined;
  /** How many times it has left entries out. */
  readonly leaps: number;
  /** The last position passed, where it started included. */
  readonly at: number | undefined;
  /** Where to go on from, or undefined while no entry has been passed. */
  bookmark(): Bookmark | undefined;
}

/** A place in a session that outlives appends and rewrites. Entries are named by the digests of their ids. */
export interface Bookmark {
  /** The newest entry when reading began. */
  head: string;
  /** The first position below `head`. If a walk gets below it without meeting `head`, that entry is off the branch. */
  floor?: { at: number; seal: string };
  /** The last entry passed. */
  after: string;
  /** The last position passed, and its seal. */
  position?: Position & { seal: string };
  /** Whether a walk from `position` meets `after` again, and so must drop the entries up to it. */
  skip: boolean;
  /** On a sieved walk: nothing matches between here and `position`. */
  clear?: number;
  /** A page that began here was cut short before it had passed an entry. */
  isRetry?: boolean;
}

/** A page, with what the feed needs to keep it current. */
export interface Slice {
  page: Page;
  /** A running agent's unfinished reply. It follows the page, whose bounds leave no room for it. */
  provisional?: Entry;
  /** Where the page before it starts. Absent at the start of the session. */
  rest?: Bookmark;
  /** The id of the oldest entry that it covers, shown or not. */
  oldest?: string;
  /** The positions passed, newest first, each with the number of these entries that are newer. */
  marks: { position: Position; newer: number }[];
}

/** A place in a listing. Sessions are ordered by these three, so that ties never repeat or lose one. */
export type ListingKey = [updatedAt: number, provider: string, key: string];

/** A session at its place in a listing. */
export interface Listed extends Pick<Listing, 'root' | 'path'>, Pick<Description, 'author'> {
  key: ListingKey;
  session: Session;
  /** Its id. The source that gave this very object opens it without looking through the store again. */
  ref?: SessionRef;
}

/**
 * How a listing is being paged. `since` is when its first page was asked for: what was found from then on may be used
 * again. A cursor from a release that ordered sessions by their last write goes on in that order.
 */
export type Paging = { since: number } | 'by-write-time';

/** A provider's sessions from a place in the order onwards. */
export interface Lister {
  readonly provider: string;
  readonly roots?: readonly string[];
  /** Set if it has a fuller copy of some of another provider's sessions. `holds` says whether it has one of an id. */
  readonly supersedes?: { provider: string; holds(id: string, scan: Scan): Promise<boolean> };
  list(filter: ListQuery, scan: Scan, after?: ListingKey, paging?: Paging): AsyncIterable<Listed>;
}
