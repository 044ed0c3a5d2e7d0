// The types that the recorders share. Only tsc reads this file.
import type { IncomingHttpHeaders } from 'node:http';
import type { Recorder } from './recorder.js';

/** What the person should see of a call. */
export interface Expected {
  status?: string;
  inputHas?: string;
  outputHas?: string;
  /** The calls that it makes in turn. */
  inner?: Call[];
}

/** A scripted call. */
export interface Call extends Expected {
  name: string;
  namespace?: string;
  input: unknown;
}

/** The tokens of one response. */
export interface Usage {
  input: number;
  output: number;
  cached: number;
}

/** The scripted answer to one request. */
export interface Step {
  think?: string;
  text?: string;
  tools?: Call[];
  /** Makes it an HTTP error. */
  status?: number;
  message?: string;
  /** A stream that stalls, or whose connection drops. */
  end?: 'hang' | 'cut';
  /** Milliseconds between pieces. */
  gap?: number;
  /** The tokens to report. */
  inputTokens?: number;
  cached?: number;
  /** It is no part of the turn. */
  unseen?: boolean;
  /** Its text is lost. */
  unstored?: boolean;
  /** Set by the model once the content is out. */
  streamed?: boolean;
  /** Set by the model once the response is complete. */
  usage?: Usage;
}

/** The fields of a request that are looked at, over all the APIs. */
export interface Body {
  model?: string;
  messages?: unknown[];
  input?: unknown[];
  tools?: unknown[];
  text?: { format?: unknown };
}

/** One API's format. */
export interface Wire {
  path: string;
  respond(step: Step, usage: Usage, body: Body): { content: string[]; ending: string };
}

/** Which requests take no step from the main script. */
export interface Routing {
  /** Answers those that are outside the script, such as titles. */
  aside?(body: Body): Step | undefined;
  /** Picks those that take their steps from `Model.subagent`. */
  isSubagent?(body: Body, headers: IncomingHttpHeaders): unknown;
}

/** A running scripted model. */
export interface Model {
  origin: string;
  queue: Step[];
  subagent: Step[];
  /** Answers every request while it is set. */
  outage?: Step;
  requests: Body[];
  /** How many requests are being answered, and how many have found no step. */
  busy: number;
  unscripted: number;
}

/** A session as the script has it. Its id is unknown until an agent that chooses its own has stored it. */
export interface ScriptedSession {
  id?: string;
  cwd: string;
  title?: string;
  turns: { prompt: string; replies: string[]; tools: Expected[]; inner?: Expected[] }[];
  steps: Step[];
  isCounted: boolean;
}

/** What goes with a prompt. */
export interface Sending {
  /** How a prompt typed during a turn is to reach the model: `steer` or `queue`. */
  delivery?: string;
  /** Sends it through a process of its own, with no terminal. */
  headless?: boolean;
  picture?: boolean;
  files?: { url: string; filename: string }[];
}

/** Scripts a call of each kind, under the name and with the input that one agent has for it, if it has one. */
export interface Tools {
  shell(command: string, expected?: Expected): Call;
  read(path: string, expected?: Expected): Call;
  grep(pattern: string, expected?: Expected): Call;
  edit(path: string, before: string, after: string, expected?: Expected): Call;
  todo?(items: [text: string, status: string][]): Call;
  ask?(question: string, labels: string[], expected?: Expected): Call;
  subagent?(prompt: string, expected?: Expected): Call;
}

/** How one release of an agent is driven. Cases also use whatever else their agent's adapter has. */
export interface Adapter {
  tools: Tools;
  /** Its requests for a summary are answered by `Routing.aside`, and take no step. */
  summarizesAside?: boolean;
  /** It asks the model again after the person has refused a call. */
  continuesAfterDenial?: boolean;
  /** It never stores text that the person cut off. */
  dropsAbortedText?: boolean;
  /** It stores a call that was cut off or refused as an ordinary error. */
  storesStopsAsErrors?: boolean;
  /** Its undo leaves the session as it is, and goes on in a shorter copy. */
  undoesInCopy?: boolean;
  /** Resumes the session with this id. Without one it may put off starting until there is a session. */
  start(id?: string): Promise<void>;
  stop(kill?: boolean): Promise<void>;
  screen?(): string | undefined;
  store(): string[];
  /** Wording of its own that it stores without sending it to the model. */
  storedPrompts?(): string[];
  /** Gives the new session's id, unless that is known only later, from `id`. */
  create(): Promise<string | undefined>;
  id?(): string | undefined | Promise<string>;
  open(id?: string): unknown;
  send(text: string, options?: Sending): Promise<unknown>;
  idle(): Promise<unknown>;
  abort(): Promise<unknown>;
  undo(turns: number): Promise<void>;
  compact(): Promise<unknown>;
  fork?(): Promise<string | undefined>;
  rename(title: string): Promise<unknown>;
}

/** One run of an agent. Its other fields go to `createRecorder`. */
export interface Case {
  play(recorder: Recorder): Promise<void>;
  note?: string;
  /** It checks by itself, and leaves no recording. */
  asserts?: boolean;
  releases?: string[];
}

/** What an agent's `index.js` exports. */
export interface Agent {
  cases: Record<string, Case>;
  /** For the cases that name none. */
  releases?: string[];
  createRecorder(options: { release?: string }): Promise<Recorder>;
}
