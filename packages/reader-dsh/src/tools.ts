import type { ToolCall } from '@turntail/core';
import { type DraftCall, imageFields, parseJson, question, type ToolTable, toolCall } from '@turntail/core/provider';
import { editOfInput, withStoredHunks } from './edits.ts';
import type { ImageFinder } from './images.ts';
import { planIn } from './plan.ts';
import { readResult } from './prompts.ts';
import { Answers, Questions, type Result } from './records.ts';

const TOOLS: ToolTable = {
  read: ['read'],
  read_image: ['read'],
  glob: ['search', 'pattern'],
  grep: ['search', 'pattern'],
  edit: ['edit'],
  write: ['edit'],
  str_replace_editor: ['edit', 'path'],
  lsp: ['search'],
  session_search: ['search'],
  session_event_search: ['search'],
  read_mcp_resource: ['read', 'uri'],
  job_output: ['read', 'job_id'],
  job_kill: ['execute', 'job_id'],
  terminal_open: ['execute'],
  terminal_send: ['execute', 'text'],
  terminal_read: ['read'],
  bash: ['execute'],
  pwsh: ['execute'],
  run_code: ['execute', 'code'],
  web_search: ['fetch'],
  web_fetch: ['fetch'],
  ask_user_question: ['question'],
  todo_write: ['plan'],
  exit_plan_mode: ['proposal', 'plan'],
  subagent: ['agent', 'description'],
  subagent_fork: ['agent', 'description'],
  subagent_oar: ['agent', 'description'],
  ralph: ['agent', 'objective'],
  workflow: ['agent'],
  create_goal: ['other', 'objective'],
  skill: ['other', 'name'],
};

/** The results that dsh makes up for a call that its process did not outlive. */
const MADE_UP = new Set<string | undefined>(['TOOL_OUTCOME_UNKNOWN', 'TOOL_NOT_STARTED']);

/** A command that fails is no error to the tool, but dsh shows it as one. */
const FAILED_COMMAND = /\[(?:exit code: (-?[1-9]\d*)|killed by signal: \w+|timed out after \d+ms)\]\s*$/;
/** What follows an output that was cut. Its file lies in a temporary folder, outside the store, and is never read. */
const SPILL_NOTE = /\(Omitted \d+ bytes\. Full formatted result stored at: .*\)$/;
/** How much of an output's end can hold that note and the mark of a failure. */
const ENDING_LENGTH = 1024;
// These errors have no code, so only their wording tells them apart.
const DENIED = /^Error: (?:[Tt]he user (?:chose to keep planning|dismissed the plan review|rejected ))/;
const STOPPED = /^Error: (?:subagent run was cancelled|approval for .* was cancelled)/;

/** What dsh puts round a file's text, and round a skill's, for the model. */
const WRAPPERS = new Map([
  ...['read', 'read_image', 'write'].map(
    (name) => [name, /^<path>[^\n]*<\/path>\n<type>\w+<\/type>\n<content>\n(.*)\n<\/content>$/s] as const,
  ),
  ['skill', /^<skill_content .*?\n<skill_instructions>\n(.*)\n<\/skill_instructions>\n<\/skill_content>$/s],
]);

/** The id of the subagent that a result says was started in the background. */
export const launchedBy = (output: string): string | undefined => /^started subagent (\S+)$/.exec(output)?.[1];

/** A call as the model made it. Its arguments are JSON, unless the model slipped. */
export function startCall(id: string, name: string, json: string): DraftCall {
  const call = toolCall(TOOLS, id, name, parseJson(json) ?? json);
  if (call.kind === 'plan') return { ...call, plan: planIn(call.input) };
  if (call.kind === 'edit') {
    if (Object(call.input).command === 'view') return { ...call, kind: 'read' };
    const edit = editOfInput(call);
    return { ...call, edits: edit && [edit] };
  }
  const questions = call.kind === 'question' ? questionsOf(call) : undefined;
  return { ...call, title: questions?.[0]?.question ?? call.title, questions };
}

/** A call, joined to its result. */
export function finishCall(call: DraftCall, result: Result, isDenied: boolean, findImage: ImageFinder): DraftCall {
  const code = result.error?.code;
  if (MADE_UP.has(code)) return { ...call, status: 'interrupted', plan: undefined };
  const { text, images: attached, isError } = readResult(result);
  const { images, omitted } = imageFields(attached.map(findImage));
  const ending = text.slice(-ENDING_LENGTH).trimEnd();
  const ownEnding = ending.replace(SPILL_NOTE, '');
  const [failure, exitCode] = (call.kind === 'execute' && FAILED_COMMAND.exec(ownEnding)) || [];
  const success = failure ? 'error' : 'ok';
  return {
    ...call,
    status: !isError ? success : isDenied ? 'denied' : failureOf(text, code),
    output: WRAPPERS.get(call.name)?.exec(text)?.[1] ?? text,
    omitted: ownEnding === ending ? omitted : [...omitted, 'output'],
    exitCode: exitCode === undefined ? undefined : Number(exitCode),
    edits: withStoredHunks(call.edits, result),
    images,
    plan: isError ? undefined : call.plan,
    questions: call.questions && questionsOf(call, text),
    subagent: call.kind === 'agent' ? launchedBy(text) : undefined,
  };
}

function failureOf(output: string, code = ''): ToolCall['status'] {
  if (code === 'ASK_CANCELLED' || DENIED.test(output)) return 'denied';
  return code.includes('ABORTED') || STOPPED.test(output) ? 'interrupted' : 'error';
}

function questionsOf({ input }: ToolCall, output = ''): ToolCall['questions'] {
  const answers = Answers.safeParse(parseJson(output)).data?.answers;
  return Questions.safeParse(input).data?.questions.map((asked) => {
    const { selected = [], custom } = answers?.find(({ id }) => id === asked.id) ?? {};
    return question(asked.question, asked.options, custom ? [...selected, custom] : selected, asked.multi_select);
  });
}
