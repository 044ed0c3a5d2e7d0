import type { DraftCall, Settings, ToolTable } from '@turntail/core/provider';
import { loose, number, text } from '@turntail/fields';
import * as z from 'zod/mini';
import type { Tools } from './entries.ts';
import { artifactOf, imagesUnder } from './oh-my-pi-attachments.ts';
import { appliedEdits, EditedFile, proposedEdits } from './oh-my-pi-edits.ts';
import { identify, subagentId } from './oh-my-pi-locate.ts';
import { finishCall, questionsOf, startCall as startCommon, TOOLS } from './tools.ts';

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
  ...EditedFile.shape,
  perFileResults: loose(z.array(EditedFile)),
  exitCode: number,
  wallTimeMs: number,
  totalDurationMs: number,
  meta: loose(z.object({ truncation: loose(z.object({ artifactId: text })) })),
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
  /** The file of the session that made the call. */
  path: string;
  settings: Settings;
  /** The person stopped the turn before the model could answer the result. */
  wasStopped?: boolean;
}

/** How calls start, and how the result with this context finishes one. */
export function toolsOf(context: Context): Tools {
  const imageOf = imagesUnder(context.settings);
  return {
    startCall,
    finishCall: (call, result) => withContext(withOutcome(finishCall(call, result, imageOf), context), context),
    imageOf,
  };
}

function startCall(id: string, name: string, input: unknown): DraftCall {
  const call = startCommon(id, name, input, OMP_TOOLS);
  if (name === 'edit') return { ...call, edits: proposedEdits(call) };
  const proposal = name === 'write' ? Proposal.safeParse(input).data : undefined;
  return proposal ? { ...call, kind: 'plan', proposal: true, title: proposal.content || call.title } : call;
}

/** A call with what the details of any tool's result may say: how it ended, how long it took, and where all its output is. */
function withOutcome(call: DraftCall, { details, path, settings }: Context): DraftCall {
  if (!details) return call;
  const artifact = details.meta?.truncation?.artifactId;
  const isSpilled = artifact !== undefined && call.kind !== 'agent';
  return {
    ...call,
    exitCode: call.kind === 'execute' ? (details.exitCode ?? call.exitCode) : undefined,
    // The time of a call that went to the background is only that of its launch.
    durationMs: details.async ? undefined : (details.wallTimeMs ?? details.totalDurationMs ?? call.durationMs),
    omitted: isSpilled ? [...(call.omitted ?? []), 'output'] : call.omitted,
    readOutput: isSpilled ? artifactOf(path, artifact, call.name, settings) : undefined,
  };
}

function withContext(call: DraftCall, { details, path, wasStopped }: Context): DraftCall {
  // A command that is stopped leaves only its output so far.
  const isCutShort = wasStopped && call.kind === 'execute' && call.exitCode === undefined;
  if (isCutShort && call.status === 'error') return { ...call, status: 'interrupted' };
  if (!details) return call;
  switch (call.name) {
    case 'ask': {
      const answers = (details.results ?? [details]).map(({ selectedOptions = [], customInput }) =>
        customInput ? [...selectedOptions, customInput] : selectedOptions,
      );
      return { ...call, questions: questionsOf(call, answers) };
    }
    case 'edit':
    case 'apply_patch':
      return call.status === 'ok'
        ? { ...call, edits: appliedEdits(details.perFileResults ?? [details]) ?? call.edits }
        : call;
    case 'task': {
      const session = identify(path).id;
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
function withoutTaskWrapper(call: DraftCall): DraftCall {
  const { output = '' } = call;
  const outcomes = Array.from(output.matchAll(TASK_OPENING), ([, outcome = '']) => outcome);
  if (outcomes.length === 0) return call;
  const stopped = outcomes.includes('cancelled') ? 'interrupted' : call.status;
  const status = outcomes.some((outcome) => outcome.includes('failed')) ? 'error' : stopped;
  return { ...call, status, output: output.replace(TASK_TAGS, '').trim() };
}
