// A call, as its response holds it.
import type { PlanItem } from '@turntail/core';
import {
  type DraftCall,
  type Edit,
  parseJson,
  partAttachments,
  planItem,
  question,
  replaceEdit,
  type TaskChange,
  type ToolTable,
  toolCall,
  writeEdit,
} from '@turntail/core/provider';
import type { Older } from './branch.ts';
import { readOutput, resultOf } from './outputs.ts';
import { answersIn, argumentsIn, type Call, fileChangeIn, partsIn } from './records.ts';
import type { SessionFolder } from './session-folder.ts';

const TOOLS: ToolTable = {
  read_file: ['read', 'file_path', 'absolute_path'],
  read_many_files: ['read', 'include', 'paths'],
  list_directory: ['read', 'dir_path'],
  read_mcp_resource: ['read'],
  read_background_output: ['read'],
  get_internal_docs: ['read'],
  glob: ['search', 'pattern'],
  grep_search: ['search', 'pattern'],
  search_file_content: ['search', 'pattern'],
  replace: ['edit'],
  write_file: ['edit'],
  run_shell_command: ['execute'],
  web_fetch: ['fetch'],
  google_web_search: ['fetch'],
  ask_user: ['question'],
  write_todos: ['plan'],
  tracker_create_task: ['plan', 'title'],
  tracker_update_task: ['plan', 'title', 'status'],
  enter_plan_mode: ['plan', 'reason'],
  exit_plan_mode: ['proposal', 'plan_filename', 'plan_path'],
  invoke_agent: ['agent', 'prompt'],
  delegate_to_agent: ['agent', 'objective'],
  codebase_investigator: ['agent', 'objective'],
  activate_skill: ['other', 'name'],
  save_memory: ['other', 'fact'],
};

/** The names of the tools that change the plan. */
export const PLAN_MARKERS = ['"write_todos"', '"tracker_create_task"', '"tracker_update_task"'];

const MCP_NAME = / \((.+) MCP Server\)$/;
// A refused call is stored as any other that failed or was cancelled, so only its wording tells it apart.
const DENIED =
  /^(?:Tool execution (?:denied by policy|blocked)|\[Operation Cancelled\] Reason: User (?:denied|did not allow))/;
/** These are stored as successes, so that the model goes on. */
const REFUSED = /^(?:Plan rejected\.|User cancelled the plan approval dialog|User dismissed ask_user dialog)/;
const STOPPED_COMMAND = 'Command was cancelled by user';
const TIMED_OUT = 'Command was automatically cancelled';
const PLAN_FEEDBACK = /^Plan rejected\. User feedback: (.*)\n\nThe plan is stored at: /s;
const TASK_STATUSES: Record<string, PlanItem['status']> = { open: 'pending', in_progress: 'active', closed: 'done' };

/** A call, with its outcome if it has ended. */
export async function readCall(stored: Call, folder: SessionFolder, older: Older): Promise<DraftCall> {
  const call = toolCall(TOOLS, stored.id, stored.name, stored.args);
  const result = resultOf(stored);
  call.server ??= MCP_NAME.exec(stored.displayName ?? '')?.[1];

  if (stored.status === 'success' || stored.status === 'error' || stored.status === 'cancelled') {
    const { output, exitCode, hasFailed, spilledTo } = readOutput(stored.name, result);
    call.status = statusOf(stored.status, call, result, hasFailed);
    call.output = output;
    call.exitCode = exitCode;
    call.images = partAttachments(partsIn(stored.result)).images;
    if (spilledTo !== undefined) call.omitted = ['output'];
    const whole = spilledTo && folder.spilled(spilledTo);
    if (whole) call.readOutput = () => withoutFrame(stored.name, whole());
  }

  if (call.kind === 'edit') call.edits = editsOf(stored);
  else if (call.kind === 'question') addQuestions(call, result);
  else if (call.kind === 'agent') call.subagent = stored.agentId ?? (await folder.runningSubagent(stored));
  else if (call.proposal) call.title = (await planOf(stored, older)) ?? call.title;
  else if (call.kind === 'plan') addPlan(call, result);
  return call;
}

