// Sessions and entries as a provider gives them, before core clips them.
import type { AssistantEntry, FileChange, Image, NoticeEntry, PlanItem, ToolCall, UserEntry } from '../model/entry.ts';
import type { HistoryError } from '../model/errors.ts';
import type { Session } from '../model/session.ts';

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
