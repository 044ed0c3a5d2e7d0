// OpenCode stores a result as the model got it. This takes off the wrappers and the directions that are for the model.
import { withoutReminders } from '@turntail/core/provider';
import type { ToolState } from './records.ts';

/** Older 1.x releases store a tool's error with the name of its class. */
const ERROR_CLASS = /^Error: /;
/** 1.x puts this before what the person typed while refusing. 2.x stores only their words. */
const FEEDBACK = 'The user rejected permission to use this specific tool call with the following feedback: ';
/** The instruction files of the folders that `read` enters follow its output, and may have been cut short. */
const INSTRUCTIONS = '\n<system-reminder>\n';
/** The lines after a long output's path tell the model how to read the rest. */
const TRUNCATION_ADVICE = /^The tool call succeeded but the output was truncated\. (.*)\nUse .*$/m;
const BACKGROUND_ADVICE = 'You will be notified automatically when the command finishes.';

const REPORT_WRAPPERS = [
  /^(?:task_id: .*\n\n|<task id=.*\n(?:<summary>.*\n)?)?<task_(?:result|error)>\n([\s\S]*)\n<\/task_(?:result|error)>/,
  /^<subagent sessionID=.*\n([\s\S]*)\n<\/subagent>\s*$/,
  /^([\s\S]*)\n\n<task_metadata>\nsession_id: /,
];
/** A report that was cut short has lost its closing tags. */
const REPORT_OPENING = /^(?:(?:task_id: .*\n\n|<task id=.*\n)<task_result>|<subagent sessionID=.*)\n/;
const FILE_WRAPPERS = [
  /^<path>.*\n<type>\w+<\/type>\n<(?:content|entries)>\n?([\s\S]*)\n<\/(?:content|entries)>\s*$/,
  /^<file>\n([\s\S]*)\n<\/file>\s*$/,
];
/** The notes inside say that a command was stopped or timed out, which is worth keeping. */
const SHELL_TAGS = /^<\/?(?:bash|shell)_metadata>$\n?/gm;

/** The message of a call that failed. */
export function errorOf({ error }: ToolState): string | undefined {
  return typeof error === 'string' ? error.replace(ERROR_CLASS, '') : error?.message;
}

/** Whether a call has handed its work to the background, so that its result is only an acknowledgement. */
export const isInBackground = ({ status, metadata }: ToolState): boolean =>
  status === 'completed' && (metadata?.background === true || metadata?.status === 'running');

/** What a call printed, as the person saw it. Of a refusal with feedback, it is the person's words. */
export function outputOf(name: string, state: ToolState): string | undefined {
  if (state.status === 'error') {
    const error = errorOf(state);
    return error?.startsWith(FEEDBACK) ? error.slice(FEEDBACK.length) : error;
  }
  // 1.x keeps what a running command has printed so far.
  if (state.status !== 'completed') return state.metadata?.output || undefined;
  const blocks = state.content?.flatMap(({ type, text }) => (type === 'text' && text) || []);
  const text = state.output ?? blocks?.filter((block) => !block.startsWith(BACKGROUND_ADVICE)).join('\n');
  return text && unwrap(name, state, text)?.replace(TRUNCATION_ADVICE, '$1');
}

function unwrap(name: string, state: ToolState, text: string): string | undefined {
  switch (name) {
    // These results hold nothing but instructions for the model.
    case 'skill':
    case 'plan_enter':
    case 'plan_exit':
      return undefined;
    case 'task':
    case 'subagent':
      return isInBackground(state) ? undefined : (inside(REPORT_WRAPPERS, text) ?? text.replace(REPORT_OPENING, ''));
    case 'read': {
      const [file = ''] = state.metadata?.loaded?.length ? text.split(INSTRUCTIONS, 1) : [text];
      return inside(FILE_WRAPPERS, file) ?? file;
    }
    case 'bash':
    case 'shell':
      return text.replace(SHELL_TAGS, '');
    case 'question':
      return state.metadata?.answers?.map((labels) => labels.join(', ')).join('\n') ?? text;
    default:
      return withoutReminders(text);
  }
}

/** The text inside the first wrapper that fits. */
function inside(wrappers: RegExp[], text: string): string | undefined {
  return wrappers.map((wrapper) => wrapper.exec(text)?.[1]).find((found) => found !== undefined);
}
