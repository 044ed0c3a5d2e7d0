import type { Question } from '@turntail/core';
import { type DraftCall, question, type ToolTable, toolCall } from '@turntail/core/provider';
import { splitContent, textOf } from './content.ts';
import { appliedEdit, proposedEdit } from './edits.ts';
import { subagentId } from './locate.ts';
import { createdTask, startPlanCall } from './plan.ts';
import { type Details, nth, questionsIn, type ResultBlock, type UserBody } from './records.ts';
import { agentTrailerIn, statusOf, unwrapOutput } from './results.ts';
import type { SessionFolder } from './session-folder.ts';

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
export function startCall(id: string, name: string, input: unknown): DraftCall {
  const call = toolCall(TOOLS, id, name, input);
  switch (call.kind) {
    case 'edit':
      return { ...call, edits: proposedEdit(input) };
    case 'plan':
      return startPlanCall(call);
    case 'question': {
      const questions = questionsOf(input);
      return { ...call, title: questions?.[0]?.question ?? call.title, questions };
    }
    default:
      return call;
  }
}

function questionsOf(input: unknown, answers: Details['answers'] = {}): Question[] | undefined {
  const byText = new Map(Object.entries(answers));
  return questionsIn(input)?.map(({ question: text, options, multiSelect }) =>
    question(text, options, byText.get(text), multiSelect),
  );
}

/** A call, joined to its result, which is the record's `index`th. */
export function finishCall(
  call: DraftCall,
  block: ResultBlock,
  record: UserBody,
  index: number,
  folder: SessionFolder,
): DraftCall {
  const details = nth(record.toolUseResult, index);
  const { texts, images, omitted } = splitContent(block.content);
  const { output, spill, exitCode } = unwrapOutput(call.name, texts, block.is_error);
  const status = statusOf(output, {
    isError: block.is_error || details?.success === false || (call.kind === 'agent' && details?.status === 'failed'),
    wasStopped: details?.interrupted,
    ended: record.toolCallEnded,
    denial: nth(record.toolDenialKind, index),
  });
  const done: DraftCall = {
    ...call,
    status,
    output,
    omitted: omitted.includes('image') ? ['image'] : undefined,
    images,
    exitCode: exitCode ?? (call.kind === 'execute' ? details?.exitCode : undefined),
    durationMs: call.server ? undefined : durationOf(details),
    edits: call.edits && status === 'ok' ? appliedEdit(call.input, details, output) : call.edits,
    plan: status === 'ok' ? call.plan : undefined,
    questions: call.questions && questionsOf(call.input, details?.answers),
  };
  if (call.name === 'TaskCreate') done.taskChange = createdTask(call.input, details, output);
  // Some releases leave the plan out of the input, and the person can edit it before approving.
  if (call.proposal && details?.plan) done.title = details.plan;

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
  if (!spill) return done;
  // The whole output is in a file of its own. The record has a short preview, and for a command a longer one.
  const path = details?.persistedOutputPath ?? spill.path;
  return {
    ...done,
    output: details?.stdout || output,
    omitted: [...(done.omitted ?? []), 'output'],
    // A subagent's report is spilled with its directions to the model.
    readOutput: path && call.kind !== 'agent' ? folder.spilled(path) : undefined,
  };
}

/** Only a few tools time themselves: subagents, `Glob`, `WebFetch` and `WebSearch`. */
function durationOf({ durationMs, totalDurationMs, durationSeconds }: Details = {}): number | undefined {
  return durationMs ?? totalDurationMs ?? (durationSeconds === undefined ? undefined : durationSeconds * 1000);
}
