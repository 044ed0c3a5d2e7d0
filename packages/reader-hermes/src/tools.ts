import type { ToolCall } from '@turntail/core';
import { joinBlocks, planItem, type ToolTable, toolCall } from '@turntail/core/provider';
import { questionIn, type Result, resultIn } from './records.ts';

const TOOLS: ToolTable = {
  terminal: ['execute'],
  execute_code: ['execute', 'code'],
  process: ['execute', 'action'],
  read_file: ['read'],
  search_files: ['search', 'pattern'],
  write_file: ['edit'],
  patch: ['edit'],
  web_search: ['fetch'],
  web_extract: ['fetch'],
  browser_navigate: ['fetch'],
  todo: ['plan'],
  clarify: ['question', 'question'],
  delegate_task: ['agent', 'goal'],
};

/** The field that holds what a person would call the tool's output. Other tools show their whole result. */
const OUTPUT_FIELDS = new Map<string, 'output' | 'content' | 'diff' | 'user_response'>([
  ['terminal', 'output'],
  ['execute_code', 'output'],
  ['read_file', 'content'],
  ['patch', 'diff'],
  ['clarify', 'user_response'],
]);

/** The wrapper's first paragraph is a warning to the model. */
const UNTRUSTED = /^<untrusted_tool_result [^\n]*\n.*?\n\n(.*)\n<\/untrusted_tool_result>/s;
/** Instructions for the model, which Hermes appends to a result. */
const APPENDED = /\n\n\[(?:Subdirectory context discovered|Tool loop)/;
const NOT_RUN = /^\[Tool execution (?:cancelled|skipped)/;
const INTERRUPT_CODE = 130;

/** A call as the model made it. */
export function startCall(id: string, name: string, input: unknown): ToolCall {
  const call = toolCall(TOOLS, id, name, input);
  const asked = call.kind === 'question' ? questionIn(input) : undefined;
  return { ...call, questions: asked && [{ question: asked.question, options: asked.choices ?? [] }] };
}

/** A call, joined to the text of its result. */
export function finishCall(call: ToolCall, stored: string, omitted?: ['image']): ToolCall {
  const [text = ''] = (UNTRUSTED.exec(stored)?.[1] ?? stored).split(APPENDED, 1);
  // JSON is written on one line, so whatever follows a blank one was appended.
  const result = resultIn(text) ?? resultIn(text.split('\n\n', 1)[0] ?? '');
  const field = OUTPUT_FIELDS.get(call.name);
  const output = field && result?.[field];
  const error = typeof result?.error === 'string' ? result.error : undefined;
  return {
    ...call,
    status: result ? statusOf(call, result) : statusOfText(text),
    output: field && (output ?? error) !== undefined ? joinBlocks([output ?? '', error ?? '']) : text,
    omitted,
    questions: call.questions?.map((question) => ({ ...question, answer: result?.user_response })),
    plan: call.kind === 'plan' ? result?.todos?.map(({ content, status }) => planItem(content, status)) : undefined,
  };
}

/** Hermes stores no error flag, so the outcome is read from the result, as its own display does. */
function statusOf({ name }: ToolCall, { status, success, error, exit_code, output }: Result): ToolCall['status'] {
  if (status === 'blocked' || (typeof error === 'string' && error.startsWith('BLOCKED'))) return 'denied';
  if (status === 'pending_approval') return 'pending';
  if (name === 'terminal' && exit_code) {
    return exit_code === INTERRUPT_CODE && output?.includes('[Command interrupted') ? 'interrupted' : 'error';
  }
  return error || success === false ? 'error' : 'ok';
}

function statusOfText(text: string): ToolCall['status'] {
  if (NOT_RUN.test(text)) return 'interrupted';
  return text.startsWith('Error') ? 'error' : 'ok';
}
