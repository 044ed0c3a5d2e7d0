// What an agent's format supplies to core: how to find its sessions, how to see that one has changed,
// and a generator of its entries, newest first, that can be resumed from a position.

import type { Json } from '../encoding/json.ts';
import type { Bounds } from '../model/bounds.ts';
import type { AssistantEntry, FileChange, Image, NoticeEntry, PlanItem, ToolCall, UserEntry } from '../model/entry.ts';
import type { HistoryError } from '../model/errors.ts';
import type { Session, SessionFilter } from '../model/session.ts';
import type { BilledRequest } from './billed.ts';

/** One agent's format. `defineReader` turns it into a reader factory. */
export interface Provider {
  /** Short and lower-case, such as `claude`. */
  id: string;
  /** The agent's name, for messages. */
  name: string;
  /** Other names that people call it by. */
  aliases?: string[];
  /** A provider that keeps a poorer copy of some sessions, under the same ids. A listing of both leaves that copy out. */
  supersedes?: string;
  /** The environment variable that moves the store, for messages. */
  variable?: string;
  /** Where the store lies by default, in order of preference. None of these need exist. */
  roots(place: Place): string[];
  /** The store's own folders directly under a root. One that is a link, as after a move to another disk, is followed. */
  topFolders?: readonly string[];
  /** The agent's command that resumes the session with this id, which is stored at these paths. */
  resume?(id: string, paths: readonly string[]): string[] | undefined;
  /**
   * Texts of which every record that changes the plan holds at least one, such as the names of the tools that do. Core then
   * finds the current plan by them, from the calls' `plan` and `taskChange`.
   */
  planMarkers?: readonly string[];
  /** Set if the store holds no token counts at all. Spending is then reported as unknown, and no session is read for it. */
  keepsNoCounts?: boolean;
  /** Makes the store of one reader. It must touch nothing until it is first asked. */
  connect(settings: Settings): Store;
}

/** The home and environment in which to look for a store. */
export interface Place {
  home: string;
  env: Record<string, string | undefined>;
}

/** A reader's options, with the defaults filled in. */
export interface Settings extends Place {
  roots: readonly string[];
  /** The roots and their top folders. No link that leads out of all these may be followed. */
  confinedTo: readonly string[];
  bounds: Bounds;
  reasoning: boolean;
}

/** The sessions under a reader's roots. */
export interface Store {
  /**
   * Every session that may pass the filter, in any order and at little cost each. Core sorts, filters and pages.
   * Of two listings with one key, the first wins. A part of the store that cannot be listed goes to `scan.report`.
   */
  list(filter: ListQuery, scan: Scan): Iterable<Listing> | AsyncIterable<Listing>;
  /** The session with this id or at this path, if there is one. The id is untrusted; `cwd` only breaks ties. */
  open(target: Target, scan: Scan): Promise<Transcript | undefined>;
  /** The id of a directory's current session, for agents where that is not simply the latest unarchived one. */
  current?(cwd: string, scan: Scan): Promise<string | undefined>;
  /** For agents that keep a register of their processes: what it says now. Cards take `running` from it. */
  processes?(scan: Scan): Register | undefined | Promise<Register | undefined>;
  close?(): void;
}

/** An agent's record of its processes, at one moment. */
export interface Register {
  /**
   * The process of the session that is stored at a path. Undefined if that is not known, as for another machine's. A feed
   * asks again when the session or a path that was read for this has changed, and every second while it is running.
   */
  find(session: Session, path: string | undefined): AgentProcess | undefined | Promise<AgentProcess | undefined>;
}

/** The process that has a session open, or had. */
export interface AgentProcess {
  isRunning: boolean;
  /** Set while it asks the person something. */
  waitingFor?: 'question' | 'approval';
  /** Whether it awaits a prompt. Absent if it does not say, as while it starts. */
  isIdle?: boolean;
  /** When it began to do what it does now, and when it started, in epoch milliseconds. */
  since?: number;
  startedAt?: number;
}

/** A request for permission that the person has not answered. */
export interface Approval {
  /** Differs from that of the session's other requests. */
  id: string;
  at?: Time;
  /** What it is for. By default, a card shows the title of the call under way. */
  title?: string;
}

