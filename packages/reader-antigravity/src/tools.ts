import type { Question, ToolCall } from '@turntail/core';
import {
  type DraftCall,
  joinBlocks,
  parseJson,
  question,
  type ToolTable,
  titleOf,
  toolCall,
} from '@turntail/core/provider';
import { editMade, editsIn } from './edits.ts';
import { readOutput } from './outputs.ts';
import type { Call, Step, ToolStep } from './records.ts';

const TOOLS: ToolTable = {
  run_command: ['execute', 'CommandLine'],
  command_status: ['execute', 'toolSummary'],
  send_command_input: ['execute', 'Input'],
  view_file: ['read', 'AbsolutePath'],
  read_file: ['read', 'Path'],
  view_file_outline: ['read', 'AbsolutePath'],
  view_code_item: ['read', 'File'],
  read_resource: ['read', 'Uri'],
  codebase_search: ['search', 'Query'],
  grep_search: ['search', 'Query'],
  list_dir: ['search', 'DirectoryPath'],
  find_by_name: ['search', 'Pattern'],
  write_to_file: ['edit', 'TargetFile'],
  replace_file_content: ['edit', 'TargetFile'],
  multi_replace_file_content: ['edit', 'TargetFile'],
  read_url_content: ['fetch', 'Url'],
  search_web: ['fetch'],
  invoke_subagent: ['agent'],
  browser_subagent: ['agent', 'TaskName', 'Task'],
  notify_user: ['other', 'Message'],
  task_boundary: ['other', 'TaskName'],
  ask_question: ['question'],
};

/** The statuses that are final. A cleared step has ended, and no longer says how. */
export const OUTCOMES: Record<number, ToolCall['status'] | undefined> = {
  3: 'ok',
  4: 'error',
  5: 'unknown',
  6: 'interrupted',
  7: 'error',
  12: 'interrupted',
};

const DENIED = /(?:^|: |\n)user denied permission/i;
/** A result has a line for each question, such as `A1: Blue`. */
const ANSWER = /^A\d+: /m;
const SKIPPED = 'User Skipped';

/** A call as the model made it. */
export function startCall({ id, name, arguments: json }: Call): DraftCall {
  const call = toolCall(TOOLS, id, name, parseJson(json) ?? (json || null));
  const { ServerName, ToolName, Arguments, toolSummary, questions: asked } = fieldsOf(call.input);
  const questions = call.kind === 'question' ? questionsIn(asked) : undefined;
  // One tool runs the tools of every MCP server. Most others have a caption, which beats a guess at their arguments.
  const caption = Object.hasOwn(TOOLS, name) || typeof toolSummary !== 'string' ? undefined : toolSummary;
  const title = typeof ToolName === 'string' ? titleOf(ToolName, parseJson(Arguments) ?? Arguments) : caption;
  const server = typeof ServerName === 'string' ? ServerName : call.server;
  const edits = call.kind === 'edit' ? editsIn(fieldsOf(call.input)) : undefined;
  return { ...call, title: questions?.[0]?.question || title || call.title, server, questions, edits };
}

const fieldsOf = (value: unknown): Record<string, unknown> => Object(value);
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function questionsIn(asked: unknown, answers: readonly string[] = []): Question[] | undefined {
  const questions = listOf(asked)
    .map(fieldsOf)
    .filter(({ question }) => typeof question === 'string')
    .map(({ question: text, options, is_multi_select }, index) => {
      const choices = listOf(options).flatMap((option) => {
        const { label = option, description } = fieldsOf(option);
        if (typeof label !== 'string') return [];
        return { label, description: typeof description === 'string' ? description : undefined };
      });
      const answer = answers[index]?.trim();
      return question(String(text), choices, answer === SKIPPED ? undefined : answer, is_multi_select === true);
    });
  return questions.length > 0 ? questions : undefined;
}

/** The kind of subagent that a call asks for in this place. */
export function agentTypeIn({ input }: ToolCall, index: number): string | undefined {
  const { TypeName } = fieldsOf(listOf(fieldsOf(input).Subagents)[index]);
  return typeof TypeName === 'string' ? TypeName : undefined;
}

/** A call, joined to the step that runs it. `readWhole` reads the file that has the step's whole output. */
export function finishCall(call: DraftCall, step: Step & ToolStep, readWhole: () => string | undefined): DraftCall {
  const { text, exitCode: reported } = readOutput(call.kind, step.output);
  const exitCode = step.exitCode ?? reported;
  const status = statusOf(step, exitCode || reported);
  const hasRun = status === 'ok' || status === 'error';
  const { createdAt, completedAt } = step;
  const readSpilled = () => {
    const whole = readWhole();
    return whole === undefined ? undefined : joinBlocks([readOutput(call.kind, whole).text, step.error]);
  };
  return {
    ...call,
    status,
    output: joinBlocks([text, step.error]) || undefined,
    readOutput: step.isSpilled ? readSpilled : undefined,
    exitCode: hasRun ? exitCode : undefined,
    durationMs: hasRun && createdAt && completedAt ? completedAt - createdAt : undefined,
    edits: status === 'ok' ? call.edits?.map((edit) => editMade(edit, step.output)) : call.edits,
    questions: call.questions && questionsIn(fieldsOf(call.input).questions, text.split(ANSWER).slice(1)),
    subagent: step.subagents[0],
  };
}

function statusOf(step: Step & ToolStep, exitCode: number | undefined): ToolCall['status'] {
  if (step.isRejected || DENIED.test(step.error)) return 'denied';
  const outcome = step.isInvalid ? 'error' : (OUTCOMES[step.status] ?? 'pending');
  // A command that fails is still a step that is done.
  return outcome === 'ok' && exitCode ? 'error' : outcome;
}
