// A call's output has no error flag. Its outcome is in a header that Codex adds, or in Codex's wording of a failure.
import { type DraftCall, parseJson } from '@turntail/core/provider';
import { hasImage, textOf } from './content.ts';
import { McpOutput, ShellOutput } from './schemas.ts';

/** What the model was given back for a call. */
export interface Output {
  type: 'output';
  id: string;
  text: string;
  hasImage: boolean;
}

/** What an output says, without Codex's wrappers. */
export interface Result {
  text: string;
  status: DraftCall['status'];
  hasImage?: boolean;
}

/** Codex's own lines before what a command or script printed. */
const HEADER = /^(?:Chunk ID:|Wall time|Exit code:|Script \w+).*\n(?:.*\n){0,5}?Output:\n?/;
/** Around 0.118, the header opens with the command, which can span any number of lines. */
const AFTER_COMMAND = /\n(?=(?:Chunk ID: \w+\n)?Wall time: [\d.]+ seconds\n)/;
const FAILED_HEADER = /^(?:Script failed|(?:Process exited with code|Exit code:) -?[1-9])/m;

/** How Codex's messages start for a call that did not run to its end. The first that matches counts. */
const WORDINGS: [RegExp, DraftCall['status']][] = [
  [/^(?:Wall time.*\n)?aborted(?: by user.*)?$/, 'interrupted'],
  [/^(?:\w+|dynamic tool call) was cancelled before receiving a response/, 'interrupted'],

  [/^\w+ failed[\s\S]{0,2000}Rejected\(/, 'denied'],
  [/^(?:(?:exec command|patch) rejected|rejected by user|This action was rejected due to)/, 'denied'],
  [/^(?:user (?:rejected|cancelled) MCP tool call|MCP tool call (?:cancelled|requires approval|blocked))/, 'denied'],
  [/^(?:(?:Command|Tool call) blocked by \w+ hook|approval policy is \w+)/, 'denied'],
  [/^`[\s\S]{0,2000}` rejected: /, 'denied'],

  [/^(?:\w+ (?:verification )?failed|collab \w+ failed|failed (?:to parse|in sandbox))\b/, 'error'],
  [/^(?:unsupported (?:custom tool )?call|execution error:|(?:MCP )?tool call error:|err: )/, 'error'],
  [/^(?:unable to (?:locate|read|process) image|image path `.{0,2000}` is not a file)/, 'error'],
  [/^(?:view_image is not allowed|update_plan is a .{0,80} not allowed|\w+ is unavailable in )/, 'error'],
];

/** The outcome that one of Codex's own messages stands for, if the text is one. */
export const statusOfWording = (text: string): DraftCall['status'] | undefined =>
  WORDINGS.find(([wording]) => wording.test(text))?.[1];

/** Reads the output of a call. */
export function readOutput(call: DraftCall, output: string): Result {
  const legacy = output.startsWith('{"output"') ? ShellOutput.safeParse(parseJson(output)).data : undefined;
  if (legacy) return { text: legacy.output, status: legacy.metadata.exit_code ? 'error' : 'ok' };

  const { header, text } = splitHeader(output);
  if (call.server !== undefined) return readMcpOutput(text);
  if (header.startsWith('Script terminated')) return { text, status: 'interrupted' };
  if (header) return { text, status: FAILED_HEADER.test(header) ? 'error' : 'ok' };
  // These tools answer in JSON or not at all, so any other text is the reason for a failure.
  const answersInJson = call.kind === 'agent' || call.kind === 'question';
  const isReason = answersInJson && /^\s*[^\s{[]/.test(text);
  return { text, status: statusOfWording(text) ?? (isReason ? 'error' : 'ok') };
}

function splitHeader(output: string): { header: string; text: string } {
  const start = output.startsWith('Command: ') ? output.search(AFTER_COMMAND) + 1 : 0;
  const header = HEADER.exec(output.slice(start))?.[0];
  return header ? { header, text: output.slice(start + header.length) } : { header: '', text: output };
}

/** Codex gives the model an MCP tool's content as JSON. */
function readMcpOutput(text: string): Result {
  const json = /^(?:\[\{|\{"content":)/.test(text) ? McpOutput.safeParse(parseJson(text)).data : undefined;
  if (!json) return { text, status: statusOfWording(text) ?? 'ok' };
  const { content, isError } = Array.isArray(json) ? { content: json, isError: false } : json;
  return { text: textOf(content), status: isError ? 'error' : 'ok', hasImage: hasImage(content) };
}
