// The part of Pi's extension interface that we use. What is not named here is never read.

/** A block of a message or of a tool's result. */
export interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  arguments?: unknown;
}

/** A message or a tool's result. Pi goes on changing these objects after a handler returns. */
export interface Message {
  role?: string;
  content?: string | Block[];
  stopReason?: string;
}

/** Which call an event is about. */
export interface CallEvent {
  toolCallId: string;
  toolName: string;
  args?: unknown;
  parentToolCallId?: string;
}

/** What every handler is given. It must not be used after `session_shutdown`. */
export interface Context {
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getLeafId(): string | null;
    getLeafEntry(): { message?: Message } | undefined;
  };
  isIdle(): boolean;
  ui: { notify(text: string, level: 'warning'): void };
}

interface Events {
  session_start: unknown;
  session_shutdown: unknown;
  session_tree: unknown;
  message_start: { message: Message };
  message_update: { message: Message };
  tool_execution_start: CallEvent;
  tool_execution_update: CallEvent & { partialResult?: Message };
  tool_execution_end: CallEvent & { result?: Message; isError: boolean };
  turn_end: { message: Message };
  agent_end: unknown;
}

/** What Pi passes to an extension. It awaits every handler, and acts on what some of them return. */
export interface Pi {
  on<E extends keyof Events>(event: E, handler: (event: Events[E], context: Context) => void | Promise<void>): void;
}
