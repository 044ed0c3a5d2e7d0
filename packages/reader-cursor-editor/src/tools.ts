// A call's bubble holds its input and its result. Cursor keeps the input twice: as the model wrote it, and as it ran it.
import type { ToolCall } from '@turntail/core';
import {
  applyPatchEdits,
  type DraftCall,
  deleteEdit,
  type Edit,
  question,
  replaceEdit,
  type ToolTable,
  toolCall,
  writeEdit,
} from '@turntail/core/provider';
import { flag, loose, number, options, text } from '@turntail/fields';
import * as z from 'zod/mini';
import type { Tool } from './records.ts';
import { planOf } from './sessions.ts';

const PATH_FIELDS = ['targetFile', 'target_file', 'relativeWorkspacePath', 'file_path', 'path'] as const;

const TOOLS: ToolTable = {
  run_terminal_command_v2: ['execute', 'command'],
  run_terminal_cmd: ['execute', 'command'],
  read_file_v2: ['read', ...PATH_FIELDS],
  read_file: ['read', ...PATH_FIELDS],
  edit_file_v2: ['edit', ...PATH_FIELDS],
  edit_file: ['edit', ...PATH_FIELDS],
  search_replace: ['edit', ...PATH_FIELDS],
  MultiEdit: ['edit', ...PATH_FIELDS],
  apply_patch: ['edit', ...PATH_FIELDS],
  write: ['edit', ...PATH_FIELDS],
  delete_file: ['edit', ...PATH_FIELDS],
  ripgrep_raw_search: ['search', 'pattern'],
  grep: ['search', 'pattern'],
  grep_search: ['search', 'query'],
  codebase_search: ['search', 'query'],
  semantic_search_full: ['search', 'query'],
  file_search: ['search', 'query'],
  glob_file_search: ['search', 'globPattern', 'glob_pattern'],
  list_dir: ['search', 'directoryPath', 'relative_workspace_path', 'target_directory'],
  list_dir_v2: ['search', 'targetDirectory', 'target_directory'],
  web_search: ['fetch', 'searchTerm', 'search_term'],
  web_fetch: ['fetch', 'url'],
  todo_write: ['plan'],
  create_plan: ['proposal', 'plan'],
  ask_question: ['question', 'title'],
  task_v2: ['agent', 'description', 'prompt'],
};

const Replacement = z.object({ old_string: z.string(), new_string: z.string() });
const Input = z.object({
  contents: text,
  patch: text,
  edits: loose(z.array(Replacement)),
  questions: loose(z.array(z.object({ prompt: z.string(), options, allowMultiple: flag, allow_multiple: flag }))),
  // The call of an MCP server's tool.
  tools: loose(z.array(z.object({ serverName: text }))),
});
const Result = z.object({
  output: text,
  contents: text,
  result: text,
  exitCode: number,
  rejected: z.optional(z.unknown()),
  agentId: text,
  finalTodos: z.optional(z.unknown()),
});
const Failure = z.union([z.string(), z.object({ clientVisibleErrorMessage: z.string() })]);

/** A call, with its outcome if it has one. */
export function callOf(tool: Tool, bubble: string): DraftCall {
  const { name, params, rawArgs, additionalData } = tool;
  const hasRawArgs = Object.keys(Object(rawArgs)).length > 0;
  const call = toolCall(TOOLS, tool.toolCallId || bubble, name, hasRawArgs ? rawArgs : params);
  const both = {
    ...(typeof params === 'object' && params),
    ...(typeof rawArgs === 'string' ? { patch: rawArgs } : Object(rawArgs)),
  };
  const input = Input.safeParse(both).data ?? {};
  const result = Result.safeParse(typeof tool.result === 'string' ? { output: tool.result } : tool.result).data ?? {};
  const failure = Failure.safeParse(tool.error).data;
  const asked = call.kind === 'question' ? input.questions : undefined;
  const status = statusOf(tool, result);
  return {
    ...call,
    status,
    title: asked?.[0]?.prompt ?? call.title,
    output:
      result.output ??
      result.contents ??
      result.result ??
      (typeof failure === 'object' ? failure.clientVisibleErrorMessage : failure),
    exitCode: result.exitCode,
    server: input.tools?.[0]?.serverName ?? call.server,
    subagent: call.kind === 'agent' ? (additionalData?.subagentComposerId ?? result.agentId) : undefined,
    edits: call.kind === 'edit' ? editsOf(name, both, input) : undefined,
    plan: name === 'todo_write' && status === 'ok' ? planOf(result.finalTodos) : undefined,
    questions: asked?.map(({ prompt, options }) => question(prompt, options)),
  };
}

/** A refusal can come under any status. */
function statusOf({ status, userDecision }: Tool, { rejected, exitCode }: z.infer<typeof Result>): ToolCall['status'] {
  if (userDecision === 'rejected' || rejected) return 'denied';
  if (status === 'cancelled') return 'interrupted';
  if (status === 'error' || (status === 'completed' && exitCode)) return 'error';
  return status === 'completed' ? 'ok' : 'pending';
}

/** `edit_file` has only a sketch of its change, so it names the file alone. The file's versions lie in rows that are not read. */
function editsOf(
  name: string,
  fields: Record<string, unknown>,
  { contents, patch, edits }: z.infer<typeof Input>,
): Edit[] | undefined {
  const patched = applyPatchEdits(patch ?? '');
  if (patched.length > 0) return patched;
  const path = PATH_FIELDS.map((field) => fields[field]).find((value) => typeof value === 'string');
  if (path === undefined) return undefined;
  if (name === 'delete_file') return [deleteEdit(path)];
  if (name === 'write' && contents !== undefined) return [writeEdit(path, contents)];
  const replacements = [edits ?? Replacement.safeParse(fields).data ?? []].flat();
  const pairs = replacements.map(({ old_string: before, new_string: after }) => ({ before, after }));
  return [pairs.length > 0 ? replaceEdit(path, pairs) : { path, op: 'update' }];
}
