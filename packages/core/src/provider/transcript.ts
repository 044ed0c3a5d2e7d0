// How a provider reads one session: a generator of its entries, newest first, that can be resumed from a position, and a way
// to see that the session has changed.
import type { Json } from '../encoding/json.ts';
import type { PlanItem } from '../model/entry.ts';
import type { BilledRequests } from './billed.ts';
import type { Description, Draft, Time } from './draft.ts';
import type { Scan } from './scan.ts';

/** One session's records, as of when it was opened or last refreshed. It holds no descriptor between calls. */
export interface Transcript {
  /** The session's stable id, whichever id opened it. */
  readonly id: string;
  /** The files whose change may mean that the session has changed. */
  readonly paths: readonly string[];
  describe(scan: Scan): Description | Promise<Description>;
  /** The `cwd` of `describe`, where it can be had at less cost. Core asks when it meets an edit of a relative path. */
  directory?(scan: Scan): string | undefined | Promise<string | undefined>;
  /** The active branch, newest first, from its end or from a position that an earlier walk yielded. */
  walk(scan: Scan, from?: Position): AsyncIterable<Step>;
  /**
   * A short digest of the store around a position. While it stays the same, a walk can be resumed from that position.
   * The position may come from a forged cursor.
   */
  seal(position: Position): string;
  /**
   * Catches up with the store, and says how it changed. It gives undefined if nothing did, and that case must be very cheap.
   * The caller holds no entry from below the position `floor`, so edits there need not be noticed.
   */
  refresh(scan: Scan, floor?: number): Change | undefined | Promise<Change | undefined>;
  /**
   * For a store that is edited in place, such as a database: a text that differs after any change to this session, and is
   * the same in every process. Undefined if the store has none. Without this method, the status of `paths` stands in.
   */
  revision?(scan: Scan): Promise<string | undefined>;
  /**
   * For a store that is edited in place: a digest of the records at and below a position, as far back as costs little.
   * `changesSince` keeps what it has copied from below there while this stays the same. Undefined if it cannot be had.
   * The records below the position `floor` may be left out.
   */
  fingerprint?(scan: Scan, at: number, floor?: number): Promise<string | undefined>;
  /** Where rows are edited in place: see `OpenSession.watchEdits`. */
  watchEdits?(scan: Scan): Promise<void>;
  /** Where records form a tree: see `OpenSession.select`. */
  select?(leaf: Leaf): void;
  /** The current plan, for agents that store it apart from their tool calls. Without one, `planMarkers` are tried. */
  plan?(scan: Scan): Promise<PlanItem[] | undefined>;
  /** For agents that store requests for permission: the one that awaits an answer. Core asks only while a turn is open. */
  approval?(scan: Scan): Promise<Approval | undefined>;
  /** Every request that the session's records show was billed, on any branch, in any order. By default, its entries are used. */
  spend?(scan: Scan): BilledRequests;
  /**
   * A shortcut for search: tests a bounded amount of raw text below a position, newest first.
   * Without this, every entry is read.
   */
  sift?(scan: Scan, sieve: Sieve, below: number): Promise<Sifted>;
  /**
   * A shortcut to a distant place. It gives a later position of the same walk that is still above the offset `above`, at
   * less cost than walking there. It does a bounded amount of work, and gives undefined if it cannot get any further.
   */
  leap?(scan: Scan, from: Position, above: number): Promise<Position | undefined>;
  /**
   * Stands in for those two while the plan is looked for. Its `sift` may test for the `planMarkers` in its own way, and its
   * `leap` may land inside an entry, as long as the calls below `above` still meet their results.
   */
  readonly planShortcuts?: Pick<Transcript, 'sift' | 'leap'>;
}

/** A request for permission that the person has not answered. */
export interface Approval {
  /** Differs from that of the session's other requests. */
  id: string;
  at?: Time;
  /** What it is for. By default, a card shows the title of the call under way. */
  title?: string;
}

/** Whether some raw bytes may hold a search's match. A match is at most 256 bytes long. */
export type Sieve = (bytes: Buffer) => boolean;

/** How far a sift got. */
export interface Sifted {
  /** Nothing matches between this offset and where the sift began. At 0, the whole store has been tested. */
  clear: number;
  /** Where the text that may match starts, if the sift stopped at some. It ends at `clear`. */
  suspect?: number;
}

/** Where a branch ends: at the record with this id, before the first one (null), or where the store says (undefined). */
export type Leaf = string | null | undefined;

/** What a walk yields. */
export type Step = Draft | Position;

/**
 * A point between entries from which a walk can be resumed. What follows it must depend only on the position and on
 * the records below it: the feed stops reading at a position that it has met before.
 */
export interface Position {
  /** Never grows along a walk: a byte offset, a sequence number or a time. */
  at: number;
  /** Whatever else the walk needs to go on. It travels in cursors, so it is small and holds no text or path. */
  state?: Json;
}

/** How a session changed. */
export type Change =
  /** Records were added, and the old ones are as they were. */
  | { type: 'appended' }
  /** Records may also have been edited or removed. Those that a walk meets after a position `at` or lower are unchanged. */
  | { type: 'edited'; at: number }
  /** Anything may have changed, and old positions mean nothing. */
  | { type: 'rewritten' /** Subscribers are reset even if their entries prove to be the same. */; reset?: true };

/** Tells a walk's entries from its positions. */
export const isEntry = (step: Step): step is Draft => 'role' in step;

/** Whether walks from two positions go the same way. */
export const isSamePosition = (a: Position, b: Position): boolean =>
  a.at === b.at && JSON.stringify(a.state) === JSON.stringify(b.state);

/** What `sift` answers where raw text cannot be tested: everything below the offset must be read. */
export const allSuspect = (below: number): Sifted => ({ clear: below, suspect: -1 });
