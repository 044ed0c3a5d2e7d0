import type { ToolCall } from '@turntail/core';
import { type ToolTable, toolCall } from '@turntail/core/provider';
import { readContent } from './prompts.ts';
import type { ResultMessage } from './records.ts';

/** Pi's own tools, which its relatives have too. */
export const TOOLS: ToolTable = {
  read: ['read'],
  grep: ['search', 'pattern'],
  find: ['search', 'pattern'],
  ls: ['search'],
  edit: ['edit'],
  write: ['edit'],
  bash: ['execute'],
  powershell: ['execute'],
  codemode: ['execute', 'code'],
  // From the example extension that ships with Pi. Its child writes no session.
  subagent: ['agent', 'task', 'agent'],
};

/** A call as the model made it. */
export const startCall = (id: string, name: string, input: unknown): ToolCall => toolCall(TOOLS, id, name, input);

/** A call, joined to its result. One that an extension blocked bears no mark, so it reads as an error. */
export function finishCall(call: ToolCall, { content, isError }: ResultMessage): ToolCall {
  const { text, omitted } = readContent(content);
  const wasStopped = ['Command aborted', 'Operation aborted'].some((ending) => text.trimEnd().endsWith(ending));
  const failure = wasStopped ? 'interrupted' : 'error';
  return { ...call, status: isError ? failure : 'ok', output: text, omitted };
}
