// The fields that we read. A field that is not named here is never exported.
import { flag, loose, number, text, tokens, valued } from '@turntail/fields';
import * as z from 'zod/mini';

const whole = z.int().check(z.gte(0));
const count = loose(whole);
const texts = loose(z.array(z.string()));
const typed = <const T extends string, S extends z.core.$ZodLooseShape>(type: T | T[], shape: S) =>
  z.object({ type: z.literal([type].flat() as T[]), ...shape });

/** An image as an MCP tool gives it. Codex's own are `data:` URLs. */
const mcpImage = { data: text, mimeType: text };
/** The parts of a message or an output. */
export const Parts = z.array(z.object({ type: z.string(), text: valued(z.string()), image_url: text, ...mcpImage }));
export type Parts = z.infer<typeof Parts>;

/** The counts of one response, or of all so far. */
export const Tokens = z.object({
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
  agent_nickname: text,
  agent_role: text,
  git: loose(z.object({ branch: text, commit_hash: text })),
  source: loose(
    z.object({
      internal: z.optional(z.unknown()),
      subagent: loose(
        z.union([z.string(), z.object({ thread_spawn: loose(z.object({ parent_thread_id: text })), other: text })]),
      ),
    }),
  ),
  subagent_history_start_ordinal: count,
  history_base: z.nullish(z.object({ thread_id: z.string(), end_byte_offset: whole })),
});
export type Meta = z.infer<typeof Meta>;

/** The payload of `turn_context`. */
export const Context = z.object({ model: text, cwd: text, turn_id: text });
/** The payload of `token_usage_record`. */
export const UsageRecord = z.object({ model: text, usage: Tokens });

const duration = loose(z.object({ secs: z.number(), nanos: z.number() }));
/** How long a call ran. */
export type Duration = z.infer<typeof duration>;

const command = {
  command: z.array(z.string()),
  cwd: text,
  parsed_cmd: loose(z.array(z.object({ type: z.string(), cmd: text, path: text }))),
  source: text,
  status: text,
  exit_code: number,
  duration,
  aggregated_output: text,
};
const patch = {
  changes: loose(z.record(z.string(), z.object({ type: text, content: text, move_path: text, unified_diff: text }))),
  status: text,
  success: flag,
};
/** How a command ended. */
export type Command = z.infer<z.ZodMiniObject<typeof command>>;
/** How a patch ended. */
export type Patch = z.infer<z.ZodMiniObject<typeof patch>>;

const McpResult = z.object({ content: Parts, structuredContent: z.optional(z.unknown()), isError: flag });
/** What an MCP tool returned. */
export type McpResult = z.infer<typeof McpResult>;
const invocation = { server: z.string(), tool: z.string(), arguments: z.optional(z.unknown()) };
const appTool = { tool: z.string(), arguments: z.optional(z.unknown()), success: flag, duration };
/** How a call to a tool of the desktop app, or of another client, ended. */
export type AppTool = z.infer<z.ZodMiniObject<typeof appTool>>;

const generation = { status: text, revised_prompt: text, result: text };
/** How the generation of an image ended. `result` is the image, in base64. */
export type Generation = z.infer<z.ZodMiniObject<typeof generation>>;

const failure = { message: text, codex_error_info: z.optional(z.unknown()) };
/** Why a turn, or something that the person asked of Codex itself, failed. */
export type Failure = z.infer<z.ZodMiniObject<typeof failure>>;

const goal = { turnId: text, goal: z.object({ objective: z.string(), status: text, createdAt: number }) };
/** The state of a thread's goal. */
export type Goal = z.infer<z.ZodMiniObject<typeof goal>>;

const review = { target: loose(z.object({ instructions: text })), user_facing_hint: text };
/** What a review was asked to look at. */
export type Review = z.infer<z.ZodMiniObject<typeof review>>;

const Place = z.object({ absolute_file_path: text, line_range: loose(z.object({ start: number })) });
const ReviewOutput = z.object({
  overall_explanation: text,
  findings: valued(z.array(z.object({ title: z.string(), body: z.string(), code_location: loose(Place) }))),
});
/** What a review found. */
export type ReviewOutput = z.infer<typeof ReviewOutput>;

/** What the screen showed, in a paginated rollout. */
export const Item = z.discriminatedUnion('type', [
  typed('UserMessage', { content: Parts }),
  typed('AgentMessage', { content: Parts, delivery: text, phase: text }),
  typed('Plan', { text: z.string() }),
  typed('Reasoning', { summary_text: texts }),
  typed('CommandExecution', { id: z.string(), ...command }),
  typed('FileChange', { id: z.string(), ...patch }),
  typed('ImageView', { id: z.string(), path: z.string() }),
  typed('McpToolCall', {
    id: z.string(),
    ...invocation,
    status: text,
    result: loose(McpResult),
    error: loose(z.object({ message: text })),
    duration,
  }),
  typed('DynamicToolCall', { id: z.string(), ...appTool }),
  typed('WebSearch', { id: z.string(), query: text }),
  typed('SubAgentActivity', { id: z.string(), kind: text, agent_thread_id: z.string(), agent_path: text, model: text }),
  typed('CollabAgentToolCall', { id: z.string(), tool: text, prompt: text, receiver_thread_ids: texts }),
  typed('EnteredReviewMode', review),
  typed('ExitedReviewMode', { review_output: loose(ReviewOutput) }),
  typed('ContextCompaction', {}),
]);

