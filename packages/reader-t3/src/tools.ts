import type { ToolCall } from '@turntail/core';
import { type DraftCall, patchTitle, type ToolTable, toolCall } from '@turntail/core/provider';
import * as z from 'zod/mini';
import { editsIn } from './edits.ts';
import { readPlan, Steps } from './fields.ts';

/** T3 Code passes on the names of every agent that it drives, so they are looked up in lower case. */
const NAMES: Partial<Record<ToolCall['kind'], string>> = {
  read: 'read notebookread imageview image_view',
  search: 'search grep glob ls list file_search',
  edit: 'edit multiedit write notebookedit patch apply_patch delete move filechange file_change',
  execute: 'bash shell powershell execute commandexecution command_execution',
  fetch: 'fetch webfetch websearch web_search codesearch',
  question: 'askuserquestion question user_input_request',
  plan: 'todowrite todoread taskcreate taskupdate exitplanmode todo_list proposed_plan',
  agent: 'agent task subagent collab_agent_tool_call',
};

const TITLES: Partial<Record<ToolCall['kind'], string[]>> = {
  read: ['filePath'],
  search: ['pattern'],
  edit: ['filePath', 'fileName'],
  plan: ['markdown', 'subject'],
};

const KINDS = new Map(
  Object.entries(NAMES).flatMap(([kind, names]) => names.split(' ').map((name) => [name, kind as ToolCall['kind']])),
);

const STATUSES = new Map<string | undefined, ToolCall['status']>([
  ['completed', 'ok'],
  ['failed', 'error'],
  ['error', 'error'],
  ['declined', 'denied'],
  ['cancelled', 'interrupted'],
  ['interrupted', 'interrupted'],
]);

const Todos = z.object({ todos: Steps });

/** A call with no outcome yet. T3 Code guesses an `itemType` from the name, so it only decides for unknown names. */
export function startCall(id: string, name: string, input: unknown, itemType = ''): DraftCall {
  const kind = KINDS.get(name.toLowerCase()) ?? KINDS.get(itemType) ?? 'other';
  const table: ToolTable = { [name]: [name === 'proposed_plan' ? 'proposal' : kind, ...(TITLES[kind] ?? [])] };
  const plan = kind === 'plan' ? readPlan(Todos.safeParse(input).data?.todos) : undefined;
  const call = toolCall(table, id, name, input);
  if (kind !== 'edit') return { ...call, plan };
  return { ...call, title: patchTitle(Object(input).patchText) ?? call.title, edits: editsIn(input) };
}

/** The outcome that an agent's word for a status stands for, or undefined if it is not an ending. */
export function outcomeOf(status: string | undefined, exitCode?: number): ToolCall['status'] | undefined {
  const outcome = STATUSES.get(status);
  return outcome === 'ok' && exitCode ? 'error' : outcome;
}

/** The call by which an agent asks the person something. */
export function questionCall(id: string, questions: NonNullable<ToolCall['questions']>): DraftCall {
  const input = { questions: questions.map(({ question, options }) => ({ question, options })) };
  const call = startCall(id, 'user_input_request', input);
  return { ...call, title: questions[0]?.question ?? call.title, questions };
}
