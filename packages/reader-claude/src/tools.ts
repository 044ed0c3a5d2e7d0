import type { ToolCall } from '@turntail/core';
import { planItem, question, type ToolTable, toolCall } from '@turntail/core/provider';
import { splitContent, textOf } from './content.ts';
import { subagentId } from './locate.ts';
import { nth, questionsIn, type ResultBlock, taskUpdateIn, todosIn, type UserBody } from './records.ts';
import { agentTrailerIn, statusOf, unwrapOutput } from './results.ts';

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
  KillBash: ['execute', 'shell_id'],
  TaskOutput: ['execute', 'task_id'],
  AgentOutputTool: ['execute', 'agentId'],
  TaskStop: ['execute', 'task_id', 'shell_id'],
  Monitor: ['execute', 'description'],
  REPL: ['execute', 'code'],
  LSP: ['search', 'filePath'],
  ListMcpResourcesTool: ['search', 'server'],
  ReadMcpResourceTool: ['read', 'uri'],
  WebFetch: ['fetch', 'url'],
  WebSearch: ['fetch'],
  AskUserQuestion: ['question'],
  TodoWrite: ['plan'],
  TodoRead: ['plan'],
  TaskCreate: ['plan', 'subject'],
  TaskUpdate: ['plan', 'subject'],
  TaskGet: ['plan', 'taskId'],
  TaskList: ['plan'],
  EnterPlanMode: ['plan'],
  ExitPlanMode: ['proposal', 'plan'],
  exit_plan_mode: ['proposal', 'plan'],
  Agent: ['agent', 'description'],
  Task: ['agent', 'description'],
  Workflow: ['agent', 'description', 'name', 'scriptPath'],
  SendMessage: ['other', 'summary', 'message', 'content'],
  TeamCreate: ['other', 'team_name'],
  CronCreate: ['other', 'prompt'],
  ScheduleWakeup: ['other', 'reason'],
  Skill: ['other', 'skill'],
};

/** A call as the model made it. */
export function startCall(id: string, name: string, input: unknown): ToolCall {
  const call = toolCall(TOOLS, id, name, input);
  switch (name) {
    case 'TodoWrite': {
      const plan = todosIn(input)?.map(({ content, status }) => planItem(content, status));
      const current =
        plan?.find(({ status }) => status === 'active') ?? plan?.find(({ status }) => status === 'pending');
      return { ...call, title: (current ?? plan?.at(-1))?.text ?? call.title, plan };
    }
    case 'TaskUpdate': {
      const update = taskUpdateIn(input);
      const change = update && [update.subject, update.status, update.owner].filter(Boolean).join(', ');
      return change ? { ...call, title: `Task ${update.taskId}: ${change}` } : call;
    }
    case 'AskUserQuestion': {
      const questions = questionsIn(input)?.map((asked) => question(asked.question, asked.options));
      return { ...call, title: questions?.[0]?.question ?? call.title, questions };
    }
    default:
      return call;
  }
}

/** A call, joined to its result, which is the record's `index`th. */
export function finishCall(call: ToolCall, block: ResultBlock, record: UserBody, index: number): ToolCall {
  const details = nth(record.toolUseResult, index);
  const { texts, omitted } = splitContent(block.content);
  const { output, isClipped } = unwrapOutput(call.name, texts, block.is_error);
  const status = statusOf(output, {
    isError: block.is_error || details?.success === false || (call.kind === 'agent' && details?.status === 'failed'),
    wasStopped: details?.interrupted,
    ended: record.toolCallEnded,
    denial: nth(record.toolDenialKind, index),
  });
  const answers = new Map(details?.answers && Object.entries(details.answers));
  const done: ToolCall = {
    ...call,
    status,
    output,
    omitted: omitted.includes('image') ? ['image'] : undefined,
    plan: status === 'ok' ? call.plan : undefined,
    questions: call.questions?.map((asked) => question(asked.question, asked.options, answers.get(asked.question))),
  };

  // In a subagent's own file a result has no details, so only its text names the nested subagent.
  const trailer = call.kind === 'agent' ? agentTrailerIn(output) : undefined;
  const agentId = call.kind === 'agent' ? (details?.agentId ?? trailer?.agentId) : undefined;
  if (agentId) {
    // The result wraps the report in directions to the model, and has nothing else when the subagent runs on.
    const report = details?.content === undefined ? (trailer ? trailer.report : output) : textOf(details.content);
    return {
      ...done,
      output: details?.status === 'async_launched' ? undefined : report,
      subagent: subagentId(agentId),
    };
  }
  // The whole output is in a file of its own. The record has a short preview, and for a command a longer one.
  if (isClipped) return { ...done, output: details?.stdout || output, omitted: [...(done.omitted ?? []), 'output'] };
  return done;
}
