import type { Files } from '../../files/confined.ts';
import type { SideFiles } from '../../files/side-files.ts';
import type { PlanItem } from '../../model/entry.ts';
import type { Part } from '../../provider/assemble.ts';
import type { BilledRequests } from '../../provider/billed.ts';
import type { Provider, Settings } from '../../provider/contract.ts';
import type { Description, Time } from '../../provider/draft.ts';
import type { Scan, Sighting } from '../../provider/scan.ts';
import type { ListQuery, Store } from '../../provider/store.ts';
import type { Approval, Leaf, Position } from '../../provider/transcript.ts';
import type { AnyJournal } from './any-journal.ts';
import type { FileSummary, FileSummaryRules } from './file-summary.ts';
import type { Journal } from './journal.ts';
import type { Storage } from './storage.ts';
import type { RecordFilter } from './stored-records.ts';

/**
 * An agent that keeps each session in a file of records. `R` is its record, `F` the facts that a listing needs, and `J`
 * the kind of journal that its files are opened as.
 */
export interface FileFormat<R, F, J = AnyJournal<R>> extends Omit<Provider, 'connect'> {
  /** The files under a root that may be sessions. They need not exist, and the query only allows leaving some out. */
  locate(root: string, query: Query, folders: Folders, lookup: Lookup): Candidates | Promise<Candidates>;
  /** What a path alone says. Without an id here, a session goes by its file's stem, or by path by its recorded id. */
  identify(path: string): { id?: string; parent?: string };
  /** Set if the agent escapes an id to make a file's name. `locate` is then given any id, and must escape it too. */
  escapesIds?: boolean;
  /** Implements `Store.current`, for an agent that has its own rule for a directory's current session. */
  current?(cwd: string, lookup: Lookup): Promise<string | undefined>;
  /** For an agent that keeps a register of its processes: makes one reader's `Store.processes`. */
  register?(settings: Settings): Store['processes'];
  /** For an agent that moves on to a new file in the same folder: the file that now holds the session of a path. */
  newestFile?(path: string, folders: Folders): string;
  /** The files besides the session's own that `describe` or `locate` reads. A feed follows these too. */
  sidecars?(path: string, roots: readonly string[]): string[];

  /** Picks the fields that we read from a stored object. Undefined skips it. It may `note` why, or throw. */
  decode(value: object, scan: Scan): R | undefined;
  /** The type and version of a stored object, for a survey of the store. By default, its `type` and `version`. */
  label?(value: object): Sighting;
  /** For a file that opens with a header: whether that is written yet. It throws unless we can read the format. */
  checkHeader?(journal: J, scan: Scan): Promise<boolean>;
  /**
   * A record's time, if it is part of the conversation rather than a title or a setting. The last such time is the
   * session's `updatedAt`. Without this, that is taken from the newest `parts`, which costs more.
   */
  timeOf?(record: R): Time | undefined;
  /**
   * When a file was made, if its path says. A fork's records can keep the times that they had in its source, so its
   * `updatedAt` is no earlier than this.
   */
  createdAt?(path: string): Time | undefined;
  /** How to gather facts from the ends of the file. Leave it out if sidecars hold them all. */
  summary?: FileSummaryRules<R, F>;
  /** The session that the facts show, or undefined if they are not of this format. */
  describe(facts: Partial<F>, sidecars: Sidecars, journal: J): Summary | undefined;
  /** For a subagent whose own file does not say which call launched it: looks for that in its parent's. */
  launch?(search: LaunchSearch<F, J>, scan: Scan): Promise<Launch | undefined>;
  /** What `parts` needs from other files. It is asked again when a file or folder that it has read changes. */
  related?(search: RelatedSearch<F>): Promise<RelatedFacts<F>>;
  /** What the records of the active branch mean, newest first. `leaf` comes from `OpenSession.select`. */
  parts(
    journal: J,
    scan: Scan,
    from: Position | undefined,
    leaf: Leaf,
    settings: Settings,
    related?: Related<R, F>,
  ): AsyncIterable<Part>;
  /** The current plan, for agents that store it apart from their tool calls. */
  plan?(journal: J, scan: Scan): Promise<PlanItem[] | undefined>;
  /** Implements `Transcript.approval`, for an agent that stores its requests for permission. */
  approval?(journal: J, scan: Scan): Promise<Approval | undefined>;
  /** The requests that one file shows were billed, on any branch. It is called for each file of a continued session. */
  spend?(file: SpendFile<F>, scan: Scan): BilledRequests;
}

/** An agent that keeps each session in a plain file of JSON lines. */
export interface JsonlFormat<R, F> extends FileFormat<R, F, Journal<R>> {
  /** For agents that also have a layout in plain text: the files with this ending, and the record of one line. */
  plainText?: { extension: string; decode(line: string): R };
  /** Whether the agent takes back its last line in ordinary use. A feed then sends that as a change. */
  overwritesLastLine?: boolean;
  /**
   * A shortcut past `decode`: an equivalent record, taken from a whole line's bytes without parsing them, or undefined
   * when in any doubt. With `linksOnly`, the record need only have its place in the branch.
   */
  skim?(line: Buffer, linksOnly: boolean): R | undefined;
  continuation?: Continuation<R, F>;
}

