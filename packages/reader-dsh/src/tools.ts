import type { ToolCall } from '@turntail/core';
import { parseJson, planItem, type ToolTable, toolCall } from '@turntail/core/provider';
import { readContent } from './prompts.ts';
import { Answers, Questions, type Result, Todos } from './records.ts';

const TOOLS: ToolTable = {
  read: ['read'],
  read_image: ['read'],
  glob: ['search', 'pattern'],
  grep: ['search', 'pattern'],
  edit: ['edit'],
  write: ['edit'],
  bash: ['execute'],
  pwsh: ['execute'],
  run_code: ['execute', 'code'],
  web_search: ['fetch'],
  web_fetch: ['fetch'],
  ask_user_question: ['question'],
  todo_write: ['plan'],
  exit_plan_mode: ['plan', 'plan'],
  subagent: ['agent', 'description'],
  subagent_fork: ['agent', 'description'],
  skill: ['other', 'name'],
};

/** The results that dsh makes up for a call that its process did not outlive. */
const MADE_UP = new Set<string | undefined>(['TOOL_OUTCOME_UNKNOWN', 'TOOL_NOT_STARTED']);

/** A call as the model made it. Its arguments are JSON, unless the model slipped. */
export function startCall(id: string, name: string, json: string): ToolCall {
  const call = toolCall(TOOLS, id, name, parseJson(json) ?? json);
  if (call.kind === 'plan') {
    const todos = Todos.safeParse(call.input).data?.todos;
    return { ...call, plan: todos?.map(({ content, status }) => planItem(content, status)) };
  }
  const questions = call.kind === 'question' ? questionsOf(call) : undefined;
  return { ...call, title: questions?.[0]?.question ?? call.title, questions };
}

/** A call, joined to its result. */
export function finishCall(call: ToolCall, { message, error }: Result, isDenied: boolean): ToolCall {
  if (MADE_UP.has(error?.code)) return { ...call, status: 'interrupted', plan: undefined };
  const blocks = message.content.flatMap((block) => (block?.type === 'tool-result' ? block.content : [block]));
  const { text, omitted } = readContent(blocks);
  const isError = message.isError || message.content.some((block) => block?.type === 'tool-result' && block.isError);
  // A command that fails is no error to the tool, but dsh shows it as one.
  const hasFailed =
    call.kind === 'execute' && /\[(exit code: -?[1-9]\d*|killed by signal: \w+)\]\s*$/.test(text.slice(-64));
  const failure = isDenied ? 'denied' : error?.code?.startsWith('ABORTED') ? 'interrupted' : 'error';
  return {
    ...call,
    status: isError || hasFailed ? failure : 'ok',
    output: text,
    omitted: omitted?.includes('image') ? ['image'] : undefined,
    plan: isError ? undefined : call.plan,
    questions: call.questions && questionsOf(call, text),
    subagent: call.kind === 'agent' ? /^started subagent (\S+)$/.exec(text)?.[1] : undefined,
  };
}

function questionsOf({ input }: ToolCall, output = ''): ToolCall['questions'] {
  const answers = Answers.safeParse(parseJson(output)).data?.answers;
  return Questions.safeParse(input).data?.questions.map(({ id, question, options = [] }) => {
    const { selected = [], custom } = answers?.find((answer) => answer.id === id) ?? {};
    const answer = [...selected, ...(custom ? [custom] : [])].join(', ');
    return { question, options: options.map(({ label }) => label), answer: answer || undefined };
  });
}
