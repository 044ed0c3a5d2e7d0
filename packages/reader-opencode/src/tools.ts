import type { ToolCall } from '@turntail/core';
import { patchTitle, planItem, question, type ToolTable, toolCall } from '@turntail/core/provider';
import { errorOf, outputOf } from './outputs.ts';
import { Arguments, Questions, Todos, type ToolState } from './records.ts';

const TOOLS: ToolTable = {
  read: ['read'],
  read_mcp_resource: ['read', 'uri'],
  grep: ['search', 'pattern'],
  glob: ['search', 'pattern'],
  list: ['search'],
  lsp: ['search'],
  list_mcp_resources: ['search', 'server'],
  list_mcp_resource_templates: ['search', 'server'],
  edit: ['edit'],
  multiedit: ['edit'],
  write: ['edit'],
  patch: ['edit'],
  apply_patch: ['edit'],
  bash: ['execute'],
  shell: ['execute'],
  execute: ['execute', 'code'],
  webfetch: ['fetch'],
  websearch: ['fetch'],
  codesearch: ['fetch'],
  question: ['question'],
  todowrite: ['plan'],
  todoread: ['plan'],
  plan_enter: ['question'],
  plan_exit: ['proposal'],
  task: ['agent', 'description'],
  subagent: ['agent', 'description'],
  skill: ['other', 'name', 'id'],
  invalid: ['other', 'tool'],
};

const DENIED = /^The user (rejected permission|declined this tool call|has specified a rule|dismissed this question)/;
/** After these refusals 1.x stops. After one with feedback, or by a rule, the model goes on. */
const FINAL_REFUSAL = /^The user (rejected permission to use this specific tool call\.|dismissed this question)/;
const STOPPED = /^(?:Tool execution aborted|Task cancelled|Subagent cancelled|Cancelled$|The operation was aborted)/;

/** A call and its result, which are one record. */
export function readCall(id: string, name: string, state: ToolState): ToolCall {
  // While 2.x streams an input, it is a piece of JSON text.
  const call = toolCall(TOOLS, id, name, state.status === 'streaming' ? {} : state.input);
  const { metadata, content, attachments } = state;
  // 1.x records a call to an unknown tool as a completed call to this one.
  const status = name === 'invalid' && state.status === 'completed' ? 'error' : statusOf(state);
  const hasFiles = attachments?.length || content?.some(({ type }) => type === 'file');
  const questions = call.kind === 'question' ? Questions.safeParse(call.input).data?.questions : undefined;
  const todos = call.kind === 'plan' ? Todos.safeParse(call.input).data?.todos : undefined;
  const patch = call.kind === 'edit' && Arguments.safeParse(call.input).data?.patchText;
  const task = todos?.find((todo) => todo.status === 'in_progress') ?? todos?.[0];
  return {
    ...call,
    title: questions?.[0]?.question ?? task?.content ?? patchTitle(patch) ?? call.title,
    server: name.includes('_mcp_resource') ? Arguments.safeParse(call.input).data?.server : call.server,
    status,
    output: outputOf(name, state),
    omitted: hasFiles ? ['image'] : undefined,
    questions: questions?.map((asked, index) => question(asked.question, asked.options, metadata?.answers?.[index])),
    plan: status === 'ok' ? todos?.map((todo) => planItem(todo.content, todo.status)) : undefined,
    subagent: call.kind === 'agent' ? subagentOf(state) : undefined,
  };
}

/** The session that a call has started. */
export const subagentOf = ({ metadata }: ToolState): string | undefined => metadata?.sessionID ?? metadata?.sessionId;

/** Whether the person refused a call in a way that ends the turn. */
export const stopsTurn = (state: ToolState): boolean => FINAL_REFUSAL.test(errorOf(state) ?? '');

function statusOf(state: ToolState): ToolCall['status'] {
  if (state.status === 'completed') return statusOfCompleted(state);
  if (state.status !== 'error') return 'pending';
  const message = errorOf(state) ?? '';
  const type = typeof state.error === 'object' ? state.error.type : undefined;
  if (type?.startsWith('permission.') || DENIED.test(message)) return 'denied';
  return type === 'aborted' || state.metadata?.interrupted || STOPPED.test(message) ? 'interrupted' : 'error';
}

/** A command or a script that failed, timed out or was stopped is still a `completed` call. */
function statusOfCompleted({ output, content, metadata = {} }: ToolState): ToolCall['status'] {
  const { exit = 0, timeout, signal, error } = metadata;
  const text = output ?? content?.at(-1)?.text;
  if (exit === null && text?.includes('User aborted the command')) return 'interrupted';
  return exit !== 0 || timeout || signal || error ? 'error' : 'ok';
}
