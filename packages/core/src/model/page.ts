import type { Diagnostic } from './diagnostics.ts';
import type { Entry, FileChange, PlanItem } from './entry.ts';
import type { Usage } from './usage.ts';

/**
 * `conversation` keeps prompts, notices, questions with their answers, and replies that have text and no other call.
 * A plan that is offered for approval is one of its questions.
 */
export type View = 'full' | 'conversation';

/** A run of consecutive entries. */
export interface Page {
  /** Oldest first. */
  entries: Entry[];
  hasMore: boolean;
  /** Opaque. Pass it as `cursor` to get the page before this one. */
  cursor: string | null;
  /** On a window opened with `around`: the cursor of the page after it, until the newest entry is reached. */
  newer?: string;
  /** Exact or null, never an estimate. */
  total: number | null;
  /** Whether the entries are known to be the branch that the agent itself would resume. */
  branch: 'verified' | 'unverified';
  /** The current plan or todo list, in both views, if it was set within the last `planBytes` of the session. */
  plan?: PlanItem[];
  /** What the read skipped, and why. Never quotes the store. */
  diagnostics: Diagnostic[];
}

/** A prompt and all that the agent did before the next one. */
export interface Turn {
  /** The id of the entry that opens it. */
  id: string;
  prompt: string;
  replies: string[];
  toolCounts: Record<string, number>;
  /** Whether it is over: answered, stopped, or followed by another prompt. */
  complete: boolean;
  usage?: Usage;
  /** ISO 8601, UTC: the time of its prompt and, once it is complete, of its last response. */
  startedAt?: string;
  endedAt?: string;
  /** What its successful calls changed, one item a file. */
  files?: Omit<FileChange, 'diff' | 'numbered'>[];
  /**
   * `prompt`: the prompt is cut short. `text`: one of `replies` is cut short. `replies`: its earliest replies did not fit
   * `entryBytes`. `files`: nor did the files that it changed first. `reader.entries` and `reader.text` have the rest.
   */
  omitted?: ('prompt' | 'text' | 'replies' | 'files')[];
}
