import type { ToolCall } from '@turntail/core';
import { joinBlocks, parseJson, type ToolTable, toolCall } from '@turntail/core/provider';
import type { Call, ToolStep } from './records.ts';

const TOOLS: ToolTable = {
  run_command: ['execute', 'CommandLine'],
  view_file: ['read', 'AbsolutePath'],
  read_file: ['read', 'Path'],
  grep_search: ['search', 'Query'],
  list_dir: ['search', 'DirectoryPath'],
  find_by_name: ['search', 'Pattern'],
  write_to_file: ['edit', 'TargetFile'],
  replace_file_content: ['edit', 'TargetFile'],
  multi_replace_file_content: ['edit', 'TargetFile'],
  read_url_content: ['fetch', 'Url'],
  search_web: ['fetch'],
  invoke_subagent: ['agent'],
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

const TIMES = /^Created At: [^\n]*(?:\nCompleted At: [^\n]*)?\n*/;
const FAILED_COMMAND = /^\s*The command exited with code -?[1-9]/;

/** A call as the model made it. */
export function startCall({ id, name, arguments: json }: Call): ToolCall {
  return toolCall(TOOLS, id, name, parseJson(json) ?? (json || null));
}

/** A call, joined to the step that runs it. */
export function finishCall(call: ToolCall, step: ToolStep & { status: number }): ToolCall {
  const output = step.output.replace(TIMES, '');
  return {
    ...call,
    status: statusOf(step, call.kind === 'execute' && FAILED_COMMAND.test(output)),
    output: joinBlocks([output, step.error]) || undefined,
    subagent: step.subagent || undefined,
  };
}

function statusOf(step: ToolStep & { status: number }, reportsFailure: boolean): ToolCall['status'] {
  const outcome = step.isInvalid ? 'error' : (OUTCOMES[step.status] ?? 'pending');
  if (step.isRejected || (outcome === 'error' && step.error.startsWith('User denied permission'))) return 'denied';
  // A command that fails is still a step that is done.
  return outcome === 'ok' && (step.exitCode !== 0 || reportsFailure) ? 'error' : outcome;
}