const withoutFrame = (tool: string, result: string | undefined): string | undefined =>
  result && readOutput(tool, result).output;

function statusOf(
  stored: string,
  { kind, proposal }: DraftCall,
  result: string,
  hasFailed = false,
): DraftCall['status'] {
  if (stored !== 'success') return DENIED.test(result) ? 'denied' : stored === 'error' ? 'error' : 'interrupted';
  if ((proposal || kind === 'question') && REFUSED.test(result)) return 'denied';
  if (kind === 'execute' && result.slice(0, 100).includes(STOPPED_COMMAND)) return 'interrupted';
  return hasFailed || (kind === 'execute' && result.slice(0, 100).includes(TIMED_OUT)) ? 'error' : 'ok';
}

/** The words that the person typed while refusing a plan. */
export const feedbackIn = (call: Call): string | undefined =>
  call.name === 'exit_plan_mode' ? PLAN_FEEDBACK.exec(resultOf(call))?.[1] : undefined;

/**
 * A finished edit keeps the file as it was and as it became. Those give a patch that applies, which the stored one
 * of a release that ignores white space does not.
 */
function editsOf({ args, status, resultDisplay }: Call): Edit[] | undefined {
  const { file_path: path, content, old_string: before, new_string: after } = argumentsIn(args) ?? {};
  if (path === undefined) return undefined;
  const change = status === 'success' ? fileChangeIn(resultDisplay) : undefined;
  if (change) {
    const isNew = change.isNewFile ?? !change.originalContent;
    return [writeEdit(change.filePath ?? path, change.newContent, isNew ? undefined : change.originalContent)];
  }
  if (content !== undefined) return [writeEdit(path, content)];
  return before === undefined || after === undefined ? undefined : [replaceEdit(path, [{ before, after }])];
}

function addQuestions(call: DraftCall, result: string): void {
  const answers = answersIn(parseJson(result))?.answers;
  call.questions = argumentsIn(call.input)?.questions?.map((asked, index) =>
    question(asked.question, asked.options, answers?.[index], asked.multiSelect),
  );
  call.title = call.questions?.[0]?.question ?? call.title;
}

function addPlan(call: DraftCall, result: string): void {
  const { todos, id, title: text, status = '' } = argumentsIn(call.input) ?? {};
  if (call.status !== 'ok' && call.status !== 'pending') return;
  call.plan = todos?.map((todo) => planItem(todo.description, todo.status));
  const created = call.name === 'tracker_create_task' ? /^Created task (\w+):/.exec(result)?.[1] : undefined;
  const task = created ?? id;
  const op: TaskChange['op'] = created ? 'add' : 'update';
  if (task)
    call.taskChange = {
      task,
      op,
      text,
      status: Object.hasOwn(TASK_STATUSES, status) ? TASK_STATUSES[status] : undefined,
    };
}

/** A plan is offered by its file's name. Its text is what the last call to change that file left in it. */
async function planOf({ args }: Call, older: Older): Promise<string | undefined> {
  const { plan_filename, plan_path } = argumentsIn(args) ?? {};
  const nameOf = (path: string | undefined) => path?.split(/[\\/]/).at(-1);
  const name = nameOf(plan_filename ?? plan_path);
  for await (const { record } of older()) {
    const calls = record.type === 'gemini' ? (record.toolCalls ?? []) : [];
    const edit = calls.findLast(
      (call) =>
        call?.status === 'success' &&
        TOOLS[call.name]?.[0] === 'edit' &&
        nameOf(argumentsIn(call.args)?.file_path) === name,
    );
    if (edit) return fileChangeIn(edit.resultDisplay)?.newContent ?? argumentsIn(edit.args)?.content;
  }
  return undefined;
}
