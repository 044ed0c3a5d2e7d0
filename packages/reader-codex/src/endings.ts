// The events that say how a call ended. They are the only record of what a script ran.
import { type DraftCall, type DraftImage, inlineImage, pathFrom } from '@turntail/core/provider';
import type * as z from 'zod/mini';
import { type Images, imagesIn, textOf } from './content.ts';
import { storedEdits } from './edits.ts';
import { realExitCode, statusOfWording } from './outputs.ts';
import type { Meaning } from './records.ts';
import type { AppTool, Command, Duration, Event, Generation, Item, McpResult, Patch } from './schemas.ts';
import { commandLine } from './titles.ts';

type Outcome = Pick<
  DraftCall,
  'status' | 'output' | 'exitCode' | 'durationMs' | 'edits' | 'paths' | 'subagent' | 'server'
>;

/** How the call with this id ended. */
export interface Ending extends Partial<Outcome> {
  type: 'ending';
  id: string;
  images?: Images;
  /** The call as the event describes it. It is set where the rollout may have no item for the call. */
  call?: { name: string; input: unknown };
  /** The path of a subagent that the call started, if the release also records when that subagent finishes. */
  launched?: string;
  /** Set on the kinds of ending that never give an entry its id, because hosts hold ids that were made without them. */
  isAnonymous?: true;
}

type Path = NonNullable<DraftCall['paths']>[number];

const STATUSES = new Map<string | undefined, DraftCall['status']>([
  ['completed', 'ok'],
  ['failed', 'error'],
  ['declined', 'denied'],
]);

/** Whether a call was made by a code-mode script. Codex makes up the ids of those. */
export const isFromScript = (id: string): boolean => id.startsWith('exec-');

const inScript = (id: string, name: string, input: unknown): Ending['call'] =>
  isFromScript(id) ? { name, input } : undefined;

/** Codex writes a zero for a call that never started. */
const millisecondsOf = (duration: Duration): number | undefined =>
  (duration && duration.secs * 1000 + duration.nanos / 1e6) || undefined;

/** The image that a generation made. Codex always asks for a PNG. */
export const generatedImages = ({ result }: Generation): DraftImage[] | undefined =>
  result ? [inlineImage('image/png', result)] : undefined;

/** The ending of a command. */
export function commandEnding(id: string, command: Command): Ending {
  const paths = command.parsed_cmd?.flatMap((parsed) => pathOf(parsed, command.cwd));
  return {
    type: 'ending',
    id,
    status: STATUSES.get(command.status) ?? (command.exit_code ? 'error' : 'ok'),
    output: command.aggregated_output,
    exitCode: realExitCode(command.exit_code),
    durationMs: millisecondsOf(command.duration),
    paths: paths?.length ? paths : undefined,
    call: inScript(id, 'exec_command', { cmd: commandLine(command.command) }),
  };
}

/** The ending of a patch. */
export function patchEnding(id: string, { changes = {}, status, success }: Patch): Ending {
  const touched = Object.entries(changes).flatMap(([path, { move_path }]) => (move_path ? [path, move_path] : [path]));
  const diffs = Object.entries(changes).map(([path, { unified_diff }]) => ({ path, diff: unified_diff ?? null }));
  return {
    type: 'ending',
    id,
    status: STATUSES.get(status) ?? (success === false ? 'error' : 'ok'),
    edits: storedEdits(changes),
    paths: touched.map((path) => ({ path, use: 'edit' })),
    call: inScript(id, 'apply_patch', { path: touched[0] ?? null, changes: diffs }),
  };
}

/** What any other item of a paginated rollout says about a call. */
export function itemEnding(item: z.infer<typeof Item>): Meaning | undefined {
  switch (item.type) {
    case 'ImageView':
      return imageEnding(item.id, item.path);
    case 'McpToolCall':
      return mcpEnding(item.id, item, item.result, item.error?.message, item.duration, item.status === 'failed');
    case 'DynamicToolCall':
      return anonymous(appToolEnding(item.id, item));
    case 'WebSearch':
      return anonymous(searchEnding(item.id, item.query));
    case 'CollabAgentToolCall':
      if (item.tool !== 'spawn_agent') return undefined;
      return anonymous(spawnEnding(item.id, item.prompt, item.receiver_thread_ids?.[0]));
    case 'SubAgentActivity': {
      const { id, kind, agent_thread_id: subagent, agent_path: agent, model } = item;
      // Codex began to record completions before it began to name the model here.
      if (kind === 'started') return { type: 'ending', id, subagent, launched: model ? agent : undefined };
      return agent && kind !== 'interacted' ? { type: 'report', agent } : undefined;
    }
    default:
      return undefined;
  }
}

