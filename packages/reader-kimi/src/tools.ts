import type { ToolCall } from '@turntail/core';
import { parseJson, planItem, question, type ResultPart, type ToolTable, toolCall } from '@turntail/core/provider';
import { readContent } from './messages.ts';
import { readOutput } from './outputs.ts';
import { answersIn, questionsIn, type Result, todosIn } from './records.ts';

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

/** A call as the model made it. */
export function startCall(id: string, name: string, input: unknown): ToolCall {
  const call = toolCall(TOOLS, id, name, input);
  if (call.kind === 'plan')
    return { ...call, plan: todosIn(input)?.map(({ title, status }) => planItem(title, status)) };
  if (call.kind !== 'question') return call;
  const questions = questionsIn(input)?.map((asked) => question(asked.question, asked.options));
  return { ...call, title: questions?.[0]?.question ?? call.title, questions };
}

/** Completes a call from its result. `sessionOf` gives the session id of one of this session's agents. */
export function finishWith({ output, isError }: Result, sessionOf: (agent: string) => string): ResultPart['finish'] {
  const { text, omitted } = readContent(output);
  return (call) => {
    const answers = call.questions && answersIn(parseJson(text));
    const agent = call.kind === 'agent' ? AGENT_ID.exec(text)?.[1] : undefined;
    const shown = readOutput(call.name, isError ? text.replace(SUBAGENT_ADVICE, '') : text);
    const isRefusedPlan = call.proposal && PLAN_REFUSED.test(text);
    const marks: NonNullable<ToolCall['omitted']> = omitted?.includes('image') ? ['image'] : [];
    if (shown.isPartial || omitted?.includes('attachment')) marks.push('output');
    return {
      ...call,
      status: isRefusedPlan ? 'denied' : isError ? failureOf(text) : 'ok',
      output: shown.output,
      omitted: marks,
      questions: call.questions?.map((asked) => question(asked.question, asked.options, answers?.get(asked.question))),
      plan: isError ? undefined : call.plan,
      subagent: call.subagent ?? (agent && sessionOf(agent)),
    };
  };
}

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