/** What `Store.list` is asked for. A store that ignores the last two is slower, and still right. */
export interface ListQuery extends Pick<SessionFilter, 'cwd' | 'descendants' | 'subagents' | 'parent'> {
  /** Only the sessions whose `id` or `resumeId` starts so. */
  idPrefix?: string;
  /** Only the sessions that are stored in this file or below this folder, or whose sidecar beside them it is. */
  path?: string;
}

/** What `Store.open` is asked for. */
export type Target = { id: string; cwd?: string } | { path: string };

/** A session that has been found but not read. */
export interface Listing {
  /** Unique in the store, and normally the session's id. */
  key: string;
  /** The root that it lies under, where related agents may share one. */
  root?: string;
  /** The file that holds it. */
  path?: string;
  /** Epoch milliseconds. Without `activity`, it is the time in its description. With it, the time of the last write. */
  updatedAt: number;
  /** The time of the last write, where `updatedAt` is another that the agent keeps. */
  writtenAt?: number;
  /**
   * Reads the time in its description, at less cost than `describe`. It is never after the last write, so core need not
   * call it for the sessions that were written long ago. Undefined says that the session does not pass the filter.
   */
  activity?(scan: Scan): Promise<number | undefined>;
  /** Reads the session's title and other facts. Core calls it only as needed. Undefined if it proves not to be a session. */
  describe(scan: Scan): Description | undefined | Promise<Description | undefined>;
  /**
   * Whether it is still as it was found, at about the cost of a `stat`. With this, core keeps the listing for its later
   * pages, so the other methods must use the scan that they are given.
   */
  isCurrent?(scan: Scan): boolean | Promise<boolean>;
  /** Opens it without looking for it again. Undefined if it is no longer there, and core then looks for its id. */
  open?(scan: Scan): Promise<Transcript | undefined>;
  /**
   * A shortcut for adding up a whole store, past `describe` and `open`. It tells `watch` of each file or folder that the
   * answer or its requests depend on. Undefined if the requests are part of another listing's, or it is no session.
   */
  account?(scan: Scan, watch: (path: string) => void): Promise<Account | undefined>;
}

/** A session that is opened only for its billed requests. */
export interface Account extends Pick<Transcript, 'spend'> {
  /** It needs no title. Unlike a listing, this covers a file that holds no conversation, since that may have been billed too. */
  description: Description & { unlisted?: boolean };
  /** The ids of the files that it was continued in, by which a subagent or a fork may name it. */
  otherIds?: string[];
}

/** A session as a provider sees it. Core clips the title and formats the times. */
export interface Description extends Omit<Session, 'provider' | 'createdAt' | 'updatedAt' | 'archived'> {
  createdAt?: Time;
  updatedAt: Time;
  archived?: boolean;
  /** Where no directory is recorded: the name that the agent made from it. A listing by directory goes by this. */
  folder?: string;
  /** The id of the provider whose agent wrote it, where that shows. It decides who lists it from a shared root. */
  author?: string;
  /** False if the provider's `resume` command cannot open this session. */
  canResume?: boolean;
  /** The `errors` of the `SideFiles` that were read for it. A listing has them in its `problems`. */
  sideFileErrors?: readonly HistoryError[];
}

/** Epoch milliseconds, or a date string. */
export type Time = number | string;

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
   */
  fingerprint?(scan: Scan, at: number): Promise<string | undefined>;
  /** Where rows are edited in place: see `OpenSession.watchEdits`. */
  watchEdits?(scan: Scan): Promise<void>;
  /** Where records form a tree: see `OpenSession.select`. */
  select?(leaf: Leaf): void;
  /** The current plan, for agents that store it apart from their tool calls. Without one, `planMarkers` are tried. */
  plan?(scan: Scan): Promise<PlanItem[] | undefined>;
  /** For agents that store requests for permission: the one that awaits an answer. Core asks only while a turn is open. */
  approval?(scan: Scan): Promise<Approval | undefined>;
  /** Every request that the session's records show was billed, on any branch, in any order. By default, its entries are used. */
  spend?(scan: Scan): AsyncIterable<BilledRequest>;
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

/** An entry before it is clipped. Core copies the public fields out of it, and no others. */
export type Draft = DraftPrompt | NoticeEntry | DraftResponse;

/** A prompt before it is clipped. */
export interface DraftPrompt extends UserEntry {
  images?: DraftImage[];
}

/** A response before it is clipped. */
export interface DraftResponse extends Omit<AssistantEntry, 'tools'> {
  tools: DraftCall[];
  /** How many tokens the model can take in, where the store has it. */
  contextWindow?: number;
}