/** What any other event of a legacy rollout says about a call. */
export const eventEnding = (event: z.infer<typeof Event>): Ending | undefined => anonymous(readEventEnding(event));

const anonymous = (ending: Ending | undefined): Ending | undefined => ending && { ...ending, isAnonymous: true };

function readEventEnding(event: z.infer<typeof Event>): Ending | undefined {
  switch (event.type) {
    case 'view_image_tool_call':
      return isFromScript(event.call_id) ? imageEnding(event.call_id, event.path) : undefined;
    case 'mcp_tool_call_end':
      return mcpEnding(event.call_id, event.invocation, event.result?.Ok, event.result?.Err, event.duration);
    case 'dynamic_tool_call_response':
      return appToolEnding(event.call_id, event);
    case 'web_search_end':
      return searchEnding(event.call_id, event.query);
    case 'image_generation_end': {
      const call = inScript(event.call_id, 'image_generation', { prompt: event.revised_prompt ?? null });
      const status = STATUSES.get(event.status) ?? 'ok';
      return call && { type: 'ending', id: event.call_id, status, images: generatedImages(event), call };
    }
    case 'collab_agent_spawn_end':
      return spawnEnding(event.call_id, event.prompt, event.new_thread_id);
    case 'sub_agent_activity':
      if (event.kind !== 'started') return undefined;
      return { type: 'ending', id: event.event_id, subagent: event.agent_thread_id };
    default:
      return undefined;
  }
}

/** `error` is Codex's reason for having no result, such as a refusal. A tool's own failure is in its result. */
function mcpEnding(
  id: string,
  invocation: { server: string; tool: string; arguments?: unknown } | undefined,
  result: McpResult | undefined,
  error: string | undefined,
  duration: Duration,
  hasFailed = false,
): Ending {
  const failure = error === undefined ? undefined : (statusOfWording(error) ?? 'error');
  const structured = result?.structuredContent ? JSON.stringify(result.structuredContent) : undefined;
  return {
    type: 'ending',
    id,
    status: failure ?? (hasFailed || result?.isError ? 'error' : 'ok'),
    output: result ? textOf(result.content) || structured : error,
    images: result && imagesIn(result.content),
    durationMs: millisecondsOf(duration),
    server: invocation?.server,
    call: invocation && { name: `mcp__${invocation.server}__${invocation.tool}`, input: invocation.arguments },
  };
}

function imageEnding(id: string, path: string): Ending {
  return { type: 'ending', id, status: 'ok', call: inScript(id, 'view_image', { path: withoutScheme(path) }) };
}

/** The ending of a tool that the desktop app or another client provides. */
function appToolEnding(id: string, { tool, arguments: input, success, duration }: AppTool): Ending {
  const status = success === false ? 'error' : 'ok';
  return { type: 'ending', id, status, durationMs: millisecondsOf(duration), call: inScript(id, tool, input) };
}

/** A launch outside a script names its subagent in its output, so it needs no ending. */
function spawnEnding(id: string, message: string | undefined, subagent: string | undefined): Ending | undefined {
  const call = inScript(id, 'spawn_agent', { message: message ?? null });
  return call && { type: 'ending', id, status: subagent ? 'ok' : 'error', subagent, call };
}

/** A search outside a script is complete in its own item, so it needs no ending. */
function searchEnding(id: string, query = ''): Ending | undefined {
  const call = inScript(id, 'web_search', { query });
  return call && { type: 'ending', id, status: 'ok', call };
}

function pathOf({ type, cmd = '', path }: NonNullable<Command['parsed_cmd']>[number], cwd?: string): Path[] {
  if (!path) return [];
  const absolute = pathFrom(cwd && withoutScheme(cwd), path);
  if (type === 'read') return [{ path: absolute, use: 'read' }];
  // A searched path may have been shortened for display, and then it names another place.
  const isAsTyped = cmd.split(/\/?[\s'"]|\/$/).includes(path);
  return (type === 'search' || type === 'list_files') && isAsTyped ? [{ path: absolute, use: 'search' }] : [];
}

/** The path in a `file:` URL. The store may come from another system, so this one's rules for paths do not apply. */
function withoutScheme(location: string): string {
  if (!location.startsWith('file://')) return location;
  const path = location.replace(/^file:\/\/(\/(?=[a-z]:))?/i, '');
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
