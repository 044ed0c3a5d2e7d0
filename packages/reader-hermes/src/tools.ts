import type { ToolCall } from '@turntail/core';
import { joinBlocks, patchTitle, planItem, question, type ToolTable, toolCall } from '@turntail/core/provider';
import { questionIn, type Result, resultIn } from './records.ts';

const TOOLS: ToolTable = {
  terminal: ['execute'],
  execute_code: ['execute', 'code'],
  process: ['execute', 'action'],
  read_file: ['read'],
  read_terminal: ['read'],
  vision_analyze: ['read', 'question'],
  video_analyze: ['read', 'question'],
  search_files: ['search', 'pattern'],
  session_search: ['search'],
  write_file: ['edit'],
  patch: ['edit'],
  web_search: ['fetch'],
  x_search: ['fetch'],
  web_extract: ['fetch'],
  browser_navigate: ['fetch'],
  todo: ['plan'],
  clarify: ['question', 'question'],
  delegate_task: ['agent', 'goal'],
  memory: ['other', 'content', 'old_text'],
  cronjob: ['other', 'name', 'prompt', 'action'],
};

/** The field that holds what a person would call the tool's output. Other tools show their whole result. */
const OUTPUT_FIELDS = new Map<string, 'output' | 'content' | 'diff' | 'user_response'>([
  ['terminal', 'output'],
  ['execute_code', 'output'],
  ['read_file', 'content'],
  ['patch', 'diff'],
  ['clarify', 'user_response'],
]);

/** The words that a result, or a subagent in one, has for how it ended. */
const STATUSES = new Map<string | undefined, ToolCall['status']>([
  ['blocked', 'denied'],
  ['pending_approval', 'pending'],
  ['cancelled', 'interrupted'],
  ['interrupted', 'interrupted'],
  ['error', 'error'],
  ['failed', 'error'],
]);

/** The wrapper's first paragraph is a warning to the model. */
const UNTRUSTED = /^<untrusted_tool_result [^\n]*\n.*?\n\n(.*)\n<\/untrusted_tool_result>/s;
/** A large result is moved to a file, and its start is kept. */
const PERSISTED = /^<persisted-output>\n(?:.+\n)+\nPreview .*\n([\s\S]*)\n<\/persisted-output>/;
/** Instructions for the model, which Hermes appends to a result. */
const APPENDED = /\n\n\[(?:Subdirectory context discovered|Tool loop)/;
const NOT_RUN = /^\[(?:Tool execution (?:cancelled|skipped)|Orphan recovery)/;
const REFUSED = /^(?:BLOCKED|Edit approval denied by)/;
/** The rest of a refusal tells the model not to try again. */
const REFUSAL_ADVICE = / (?:Reason given by the user: |The user has NOT consented|Do NOT retry)/;
const REFUSAL_REASON = /^BLOCKED: [^.]*\. Reason given by the user: "([\s\S]*)"\. The user has NOT consented/;
const UNANSWERED = /^(?:The user did not provide a response within|\[user did not respond within)/;
const INTERRUPT_CODE = 130;

/** In every result that holds the person's reason for refusing a call. */
export const REASON_MARKER = 'Reason given by the user';

/** A call as the model made it. */
export function startCall(id: string, name: string, input: unknown): ToolCall {
  const call = toolCall(TOOLS, id, name, input);
  const asked = call.kind === 'question' ? questionIn(input) : undefined;
  const title = (call.kind === 'edit' && patchTitle(Object(input).patch)) || call.title;
  return { ...call, title, questions: asked && [question(asked.question, asked.choices)] };
}

/** A call, joined to the text of its result. */
export function finishCall(call: ToolCall, stored: string, hasImage: boolean): ToolCall {
  const inner = UNTRUSTED.exec(stored)?.[1] ?? stored;
  const preview = PERSISTED.exec(inner)?.[1];
  const [text = ''] = (preview ?? inner).split(APPENDED, 1);
  const result = resultIn(text);
  const answer = UNANSWERED.test(result?.user_response ?? '') ? undefined : result?.user_response;
  const omitted = hasImage ? 'image' : preview !== undefined && 'output';
  return {
    ...call,
    status: result ? statusOf(call, result) : statusOfText(text),
    output: result ? outputOf(call, { ...result, user_response: answer ?? '' }, text) : text,
    omitted: omitted ? [omitted] : undefined,
    questions: call.questions?.map((asked) => question(asked.question, asked.options, answer)),
    plan: call.kind === 'plan' ? result?.todos?.map(({ content, status }) => planItem(content, status)) : undefined,
  };
}

/** What the person typed after `/deny`, if a result holds it. A web page or an MCP server cannot pass for it: theirs are wrapped. */
export function refusalReasonIn(stored: string): string | undefined {
  const error = stored.includes(REASON_MARKER) ? resultIn(stored)?.error : undefined;
  return typeof error === 'string' ? REFUSAL_REASON.exec(error)?.[1] : undefined;
}

/** What a person would call the output, of a result whose JSON is `whole`. */
function outputOf({ name, kind }: ToolCall, result: Result, whole: string): string | undefined {
  const error = typeof result.error === 'string' ? result.error : undefined;
  if (error && REFUSED.test(error)) return error.split(REFUSAL_ADVICE, 1)[0];
  // A skill's text and a launch's acknowledgement are only instructions for the model.
  if (name === 'skill_view' || (kind === 'agent' && result.status === 'dispatched')) return error;
  if (kind === 'agent' && result.results)
    return joinBlocks(result.results.map((task) => task.summary ?? task.error ?? ''));
  const field = name.startsWith('mcp_') ? 'result' : OUTPUT_FIELDS.get(name);
  const output = field && result[field];
  return field && (output ?? error) !== undefined ? joinBlocks([output ?? '', error ?? '']) : whole;
}

/** Hermes stores no error flag, so the outcome is read from the result, as its own display does. */
function statusOf({ name, kind }: ToolCall, result: Result): ToolCall['status'] {
  const { status, success, error, exit_code, output, results = [] } = result;
  if (typeof error === 'string' && REFUSED.test(error)) return 'denied';
  // In the results of other tools, `status` can be that of a task or a job which they looked up.
  const stated = error || kind === 'execute' ? STATUSES.get(status) : undefined;
  if (stated) return stated;
  if (name === 'terminal' && exit_code) {
    return exit_code === INTERRUPT_CODE && output?.includes('[Command interrupted') ? 'interrupted' : 'error';
  }
  const unfinished = kind === 'agent' ? results.find((task) => task.error || STATUSES.has(task.status)) : undefined;
  if (unfinished) return STATUSES.get(unfinished.status) ?? 'error';
  return error || success === false ? 'error' : 'ok';
}

function statusOfText(text: string): ToolCall['status'] {
  if (NOT_RUN.test(text)) return 'interrupted';
  return text.startsWith('Error') ? 'error' : 'ok';
}
