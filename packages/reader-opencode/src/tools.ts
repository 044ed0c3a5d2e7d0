import type { ToolCall } from '@turntail/core';
import { planItem, type ToolTable, toolCall } from '@turntail/core/provider';
import { Questions, Todos, type ToolState } from './records.ts';

const TOOLS: ToolTable = {
  read: ['read', 'filePath'],
  grep: ['search', 'pattern'],
  glob: ['search', 'pattern'],
  list: ['search'],
  edit: ['edit', 'filePath'],
  multiedit: ['edit', 'filePath'],
  write: ['edit', 'filePath'],
  patch: ['edit'],
  apply_patch: ['edit'],
  bash: ['execute'],
  shell: ['execute'],
  webfetch: ['fetch'],
  websearch: ['fetch'],
  codesearch: ['fetch'],
  question: ['question'],
  todowrite: ['plan'],
  todoread: ['plan'],
  task: ['agent'],
  subagent: ['agent'],
  skill: ['other', 'name'],
};

const DENIED = /^The user (rejected permission|declined this tool call|has specified a rule|dismissed this question)/;
/** `read` appends the instruction files of the folders that it enters. */
const INSTRUCTIONS = '\n<system-reminder>\n';

/** A call and its result, which are one record. */
export function readCall(id: string, name: string, state: ToolState): ToolCall {
  // While 2.x streams an input, it is a piece of JSON text.
  const call = toolCall(TOOLS, id, name, state.status === 'streaming' ? {} : state.input);
  const { metadata, content, attachments } = state;
  const output = outputOf(state);
  // 1.x records a call to an unknown tool as a completed call to this one.
  const status = name === 'invalid' && state.status === 'completed' ? 'error' : statusOf(state, output ?? '');
  const hasFiles = attachments?.length || content?.some(({ type }) => type === 'file');
  const questions = call.kind === 'question' ? Questions.safeParse(call.input).data?.questions : undefined;
  const todos = call.kind === 'plan' && status === 'ok' ? Todos.safeParse(call.input).data?.todos : undefined;
  return {
    ...call,
    title: questions?.[0]?.question ?? call.title,
    status,
    // A skill's result is the instructions that it loads.
    output: name === 'skill' && status === 'ok' ? undefined : output,
    omitted: hasFiles ? ['image'] : undefined,
    questions: questions?.map(({ question, options = [] }, index) => ({
      question,
      options: options.map(({ label }) => label),
      answer: metadata?.answers?.[index]?.join(', ') || undefined,
    })),
    plan: todos?.map((todo) => planItem(todo.content, todo.status)),
    subagent: call.kind === 'agent' ? (metadata?.sessionID ?? metadata?.sessionId) : undefined,
  };
}

function outputOf({ status, output, content, error, metadata }: ToolState): string | undefined {
  if (status === 'error') return typeof error === 'string' ? error : error?.message;
  // 1.x keeps what a running command has printed so far.
  if (status !== 'completed') return metadata?.output || undefined;
  const text = output ?? content?.flatMap((item) => (item.type === 'text' && item.text) || []).join('\n');
  return metadata?.loaded?.length ? text?.split(INSTRUCTIONS, 1)[0] : text;
}

function statusOf({ status, error, metadata }: ToolState, output: string): ToolCall['status'] {
  if (status === 'completed') {
    // A command that was stopped or timed out is `completed`, with no exit code.
    if (metadata?.exit === null && output.includes('User aborted the command')) return 'interrupted';
    return metadata?.exit === undefined || metadata.exit === 0 ? 'ok' : 'error';
  }
  if (status !== 'error') return 'pending';
  const type = typeof error === 'object' ? error.type : undefined;
  if (type?.startsWith('permission.') || DENIED.test(output)) return 'denied';
  return type === 'aborted' || metadata?.interrupted || output === 'Tool execution aborted' ? 'interrupted' : 'error';
}
