import type { ToolCall } from '@turntail/core';
import {
  type DraftCall,
  type Edit,
  labelledOutput,
  partAttachments,
  planItem,
  question,
  replaceEdit,
  type ToolTable,
  toolCall,
  unifiedFiles,
  withoutReminders,
  writeEdit,
} from '@turntail/core/provider';
import { subagentId } from './locate.ts';
import { argumentsIn, bridgedCallIn, displayIn, type MessagePart, type QwenRecord } from './records.ts';

const TOOLS: ToolTable = {
  read_file: ['read', 'file_path', 'absolute_path'],
  read_many_files: ['read', 'paths'],
  list_directory: ['read'],
  read_mcp_resource: ['read'],
  glob: ['search', 'pattern'],
  grep_search: ['search', 'pattern'],
  search_file_content: ['search', 'pattern'],
  tool_search: ['search'],
  edit: ['edit'],
  replace: ['edit'],
  write_file: ['edit'],
  notebook_edit: ['edit', 'notebook_path'],
  run_shell_command: ['execute'],
  monitor: ['execute'],
  exec: ['execute', 'source'],
  web_fetch: ['fetch'],
  web_search: ['fetch'],
  ask_user_question: ['question'],
  todo_write: ['plan'],
  enter_plan_mode: ['plan'],
  exit_plan_mode: ['proposal', 'plan'],
  agent: ['agent'],
  task: ['agent'],
  skill: ['other', 'skill'],
  save_memory: ['other', 'fact'],
};

