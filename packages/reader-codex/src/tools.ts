import {
  type DraftCall,
  type DraftImage,
  imageFields,
  parseJson,
  patchTitle,
  planItem,
  question,
  type ToolTable,
  toolCall,
} from '@turntail/core/provider';
import type * as z from 'zod/mini';
import { imagesIn, textsIn } from './content.ts';
import { areComplete, editsOfInput, patchOf } from './edits.ts';
import { type Ending, generatedImages } from './endings.ts';
import { type Output, type Result, readOutput } from './outputs.ts';
import type { Meaning } from './records.ts';
import { Answers, PlanInput, QuestionInput, Spawned, type ToolItem } from './schemas.ts';
import { betterTitle } from './titles.ts';

const TOOLS: ToolTable = {
  exec: ['execute'],
  js_repl: ['execute'],
  wait: ['execute'],
  exec_command: ['execute', 'cmd'],
  write_stdin: ['execute', 'chars'],
  shell: ['execute'],
  shell_command: ['execute'],
  local_shell: ['execute'],
  'container.exec': ['execute'],
  apply_patch: ['edit', 'input'],
  view_image: ['read'],
  read_file: ['read'],
  list_dir: ['search', 'dir_path'],
  grep_files: ['search', 'pattern'],
  tool_search: ['search'],
  search_tool_bm25: ['search'],
  list_mcp_resources: ['search', 'server'],
  list_mcp_resource_templates: ['search', 'server'],
  read_mcp_resource: ['read', 'uri'],
  web_search: ['fetch', 'query', 'url'],
  create_goal: ['other', 'objective'],
  request_permissions: ['other', 'reason'],
  request_user_input: ['question'],
  request_user_input_async: ['question'],
  update_plan: ['plan', 'explanation'],
  spawn_agent: ['agent', 'task_name', 'message'],
  send_input: ['agent', 'message'],
  send_message: ['agent', 'message'],
  followup_task: ['agent', 'message'],
  wait_agent: ['agent'],
  close_agent: ['agent'],
  stop_agent: ['agent'],
  interrupt_agent: ['agent'],
  resume_agent: ['agent'],
  list_agents: ['agent'],
};

/** The server in an MCP tool's namespace (`mcp__server`), or in the name that older releases gave it (`server__tool`). */
const MCP_NAMESPACE = /^mcp__(.+?)(?:__|$)/;
const MCP_NAME = /^(?:mcp__)?(.+?)__./;
/** Codex puts this before words that the person adds to an answer. */
const NOTE_PREFIX = /^user_note: /;

/** How `update_plan` ends in a record. A short text that starts with a rare byte is found fastest. */
export const PLAN_MARKERS = ['_plan"'];

/** Reads a response item that is a call or an output. */
export function readToolItem(item: z.infer<typeof ToolItem> | undefined): Meaning | undefined {
  const block = (call: DraftCall): Meaning => ({ type: 'block', block: { call } });
  // These run at the provider, so they are over by the time that they are written.
  const hosted = (name: string, input: object, id = name, status = '', images?: DraftImage[]): Meaning =>
    block({ ...startCall(id, name, input), status: status === 'failed' ? 'error' : 'ok', images });

  switch (item?.type) {
    case 'function_call':
      return block(startCall(item.call_id, item.name, parseJson(item.arguments) ?? item.arguments, item.namespace));
    case 'custom_tool_call':
      return block(startCall(item.call_id, item.name, item.input));
    case 'local_shell_call':
      return block(startCall(item.call_id, 'local_shell', item.action));
    case 'tool_search_call':
      return hosted('tool_search', { ...item.arguments }, item.call_id);
    case 'web_search_call':
      return hosted('web_search', { ...item.action }, item.id, item.status);
    case 'image_generation_call':
      return hosted(
        'image_generation',
        { prompt: item.revised_prompt ?? null },
        item.id,
        item.status,
        generatedImages(item),
      );
    case 'function_call_output':
    case 'custom_tool_call_output': {
      // A message from another thread is stored as an output that has no call.
      if (item.call_id === undefined) return undefined;
      const output = typeof item.output === 'object' && 'content' in item.output ? item.output.content : item.output;
      const parts = typeof output === 'string' ? [{ type: 'text', text: output }] : output;
      const text = textsIn(parts).reduce((all, more) => all + (/[^\n]$/.test(all.slice(-1)) ? '\n' : '') + more, '');
      return { type: 'output', id: item.call_id, text, images: imagesIn(parts) };
    }
    default:
      return undefined;
  }
}

