import type { Json } from '../encoding/json.ts';
import type { Usage } from './usage.ts';

/** One item of a conversation. Plain JSON: it survives `JSON.stringify` unchanged. */
export type Entry = UserEntry | AssistantEntry | NoticeEntry;

/** Something that was left out of an entry. */
export type Omission = 'text' | 'tools' | 'blocks' | 'image' | 'attachment' | 'reasoning' | 'output';

interface EntryBase {
  /** The same on every read, in every process, whatever was appended since. */
  id: string;
  /** ISO 8601, UTC. Absent where the store has no time. */
  timestamp?: string;
  text: string;
  /** What was left out of this entry. Absent when nothing was. */
  omitted?: Omission[];
  /**
   * Whether the turn is over with this entry, where the store says. `activityOf` and `Turn.complete` go by it. It is false on
   * a reply that the agent goes on from, and on an error that it is retrying. It is true on a finished `!` command.
   */
  endsTurn?: boolean;
}

/** What a person typed or sent, never what the agent injected in their name. */
export interface UserEntry extends EntryBase {
  role: 'user';
  /** Only from a reader created with `images: true`. `reader.image` gives the bytes of one. */
  images?: Image[];
  /** As on a notice, for agents that send a `!` shell escape to the model. */
  output?: string;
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
  /** On an `error`: our own word for the cause. The text that the model's provider sent never leaves. */
  reason?: 'rate_limit' | 'auth' | 'overloaded' | 'context' | 'other';
  /** On a `!` shell escape: what it printed, within `toolOutputBytes`. */
  output?: string;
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
  /** What was left out. `changes` means that it changed more files than are listed. */
  omitted?: ('input' | 'output' | 'image' | 'changes')[];
  /** A command's exit code, where the store has it. */
  exitCode?: number;
  /** How long it ran, where the store has it. */
  durationMs?: number;
  /** The files that it changed, or would change while it is pending, denied or failed. */
  changes?: FileChange[];
  /** The images in its result. Only from a reader created with `images: true`. */
  images?: Image[];
  questions?: Question[];
  /** The whole list after this call, where the store has it. */
  plan?: PlanItem[];
  /** Set on a plan that the model offers for the person's approval. The conversation view shows it as a question. */
  proposal?: true;
  /** For a tool of an MCP server: that server's name. */
  server?: string;
  /** The session id of the subagent that this call launched; `page` accepts it. */
  subagent?: string;
  /** On a call that another call made, such as a command inside a script: that call's id. */
  parent?: string;
}

/** What a call did to one file. */
export interface FileChange {
  /** Absolute, where the call or the session says enough. */
  path: string;
  /** A write of a whole file is an `add`, unless the store shows what the file held before. */
  op: 'add' | 'update' | 'delete' | 'move';
  /** On a move: the new path. */
  to?: string;
  /** Unified hunks with no file header. From the agent's own stored patch if there is one, else from the call's input. */
  diff?: string;
  /** Whether the hunks' line numbers are the file's own. */
  numbered?: boolean;
  /** Lines, counted before clipping. */
  added?: number;
  removed?: number;
  /** Set where the diff is cut short. `reader.text` has all of it. */
  omitted?: 'diff'[];
}

/** An image that the store holds. */
export interface Image {
  /** As the store names it, such as `image/png`. */
  mediaType: string;
  bytes: number;
}

/** Something that the model asked the person. */
export interface Question {
  question: string;
  options: string[];
  /** Beside `options`, in their order. An option that has none has an empty one. */
  descriptions?: string[];
  answer?: string;
  /** The options that were chosen, where several may be. */
  chosen?: string[];
}

/** One item of the model's plan or todo list. */
export interface PlanItem {
  text: string;
  status: 'pending' | 'active' | 'done' | 'dropped';
}
