// The events that say how a command or a patch ended. Outputs have no error flag, and what a script ran has no output.
import { posix } from 'node:path';
import type { DraftCall } from '@turntail/core/provider';
import type * as z from 'zod/mini';
import { textOf } from './prompts.ts';
import type { Command, Item, Patch } from './schemas.ts';

/** How the call with this id ended. */
export interface Ending extends Partial<Pick<DraftCall, 'status' | 'output' | 'paths' | 'subagent'>> {
  type: 'ending';
  id: string;
  /** For what ran inside a script, and so has no call in the rollout: the call that it amounts to. */
  inner?: { name: string; input: unknown };
}

type Path = NonNullable<DraftCall['paths']>[number];

const STATUSES = new Map<string | undefined, DraftCall['status']>([
  ['completed', 'ok'],
  ['failed', 'error'],
  ['declined', 'denied'],
]);

const inScript = (id: string, name: string, input: unknown): Ending['inner'] =>
  id.startsWith('exec-') ? { name, input } : undefined;

/** A command as it would be typed, without the shell that Codex runs it in. */
export function commandLine(words: string[]): string {
  const [flag = '', script = ''] = words.slice(-2);
  const isShell = /(sh|cmd|powershell)(\.exe)?$/i.test(words[0] ?? '') && /^(-l?c|-Command|\/c)$/i.test(flag);
  return isShell ? script : words.join(' ');
}

/** The ending of a command. */
export function commandEnding(id: string, command: Command): Ending {
  const paths = command.parsed_cmd?.flatMap((parsed) => pathOf(parsed, command.cwd));
  return {
    type: 'ending',
    id,
    status: STATUSES.get(command.status) ?? (command.exit_code ? 'error' : 'ok'),
    output: command.aggregated_output,
    paths: paths?.length ? paths : undefined,
    inner: inScript(id, 'exec_command', { cmd: commandLine(command.command) }),
  };
}

/** The ending of a patch. */
export function patchEnding(id: string, { changes = {}, status, success }: Patch): Ending {
  const touched = Object.entries(changes).flatMap(([path, { move_path }]) => (move_path ? [path, move_path] : [path]));
  const edits = Object.entries(changes).map(([path, { unified_diff }]) => ({ path, diff: unified_diff ?? null }));
  return {
    type: 'ending',
    id,
    status: STATUSES.get(status) ?? (success === false ? 'error' : 'ok'),
    paths: touched.map((path) => ({ path, use: 'edit' })),
    inner: inScript(id, 'apply_patch', { path: touched[0] ?? null, changes: edits }),
  };
}

/** The ending of any other call that has an event. */
export function itemEnding(item: z.infer<typeof Item>): Ending | undefined {
  switch (item.type) {
    case 'ImageView': {
      const inner = inScript(item.id, 'view_image', { path: withoutScheme(item.path) });
      return { type: 'ending', id: item.id, status: 'ok', inner };
    }
    case 'McpToolCall': {
      const inner = inScript(item.id, `mcp__${item.server}__${item.tool}`, item.arguments);
      const output = item.result && textOf(item.result.content);
      return { type: 'ending', id: item.id, status: STATUSES.get(item.status), output, inner };
    }
    case 'SubAgentActivity':
      return item.kind === 'started' ? { type: 'ending', id: item.id, subagent: item.agent_thread_id } : undefined;
    default:
      return undefined;
  }
}

function pathOf({ type, cmd = '', path }: NonNullable<Command['parsed_cmd']>[number], cwd = ''): Path[] {
  if (!path) return [];
  const absolute = /^([\\/~]|[a-z]:)/i.test(path) ? path : posix.join(withoutScheme(cwd), path);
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
