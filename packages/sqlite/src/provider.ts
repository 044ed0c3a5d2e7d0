// What an agent that keeps its sessions in SQLite supplies: where its databases are, its queries, and what rows mean.
import type { PlanItem } from '@turntail/core';
import type { Folders } from '@turntail/core/jsonl';
import type {
  Change,
  Description,
  Part,
  Position,
  Provider,
  Scan,
  Settings,
  Transcript,
} from '@turntail/core/provider';
import type { Database, Databases } from './databases.ts';
import type { PlanRows } from './plan-shortcuts.ts';
import type { Snapshot } from './snapshot.ts';
import type { SessionState, Watched } from './watch.ts';

/** One agent's format, for `defineSqliteReader`. `S` is a session's own row, with whatever the other queries need. */
export type SqliteProvider<S extends SqliteSession> = SqliteFormat<S> & (SharedDatabase<S> | DatabasePerSession);

/** What a session's own row says. Core copies only the fields of a `Description` out of it. */
export interface SqliteSession extends Description {
  /** When its conversation last went on, in epoch milliseconds. With a database of its own, never after `lastWrittenAt`. */
  updatedAt: number;
  /** Leaves it out of listings. It can still be opened by its id. */
  unlisted?: boolean;
}

/** The members that every `SqliteProvider` has. */
export interface SqliteFormat<S extends SqliteSession> extends Omit<Provider, 'connect'> {
  /**
   * The paths under a root that may be databases. They need not exist. Of two that hold one id, the first wins.
   * `id` is set only with `identify`, when one session is wanted, and is safe to use as a file's name.
   * `folders` leaves out the conflict copies that sync tools make.
   */
  locate(root: string, search: { id?: string; folders: Folders; report: Scan['report'] }): Iterable<string>;
  /** For agents that move to a new file and leave the old one behind: the file to read now. Asked at every check. */
  replacement?(path: string): string | undefined;
  /** The session that an id names, which may go by another id. It runs on each commit, so it only looks up keys. */
  find(snapshot: Snapshot, id: string): S | undefined;
  /** The whole description, where that takes more than the session's own row: a title from its first prompt, say. */
  describe?(session: S, source: SessionSource<S>, scan: Scan): Description | Promise<Description>;
  /** The queries of one session. They may keep state for as long as it is open. */
  open(source: SessionSource<S>): SessionQueries<S>;
}

/** For agents that keep many sessions in one database. */
export interface SharedDatabase<S> {
  /** The sessions that follow `last`, in any fixed order, lazily and with no LIMIT. Of two with one id, the first wins. */
  list(snapshot: Snapshot, last: S | undefined): Iterable<S>;
  /** Stands in for `list` when one session's subagents are asked for, where an index finds them. It may give others too. */
  children?(snapshot: Snapshot, parent: string): Iterable<S>;
  /**
   * A query, with no LIMIT, for each session's `id` and a short `stamp` that differs after any commit to it. See `stampOf`.
   * With this, a live list reads only the sessions that a commit was for. It runs on each commit, so it reads no message.
   * An `id` is any that `find` takes, and may come in several rows. A row whose `id` is NULL bears on every session, and
   * its change makes a whole listing. Undefined if this database cannot give such stamps.
   */
  sessionStamps?(snapshot: Snapshot): string | undefined;
}

/** For agents that keep each session in a database of its own. A listing opens only those that it shows. */
export interface DatabasePerSession {
  /** The id of the session at a path. */
  identify(path: string): string;
  /** Why a file of an older kind cannot be read. It is listed with a `problem`, unless a database has the same id. */
  unsupported?(path: string): string | undefined;
}

/** Where one session lies. */
export interface SessionSource<S> {
  id: string;
  database: Database;
  /** For facts that lie in other databases or files under the roots. */
  databases: Databases;
  settings: Settings;
  /** What `find` gives now. Throws `not_found` if the session has been deleted. */
  session(snapshot: Snapshot): S;
}

/** How one session is read and followed. */
export type SessionQueries<S> = Pick<Watched, 'stamps' | 'watermark' | 'maxRows'> & {
  /** Without this, each commit to the database costs a look at the stamps. */
  state?(snapshot: Snapshot, session: S): SessionState;
  /** For formats where stamps can miss an edit: given the change that they show, the change to report. */
  reviseEdit?(change: Change, scan: Scan): Promise<Change>;
  /** The current plan, for agents that store it apart from their tool calls. */
  plan?(snapshot: Snapshot): PlanItem[] | undefined;
  /** In place of `plan`, where finding it may take more than one short read. */
  findPlan?: Transcript['plan'];
  /** For agents whose plan is found by `planMarkers`. Without this, every row on the way to it is parsed. */
  planRows?: PlanRows;
  /** For agents that store requests for permission: the one that awaits an answer. */
  approval?: Transcript['approval'];
  /** The requests that the session's rows show were billed, undone ones too, in any order. */
  spend?: Transcript['spend'];
} & (
    | {
        /** What the rows below a position mean, newest first. A walk from the end starts below `Infinity`. */
        parts(scan: Scan, from: Position): AsyncIterable<Part>;
      }
    // For formats whose rows are whole entries, so that nothing needs to be joined.
    | Pick<Transcript, 'walk'>
  );