/** An agent that keeps some or all of its sessions compressed, or as JSON documents. */
export interface StoredFormat<R, F> extends FileFormat<R, F>, Pick<JsonlFormat<R, F>, 'skim'> {
  storage: Storage<F>;
}

/** Either kind of format, as the kit sees it. */
export type Format<R, F> = FileFormat<R, F> &
  Omit<JsonlFormat<R, F>, keyof FileFormat<R, F>> &
  Partial<Pick<StoredFormat<R, F>, 'storage'>>;

/** What `locate` is asked for. */
export interface Query extends ListQuery {
  /** The one session that is wanted. Unless the format `escapesIds`, it is safe to use as a file's name. */
  id?: string;
  /** With `id`: the directory that the session is expected in. Unlike `cwd`, it rules out no other. */
  likelyCwd?: string;
}

/** What a format needs to read an index of its sessions. */
export interface Lookup {
  roots: readonly string[];
  files: Files;
  scan: Scan;
}

/** A file that may be a session, with what `locate` learnt on the way to it. */
export interface Candidate {
  path: string;
  /** The session's id, in place of the one from `identify`. */
  id?: string;
  /** All that a listing shows. The listing then opens the file only for the time of its last record. */
  description?: Description & { updatedAt: number };
  /** With `parts`: how the session differs from the file's own, as in its title, parent and times. */
  summary?: Summary;
  /**
   * For a session whose records lie among those of another, as a subagent's may in its parent's file: its own `parts`.
   * Give it an `id` and a `summary` too. Its billed requests count with the file's own session.
   */
  parts?(journal: AnyJournal<unknown>, scan: Scan, from: Position | undefined): AsyncIterable<Part>;
}

/** What `locate` gives. A string is a path. */
export type Candidates = Iterable<string | Candidate>;

/** Lists a folder, as `Files.list` does. */
export type Folders = (folder: string) => ReturnType<Files['list']>;

/** A session's file, and access to the small files around it in which some agents keep facts. */
export interface Sidecars {
  /** Reads a side file with a decoder. If it exists but cannot be read, this gives undefined and the listing names it. */
  read: SideFiles['read'];
  /** As `read`, for a JSON file's value as it is. */
  readJson: Files['readJson'];
  path: string;
  roots: readonly string[];
  folders: Folders;
  /** For a sidecar that `read` does not suit, such as one whose damage must be an error. */
  files: Files;
  /** For an index or a folder that many sessions need. One listing calls `read` once, and again only if the path changes. */
  shared<T>(path: string, read: () => T): T;
}

/** The files around a session, as a format's `related` sees them. */
export interface RelatedSearch<F> {
  sidecars: Sidecars;
  /** The facts at the ends of another file of this format. Undefined if it is absent or cannot be read. */
  factsOf(path: string): Promise<Partial<F> | undefined>;
}

/** What a format's `related` finds. */
export interface RelatedFacts<F> {
  /** Plain JSON. A feed reads its entries again when these change. */
  facts: Partial<F>;
  /** A file that holds the start of the conversation, and is no longer written to. */
  earlierFile?: string;
}

/** What `related` found, as `parts` is given it. */
export interface Related<R, F> {
  facts: Partial<F>;
  /** Opens the `earlierFile`. Positions in it have `at: 0`, and their offset in `state`. */
  earlier(): Promise<AnyJournal<R> | undefined>;
}

/** What the record of a subagent's launch says. It fills in what `describe` leaves out. */
export type Launch = Pick<Description, 'parentCall' | 'title' | 'agent'>;

/** A subagent's file, as a format's `launch` sees it. */
export interface LaunchSearch<F, J> {
  /** The id of its parent. */
  parent: string;
  facts: Partial<F>;
  journal: J;
  sidecars: Sidecars;
  /** Opens another file of the store. Its records are the stored objects, not decoded. */
  open(path: string): Promise<AnyJournal<object>>;
}

/** One file of a session, as a format's `spend` sees it. */
export interface SpendFile<F = unknown> {
  path: string;
  /** The session's id. */
  session: string;
  /** The facts that `describe` is given. */
  facts(): Promise<Partial<F>>;
  sidecars: Sidecars;
  /**
   * The stored objects, oldest first and not decoded, whichever branch they are on. With a `path`, those of another file
   * of the store, which need not exist.
   */
  records(filter?: RecordFilter, path?: string): AsyncIterable<object>;
  /** The same objects in arrays, which costs less for each. */
  batches(filter?: RecordFilter, path?: string): AsyncIterable<object[]>;
}

/** What a file's records say about its session. */
export interface Summary extends Partial<Omit<Description, 'problem'>> {
  /** The file is of this format, but holds no conversation that a listing should show. */
  unlisted?: boolean;
}

/** For agents that carry a conversation on in a new file, which repeats all of the old one. */
export interface Continuation<R, F> {
  /** Whether a file says that it may have been continued. */
  isMarked(facts: Partial<F>): boolean;
  /** The files of the conversation that one file belongs to, oldest first, and a successor that is still awaited. */
  segments(
    start: FileSummary<R, F>,
    tools: { open(path: string): Promise<FileSummary<R, F> | undefined>; files: Files; scan: Scan },
  ): Promise<{ segments: FileSummary<R, F>[]; awaited?: string }>;
}
