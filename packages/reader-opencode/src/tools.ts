import type { ToolCall } from '@turntail/core';
import { type DraftCall, patchTitle, planItem, question, type ToolTable, toolCall } from '@turntail/core/provider';
import { readFiles } from './attachments.ts';
import { editsOf } from './edits.ts';
import { errorOf, isInBackground, outputOf } from './outputs.ts';
import { EditInput, Questions, ResourceInput, Todos, type ToolPart, type ToolState } from './records.ts';

const TOOLS: ToolTable = {
  read: ['read'],
  read_mcp_resource: ['read', 'uri'],
  grep: ['search', 'pattern'],
  glob: ['search', 'pattern'],
  list: ['search'],
  codebase_search: ['search', 'query'],
  semantic_search: ['search', 'query'],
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
  background_process: ['execute'],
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

/** A call and its result, which are one record. `fallbackId` names a call that has no id. */
export function readCall(part: ToolPart, fallbackId: string): DraftCall {
  const { state } = part;
  const name = nameOf(part);
  // While 2.x streams an input, it is a piece of JSON text.
  const call = toolCall(TOOLS, idOf(part) ?? fallbackId, name, state.status === 'streaming' ? {} : state.input);
  const { metadata = {}, content, attachments } = state;
  // 1.x records a call to an unknown tool as a completed call to this one.
  const status = name === 'invalid' && state.status === 'completed' ? 'error' : statusOf(state);
  const { images, others } = readFiles(attachments ?? content?.filter(({ type }) => type === 'file') ?? []);
  const omitted: ToolCall['omitted'] = others.length > 0 ? ['image'] : [];
  // The rest of a long output is in a folder that all sessions share, so it is not read.
  if (metadata.truncated && (metadata.outputPath || call.kind === 'execute')) omitted.push('output');
  const questions = call.kind === 'question' ? Questions.safeParse(call.input).data?.questions : undefined;
  const todos = call.kind === 'plan' ? Todos.safeParse(call.input).data?.todos : undefined;
  const editing = call.kind === 'edit' ? EditInput.safeParse(call.input).data : undefined;
  const task = todos?.find((todo) => todo.status === 'in_progress') ?? todos?.[0];
  return {
    ...call,
    title: questions?.[0]?.question ?? task?.content ?? patchTitle(editing?.patchText) ?? call.title,
    server: name.includes('_mcp_resource') ? ResourceInput.safeParse(call.input).data?.server : call.server,
    status,
    output: outputOf(name, state),
    omitted,
    exitCode: metadata.exit ?? undefined,
    durationMs: status === 'ok' || status === 'error' ? durationOf(part) : undefined,
    edits: editing && editsOf(editing, state),
    images,
    questions: questions?.map((asked, index) =>
      question(asked.question, asked.options, metadata.answers?.[index], asked.multiple),
    ),
    plan: status === 'ok' ? todos?.map((todo) => planItem(todo.content, todo.status)) : undefined,
    subagent: call.kind === 'agent' ? subagentOf(state) : undefined,
  };
}

/** A call's id, in either version. */
export const idOf = ({ callID, id }: ToolPart): string | undefined => callID ?? id;

/** The name of a call's tool, in either version. */
export const nameOf = ({ tool, name }: ToolPart): string => tool ?? name ?? 'unknown';

/** The times of a call that went to the background are those of its acknowledgement. */
function durationOf({ time, state }: ToolPart): number | undefined {
  const start = state.time?.start ?? time?.ran ?? time?.created;
  const end = state.time?.end ?? time?.completed;
  return start === undefined || end === undefined || isInBackground(state) ? undefined : end - start;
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