const DEFAULT_AGENT = 'general-purpose';
const REFUSED_AT_PROMPT = 'User did not allow tool call';
/** These are stored as successes, so that the model goes on. */
const DECLINED = /^(?:Plan execution was not approved\.|User declined to answer the questions\.)/;
const STOPPED_COMMAND = 'Command was cancelled by user';
const BACKGROUND_LAUNCH = 'Background agent launched successfully.';
/** What stands before the part of a long output that the model is shown. The rest is in a folder of the whole project. */
const SHORTENED =
  /^(?:Tool output was too large and has been truncated\..{0,2000}?\nTruncated part of the output:\n|(?:<persisted-output>\n)?Output too large \(.{0,2000}?\nPreview \(up to \d+ chars\):\n)/s;

/** A call as the model made it. `fallbackId` is for a model that gives none. */
export function startCall(made: NonNullable<MessagePart['functionCall']>, fallbackId: string, record: QwenRecord) {
  // Rarer tools are reached through this one.
  const bridged = made.name === 'tool_call' ? bridgedCallIn(made.args) : undefined;
  const call = toolCall(
    TOOLS,
    made.id ?? fallbackId,
    bridged?.name ?? made.name,
    bridged ? bridged.arguments : made.args,
  );
  if (call.kind === 'edit') call.edits = editsFromInput(call.input);
  else if (call.kind === 'plan') {
    call.plan = argumentsIn(call.input)?.todos?.map(({ content, status }) => planItem(content, status));
  } else if (call.kind === 'question') {
    call.questions = argumentsIn(call.input)?.questions?.map((asked) => question(asked.question, asked.options));
    call.title = call.questions?.[0]?.question ?? call.title;
  } else if (call.name === 'agent') {
    call.subagent = subagentOf(call, argumentsIn(call.input)?.subagent_type ?? DEFAULT_AGENT, record);
  }
  return call;
}

/** Qwen names a subagent after its kind and its call. A fork copies the call, and the subagent stays with the original. */
function subagentOf(call: DraftCall, kind: string, { forkedFrom, sessionId }: QwenRecord): string | undefined {
  const session = forkedFrom?.sessionId ?? sessionId;
  return session && subagentId(session, `${kind}-${call.id}`);
}

/** How a result says that its call ended. A subagent's results have no status. */
export function statusOf({ toolCallResult }: QwenRecord, hasError: boolean, result: string): ToolCall['status'] {
  const { status, errorType, executionStatus } = toolCallResult ?? {};
  if (errorType === 'execution_denied') return 'denied';
  if (status === 'cancelled' || (hasError && result.startsWith('[Operation Cancelled]'))) {
    const isRefused = result.includes(REFUSED_AT_PROMPT) && executionStatus !== 'cancelled';
    return isRefused ? 'denied' : 'interrupted';
  }
  return status === 'error' || hasError ? 'error' : 'ok';
}

/** Completes a call, which has its status already, from its result. */
export function finishCall(call: DraftCall, record: QwenRecord, result: string): DraftCall {
  const stored = record.toolCallResult?.resultDisplay;
  const display = call.kind === 'read' || typeof stored !== 'object' ? undefined : displayIn(stored);
  const [frame = ''] = SHORTENED.exec(result) ?? [];
  const shown = withoutReminders(result).slice(frame.length);
  call.output = frame ? shown.replace(/\n<\/persisted-output>$/, '') : shown;
  call.images = partAttachments(record.message?.parts ?? []).images;
  if (frame) call.omitted = ['output'];

  if (call.name === 'run_shell_command') {
    const shell = labelledOutput(call.output);
    call.output = shell?.output ?? call.output;
    call.exitCode = display?.exitCode ?? shell?.exitCode;
    // In 0.5 a command that failed is a success.
    if (call.status === 'ok' && shell?.hasFailed && display === undefined) call.status = 'error';
    if (result.startsWith(STOPPED_COMMAND)) call.status = 'interrupted';
  } else if (call.kind === 'edit' && call.status === 'ok') {
    call.edits = (display && editsFromResult(call, display)) ?? call.edits;
  } else if (call.name === 'agent') {
    call.subagent = display?.subagentName ? subagentOf(call, display.subagentName, record) : linkIfRun(call);
    // The rest is directions to the model.
    if (result.startsWith(BACKGROUND_LAUNCH)) call.output = BACKGROUND_LAUNCH;
  } else if (call.name === 'skill' && call.status === 'ok') {
    // A skill's result is its instructions, which the person is not shown.
    call.output = undefined;
  } else if (call.kind === 'question') {
    call.questions = argumentsIn(call.input)?.questions?.map(({ question: text, header, options, multiSelect }) => {
      const answer = display?.answers?.find((given) => given.question === text)?.answer ?? answerIn(result, header);
      return question(text, options, answer, multiSelect);
    });
  }
  if ((call.proposal || call.kind === 'question') && DECLINED.test(result)) call.status = 'denied';
  if (call.status !== 'ok') call.plan = undefined;
  return call;
}

const linkIfRun = ({ status, subagent }: DraftCall): string | undefined =>
  status === 'ok' || status === 'interrupted' ? subagent : undefined;

/** An answer in a result's text, which names each question by its header. */
function answerIn(result: string, header: string | undefined): string | undefined {
  const label = `**${header}**: `;
  return result
    .split('\n')
    .find((line) => line.startsWith(label))
    ?.slice(label.length);
}

function editsFromInput(input: unknown): Edit[] | undefined {
  const { file_path: path, notebook_path, content, old_string: before, new_string: after } = argumentsIn(input) ?? {};
  if (path === undefined) return notebook_path === undefined ? undefined : [{ path: notebook_path, op: 'update' }];
  if (content !== undefined) return [writeEdit(path, content)];
  return before === undefined || after === undefined ? undefined : [replaceEdit(path, [{ before, after }])];
}

/**
 * The stored patch ignores white space, so it need not apply. The file as it was and as it became gives one that does.
 * Of a large file those are cut, and the patch is used without its line numbers.
 */
function editsFromResult(call: DraftCall, display: NonNullable<ReturnType<typeof displayIn>>): Edit[] | undefined {
  const { filePath, fileDiff = '', originalContent, newContent, truncatedForSession, fileDiffTruncated } = display;
  const path = filePath ?? call.edits?.[0]?.path;
  if (path === undefined || newContent === undefined) return undefined;
  if (!truncatedForSession) return [writeEdit(path, newContent, originalContent || undefined)];
  if (!originalContent) return undefined;
  const hunks = fileDiffTruncated ? undefined : unifiedFiles(fileDiff)[0]?.hunks.map(({ lines }) => ({ lines }));
  return hunks && [{ path, op: 'update', hunks }];
}
