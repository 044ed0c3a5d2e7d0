// The fields that we read. What is not named here has no way out of the store.
import { flag, loose, number, text, tokens, valued } from '@turntail/fields';
import * as z from 'zod/mini';

const whole = z.int().check(z.gte(0));
const count = loose(whole);
const typed = <const T extends string, S extends z.core.$ZodLooseShape>(type: T | T[], shape: S) =>
  z.object({ type: z.literal([type].flat() as T[]), ...shape });

/** The parts of a message or an output. */
export const Parts = z.array(z.object({ type: z.string(), text: valued(z.string()) }));
export type Parts = z.infer<typeof Parts>;

const Tokens = z.object({
  input_tokens: tokens,
  cached_input_tokens: tokens,
  cache_write_input_tokens: tokens,
  output_tokens: tokens,
});
/** What one response cost, or all so far. */
export type Tokens = z.infer<typeof Tokens>;

/** A line. Before September 2025 there was no envelope, and a line was a bare header or response item. */
export const Envelope = z.object({ type: text, timestamp: text, ordinal: count, payload: z.optional(z.unknown()) });

/** The payload of `session_meta`. */
export const Meta = z.object({
  id: z.string(),
  timestamp: text,
  cwd: text,
  forked_from_id: text,
  parent_thread_id: text,
  thread_source: text,
  source: loose(
    z.object({
      subagent: z.union([z.string(), z.object({ thread_spawn: loose(z.object({ parent_thread_id: text })) })]),
    }),
  ),
  subagent_history_start_ordinal: count,
  history_base: z.nullish(z.object({ thread_id: z.string(), end_byte_offset: whole })),
});
export type Meta = z.infer<typeof Meta>;

/** The payload of `turn_context`. */
export const Context = z.object({ model: text });
/** The payload of `token_usage_record`. */
export const UsageRecord = z.object({ model: text, usage: Tokens });

const command = {
  command: z.array(z.string()),
  cwd: text,
  parsed_cmd: loose(z.array(z.object({ type: z.string(), cmd: text, path: text }))),
  source: text,
  status: text,
  exit_code: number,
  aggregated_output: text,
};
const patch = {
  changes: loose(z.record(z.string(), z.object({ move_path: text, unified_diff: text }))),
  status: text,
  success: flag,
};
/** How a command ended. */
export type Command = z.infer<z.ZodMiniObject<typeof command>>;
/** How a patch ended. */
export type Patch = z.infer<z.ZodMiniObject<typeof patch>>;

/** What the screen showed, in a paginated rollout. */
export const Item = z.discriminatedUnion('type', [
  typed('UserMessage', { content: Parts }),
  typed('AgentMessage', { content: Parts, delivery: text }),
  typed('Plan', { text: z.string() }),
  typed('Reasoning', { summary_text: loose(z.array(z.string())) }),
  typed('CommandExecution', { id: z.string(), ...command }),
  typed('FileChange', { id: z.string(), ...patch }),
  typed('ImageView', { id: z.string(), path: z.string() }),
  typed('McpToolCall', {
    id: z.string(),
    server: z.string(),
    tool: z.string(),
    arguments: z.optional(z.unknown()),
    status: text,
    result: loose(z.object({ content: Parts })),
  }),
  typed('SubAgentActivity', { id: z.string(), kind: text, agent_thread_id: z.string() }),
  typed('ContextCompaction', {}),
]);

const some = loose(z.array(z.unknown()));

/** The payload of `event_msg`. */
export const Event = z.discriminatedUnion('type', [
  typed('item_completed', { item: z.unknown() }),
  typed('user_message', { message: z.string(), kind: text, images: some, local_images: some }),
  typed('agent_message', { message: z.string(), delivery: text }),
  typed('agent_reasoning', { text: z.string() }),
  typed('exec_command_end', { call_id: z.string(), ...command }),
  typed('patch_apply_end', { call_id: z.string(), ...patch }),
  typed('context_compacted', {}),
  typed('thread_rolled_back', { num_turns: whole }),
  typed('task_started', { turn_id: text }),
  typed('task_complete', { turn_id: text, error: loose(z.object({})) }),
  typed('turn_aborted', { turn_id: text }),
  typed('token_count', { info: loose(z.object({ total_token_usage: Tokens, last_token_usage: Tokens })) }),
]);

/** The calls and outputs among the payloads of `response_item`. */
export const ToolItem = z.discriminatedUnion('type', [
  typed('function_call', { call_id: z.string(), name: z.string(), arguments: z.string() }),
  typed('custom_tool_call', { call_id: z.string(), name: z.string(), input: z.string() }),
  typed('local_shell_call', { call_id: z.string(), action: z.object({ command: z.array(z.string()) }) }),
  typed('tool_search_call', { call_id: text, arguments: loose(z.object({ query: text })) }),
  typed('web_search_call', { id: text, status: text, action: loose(z.object({ query: text, url: text })) }),
  typed('image_generation_call', { id: text, status: text, revised_prompt: text }),
  typed(['function_call_output', 'custom_tool_call_output'], {
    call_id: z.string(),
    output: z.union([z.string(), Parts]),
  }),
]);

/** What the model saw of the conversation. It is read only where there are no events. */
export const BareItem = z.discriminatedUnion('type', [
  typed('message', { role: z.string(), content: Parts }),
  typed('reasoning', { summary: Parts }),
]);

/** A line of `session_index.jsonl`. */
export const IndexLine = z.object({ id: z.string(), thread_name: z.string() });

/** The input of the oldest shell tool. */
export const ShellInput = z.object({ command: z.array(z.string()) });
/** The input of the tool that writes a plan. */
export const PlanInput = z.object({ plan: z.array(z.object({ step: z.string(), status: text })) });
/** The input of the tools that ask the person. */
export const QuestionInput = z.object({
  questions: z.array(
    z.object({
      id: text,
      question: text,
      title: text,
      options: loose(z.array(z.union([z.string(), z.object({ label: z.string() })]))),
    }),
  ),
});

/** A command's output, where an old release wraps it in JSON. */
export const ShellOutput = z.object({ output: z.string(), metadata: z.object({ exit_code: z.number() }) });
/** The person's answers, by question. */
export const Answers = z.object({ answers: z.record(z.string(), z.object({ answers: z.array(z.string()) })) });
/** The output of the tool that launches a subagent. */
export const Spawned = z.object({ agent_id: z.string() });
