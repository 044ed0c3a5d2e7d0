import type { Json } from '../encoding/json.ts';
import type { Usage } from './usage.ts';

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
  /**
   * Whether the turn is over with this entry, where the store says. `activityOf` and `Turn.complete` go by it. It is false on
   * a reply that the agent goes on from, and on an error that it is retrying. It is true on a finished `!` command.
   */
  endsTurn?: boolean;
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
  /** Set on a plan that the model offers for the person's approval. */
  proposal?: true;
  /** For a tool of an MCP server: that server's name. */
  server?: string;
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
