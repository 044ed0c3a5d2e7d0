import type { Files } from '../../files/confined.ts';
import type { PlanItem } from '../../model/entry.ts';
import type { SessionFilter } from '../../model/session.ts';
import type { Part } from '../../provider/assemble.ts';
import type { Description, Leaf, Position, Provider, Scan, Sighting } from '../../provider/contract.ts';
import type { FileSummary, FileSummaryRules } from './file-summary.ts';
import type { Journal } from './journal.ts';

/** An agent that keeps each session in a file of JSON lines. `R` is its record, and `F` what a listing needs to know. */
export interface JsonlFormat<R, F> extends Omit<Provider, 'connect'> {
  /**
   * The paths under a root that may be sessions. They need not exist. The query only allows leaving some out,
   * and its `id` is safe to use as a file's name.
   */
  locate(root: string, query: SessionFilter & { id?: string }, folders: Folders): Iterable<string>;
  /** What a path alone says. Without an id here, a session goes by its file's stem, or by path by its recorded id. */
  identify(path: string): { id?: string; parent?: string };
  /** Picks the fields that we read from a line's object. Undefined skips it. It may `note` why, or throw. */
  decode(value: object, scan: Scan): R | undefined;
  /** The type and version of a line's object, for a survey of the store. By default, its `type` and `version`. */
  label?(value: object): Sighting;
  /** For agents that also have a layout in plain text: the files with this ending, and the record of one line. */
  plainText?: { extension: string; decode(line: string): R };
  /** Whether the agent takes back its last line in ordinary use. A feed then sends that as a change. */
  overwritesLastLine?: boolean;
  /**
   * A shortcut past `decode`: a record that does as well, from a glance at a whole line's bytes, or undefined when in
   * any doubt. With `linksOnly` it need only keep its place in the branch.
   */
  skim?(line: Buffer, linksOnly: boolean): R | undefined;
  summary: FileSummaryRules<R, F>;
  /** The session that the facts show, or undefined if they are not of this format. */
  describe(facts: Partial<F>, sidecars: Sidecars): Summary | undefined;
  /** What the records of the active branch mean, newest first. `leaf` comes from `OpenSession.select`. */
  parts(journal: Journal<R>, scan: Scan, from?: Position, leaf?: Leaf): AsyncIterable<Part>;
  /** The current plan, for agents that store it apart from their tool calls. */
  plan?(journal: Journal<R>, scan: Scan): Promise<PlanItem[] | undefined>;
  continuation?: Continuation<R, F>;
}

/** Lists a folder, as `Files.list` does. */
export type Folders = (folder: string) => ReturnType<Files['list']>;

/** A session's file and what lies around it, for agents that keep some facts in a small file of their own. */
export interface Sidecars extends Pick<Files, 'readJson'> {
  path: string;
  roots: readonly string[];
  folders: Folders;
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
