import { type DraftCall, parseJson, planItem, type ToolTable, toolCall } from '@turntail/core/provider';
import type * as z from 'zod/mini';
import { commandLine, type Ending } from './endings.ts';
import { textsIn } from './prompts.ts';
import type { Meaning } from './records.ts';
import { Answers, PlanInput, QuestionInput, ShellInput, ShellOutput, Spawned, type ToolItem } from './schemas.ts';

const TOOLS: ToolTable = {
  exec: ['execute'],
  wait: ['execute', 'cell_id'],
  exec_command: ['execute', 'cmd'],
  write_stdin: ['execute', 'chars'],
  shell: ['execute'],
  shell_command: ['execute'],
  local_shell: ['execute'],
  apply_patch: ['edit', 'input'],
  view_image: ['read'],
  read_file: ['read'],
  list_dir: ['search', 'dir_path'],
  grep_files: ['search', 'pattern'],
  tool_search: ['search'],
  web_search: ['fetch'],
  request_user_input: ['question'],
  request_user_input_async: ['question'],
  update_plan: ['plan', 'explanation'],
  spawn_agent: ['agent', 'task_name', 'message'],
};

/** Codex's own lines before what a command or script printed. */
const HEADER = /^(?:Chunk ID:|Wall time|Exit code:|Script \w+).*\n(?:.*\n){0,5}?Output:\n?/;
/** Codex's wording for a call that it did not run to its end. */
const WORDINGS: [RegExp, DraftCall['status']][] = [
  [/^(Wall time.*\n)?aborted( by user.*)?$/, 'interrupted'],
  [/^(\w+ failed.{0,200}Rejected\(|(exec command|patch) rejected)/, 'denied'],
  [/^(\w+ (verification )?failed|failed to parse function arguments|unsupported (custom tool )?call)\b/, 'error'],
];

/** What the model was given back for a call. */
export interface Output {
  type: 'output';
  id: string;
  text: string;
  hasImage: boolean;
}

/** A call or an output. */
export function readToolItem(item: z.infer<typeof ToolItem> | undefined): Meaning | undefined {
  const block = (call: DraftCall): Meaning => ({ type: 'block', block: { call } });
  // These run at the provider, so they are over by the time that they are written.
  const hosted = (name: string, input: object, id = name, status = ''): Meaning =>
    block({ ...startCall(id, name, input), status: status === 'failed' ? 'error' : 'ok' });

  switch (item?.type) {
    case 'function_call':
      return block(startCall(item.call_id, item.name, parseJson(item.arguments) ?? item.arguments));
    case 'custom_tool_call':
      return block(startCall(item.call_id, item.name, item.input));
    case 'local_shell_call':
      return block(startCall(item.call_id, 'local_shell', item.action));
    case 'tool_search_call':
      return hosted('tool_search', { ...item.arguments }, item.call_id);
    case 'web_search_call':
      return hosted('web_search', { ...item.action }, item.id, item.status);
    case 'image_generation_call':
      return hosted('image_generation', { prompt: item.revised_prompt ?? null }, item.id, item.status);
    case 'function_call_output':
    case 'custom_tool_call_output': {
      const parts = typeof item.output === 'string' ? [{ type: 'text', text: item.output }] : item.output;
      const text = textsIn(parts).reduce((all, more) => all + (/[^\n]$/.test(all.slice(-1)) ? '\n' : '') + more, '');
      return { type: 'output', id: item.call_id, text, hasImage: parts.some(({ type }) => type === 'input_image') };
    }
    default:
      return undefined;
  }
}

/** A call as the model made it. */
export function startCall(id: string, name: string, input: unknown): DraftCall {
  const call = toolCall(TOOLS, id, name, input);
  switch (call.kind) {
    case 'execute': {
      const words = Array.isArray(Object(input).command) && ShellInput.safeParse(input).data?.command;
      return words ? { ...call, title: commandLine(words) } : call;
    }
    case 'edit':
      return { ...call, title: /^\*\*\* \w+ File: (.+)/m.exec(call.title)?.[1] ?? call.title };
    case 'plan':
      return { ...call, plan: PlanInput.safeParse(input).data?.plan.map(({ step, status }) => planItem(step, status)) };
    case 'question': {
      const questions = questionsOf(input);
      return { ...call, title: questions?.[0]?.question ?? call.title, questions };
    }
    default:
      return call;
  }
}

/** A call, joined to its output and to the event that ended it. Either can come first, or never. */
export function finishCall(call: DraftCall, output?: Output, ending?: Ending): DraftCall {
  const result = output && readOutput(output.text);
  // A refusal at the prompt has the same output as an interrupt, and an interrupt can make a command fail.
  const wasStopped = result?.status === 'interrupted' && ending?.status !== 'denied';
  const status = wasStopped ? 'interrupted' : (ending?.status ?? result?.status ?? call.status);
  const spawned = call.kind === 'agent' ? Spawned.safeParse(parseJson(output?.text)).data : undefined;
  return {
    ...call,
    status,
    output: ending?.output ?? result?.text,
    omitted: output?.hasImage ? ['image'] : undefined,
    paths: ending?.paths,
    plan: status === 'ok' || status === 'pending' ? call.plan : undefined,
    questions: call.questions && questionsOf(call.input, output),
    subagent: ending?.subagent ?? spawned?.agent_id,
  };
}

function readOutput(text: string): { text: string; status: DraftCall['status'] } {
  const legacy = text.startsWith('{"output"') ? ShellOutput.safeParse(parseJson(text)).data : undefined;
  if (legacy) return { text: legacy.output, status: legacy.metadata.exit_code ? 'error' : 'ok' };
  const header = HEADER.exec(text)?.[0];
  if (!header) return { text, status: WORDINGS.find(([wording]) => wording.test(text))?.[1] ?? 'ok' };
  const hasFailed = /^(Script failed|(Process exited with code|Exit code:) -?[1-9])/m.test(header);
  return { text: text.slice(header.length), status: hasFailed ? 'error' : 'ok' };
}

function questionsOf(input: unknown, output?: Output): DraftCall['questions'] {
  const answers = new Map(Object.entries(Answers.safeParse(parseJson(output?.text)).data?.answers ?? {}));
  return QuestionInput.safeParse(input).data?.questions.map(({ id = '', question, title, options = [] }) => ({
    question: question ?? title ?? '',
    options: options.map((option) => (typeof option === 'string' ? option : option.label)),
    answer: answers.get(id)?.answers.join(', '),
  }));
}