/** A call as the model made it. */
export function startCall(id: string, name: string, input: unknown, namespace = ''): DraftCall {
  const server = (MCP_NAMESPACE.exec(namespace) ?? MCP_NAME.exec(name))?.[1];
  // An MCP tool may have the same name as one of Codex's own.
  if (server !== undefined) return { ...toolCall({}, id, name, input), server };

  const call = toolCall(TOOLS, id, name, input);
  const files = patchTitle(patchOf(call)?.text);
  if (files) return { ...call, kind: 'edit', title: files };
  switch (call.kind) {
    case 'plan': {
      const { plan: steps, explanation } = PlanInput.safeParse(input).data ?? {};
      const plan = steps?.map(({ step, status }) => planItem(step, status));
      const current = plan?.find(({ status }) => status !== 'done') ?? plan?.at(-1);
      return { ...call, title: explanation || current?.text || call.title, plan };
    }
    case 'question': {
      const questions = questionsOf(input);
      return { ...call, title: questions?.[0]?.question ?? call.title, questions };
    }
    default: {
      const title = betterTitle(call);
      return title ? { ...call, title } : call;
    }
  }
}

/** A call, joined to its output and to the event that ended it. Either can come first, or never. */
export function finishCall(started: DraftCall, output?: Output, ending?: Ending): DraftCall {
  // A tool's name has a simplified spelling of its server, and the event has the real one.
  const call = ending?.server === undefined ? started : { ...started, server: ending.server };
  const result = output && readOutput(call, output.text);
  const status = statusOf(result, ending) ?? call.status;
  // The event and the output each hold an MCP tool's images.
  const { images, omitted } = imageFields(
    [ending?.images, output?.images, result?.images, call.images].find((list) => list?.length),
  );
  // Codex reports a patch as a command with the exit code 0 that took no time.
  const reported = call.kind === 'edit' ? undefined : result;
  return {
    ...call,
    status,
    output: ending?.output ?? result?.text,
    omitted,
    images,
    exitCode: ending?.exitCode ?? reported?.exitCode,
    durationMs: ending?.durationMs ?? reported?.durationMs,
    edits: areComplete(ending?.edits) ? ending?.edits : (editsOfInput(call) ?? ending?.edits),
    paths: ending?.paths,
    plan: status === 'ok' || status === 'pending' ? call.plan : undefined,
    questions: call.questions && questionsOf(call.input, output),
    subagent: ending?.subagent ?? (call.name === 'spawn_agent' ? spawnedBy(output) : undefined),
  };
}

/** The subagent that the output of `spawn_agent` names. */
export const spawnedBy = (output: Output | undefined): string | undefined =>
  Spawned.safeParse(parseJson(output?.text)).data?.agent_id;

/** The event's outcome counts, except where the output says why the call failed. */
function statusOf(result?: Result, ending?: Ending): DraftCall['status'] | undefined {
  // A refusal at the prompt has the same output as an interrupt, and only the event tells them apart.
  if (ending?.status === 'denied') return 'denied';
  if (result?.status === 'interrupted') return 'interrupted';
  if (result?.status === 'denied' && ending?.status === 'error') return 'denied';
  return ending?.status ?? result?.status;
}

function questionsOf(input: unknown, output?: Output): DraftCall['questions'] {
  const answers = new Map(Object.entries(Answers.safeParse(parseJson(output?.text)).data?.answers ?? {}));
  return QuestionInput.safeParse(input).data?.questions.map(({ id = '', question: text, title, options }) => {
    const answer = answers.get(id)?.answers.map((each) => each.replace(NOTE_PREFIX, ''));
    return question(text ?? title ?? '', options, answer);
  });
}
