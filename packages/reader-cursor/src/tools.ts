import type { ToolCall } from '@turntail/core';
import { planItem, question, type ToolTable, toolCall } from '@turntail/core/provider';
import { questionsIn, serverIn, todosIn } from './records.ts';

const TOOLS: ToolTable = {
  Read: ['read'],
  ReadFile: ['read'],
  ReadLints: ['read'],
  LS: ['search', 'target_directory'],
  Grep: ['search', 'pattern'],
  rg: ['search', 'pattern'],
  Glob: ['search', 'glob_pattern', 'pattern'],
  SemanticSearch: ['search', 'query'],
  Write: ['edit'],
  StrReplace: ['edit'],
  EditNotebook: ['edit', 'target_notebook'],
  Delete: ['edit'],
  ApplyPatch: ['edit'],
  Shell: ['execute'],
  Await: ['execute'],
  AwaitShell: ['execute'],
  WebSearch: ['fetch', 'search_term'],
  WebFetch: ['fetch', 'url'],
  AskQuestion: ['question'],
  TodoWrite: ['plan'],
  CreatePlan: ['proposal', 'name', 'overview', 'plan'],
  SwitchMode: ['other', 'target_mode_id'],
  Task: ['agent', 'description'],
  Subagent: ['agent', 'description'],
  CallMcpTool: ['other', 'toolName'],
  FetchMcpResource: ['read', 'uri'],
  CallDynamicTool: ['other', 'toolName'],
};

const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)/m;

/** A call as the model made it. Cursor records neither its outcome nor the answer to a question. */
export function readCall(id: string, name: string, input: unknown): ToolCall {
  const call = toolCall(TOOLS, id, name, input);
  switch (name) {
    case 'ApplyPatch':
      return { ...call, title: PATCHED_FILE.exec(call.title)?.[1] ?? call.title };
    case 'TodoWrite':
      return { ...call, plan: todosIn(input)?.map(({ content, status }) => planItem(content, status)) };
    case 'AskQuestion': {
      const questions = questionsIn(input)?.map(({ prompt, options }) => question(prompt, options));
      return { ...call, title: questions?.[0]?.question ?? call.title, questions };
    }
    case 'CallMcpTool':
    case 'FetchMcpResource':
    case 'ListMcpResources':
      return { ...call, server: serverIn(input) };
    default:
      return call;
  }
}
