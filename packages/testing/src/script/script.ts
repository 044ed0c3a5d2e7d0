// A conversation, told without reference to any agent.

/** A shell command that the model runs. Without `output` it never ends. */
export interface ScriptedCall {
  command: string;
  output?: string;
  failed?: boolean;
}

/** A change to one place in a file. Each text is one or more whole lines, with no line break after the last. */
export interface ScriptedEdit {
  /** Relative to the session's directory. */
  path: string;
  before: string;
  after: string;
}

/** One thing that happens in a conversation. */
export type Action =
  | { type: 'prompt'; text: string }
  | { type: 'reply'; text: string }
  | { type: 'tool'; calls: ScriptedCall[] /** What the model says before the calls. */; text?: string }
  | ({ type: 'edit' } & ScriptedEdit)
  | { type: 'undo'; turns: number; text: string }
  | { type: 'compact' };

/** The person sends a prompt. A script starts with one. */
export const prompt = (text: string): Action => ({ type: 'prompt', text });

/** The model answers in words. */
export const reply = (text: string): Action => ({ type: 'reply', text });

/** The model makes some calls in one response, and their results come in. */
export const tool = (...calls: ScriptedCall[]): Action => ({ type: 'tool', calls });

/** The model edits a file in one response, and that succeeds. */
export const edit = (path: string, before: string, after: string): Action => ({ type: 'edit', path, before, after });

/**
 * The person takes back the last turns and sends a prompt instead. Some agents write nothing until that prompt.
 * It must not reach past a compaction, which some agents do not allow.
 */
export const undo = (turns: number, text: string): Action => ({ type: 'undo', turns, text });

/** The agent summarises the conversation so far. */
export const compact = (): Action => ({ type: 'compact' });

/** A turn as the person saw it. */
export interface ExpectedTurn {
  prompt: string;
  replies: string[];
  calls: ScriptedCall[];
  /** Absent where it has none. */
  edits?: ScriptedEdit[];
}

/** The turns that a script leaves on the active branch. */
export function expectedTurns(script: readonly Action[]): ExpectedTurn[] {
  const turns: ExpectedTurn[] = [];
  for (const action of script) {
    if (action.type === 'undo') turns.splice(-action.turns);
    if (action.type === 'prompt' || action.type === 'undo') turns.push({ prompt: action.text, replies: [], calls: [] });
    if ((action.type === 'reply' || action.type === 'tool') && action.text !== undefined)
      turns.at(-1)?.replies.push(action.text);
    if (action.type === 'tool') turns.at(-1)?.calls.push(...action.calls);
    const turn = turns.at(-1);
    if (action.type === 'edit' && turn) turn.edits = [...(turn.edits ?? []), action];
  }
  return turns;
}
