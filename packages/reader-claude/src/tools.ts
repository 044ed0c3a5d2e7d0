import type { ToolCall } from '@turntail/core';
import { joinBlocks, planItem, type ToolTable, toolCall } from '@turntail/core/provider';
import { subagentId } from './locate.ts';
import { splitContent, withoutContext } from './prompts.ts';
import { questionsIn, type ResultBlock, todosIn, type UserBody } from './records.ts';

const TOOLS: ToolTable = {
  Read: ['read'],
  NotebookRead: ['read', 'notebook_path'],
  LS: ['search'],
  Glob: ['search', 'pattern'],
  Grep: ['search', 'pattern'],
  ToolSearch: ['search'],
  Edit: ['edit'],
  MultiEdit: ['edit'],
  Write: ['edit'],
  NotebookEdit: ['edit', 'notebook_path'],
  Bash: ['execute'],
  PowerShell: ['execute'],
  BashOutput: ['execute', 'bash_id'],
  KillShell: ['execute', 'shell_id'],
  WebFetch: ['fetch', 'url'],
  WebSearch: ['fetch'],
  AskUserQuestion: ['question'],
  TodoWrite: ['plan'],
  TaskCreate: ['plan', 'subject'],
  TaskUpdate: ['plan', 'subject', 'taskId'],
  TaskGet: ['plan', 'taskId'],
  TaskList: ['plan'],
  EnterPlanMode: ['plan'],
  ExitPlanMode: ['plan', 'plan'],
  Agent: ['agent', 'description'],
  Task: ['agent', 'description'],
  Skill: ['other', 'skill'],
};

/** A call as the model made it. */
export function startCall(id: string, name: string, input: unknown): ToolCall {
  const call = toolCall(TOOLS, id, name, input);
  if (name === 'TodoWrite')
    return { ...call, plan: todosIn(input)?.map(({ content, status }) => planItem(content, status)) };
  if (call.kind !== 'question') return call;
  const questions = questionsIn(input)?.map(({ question, options = [] }) => ({
    question,
    options: options.map(({ label }) => label),
  }));
  return { ...call, title: questions?.[0]?.question ?? call.title, questions };
}

const nth = <T>(field: T | T[], index: number): T | undefined => (Array.isArray(field) ? field[index] : field);

/** A call, joined to its result, which is the record's `index`th. */
export function finishCall(call: ToolCall, block: ResultBlock, record: UserBody, index: number): ToolCall {
  const details = nth(record.toolUseResult, index);
  const status = statusOf(block, record.toolCallEnded, nth(record.toolDenialKind, index));
  const { texts, omitted } = splitContent(block.content);
  const done: ToolCall = {
    ...call,
    status,
    // Reminders to the model ride on the end of results.
    output: joinBlocks(texts.map((text) => withoutContext(text, ['system-reminder']))),
    omitted: omitted.includes('image') ? ['image'] : undefined,
    plan: status === 'ok' ? call.plan : undefined,
    questions: call.questions?.map((asked) => {
      const answer = Object.hasOwn(details?.answers ?? {}, asked.question)
        ? details?.answers?.[asked.question]
        : undefined;
      return { ...asked, answer: Array.isArray(answer) ? answer.join(', ') : answer };
    }),
  };

  if (call.kind === 'agent' && details?.agentId) {
    // The result wraps the report in directions to the model, and has nothing else when the subagent runs on.
    const report = details.content === undefined ? undefined : joinBlocks(splitContent(details.content).texts);
    const output = details.status === 'async_launched' ? undefined : (report ?? done.output);
    return { ...done, output, subagent: subagentId(details.agentId) };
  }
  if (done.output?.startsWith('<persisted-output>')) {
    // The whole output is in a file of its own. The record has a short preview, and for a command a longer one.
    return { ...done, output: details?.stdout || done.output, omitted: [...(done.omitted ?? []), 'output'] };
  }
  return done;
}

function statusOf(block: ResultBlock, toolCallEnded?: string, toolDenialKind?: string): ToolCall['status'] {
  // Esc during a tool is also recorded as a refusal, so how the call ended comes first.
  if (toolCallEnded === 'stopped_during_run' || toolCallEnded === 'end_unknown') return 'interrupted';
  if (toolDenialKind) return ['interrupted', 'cancelled'].includes(toolDenialKind) ? 'interrupted' : 'denied';
  if (!block.is_error) return 'ok';

  // Old releases have only the wording.
  const [text = ''] = splitContent(block.content).texts;
  if (text.startsWith('[Request interrupted by user')) return 'interrupted';
  return text.startsWith("The user doesn't want to proceed with this tool use") ? 'denied' : 'error';
}
