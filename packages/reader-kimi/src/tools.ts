import type { ToolCall } from '@turntail/core';
import { parseJson, planItem, type ResultPart, type ToolTable, toolCall } from '@turntail/core/provider';
import { readContent } from './messages.ts';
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
  Agent: ['agent'],
  AgentSwarm: ['agent'],
  Skill: ['other', 'skill'],
};

// A refused or stopped call is stored as any other error, so only its wording tells it apart.
const DENIED = /^Tool "[^"\n]*" was (not run because the user rejected|denied by permission)/;
const STOPPED = /^(The user manually interrupted|(User t|T)ool "[^"\n]*" was (aborted|not run because the approval))/;
const STOPPED_COMMAND = 'Interrupted by user';
/** In the fields that open an agent's result, before the blank line and its summary. */
const AGENT_ID = /^(?:\w+: .*\n){0,8}?agent_id: ([\w.-]+)/;

/** A call as the model made it. */
export function startCall(id: string, name: string, input: unknown): ToolCall {
  const call = toolCall(TOOLS, id, name, input);
  if (call.kind === 'plan')
    return { ...call, plan: todosIn(input)?.map(({ title, status }) => planItem(title, status)) };
  if (call.kind !== 'question') return call;
  const questions = questionsIn(input)?.map(({ question, options = [] }) => ({
    question,
    options: options.map(({ label }) => label),
  }));
  return { ...call, title: questions?.[0]?.question ?? call.title, questions };
}

/** Completes a call from its result. `sessionOf` gives the session id of one of this session's agents. */
export function finishWith({ output, isError }: Result, sessionOf: (agent: string) => string): ResultPart['finish'] {
  const { text, omitted } = readContent(output);
  return (call) => {
    const answers = call.questions && answersIn(parseJson(text));
    const agent = call.kind === 'agent' ? AGENT_ID.exec(text)?.[1] : undefined;
    return {
      ...call,
      status: isError ? failureOf(text) : 'ok',
      output: text,
      omitted: omitted && [omitted.includes('image') ? 'image' : 'output'],
      questions: call.questions?.map((asked) => ({ ...asked, answer: answers?.get(asked.question) })),
      plan: isError ? undefined : call.plan,
      subagent: call.subagent ?? (agent && sessionOf(agent)),
    };
  };
}

function failureOf(output: string): ToolCall['status'] {
  if (DENIED.test(output)) return 'denied';
  return STOPPED.test(output) || output.trimEnd().endsWith(STOPPED_COMMAND) ? 'interrupted' : 'error';
}
