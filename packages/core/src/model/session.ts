import type { Activity } from './activity.ts';
import type { ErrorCode } from './errors.ts';
import type { Usage } from './usage.ts';

/** One conversation in an agent's store. */
export interface Session {
  provider: string;
  /** Stays the same when the conversation continues under a new id. */
  id: string;
  /** The id that the agent itself would resume, where that differs. Readers accept both. */
  resumeId?: string;
  cwd?: string;
  /** The title that the user or the agent set, else the start of the first prompt. */
  title?: string;
  createdAt?: string;
  /** When the conversation last went on. Renaming the session or copying its store does not change it. */
  updatedAt: string;
  archived?: true;
  /** Set on a subagent's session. These are listed only on request. */
  parent?: string;
  /** On a subagent's session: the id of the call that launched it. */
  parentCall?: string;
  /** On a subagent's session: its kind or nickname. */
  agent?: string;
  /** The id of the session that it was forked from. */
  forkedFrom?: string;
  /** As the agent last recorded them. */
  git?: { branch?: string; commit?: string };
  /** The session's totals, from agents that count tokens by session rather than by response. */
  usage?: Usage;
  /** Set on a session that is listed but cannot be read. */
  problem?: ErrorCode;
  /** Its card, when asked for with `latest: true`. A session with a `problem` has none. */
  latest?: Latest;
}

/** What a card on a board shows. It comes from a bounded look at the session's end. What the store does not show is absent. */
export interface Latest {
  activity: Activity;
  /** `approval` is a request for permission, which only some agents store. */
  waitingFor?: 'question' | 'plan' | 'approval';
  /** How the last turn ended, when idle. */
  outcome?: 'finished' | 'interrupted' | 'failed';
  /** Whether the agent's process is alive, from agents that keep a register of their processes. */
  running?: boolean;
  /** The id of the newest turn, so that a turn which began and ended between two looks still shows. */
  turn?: string;
  /** When the activity began. For `working`, that is the turn's start. */
  since?: string;
  /** The last prompt, as one line. */
  prompt?: string;
  /** The title of the call under way, or else the turn's last reply, as one line. */
  text?: string;
  model?: string;
  /** Tokens in the last request, cached ones included, and the model's limit where the store has it. */
  context?: { used: number; window?: number };
}

/** One page of a listing. */
export interface SessionPage {
  sessions: Session[];
  hasMore: boolean;
  cursor: string | null;
  /** Stores and side files that exist and could not be read. An agent that is not installed is no problem. */
  problems: {
    provider: string;
    code: ErrorCode;
    message: string;
    /** The name of a side file, such as an index of titles. Its sessions can still be read, but lack what it holds. */
    sideFile?: string;
  }[];
}

/**
 * An id; an id that must belong to a directory; a transcript path, as agents' hooks give it;
 * or the current session of a directory. A path is the host's own choice, and is read wherever it lies.
 */
export type SessionRef = string | { id: string; cwd?: string } | { path: string } | { cwd: string };

/** Which sessions to list. */
export interface SessionFilter {
  /** Only sessions of this directory. */
  cwd?: string;
  /** With `cwd`: those of the directories below it too. */
  descendants?: boolean;
  /** Subagents' sessions too. */
  subagents?: boolean;
  /** Only the subagents that the session with this id launched. */
  parent?: string;
  /** Only sessions that were updated after this time. ISO 8601: a date, which starts in UTC, or a time with an offset. */
  updatedAfter?: string;
  /** Words that must all be in the title, directory, branch or provider's name, in any case. */
  match?: string;
  /** Gives each session its card. */
  latest?: boolean;
}

/** Where a session is stored, and how to go on with it. */
export interface SessionLocation {
  /** The files that hold it. A database holds other sessions too. */
  paths: string[];
  /** The agent's command that resumes it, to be run with no shell, and the directory to run it in. */
  resume?: { argv: string[]; cwd?: string };
}
