// Newer builds store a result as the text that the model got. This takes off the framing and the directions in it.
import type { ToolCall } from '@turntail/core';

const TIMES = /^Created At: [^\n]*(?:\nCompleted At: [^\n]*)?\n*/;
const COMMAND_HEADER =
  /^\s*The command (?:completed successfully|(?:exited with code|failed with exit code:) (-?\d+))\.?(?:\s*Output:\n?)?/;
const FILE_HEADER =
  /^File Path: .*\n(?:(?:Total (?:Lines|Bytes): |Showing lines |The following (?:code has been modified|is the entire)).*\n)*/;
const FILE_FOOTER = /\nThe above content (?:shows|does NOT show) the entire.*\n*$/;
const EDIT_ADVICE =
  /\s?(?:If relevant, proactively run terminal commands|Note: You have just created an artifact)[\s\S]*/;
const [DIFF_START, DIFF_END] = ['[diff_block_start]\n', '\n[diff_block_end]'];
const ERROR_HEADER = /^Encountered error in step execution: /;
const DENIAL_ADVICE = /\sDo not attempt to circumvent[\s\S]*/;
const LAUNCH = /^\s*Created the following subagents?:/;
const SUBAGENT_ID = /"conversationId":\s*"([^"]+)"/g;

/** A tool's output as a person would see it, and the exit code that a command's text reports. */
export function readOutput(kind: ToolCall['kind'], stored: string): { text: string; exitCode?: number } {
  const text = stored.replace(TIMES, '');
  switch (kind) {
    case 'execute': {
      const [header = '', code = 0] = COMMAND_HEADER.exec(text) ?? [];
      return { text: text.slice(header.length), exitCode: header ? Number(code) : undefined };
    }
    case 'read':
      return { text: FILE_HEADER.test(text) ? text.replace(FILE_HEADER, '').replace(FILE_FOOTER, '') : text };
    case 'edit':
      return { text: diffIn(text) ?? text.replace(EDIT_ADVICE, '') };
    case 'agent':
      return { text: LAUNCH.test(text) ? '' : text };
    default:
      return { text };
  }
}

/** The hunks that an edit's output shows. */
export function diffIn(text: string): string | undefined {
  const blocks = text.split(DIFF_START).slice(1);
  return blocks.map((block) => block.split(DIFF_END, 1)[0]).join('\n') || undefined;
}

/** A step's error, without what is addressed to the model. */
export const readError = (stored: string): string => stored.replace(ERROR_HEADER, '').replace(DENIAL_ADVICE, '');

/** The conversations that an output says were started. */
export function subagentsIn(stored: string): string[] {
  const text = stored.replace(TIMES, '');
  return LAUNCH.test(text) ? [...text.matchAll(SUBAGENT_ID)].flatMap(([, id]) => id ?? []) : [];
}
