// How a provider finds and describes its sessions.
import type { FileVersion } from '../files/identity.ts';
import type { Session, SessionFilter } from '../model/session.ts';
import type { Description } from './draft.ts';
import type { Scan } from './scan.ts';
import type { Transcript } from './transcript.ts';

/** The sessions under a reader's roots. */
export interface Store {
  /**
   * Every session that may pass the filter, in any order and at little cost each. Core sorts, filters and pages.
   * Of two listings with one key, the first wins. A part of the store that cannot be listed goes to `scan.report`.
   */
  list(filter: ListQuery, scan: Scan): Iterable<Listing> | AsyncIterable<Listing>;
  /** What `list` gives with subagents and no filter, all at once. Adding up a store uses it, since a generator costs more. */
  allListings?(scan: Scan): Promise<Listing[]>;
  /** The session with this id or at this path, if there is one. The id is untrusted; `cwd` only breaks ties. */
  open(target: Target, scan: Scan): Promise<Transcript | undefined>;
  /** The id of a directory's current session, for agents where that is not simply the latest unarchived one. */
  current?(cwd: string, scan: Scan): Promise<string | undefined>;
  /**
   * For agents that keep a register of their processes: what it says now. Cards take `running` from it. A part that
   * cannot be read goes to `scan.report`, also from a later `find`.
   */
  processes?(scan: Scan): Register | undefined | Promise<Register | undefined>;
  /** For a store that keeps many sessions in one file. Without it, a live list lists them all again after a write. */
  track?(scan: Scan): Promise<SessionTracker | undefined>;
  close?(): void;
}

/** Tells which sessions a write to a shared file was for. */
export interface SessionTracker {
  /** The files whose writes it explains. */
  readonly paths: readonly string[];
  /**
   * The keys of the sessions that have been added, changed or removed since it was made or last asked.
   * Undefined if it cannot tell, and it is then not asked again.
   */
  changedKeys(scan: Scan): Promise<string[] | undefined>;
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

/** What `Store.list` is asked for. A store that ignores the last three is slower, and still right. */
export interface ListQuery extends Pick<SessionFilter, 'cwd' | 'descendants' | 'subagents' | 'parent'> {
  /** Only the sessions whose `id` or `resumeId` starts so. */
  idPrefix?: string;
  /** Only the sessions whose listings have these keys. */
  keys?: readonly string[];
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
  /** That file's status when it was found, which saves taking it again. */
  stats?: FileVersion;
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
  /** Where it takes a search to find the session's present directory: that, if there is one. Most sums do not ask. */
  findDirectory?(scan: Scan): Promise<string | undefined>;
}
