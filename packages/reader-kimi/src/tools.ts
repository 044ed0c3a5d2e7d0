import type { ToolCall } from '@turntail/core';
import {
  type DraftCall,
  type Edit,
  imageFields,
  parseJson,
  planItem,
  question,
  type ResultPart,
  replaceEdit,
  type ToolTable,
  toolCall,
  writeEdit,
} from '@turntail/core/provider';
import type { Attachments } from './attachments.ts';
import { readContent } from './messages.ts';
import { exitCodeIn, readOutput, unwrap } from './outputs.ts';
import { answersIn, fileInputIn, questionsIn, type Result, todosIn } from './records.ts';

const TOOLS: ToolTable = {
  Read: ['read'],
  ReadMediaFile: ['read'],
  Grep: ['search', 'pattern'],
  Glob: ['search', 'pattern'],
  Edit: ['edit'],
  Write: ['edit'],
  Bash: ['execute'],
  FetchURL: ['fetch'],
  WebSearch: ['fetch'],
  AskUserQuestion: ['question'],
  TodoList: ['plan'],
  EnterPlanMode: ['plan'],
  ExitPlanMode: ['proposal', 'plan'],
  Agent: ['agent'],
  AgentSwarm: ['agent'],
  TowerSpawn: ['agent'],
  TaskOutput: ['read', 'task_id'],
  TaskStop: ['execute', 'task_id'],
  CreateGoal: ['other', 'objective'],
  UpdateGoal: ['other', 'status'],
  CronCreate: ['other', 'prompt'],
  Skill: ['other', 'skill'],
};

// A refused or stopped call is stored as any other error, so only its wording tells it apart.
const DENIED =
  /^(?:Tool "[^"\n]*" was (?:not run because the user rejected|denied by permission)|Blocked by PreToolUse hook|AskUserQuestion is disabled while)/;
const STOPPED =
  /^(?:The user manually interrupted|(?:User t|T)ool "[^"\n]*" was (?:aborted|not run because the approval)|(?:\w+: .*\n){1,8}stop_reason: (?:cancelled|stopped)\n)/;
const STOPPED_COMMAND = 'Interrupted by user';
/** Some of these are stored as successes, so that the model goes on planning. */
const PLAN_REFUSED =
  /^(?:Plan rejected by user|User rejected the plan|User requested revisions|Plan approval dismissed)\./;
const PLAN_FEEDBACK = 'User rejected the plan. Feedback:\n\n';
const CALL_FEEDBACK = /^Tool "([^"\n]*)" was not run because the user rejected the approval request\. Reason: /;
/** In a subagent's journal, this follows the person's words. */
const SUBAGENT_ADVICE = / Try a different approach — don't retry the same call, [^\n]{0,100}$/;
/** In the fields that open an agent's result, before the blank line and its summary. */
const AGENT_ID = /^(?:\w+: .*\n){0,8}?agent_id: ([\w.-]+)/;

/** Every record that changes the plan holds this. */
export const PLAN_MARKERS = ['TodoList"'];

/** What lies outside a journal, and its records refer to. */
export interface Surroundings {
  /** The session id of one of this session's agents. */
  sessionOf(agent: string): string;
  attachments: Attachments;
}

/** The agent that an `Agent` call's result names. */
export const agentIdIn = (output: string): string | undefined => AGENT_ID.exec(output)?.[1];

/** A call as the model made it. */
export function startCall(id: string, name: string, input: unknown): DraftCall {
  const call = toolCall(TOOLS, id, name, input);
  if (call.kind === 'plan')
    return { ...call, plan: todosIn(input)?.map(({ title, status }) => planItem(title, status)) };
  if (call.kind === 'edit') return { ...call, edits: editsOf(input) };
  if (call.kind !== 'question') return call;
  const questions = questionsOf(input);
  return { ...call, title: questions?.[0]?.question ?? call.title, questions };
}

/** Kimi stores no patch, so the input is all that shows what changed. */
function editsOf(input: unknown): Edit[] | undefined {
  const { path, old_string: before, new_string: after, content, mode } = fileInputIn(input) ?? {};
  if (path === undefined) return undefined;
  if (before !== undefined && after !== undefined) return [replaceEdit(path, [{ before, after }])];
  if (content === undefined) return undefined;
  return [
    mode === 'append' ? { path, op: 'update', hunks: [{ before: '', after: content }] } : writeEdit(path, content),
  ];
}

function questionsOf(input: unknown, output?: string): ToolCall['questions'] {
  const answers = answersIn(parseJson(output));
  return questionsIn(input)?.map(({ question: text, options, multi_select: isMultiple }) =>
    question(text, options, answers.get(text), isMultiple),
  );
}

/** Completes a call from its result. */
export function finishWith(result: Result, { sessionOf, attachments }: Surroundings): ResultPart['finish'] {
  const { isError, durationMs } = result;
  const { text, imageUrls, hasAttachment } = readContent(result.output);
  return (call) => {
    const agent = call.kind === 'agent' ? agentIdIn(text) : undefined;
    const { output, isPartial, savedPath } = readOutput(call.name, isError ? text.replace(SUBAGENT_ADVICE, '') : text);
    const readSaved = savedPath === undefined ? undefined : attachments.output(savedPath);
    const isRefusedPlan = call.proposal && PLAN_REFUSED.test(text);
    const { images, omitted } = imageFields(imageUrls.map(attachments.image));
    return {
      ...call,
      status: isRefusedPlan ? 'denied' : isError ? failureOf(text) : 'ok',
      output,
      omitted: isPartial || hasAttachment ? [...omitted, 'output'] : omitted,
      exitCode: isError && call.name === 'Bash' ? exitCodeIn(output) : undefined,
      durationMs,
      images,
      questions: call.questions && questionsOf(call.input, text),
      plan: isError ? undefined : call.plan,
      subagent: call.subagent ?? (agent && sessionOf(agent)),
      readOutput: readSaved && (() => unwrapSaved(call.name, readSaved())),
    };
  };
}

const unwrapSaved = (tool: string, saved: string | undefined): string | undefined => saved && unwrap(tool, saved);

/** The words that the person typed while refusing, if a result has that form. Only a call of `tool` can have been given it. */
export function feedbackIn({ output, isError }: Result): { tool: string; text: string } | undefined {
  if (typeof output !== 'string') return undefined;
  if (output.startsWith(PLAN_FEEDBACK)) return { tool: 'ExitPlanMode', text: output.slice(PLAN_FEEDBACK.length) };
  const [opening, tool] = (isError && CALL_FEEDBACK.exec(output)) || [];
  return opening && tool ? { tool, text: output.slice(opening.length).replace(SUBAGENT_ADVICE, '') } : undefined;
}

function failureOf(output: string): ToolCall['status'] {
  if (DENIED.test(output)) return 'denied';
  return STOPPED.test(output) || output.trimEnd().endsWith(STOPPED_COMMAND) ? 'interrupted' : 'error';
}
