import type { PlanItem, Question, ToolCall } from '@turntail/core';
import {
  type DraftCall,
  type DraftImage,
  patchTitle,
  planItem,
  question,
  type ToolTable,
  toolCall,
} from '@turntail/core/provider';
import { editsFromInput, editsFromResult, patchIn } from './edits.ts';
import { subagentId } from './layout.ts';
import { argumentsIn, type Request } from './records.ts';

const TOOLS: ToolTable = {
  view: ['read'],
  show_file: ['read'],
  grep: ['search', 'pattern'],
  rg: ['search', 'pattern'],
  glob: ['search', 'pattern'],
  edit: ['edit'],
  create: ['edit'],
  apply_patch: ['edit'],
  str_replace_editor: ['edit', 'path'],
  bash: ['execute'],
  powershell: ['execute'],
  read_bash: ['execute', 'shellId', 'sessionId'],
  read_powershell: ['execute', 'shellId', 'sessionId'],
  write_bash: ['execute', 'input'],
  write_powershell: ['execute', 'input'],
  stop_bash: ['execute', 'shellId', 'sessionId'],
  stop_powershell: ['execute', 'shellId', 'sessionId'],
  web_fetch: ['fetch'],
  web_search: ['fetch'],
  ask_user: ['question', 'question', 'message'],
  update_todo: ['plan'],
  exit_plan_mode: ['proposal', 'summary'],
  task: ['agent'],
  skill: ['other', 'skill'],
  sql: ['other', 'description'],
  task_complete: ['other', 'summary'],
};

/** How a command's output ends, in the wordings of several releases. */
const EXIT_LINE = /^<(?:exited|(?:command with id|shellId): \S+ (?:exited|completed)) with exit code (-?\d+)>$/;
/** The rest of such an output lies in the system's temporary folder. */
const SHORTENED = /^Output too large to read at once .{0,2000}?\nPreview \(first \d+ chars\):\n/s;
const CALL_FEEDBACK = /^The user rejected this tool call\. User feedback: (.+)/s;
const PLAN_REFUSAL = /^Plan not approved\. User feedback:\n\n(.*)\n\nPlease update the plan /s;
const NO_FEEDBACK = 'User requested changes but did not provide specific feedback.';
const ANSWER = /^User (?:selected|responded): (.*)/s;
const CHECKLIST_ITEM = /^\s*[-*] \[([ xX])\] (.+)/;

/** How a call ended, in any generation of the store. */
export interface Outcome {
  status: ToolCall['status'];
  /** What the model was given. */
  text?: string;
  /** What the screen showed. */
  details?: string;
  exitCode?: number;
  images?: DraftImage[];
}

/** Copilot shows a `report_intent` call only as a status line. */
export const isShown = (tool: string | undefined): boolean => tool !== 'report_intent';

/** A call as the model made it, or undefined if it is not shown. Without a `session`, it can have launched no subagent. */
export function startCall({ toolCallId, name, arguments: input, mcpServerName }: Request, session?: string) {
  if (!isShown(name)) return undefined;
  const call = toolCall(TOOLS, toolCallId, name, input);
  call.server ??= mcpServerName;
  if (name === 'str_replace_editor' && argumentsIn(input)?.command === 'view') call.kind = 'read';
  if (name === 'apply_patch') call.title = patchTitle(patchIn(input)) ?? call.title;

  if (call.kind === 'edit') call.edits = editsFromInput(name, input);
  else if (call.kind === 'question') call.questions = questionsOf(input);
  else if (call.kind === 'agent') call.subagent = session && subagentId(session, toolCallId);
  else if (name === 'update_todo') call.plan = planOf(argumentsIn(input)?.todos);
  return call;
}

/** Completes a call. */
export function finishCall(started: DraftCall, { status, text, details, exitCode, images }: Outcome): DraftCall {
  const call = { ...started, status, output: text, exitCode, images };
  if (text === undefined) return { ...call, subagent: undefined, plan: undefined };

  const [frame] = SHORTENED.exec(text) ?? [];
  if (frame) Object.assign(call, { output: text.slice(frame.length), omitted: ['output'] });
  if (call.kind === 'execute' && call.output !== undefined) {
    const lastLine = call.output.lastIndexOf('\n') + 1;
    const stated = EXIT_LINE.exec(call.output.slice(lastLine))?.[1];
    if (stated !== undefined) call.output = call.output.slice(0, Math.max(0, lastLine - 1));
    call.exitCode ??= stated === undefined ? undefined : Number(stated);
    // A command that fails is stored as a success.
    if (call.exitCode && status === 'ok') call.status = 'error';
  } else if (call.kind === 'question') call.questions = questionsOf(call.input, text, details);
  else if (call.proposal && PLAN_REFUSAL.test(text)) call.status = 'denied';
  else if (call.kind === 'edit' && status === 'ok') call.edits = editsFromResult(call.edits, details);

  if (status !== 'ok') call.plan = undefined;
  if (status === 'denied') call.subagent = undefined;
  return call;
}

/** The words that the person typed while refusing a call or a plan. */
export function feedbackIn(tool: string, { status, text = '' }: Outcome): string | undefined {
  const words = tool === 'exit_plan_mode' ? PLAN_REFUSAL : status === 'denied' ? CALL_FEEDBACK : undefined;
  const typed = words?.exec(text)?.[1];
  return typed === NO_FEEDBACK ? undefined : typed;
}

/** Older releases ask one question with choices. Newer ones show a form, and the details of its result name each field. */
function questionsOf(input: unknown, result = '', details = ''): Question[] | undefined {
  const { question: asked, choices, message = '', requestedSchema } = argumentsIn(input) ?? {};
  const answer = ANSWER.exec(result)?.[1];
  if (asked !== undefined) return [question(asked, choices, answer)];
  const fields = Object.entries(requestedSchema?.properties ?? {});
  if (fields.length === 0) return message ? [question(message, [], answer)] : undefined;

  const lines = details.split('\n');
  return fields.map(([name, field]) => {
    const { title, description, type, items } = field;
    const titled = (field.oneOf ?? items?.anyOf)?.map((option) => ({ label: option.const, description: option.title }));
    const own = lines.find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
    const [text, given] = fields.length === 1 ? [message, answer] : [description ?? title ?? name, own];
    return question(text, field.enum ?? items?.enum ?? titled, given, type === 'array');
  });
}

/** The items of a checklist in Markdown. */
const planOf = (checklist: string | undefined): PlanItem[] | undefined =>
  checklist?.split('\n').flatMap((line) => {
    const [, mark, text] = CHECKLIST_ITEM.exec(line) ?? [];
    return text === undefined ? [] : planItem(text, mark === ' ' ? undefined : 'done');
  });
