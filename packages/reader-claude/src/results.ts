// A result is written for the model. This takes off its wrappers and directions, and reads how the call ended.
import type { ToolCall } from '@turntail/core';
import { joinBlocks, withoutReminders } from '@turntail/core/provider';
import { inside } from './content.ts';

/** How the result opens when the person refuses a call. The second wording is a subagent's. */
const REFUSAL =
  /^(?:The user doesn't want to (?:proceed with this tool use|take this action right now)|Permission for this tool use was denied(?=\. The tool use was rejected))\./;
/** What stands between a refusal and the words that the person typed. The second wording is the editor's. */
const FEEDBACK_LEAD =
  /(?:To tell you how to proceed, the|The) user said:\s|The user provided the following reason for the rejection:\s/;
const FEEDBACK_TRAILER = "\n\nNote: The user's next message may contain a correction or preference.";

/** How results open when a rule, a hook or a classifier kept a call from running, or nobody was there to allow it. */
const DENIALS = [
  REFUSAL,
  /^Permission for this (?:action|command|tool use) (?:was|has been) denied/,
  /^Permission to (?:use|read|edit|write) [\s\S]* (?:has been (?:auto-)?denied|was denied)/,
  /^Claude requested permissions to /,
  /^This (?:Bash )?command (?:requires approval|contains multiple operations\. The following parts? requires? approval)/,
  /^The agent proposed a plan that was rejected by the user/,
  /^(?:Error: )?(?:PreToolUse:\S+ hook (?:blocking )?error|Hook PreToolUse:\S+ denied this tool|\S+ operation blocked by hook)/,
  /^(?:Execution stopped by PreToolUse hook|Permission denied by (?:PermissionRequest )?hook|Blocked by hook)/,
];

/** How results open when a call was stopped, or dropped because its turn was. */
const STOPS = [
  /^(?:Exit code \d+\n)?\[Request interrupted by user/,
  /^\[Tool call (?:interrupted|skipped|stopped|did not complete|not completed|result not in this copy)\b/,
  /^(?:Interrupted by user$|Cancelled: parallel tool call |Sibling tool call errored|Error: Streaming fallback)/,
];

/** What a result's record says about how its call ended. */
interface Marks {
  isError?: boolean;
  wasStopped?: boolean;
  ended?: string;
  denial?: string;
}

/** How a call ended, by its record's marks. Older releases have only the wording. */
export function statusOf(output: string, { isError, wasStopped, ended, denial }: Marks): ToolCall['status'] {
  // Esc during a tool is also recorded as a refusal, so how the call ended comes first.
  if (wasStopped || ended === 'stopped_during_run' || ended === 'end_unknown') return 'interrupted';
  if (denial) return ['interrupted', 'cancelled'].includes(denial) ? 'interrupted' : 'denied';
  if (!isError) return 'ok';
  if (STOPS.some((wording) => wording.test(output))) return 'interrupted';
  return DENIALS.some((wording) => wording.test(output)) ? 'denied' : 'error';
}

/** For a result that is a refusal: its first sentence, and what the person typed with it. */
export function refusalIn(text: string): { sentence: string; feedback?: string } | undefined {
  const sentence = REFUSAL.exec(text)?.[0];
  if (!sentence) return undefined;
  const lead = FEEDBACK_LEAD.exec(text);
  if (!lead) return { sentence };
  const rest = text.slice(lead.index + lead[0].length);
  const trailer = rest.lastIndexOf(FEEDBACK_TRAILER);
  return { sentence, feedback: (trailer < 0 ? rest : rest.slice(0, trailer)).trim() };
}

/** The tools that report on a background task in XML, and the elements that hold what it printed. */
const TASK_REPORTERS = new Set(['TaskOutput', 'BashOutput', 'AgentOutputTool']);
const TASK_REPORT = /^<(?:retrieval_status|status)>/;
const TASK_OUTPUTS = ['output', 'stdout', 'stderr', 'error'];
/** The code comes among the report's first elements, before anything that the task printed. */
const TASK_EXIT_CODE = /^(?:<(?:retrieval_status|status|task_id|task_type)>[^<]*<\/\w+>\s*)+<exit_code>(-?\d+)</;

/** The tools whose failure opens with the command's exit code. A success records none. */
const SHELLS = new Set(['Bash', 'PowerShell']);

/** A result's text as the person saw it, and what its wrappers say. */
interface Unwrapped {
  output: string;
  /** Set if this is only the preview of an output that went to a file. It has that file's path, if it names one. */
  spill?: { path?: string };
  exitCode?: number;
}

/** Takes a result's wrappers off. */
export function unwrapOutput(tool: string, texts: string[], isError?: boolean): Unwrapped {
  const text = joinBlocks(texts.map(withoutReminders));
  if (text.startsWith('<persisted-output>')) {
    const body = inside(text, 'persisted-output') ?? text;
    const heading = /\nPreview \([^\n]*\n/.exec(body);
    const preview = heading ? body.slice(heading.index + heading[0].length) : '';
    const path = /saved to: ([^\n]+)/.exec(body.slice(0, heading?.index))?.[1];
    return { output: preview.replace(/\n(?:\.\.\.\n)?$/, ''), spill: { path } };
  }
  if (TASK_REPORTERS.has(tool) && TASK_REPORT.test(text)) {
    const printed = joinBlocks(TASK_OUTPUTS.map((element) => inside(text, element)?.trim() ?? ''));
    const exitCode = numberIn(text, TASK_EXIT_CODE);
    return { output: printed || (/<status>([^<]*)/.exec(text)?.[1] ?? ''), exitCode };
  }
  const isWrapped = text.startsWith('<tool_use_error>') && (isError || text.endsWith('</tool_use_error>'));
  const message = (isWrapped ? inside(text, 'tool_use_error') : undefined) ?? text;
  if (!isError) return { output: message };
  const exitCode = SHELLS.has(tool) ? numberIn(message, /^Exit code (-?\d+)$/my) : undefined;
  return { output: refusalIn(message)?.sentence ?? withoutViolations(message), exitCode };
}

function numberIn(text: string, pattern: RegExp): number | undefined {
  const digits = pattern.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** What a `!` command printed, if this is the text of the record that holds that. */
export function shellOutputIn(text: string): { output?: string; omitted?: ['output'] } | undefined {
  if (!text.startsWith('<bash-std')) return undefined;
  const [stdout = '', stderr = ''] = ['bash-stdout', 'bash-stderr'].map((stream) => inside(text, stream));
  const { output, spill } = unwrapOutput('', [stdout]);
  const printed = [output, stderr].filter(Boolean).map(unescaped).join('\n');
  return spill ? { output: printed, omitted: ['output'] } : { output: printed };
}

/** Releases differ in which streams they escape. One that holds a bare sign was not escaped. */
const unescaped = (text: string): string =>
  /[<>]|&(?!lt;|gt;|amp;)/.test(text)
    ? text
    : text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

/** The sandbox lists for the model what it blocked, after a command's own output. */
function withoutViolations(text: string): string {
  const start = text.trimEnd().endsWith('</sandbox_violations>') ? text.lastIndexOf('<sandbox_violations>') : -1;
  return start < 0 ? text : text.slice(0, start).trimEnd();
}

/** The subagent that a result's last lines name, and the report before them. One that runs on has no report. */
export function agentTrailerIn(output: string): { agentId: string; report?: string } | undefined {
  const start = output.lastIndexOf('\nagentId: ');
  const agentId = start < 0 ? undefined : /^\nagentId: ([\w-]+) \(/.exec(output.slice(start))?.[1];
  if (!agentId) return undefined;
  return { agentId, report: output.startsWith('Async agent launched') ? undefined : output.slice(0, start).trimEnd() };
}
