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
}

/** One page of a listing. */
export interface SessionPage {
  sessions: Session[];
  hasMore: boolean;
  cursor: string | null;
  /** Stores that exist and could not be listed. An agent that is not installed is no problem. */
  problems: { provider: string; code: ErrorCode; message: string }[];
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
}

/** Where a session is stored, and how to go on with it. */
export interface SessionLocation {
  /** The files that hold it. A database holds other sessions too. */
  paths: string[];
  /** The agent's command that resumes it, to be run with no shell, and the directory to run it in. */
  resume?: { argv: string[]; cwd?: string };
}
