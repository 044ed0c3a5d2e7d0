import type { ToolCall } from '@turntail/core';
import { question, type ToolTable } from '@turntail/core/provider';
import { loose, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { subagentId } from './oh-my-pi-locate.ts';
import { Phases, type ResultMessage } from './records.ts';
import { finishCall, hasExitCode, startCall as startCommon, TOOLS } from './tools.ts';

/** Every call has an argument `i`, in which the model says what it intends. */
const OMP_TOOLS: ToolTable = {
  ...TOOLS,
  search: ['search', 'pattern'],
  ast_grep: ['search', 'pat'],
  ast_edit: ['edit'],
  lsp: ['search', 'symbol', 'query', 'file', 'i'],
  recall: ['search', 'query'],
  eval: ['execute', 'code'],
  python: ['execute', 'code'],
  debug: ['execute', 'i'],
  fetch: ['fetch', 'url'],
  browser: ['fetch', 'url', 'i'],
  github: ['fetch', 'i'],
  ask: ['question'],
  todo: ['plan', 'task', 'op'],
  todo_write: ['plan', 'i'],
  exit_plan_mode: ['proposal', 'title'],
  task: ['agent', 'task', 'i'],
  goal: ['other', 'objective', 'i'],
};

/** In plan mode, the model offers its plan by writing the plan's title to this path. */
const Proposal = z.object({ path: z.literal('xd://propose'), content: text });

const Outcome = z.object({ id: text, selectedOptions: loose(z.array(z.string())), customInput: text });

/** The few fields that we read of the `details` of a result or a notice. `results` has one item for each question or subagent. */
export const Details = z.extend(Outcome, {
  results: loose(z.array(Outcome)),
  progress: loose(z.array(z.object({ id: text }))),
  async: loose(z.object({ type: text, jobId: text })),
  jobs: loose(z.array(z.object({ id: text, jobId: text, status: text }))),
  phases: loose(Phases),
  /** On a subagent's `yield`, the sections of a result that is not its last. */
  type: loose(z.array(z.string())),
});
export type Details = z.infer<typeof Details>;

/** A subagent's answer is wrapped in these for the model. Each starts a line, and the answer lies between them. */
const TASK_OPENING = /^<task-result id="[^"\n]*" agent="[^"\n]*" status="([^"\n]*)"[^\n]*\n/gm;
const TASK_TAGS =
  /^(?:<meta lines="[^\n]*\/>|<\/?(?:output|preview|merge-summary|task-result)(?: [^\n]*)?>)$\n?|^<(?:error|abort-reason)>|<\/(?:error|abort-reason)>$/gm;

/** What a walk knows at a result. */
interface Context {
  details?: Details;
  /** The id of the session that made the call. */
  session?: string;
  /** The person stopped the turn before the model could answer the result. */
  wasStopped?: boolean;
}

/** How calls start, and how the result with this context finishes one. */
export const toolsOf = (context: Context) => ({
  startCall,
  finishCall: (call: ToolCall, result: ResultMessage): ToolCall => withContext(finishCall(call, result), context),
});

function startCall(id: string, name: string, input: unknown): ToolCall {
  const call = startCommon(id, name, input, OMP_TOOLS);
  const proposal = name === 'write' ? Proposal.safeParse(input).data : undefined;
  return proposal ? { ...call, kind: 'plan', proposal: true, title: proposal.content || call.title } : call;
}

function withContext(call: ToolCall, { details, session, wasStopped }: Context): ToolCall {
  // A command that is stopped leaves only its output so far.
  const isCutShort = wasStopped && call.kind === 'execute' && !hasExitCode(call.output ?? '');
  if (isCutShort && call.status === 'error') return { ...call, status: 'interrupted' };
  if (!details) return call;
  switch (call.name) {
    case 'ask': {
      const answers = (details.results ?? [details]).map(({ selectedOptions = [], customInput }) =>
        customInput ? [...selectedOptions, customInput] : selectedOptions,
      );
      const questions = call.questions?.map((asked, at) => question(asked.question, asked.options, answers[at]));
      return { ...call, questions };
    }
    case 'todo':
    case 'todo_write':
      return { ...call, plan: call.status === 'ok' ? details.phases : undefined };
    case 'task': {
      const name = details.results?.[0]?.id ?? details.progress?.[0]?.id;
      const launch = { ...call, subagent: session && name && subagentId(session, name) };
      // While a subagent runs on, the result is only directions to the model.
      const isRunning = details.async && call.status === 'ok' && !details.results?.length;
      return isRunning ? { ...launch, output: undefined } : withoutTaskWrapper(launch);
    }
    default:
      return call;
  }
}

/** A finished `task` with only its subagents' answers. The wrapper alone says that one of them failed or was stopped. */
function withoutTaskWrapper(call: ToolCall): ToolCall {
  const { output = '' } = call;
  const outcomes = Array.from(output.matchAll(TASK_OPENING), ([, outcome = '']) => outcome);
  if (outcomes.length === 0) return call;
  const stopped = outcomes.includes('cancelled') ? 'interrupted' : call.status;
  const status = outcomes.some((outcome) => outcome.includes('failed')) ? 'error' : stopped;
  return { ...call, status, output: output.replace(TASK_TAGS, '').trim() };
}
