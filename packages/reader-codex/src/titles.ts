// Titles for the calls whose arguments do not make a good one as they are.
import { type DraftCall, parseJson } from '@turntail/core/provider';
import { ShellInput, Targets } from './schemas.ts';

/** A command that a script spells out in full, as in `tools.exec_command({ cmd: "ls" })`. */
const SCRIPT_COMMAND =
  /\btools\.(?:exec|shell)_command\(\{\s*"?(?:cmd|command)"?:\s*("(?:[^"\\\n]|\\.){1,500}")\s*[,}]/g;
/** The line of options that a script may start with. */
const SCRIPT_OPTIONS = /^\s*\/\/ (?:@exec|codex-js-repl):.*/;
const PRINTABLE = /[^\s\p{Cc}]/u;

/** What each tool that steers subagents does, for a call that has no message to show. */
const AGENT_ACTIONS = new Map([
  ['wait_agent', 'Wait for'],
  ['close_agent', 'Close'],
  ['stop_agent', 'Stop'],
  ['interrupt_agent', 'Interrupt'],
  ['resume_agent', 'Resume'],
  ['list_agents', 'List'],
]);

/** A command as it would be typed, without the shell that Codex runs it in. */
export function commandLine(words: string[]): string {
  const [flag = '', script = ''] = words.slice(-2);
  const isShell = /(sh|cmd|powershell)(\.exe)?$/i.test(words[0] ?? '') && /^(-l?c|-Command|\/c)$/i.test(flag);
  return isShell ? script : words.join(' ');
}

/** The command in the input of any of the tools that run one. */
export function commandOf(input: unknown): string | undefined {
  const { cmd, command = cmd } = ShellInput.safeParse(input).data ?? {};
  return Array.isArray(command) ? commandLine(command) : command;
}

/** The title of a call to one of Codex's own tools, or undefined if the one that it has is right. */
export function betterTitle({ name, input }: DraftCall): string | undefined {
  switch (name) {
    case 'exec':
    case 'js_repl':
      return typeof input === 'string' ? scriptTitle(input) : undefined;
    case 'shell':
    case 'local_shell':
    case 'container.exec':
      return commandOf(input);
    case 'write_stdin': {
      const { session_id: id = '', chars = '' } = Targets.safeParse(input).data ?? {};
      if (PRINTABLE.test(chars)) return undefined;
      return `${chars ? 'Send keys to' : 'Wait for'} process ${id}`.trimEnd();
    }
    case 'wait': {
      // This was also the first name of `wait_agent`.
      const cell = Targets.safeParse(input).data?.cell_id;
      return cell === undefined ? agentTitle('Wait for', input) : `Wait for script ${cell}`;
    }
    default: {
      const action = AGENT_ACTIONS.get(name);
      return action && agentTitle(action, input);
    }
  }
}

function scriptTitle(script: string): string | undefined {
  const commands = [...script.matchAll(SCRIPT_COMMAND)].flatMap(([, literal]) => parseJson(literal) ?? []);
  return commands.join('; ') || script.replace(SCRIPT_OPTIONS, '').trim() || undefined;
}

function agentTitle(action: string, input: unknown): string {
  const { targets, ids, target, id } = Targets.safeParse(input).data ?? {};
  return `${action} ${(targets ?? ids)?.join(', ') || target || id || 'subagents'}`;
}
