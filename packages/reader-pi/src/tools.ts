import type { Question } from '@turntail/core';
import {
  type DraftCall,
  patchTitle,
  planItem,
  question,
  type ToolTable,
  toolCall,
  withoutReminders,
} from '@turntail/core/provider';
import { patchIn, proposedEdits, withStoredHunks } from './edits.ts';
import { type ImageSource, readContent } from './prompts.ts';
import { questionsIn, type ResultMessage, serverIn } from './records.ts';

/** Pi's own tools and those of its popular extensions. Its relatives have them too. */
export const TOOLS: ToolTable = {
  read: ['read'],
  grep: ['search', 'pattern'],
  find: ['search', 'pattern'],
  ls: ['search'],
  edit: ['edit'],
  write: ['edit'],
  bash: ['execute'],
  powershell: ['execute'],
  codemode: ['execute', 'code'],
  tool_search: ['search', 'query'],
  read_mcp_resource: ['read', 'uri'],
  // The example extensions that ship with Pi. pi-subagents has a `subagent` too.
  subagent: ['agent', 'task', 'agent'],
  question: ['question'],
  questionnaire: ['question'],
  todo: ['plan', 'text', 'action'],
  rg: ['search', 'pattern'],
  // pi-web-access
  web_search: ['fetch', 'query', 'queries'],
  source_check: ['fetch', 'claim'],
  fetch_content: ['fetch', 'url', 'urls'],
  get_search_content: ['fetch', 'url', 'query'],
  // pi-mcp-adapter reaches every server's tools through this one.
  mcp: ['other', 'tool', 'search', 'describe', 'connect', 'server', 'action'],
  // Names that several extensions take from other agents.
  glob: ['search', 'pattern'],
  web_fetch: ['fetch', 'url'],
  webfetch: ['fetch', 'url'],
  websearch: ['fetch', 'query'],
  apply_patch: ['edit'],
  multi_edit: ['edit'],
  interactive_shell: ['execute'],
  ask_user: ['question'],
  ask_user_question: ['question'],
  Agent: ['agent', 'description'],
};

// A refused or stopped call is stored as any other error, so only its wording tells it apart.
const DENIED = [
  // Pi, when an extension blocks a call and gives no reason. A reason is the extension's own text, and could mean anything.
  /^Tool execution was blocked/,
  // Oh My Pi
  /^(?:Tool call denied by user|Tool "[^"\n]*" is blocked by (?:user|tool) policy)/,
  // Oh My OpenCode
  /^The user (?:rejected permission to use|has specified a rule which prevents)/,
];
const STOPPED_OPENING = /^(?:\[Command cancelled\]|Ask (?:tool|input) was cancelled)/;
const STOPPED_ENDINGS = ['Command aborted', '[Command aborted]', 'Operation aborted'];
/** A command's own output can start with any of those wordings. */
const EXIT_CODE = /Command exited with code (-?\d+)\s*$/;

/** A call as the model made it. A relative passes its own table. */
export function startCall(id: string, name: string, input: unknown, table: ToolTable = TOOLS): DraftCall {
  const call = toolCall(table, id, name, input);
  if (call.kind === 'edit')
    return { ...call, title: patchTitle(patchIn(input)) ?? call.title, edits: proposedEdits(call) };
  if (name === 'mcp' || name.includes('mcp_resource')) return { ...call, server: serverIn(input) };
  if (call.kind !== 'question') return call;
  const questions = questionsOf(call);
  return { ...call, title: questions?.[0]?.question ?? call.title, questions };
}

/** A call's questions, with the answers in their order. */
export const questionsOf = (call: DraftCall, answers: (string | string[] | undefined)[] = []): Question[] | undefined =>
  questionsIn(call.input)?.map(({ text, options, isMultiple }, at) => question(text, options, answers[at], isMultiple));

/** A call, joined to its result. */
export function finishCall(call: DraftCall, result: ResultMessage, imageOf?: ImageSource): DraftCall {
  const { content, isError, details = {}, durationMs } = result;
  const { text, images, omitted } = readContent(content, imageOf);
  const output = withoutReminders(text);
  // Many extensions return a failure as an ordinary result, with its cause in the details.
  const failure = details.error === 'aborted' ? 'interrupted' : failureOf(output);
  const status = isError || details.isError || details.error ? failure : 'ok';
  const answers = details.answers?.map(({ label }) => label) ?? [details.answer];
  const isMcp = call.name.startsWith('mcp') || details.tool !== undefined;
  const hasPatch = status === 'ok' && call.edits?.length === 1 && (details.patch ?? details.diff);
  return {
    ...call,
    status,
    output,
    omitted: details.fullOutputPath ? [...(omitted ?? []), 'output'] : omitted,
    images,
    exitCode: call.kind === 'execute' && status === 'error' ? exitCodeIn(output) : undefined,
    durationMs,
    edits: hasPatch ? call.edits?.map((edit) => withStoredHunks(edit, details)) : call.edits,
    plan: call.kind === 'plan' && status === 'ok' ? planIn(details) : undefined,
    server: (isMcp ? (details.server ?? details.serverName) : undefined) ?? call.server,
    questions: call.questions && questionsOf(call, answers),
  };
}

const planIn = ({ phases, todos }: NonNullable<ResultMessage['details']>): DraftCall['plan'] =>
  phases ?? todos?.map(({ text, done }) => planItem(text, done ? 'done' : 'pending'));

/** How a call that did not succeed ended, from its output. */
export function failureOf(output: string): 'error' | 'denied' | 'interrupted' {
  if (exitCodeIn(output) !== undefined) return 'error';
  if (DENIED.some((wording) => wording.test(output))) return 'denied';
  const wasStopped = STOPPED_OPENING.test(output) || STOPPED_ENDINGS.some((words) => output.trimEnd().endsWith(words));
  return wasStopped ? 'interrupted' : 'error';
}

/** The code in the output of a command which ran to its end and failed. A success records none. */
function exitCodeIn(output: string): number | undefined {
  const digits = EXIT_CODE.exec(output.slice(-64))?.[1];
  return digits === undefined ? undefined : Number(digits);
}
