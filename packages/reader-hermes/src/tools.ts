import type { PlanItem, ToolCall } from '@turntail/core';
import { type DraftCall, joinBlocks, planItem, question, type ToolTable, toolCall } from '@turntail/core/provider';
import type { Content } from './content.ts';
import { editsIn, editsMade } from './edits.ts';
import { callsIn, type MessageRow, questionIn, type Result, resultIn } from './records.ts';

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
const OUTPUT_FIELDS = new Map<string, 'output' | 'content' | 'diff'>([
  ['terminal', 'output'],
  ['execute_code', 'output'],
  ['read_file', 'content'],
  ['patch', 'diff'],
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
function startCall(id: string, name: string, input: unknown): DraftCall {
  const call = toolCall(TOOLS, id, name, input);
  const asked = call.kind === 'question' ? questionIn(input) : undefined;
  const edits = call.kind === 'edit' ? editsIn(input) : undefined;
  const title = edits?.map(({ path }) => path).join(', ') || call.title;
  return { ...call, title, edits, questions: asked && [question(asked.question, asked.choices)] };
}

/** A call, joined to the text of its result. */
export function finishCall(call: DraftCall, stored: string, attached: Pick<Content, 'images' | 'omitted'>): DraftCall {
  const inner = UNTRUSTED.exec(stored)?.[1] ?? stored;
  const preview = PERSISTED.exec(inner)?.[1];
  const [text = ''] = (preview ?? inner).split(APPENDED, 1);
  const result = resultIn(text);
  const status = result ? statusOf(call, result) : statusOfText(text);
  const asked = call.kind === 'question' ? questionIn(call.input) : undefined;
  const seconds = result?.duration_seconds ?? result?.total_duration_seconds;
  const omitted = attached.omitted ? 'image' : preview !== undefined && 'output';
  return {
    ...call,
    status,
    output: result ? outputOf(call, result, text) : text,
    omitted: omitted ? [omitted] : undefined,
    exitCode: result && status !== 'interrupted' ? exitCodeOf(call, result) : undefined,
    durationMs: seconds && (call.kind === 'execute' || call.kind === 'agent') ? seconds * 1000 : undefined,
    edits: call.edits && result && status === 'ok' ? editsMade(call.edits, result) : call.edits,
    images: attached.images,
    questions: asked && [question(asked.question, asked.choices, answerIn(result), asked.multi_select)],
    plan: call.kind === 'plan' ? planIn(result) : undefined,
  };
}

/** The list in a result of `todo`, which is always the whole list. */
export const planIn = (result: Result | undefined): PlanItem[] | undefined =>
  result?.todos?.map(({ content, status }) => planItem(content, status));

const answerIn = (result: Result | undefined): Result['user_response'] =>
  UNANSWERED.test(`${result?.user_response}`) ? undefined : result?.user_response;

/** Beside an error of its own, `terminal` makes up a code for a command that did not run or did not end. */
function exitCodeOf({ name }: ToolCall, { exit_code, error, status }: Result): number | undefined {
  return name === 'execute_code' || (name === 'terminal' && !error && !status) ? exit_code : undefined;
}

/** The calls of an assistant's row. Those with no ids, or with the same one, are named by their place and answered in order. */
export function callsOf(row: MessageRow): { calls: DraftCall[]; hasIds: boolean; isMalformed: boolean } {
  const stored = row.tool_calls ? callsIn(row.tool_calls) : [];
  const hasIds = new Set(stored?.flatMap(({ id }) => id || [])).size === stored?.length;
  const calls = (stored ?? []).map(({ id, name, input }, index) =>
    startCall(hasIds && id ? id : `${row.id}:${index}`, name, input),
  );
  return { calls, hasIds, isMalformed: !stored };
}

/** Whether a result says that its command is held until the person approves it. */
export const awaitsApproval = (stored: string): boolean =>
  stored.includes('pending_approval') && resultIn(stored)?.status === 'pending_approval';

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
  if (kind === 'question') return joinBlocks([[answerIn(result) ?? []].flat().join(', '), error ?? '']);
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
