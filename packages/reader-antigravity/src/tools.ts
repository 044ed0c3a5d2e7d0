import type { Question, ToolCall } from '@turntail/core';
import { joinBlocks, parseJson, question, type ToolTable, titleOf, toolCall } from '@turntail/core/provider';
import { readOutput } from './outputs.ts';
import type { Call, ToolStep } from './records.ts';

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
export function startCall({ id, name, arguments: json }: Call): ToolCall {
  const call = toolCall(TOOLS, id, name, parseJson(json) ?? (json || null));
  const { ServerName, ToolName, Arguments, toolSummary, questions: asked } = fieldsOf(call.input);
  const questions = call.kind === 'question' ? questionsIn(asked) : undefined;
  // One tool runs the tools of every MCP server. Most others have a caption, which beats a guess at their arguments.
  const caption = Object.hasOwn(TOOLS, name) || typeof toolSummary !== 'string' ? undefined : toolSummary;
  const title = typeof ToolName === 'string' ? titleOf(ToolName, parseJson(Arguments) ?? Arguments) : caption;
  const server = typeof ServerName === 'string' ? ServerName : call.server;
  return { ...call, title: questions?.[0]?.question || title || call.title, server, questions };
}

const fieldsOf = (value: unknown): Record<string, unknown> => Object(value);
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function questionsIn(asked: unknown): Question[] | undefined {
  const questions = listOf(asked)
    .map(fieldsOf)
    .flatMap(({ question: text, options }) => {
      const labels = listOf(options)
        .map((option) => fieldsOf(option).label ?? option)
        .filter((label) => typeof label === 'string');
      return typeof text === 'string' ? question(text, labels) : [];
    });
  return questions.length > 0 ? questions : undefined;
}

/** A call, joined to the step that runs it. */
export function finishCall(call: ToolCall, step: ToolStep & { status: number }): ToolCall {
  const { text, exitCode } = readOutput(call.kind, step.output);
  const answers =
    call.questions &&
    text
      .split(ANSWER)
      .slice(1)
      .map((answer) => answer.trim());
  return {
    ...call,
    status: statusOf(step, step.exitCode || exitCode),
    output: joinBlocks([text, step.error]) || undefined,
    questions: call.questions?.map((asked, index) =>
      question(asked.question, asked.options, answers?.[index] === SKIPPED ? undefined : answers?.[index]),
    ),
    subagent: step.subagents[0],
  };
}

function statusOf(step: ToolStep & { status: number }, exitCode: number | undefined): ToolCall['status'] {
  if (step.isRejected || DENIED.test(step.error)) return 'denied';
  const outcome = step.isInvalid ? 'error' : (OUTCOMES[step.status] ?? 'pending');
  // A command that fails is still a step that is done.
  return outcome === 'ok' && exitCode ? 'error' : outcome;
}