/** A call before it is clipped. */
export interface DraftCall extends ToolCall {
  /** The paths that the agent itself says the call touched, where its input does not name them. For traces. */
  paths?: { path: string; use: 'read' | 'search' | 'edit' }[];
  /** What it does to files. Core makes `changes` from these, and only for the calls that are shown. */
  edits?: Edit[];
  images?: DraftImage[];
  /** For an agent that changes its plan task by task: what this call did to it, in order. It counts in place of `plan`. */
  taskChange?: TaskChange | readonly TaskChange[];
  /** For an output that the agent spilled to a file: reads all of it, or gives undefined if the file is gone. */
  readOutput?(): string | undefined;
}

/** What a call does to one file, as the store has it. A relative path is taken from the session's directory. */
export interface Edit extends Pick<FileChange, 'path' | 'op' | 'to'> {
  /** Absent where the store does not show the content, as for most deletions. */
  hunks?: Hunk[];
}

/** One place in a file, as a piece of a patch or as the text before and after. */
export type Hunk = PatchHunk | Replacement;

/** A piece of a patch. Each line starts with a space, `+`, `-` or `\`. */
export interface PatchHunk {
  lines: readonly string[];
  /** The numbers of its first line before and after, where they are the file's own. */
  oldStart?: number;
  newStart?: number;
}

/** A text and what took its place. Only the lines that differ, and three around them, are exported. */
export interface Replacement {
  before: string;
  after: string;
  /** Set if these are the whole file, so that line numbers can be counted. */
  isWholeFile?: boolean;
}

/** An image, with a way to its bytes. Give these always: core drops them, and marks that, unless the host asked for images. */
export interface DraftImage extends Image {
  read?(): Uint8Array;
}

/** What one call did to one task of a plan. */
export interface TaskChange {
  /** The agent's id for the task. */
  task: string;
  /** `first`: a plan's first task, before which nothing counts. `set`: an update, or an addition if the task is new. */
  op: 'first' | 'add' | 'update' | 'set' | 'delete';
  text?: string;
  status?: PlanItem['status'];
}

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

/** What kind of record was met, and which release or format wrote it. Both are as the store has them, unchecked. */
export interface Sighting {
  type?: unknown;
  version?: unknown;
}

/** Called for each record that a read meets, possibly twice for one. */
export type Observer = (sighting: Sighting) => void;

/** What one call has read and skipped so far. Core makes one for each call, and the provider keeps it up to date. */
export interface Scan {
  /** Bytes read so far. A page ends at the first position after this passes `scanBytes`. */
  bytes: number;
  /** Set when something shows that the entries may not be the branch that the agent would resume. */
  unverified: boolean;
  /**
   * What the caller will look at, if not everything. `text` needs no call's input or output, `links` needs no message's
   * content, and `positions` needs only some of the positions along the branch.
   */
  readonly wants?: 'text' | 'links' | 'positions';
  /** Set only by a caller that surveys a store. Call it with `?.` for each record, known or not, and each version. */
  readonly observe?: Observer;
  /** Set while one page is read. That is brief and never waits for the host, so a store may hold a transaction open for it. */
  readonly page?: PageRead;
  /** Counts something that was skipped. The code is fixed wording, never text from the store. */
  note(code: string): void;
  /** Tells of a part of the store that could not be looked at, without failing the call. */
  report(problem: HistoryError): void;
  /** Throws if the call was aborted, and lets the event loop turn if it is due. Await it in every long loop. */
  pause(): Promise<void> | undefined;
}

/** The reading of one page. */
export interface PageRead {
  /** Set it to end the page at the next position. */
  isSpent: boolean;
  /**
   * For a search that can read far more than `scanBytes` before the next position, and that keeps its progress in memory.
   * Call it after each piece, with the object that holds the progress. It throws to end the page after its last entry.
   */
  cutShort?(progress: object): void;
  /** What to call when the page has been read, or has failed. */
  readonly releases: (() => void)[];
}

/** Tells a walk's entries from its positions. */
export const isEntry = (step: Step): step is Draft => 'role' in step;

/** Whether walks from two positions go the same way. */
export const isSamePosition = (a: Position, b: Position): boolean =>
  a.at === b.at && JSON.stringify(a.state) === JSON.stringify(b.state);