/** The payload of `event_msg`. */
export const Event = z.discriminatedUnion('type', [
  typed('item_completed', { item: z.unknown() }),
  typed('user_message', { message: z.string(), kind: text, images: texts, local_images: texts }),
  typed('agent_message', { message: z.string(), delivery: text, phase: text }),
  typed('agent_reasoning', { text: z.string() }),
  typed('exec_command_end', { call_id: z.string(), ...command }),
  typed('patch_apply_end', { call_id: z.string(), ...patch }),
  typed('mcp_tool_call_end', {
    call_id: z.string(),
    invocation: loose(z.object(invocation)),
    result: loose(z.object({ Ok: loose(McpResult), Err: text })),
    duration,
  }),
  typed('dynamic_tool_call_response', { call_id: z.string(), ...appTool }),
  typed('view_image_tool_call', { call_id: z.string(), path: z.string() }),
  typed('web_search_end', { call_id: z.string(), query: text }),
  typed('image_generation_end', { call_id: z.string(), ...generation }),
  typed('sub_agent_activity', { event_id: z.string(), kind: text, agent_thread_id: z.string() }),
  typed('collab_agent_spawn_end', { call_id: z.string(), prompt: text, new_thread_id: text }),
  typed('thread_goal_updated', goal),
  typed('entered_review_mode', review),
  typed('exited_review_mode', { review_output: loose(ReviewOutput) }),
  typed('error', failure),
  typed('context_compacted', {}),
  typed('thread_rolled_back', { num_turns: whole }),
  typed('task_started', { turn_id: text, model_context_window: count }),
  typed('task_complete', { turn_id: text, error: loose(z.object(failure)) }),
  typed('turn_aborted', { turn_id: text }),
  typed('token_count', {
    info: loose(z.object({ total_token_usage: Tokens, last_token_usage: Tokens, model_context_window: count })),
  }),
]);

/** The calls and outputs among the payloads of `response_item`. */
export const ToolItem = z.discriminatedUnion('type', [
  typed('function_call', { call_id: z.string(), name: z.string(), namespace: text, arguments: z.string() }),
  typed('custom_tool_call', { call_id: z.string(), name: z.string(), input: z.string() }),
  typed('local_shell_call', { call_id: z.string(), action: z.object({ command: z.array(z.string()) }) }),
  typed('tool_search_call', { call_id: text, arguments: loose(z.object({ query: text })) }),
  typed('web_search_call', { id: text, status: text, action: loose(z.object({ query: text, url: text })) }),
  typed('image_generation_call', { id: text, ...generation }),
  typed(['function_call_output', 'custom_tool_call_output'], {
    call_id: text,
    name: text,
    output: z.union([z.string(), Parts, z.object({ content: z.string() })]),
  }).check(z.refine((output) => (output.call_id ?? output.name) !== undefined)),
]);

/** A message to the model in the person's name. */
export const UserItem = typed('message', { role: z.literal('user'), content: Parts });
/** A message to the model from another agent. */
export const MailItem = typed('agent_message', { author: z.string() });

/** What the model saw of the conversation. It is read only where there are no events. */
export const BareItem = z.discriminatedUnion('type', [
  typed('message', { role: z.string(), content: Parts }),
  typed('reasoning', { summary: Parts }),
]);

/** A line of `session_index.jsonl`. */
export const IndexLine = z.object({ id: z.string(), thread_name: z.string() });

/** The input of the tools that run a command. The oldest takes a list of words. */
export const ShellInput = z.object({
  cmd: text,
  command: loose(z.union([z.string(), z.array(z.string())])),
  workdir: text,
});
/** The input of the tool that writes a plan. */
export const PlanInput = z.object({ explanation: text, plan: z.array(z.object({ step: z.string(), status: text })) });
const handle = loose(z.union([z.string(), z.number()]));
/** The input of the tools that act on a running command, script or subagent. */
export const Targets = z.object({
  session_id: handle,
  chars: text,
  cell_id: handle,
  target: text,
  targets: texts,
  id: text,
  ids: texts,
});
/** The input of the tools that ask the person. */
export const QuestionInput = z.object({
  questions: z.array(
    z.object({
      id: text,
      question: text,
      title: text,
      options: loose(z.array(z.union([z.string(), z.object({ label: z.string(), description: text })]))),
    }),
  ),
});

/** A command's output, where an old release wraps it in JSON. */
export const ShellOutput = z.object({
  output: z.string(),
  metadata: z.object({ exit_code: z.number(), duration_seconds: number }),
});
const McpContent = z.array(
  z.object({ type: z.enum(['text', 'image', 'audio', 'resource', 'resource_link']), text, ...mcpImage }),
);
/** An MCP tool's output: its content or, in the oldest releases, its whole result. */
export const McpOutput = z.union([McpContent, z.object({ content: McpContent, isError: flag })]);
/** The person's answers to questions that did not wait for them, which come as a prompt. */
export const QuestionReplies = z.array(z.object({ answer: z.string() }));
/** The person's answers, by question. */
export const Answers = z.object({ answers: z.record(z.string(), z.object({ answers: z.array(z.string()) })) });
/** The output of the tool that launches a subagent. */
export const Spawned = z.object({ agent_id: z.string() });
