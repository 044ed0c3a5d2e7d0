/** One session as tool calls on files, in version 1 of the format that mindwalk draws. */
export interface Trace {
  version: 1;
  session: TraceSession;
  /** One for each call that ended, in the order of the calls. */
  events: TraceEvent[];
  marks: Mark[];
  stats: TraceStats;
  /** The call behind each event, by its `seq`. Only with the `calls` option, since the format allows no other fields. */
  calls?: EventCall[];
}

/** The ids that a page gives a call and its entry. */
export interface EventCall {
  entry: string;
  call: string;
}

/** The session that a trace is of. */
export interface TraceSession {
  id: string;
  /** The reader's provider id. */
  harness: string;
  /** The model of the newest response that names one. */
  model?: string;
  title?: string;
  /** The directory that targets are relative to. */
  cwd?: string;
  /** The Git commit that the agent last recorded. */
  commit?: string;
  startedAt?: string;
  endedAt?: string;
  eventCount: number;
}

/** What a call did. `verify` is a run of tests, a build, a type check or a linter. */
export type Action = 'search' | 'read' | 'edit' | 'exec' | 'verify' | 'other';

/** How a call met a file, weakest first. A `hit` is a mention, as in the results of a search. */
export type Touch = 'hit' | 'read' | 'edit';

/** One call. */
export interface TraceEvent {
  /** Its index among the events. */
  seq: number;
  ts?: string;
  /** The agent's own name for the tool. */
  tool: string;
  action: Action;
  targets: Target[];
  /** The paths that it touched beyond the root. */
  outside?: { scope: 'home' | 'tmp' | 'other'; path: string }[];
  /** The UTF-8 bytes of its output, before any clipping. */
  resultBytes: number;
  isError: boolean;
  /** Set when the store says how the call ended. */
  outcomeKnown?: true;
  /** One line, which starts with the command if there is one. */
  summary: string;
}

/** A file that a call touched. */
export interface Target {
  /** Relative to the root, with forward slashes. */
  path: string;
  touch: Touch;
  /** The path's index in the `files` option. */
  fileId?: number;
  /** Inclusive ranges, counted from 1. */
  lines?: [from: number, to: number][];
  /** Set on a path that was guessed from text. */
  weak?: true;
}

/** Something that happened between events. */
export interface Mark {
  /** The number of events before it. */
  seq: number;
  type: 'user-message' | 'compaction' | 'subagent';
  /** The start of the prompt, or the name of the tool that launched the subagent. */
  note?: string;
}

/** How far a figure can be trusted. */
export type Confidence = 'exact' | 'estimated' | 'unavailable';

/** What the events and marks add up to. */
export interface TraceStats {
  /** The length of the `files` option, or 0 without it. */
  filesInRepo: number;
  /** Files that were read or edited. */
  fovea: number;
  /** Files that were only hit. */
  parafovea: number;
  edited: number;
  eventsBeforeFirstEdit: number;
  /** The share of reads that were of a file already read, and not edited since. */
  regressionRate: number;
  errorRate: number;
  actions: Record<Action, number>;
  errors: Record<Action, number>;
  maxEditsPerFile: number;
  /** Files that were edited three times or more. */
  churnFiles: number;
  userTurns: number;
  compactions: number;
  subagents: number;
  resultBytes: number;
  editsAfterLastVerify: number;
  observability: { reads: Confidence; errors: Confidence };
}
