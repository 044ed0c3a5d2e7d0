// `/goal` and `/review` set the model to work, but Codex stores what they did and not what was typed.
import { joinBlocks, type Scan } from '@turntail/core/provider';
import { findingText } from './directives.ts';
import { findRow, type History, LOOK_BACK_BYTES, type Row } from './history.ts';
import type { Meaning } from './records.ts';
import type { Goal, Review, ReviewOutput } from './schemas.ts';

/** What a `!` command printed, after its exit code and duration in the model's copy. */
const SHELL_OUTPUT = /^<\/command>\s*<result>\n(?:.*\n){0,4}?Output:\n([\s\S]*)\n<\/result>/;

/** The state of a thread's goal. Codex writes it when the person changes it, and again as the model works on it. */
export interface GoalUpdate {
  type: 'goal';
  /** The command that sets this goal. */
  text: string;
  objective: string;
  createdAt?: number;
  isActive: boolean;
  /** Whether the person set it running. An update from the model, or from counting its tokens, names a turn. */
  isCommand: boolean;
}

/** Reads a `thread_goal_updated` event. */
export function readGoal({ goal: { objective, status, createdAt }, turnId }: Goal): GoalUpdate {
  const isActive = status === 'active';
  return { type: 'goal', text: `/goal ${objective}`, objective, createdAt, isActive, isCommand: isActive && !turnId };
}

/** What the person typed to cause an update of the goal. It is empty if an earlier record already shows that. */
export async function goalCommand(goal: GoalUpdate, at: number, history: History, scan: Scan): Promise<string> {
  const start = at - LOOK_BACK_BYTES;
  const previous = await findRow(history, scan, { start, end: at }, 'goal', '"thread_goal_updated"');
  if (previous?.record.objective === goal.objective && previous.record.createdAt === goal.createdAt) {
    return previous.record.isActive ? '' : '/goal resume';
  }
  // The desktop app also sends the command as a prompt.
  const prompt = await findRow(history, scan, { start: previous?.at ?? start, end: at }, 'prompt', '/goal ');
  return prompt?.record.text.trim() === goal.text ? '' : goal.text;
}

/** Reads the start of a review as the command, with the person's instructions or Codex's words for what they picked. */
export function readReview({ target, user_facing_hint: hint }: Review): Meaning {
  return { type: 'review', text: `/review ${target?.instructions ?? hint ?? ''}`.trim() };
}

/** Reads the end of a review as a reply. Newer releases go on to write the same as a message. */
export function readFindings(output: ReviewOutput | undefined): Meaning | undefined {
  if (!output) return undefined;
  const findings = (output.findings ?? []).map(({ title, body, code_location: place }) =>
    findingText({ title, body, file: place?.absolute_file_path, line: place?.line_range?.start }),
  );
  const text = joinBlocks([output.overall_explanation ?? '', ...findings]);
  return { type: 'block', block: { text }, isFindings: true };
}

/** The one row for a command and the prompt right after it, if that prompt only repeats the command. */
export function mergeCommand(command: Row, prompt: Row): Row | undefined {
  if (prompt.record.type !== 'prompt') return undefined;
  const { record } = command;
  // This prompt is the instructions that Codex gives the reviewer.
  if (record.type === 'review') return command;
  if (record.type !== 'goal' || !prompt.record.text.trim().endsWith(record.objective)) return undefined;
  // A walk that resumes below the prompt must not meet the goal, so the row starts where the goal does.
  return { ...prompt, at: command.at };
}

/** Reads the model's copy of a `!` command, which is all that some legacy rollouts keep of it. */
export function readShellCopy(text: string): Meaning | undefined {
  const opening = /^<user_shell_command>\s*<command>\s*/.exec(text)?.[0];
  const end = opening ? text.indexOf('</command>') : -1;
  if (!opening || end < 0) return undefined;
  const output = SHELL_OUTPUT.exec(text.slice(end))?.[1];
  return {
    type: 'notice',
    kind: 'command',
    text: `!${text.slice(opening.length, end).trimEnd()}`,
    output,
    isCopy: true,
  };
}

/** Whether the event of a `!` command lies before the model's copy at an offset. */
export async function hasShellEvent(history: History, scan: Scan, at: number): Promise<boolean> {
  const range = { start: at - LOOK_BACK_BYTES, end: at };
  return (await findRow(history, scan, range, 'notice', '"user_shell"')) !== undefined;
}
