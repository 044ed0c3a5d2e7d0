/** Any value that survives `JSON.stringify` unchanged. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** One item of a conversation. Plain JSON: it survives `JSON.stringify` unchanged. */
export type Entry = UserEntry | AssistantEntry | NoticeEntry;

/** Something that was left out of an entry. */
export type Omission = 'text' | 'tools' | 'blocks' | 'image' | 'attachment' | 'reasoning';

interface EntryBase {
  /** The same on every read, in every process, whatever was appended since. */
  id: string;
  /** ISO 8601, UTC. Absent where the store has no time. */
  timestamp?: string;
  text: string;
  /** What was left out of this entry. Absent when nothing was. */
  omitted?: Omission[];
}

/** What a person typed or sent, never what the agent injected in their name. */
export interface UserEntry extends EntryBase {
  role: 'user';
}

/** One model response, however many records the store spreads it over. */
export interface AssistantEntry extends EntryBase {
  role: 'assistant';
  tools: ToolCall[];
  model?: string;
  usage?: Usage;
  /** Only from a reader created with `reasoning: true`. */
  reasoning?: string;
  /** Streamed by a live bridge and not stored yet. */
  provisional?: true;
}

/** Something that happened to the conversation. `text` is a command as typed, or our own fixed wording. */
export interface NoticeEntry extends EntryBase {
  role: 'notice';
  kind: 'command' | 'compaction' | 'clear' | 'interrupted' | 'error';
}

/** A call that the model made, joined to its result. */
export interface ToolCall {
  id: string;
  /** The agent's own name for the tool. */
  name: string;
  kind: 'read' | 'search' | 'edit' | 'execute' | 'fetch' | 'question' | 'plan' | 'agent' | 'other';
  /** One line for a collapsed row: the command, path or query. */
  title: string;
  /** `pending`: nothing shows that it ended. `unknown`: it ended, and this agent stores no outcomes. */
  status: 'pending' | 'ok' | 'error' | 'denied' | 'interrupted' | 'unknown';
  /** Clipped inside its structure, so a huge `content` never costs the `file_path` beside it. */
  input: Json;
  output?: string;
  omitted?: ('input' | 'output' | 'image')[];
  questions?: Question[];
  /** The whole list after this call, where the store has it. */
  plan?: PlanItem[];
  /** The session id of the subagent that this call launched; `page` accepts it. */
  subagent?: string;
  /** On a call that another call made, such as a command inside a script: that call's id. */
  parent?: string;
}

/** Something that the model asked the person. */
export interface Question {
  question: string;
  options: string[];
  answer?: string;
}

/** One item of the model's plan or todo list. */
export interface PlanItem {
  text: string;
  status: 'pending' | 'active' | 'done' | 'dropped';
}

/**
 * Tokens. For every provider, `input` excludes the cached ones and `output` includes reasoning.
 * Unknown is absent, not 0.
 */
export interface Usage {
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** Why a call failed. Later releases may add codes. */
export type ErrorCode =
  | 'unknown_provider'
  | 'invalid_argument'
  | 'not_found'
  | 'ambiguous'
  | 'access_denied'
  | 'unsupported_format'
  | 'corrupt'
  | 'too_large'
  | 'busy'
  | 'limit_reached'
  | 'cursor_invalid'
  | 'cursor_expired'
  | 'cursor_stale';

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
  updatedAt: string;
  archived?: true;
  /** Set on a subagent's session. These are listed only on request. */
  parent?: string;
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

/**
 * `conversation` keeps prompts, notices, questions with their answers, and replies that have text and no other call.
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
  /** The current plan, for agents that store it apart from their tool calls. */
  plan?: PlanItem[];
  /** What the read skipped, and why. Never quotes the store. */
  diagnostics: { code: string; count: number }[];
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
  /** `replies`: its earliest replies did not fit `entryBytes`. */
  omitted?: 'replies'[];
}
