// A call's output has no error flag. Its outcome is in a header that Codex adds, or in Codex's wording of a failure.
import { type DraftCall, parseJson } from '@turntail/core/provider';
import { type Images, imagesIn, textOf } from './content.ts';
import { McpOutput, ShellOutput } from './schemas.ts';

/** What the model was given back for a call. */
export interface Output {
  type: 'output';
  id: string;
  text: string;
  images: Images;
}

/** What an output says, without Codex's wrappers. */
export interface Result extends Pick<DraftCall, 'status' | 'exitCode' | 'durationMs'> {
  text: string;
  images?: Images;
}

/** Codex's own lines before what a command or script printed. */
const HEADER = /^(?:Chunk ID:|Wall time|Exit code:|Script \w+).*\n(?:.*\n){0,5}?Output:\n?/;
/** Around 0.118, the header opens with the command, which can span any number of lines. */
const AFTER_COMMAND = /\n(?=(?:Chunk ID: \w+\n)?Wall time: [\d.]+ seconds\n)/;
const EXIT_CODE = /^(?:Process exited with code|Exit code:) (-?\d+)/m;
const WALL_TIME = /^Wall time:? ([\d.]+) seconds/m;
/** Such a header says how long Codex waited, and not how long the command or script ran. */
const STILL_RUNNING = /^(?:Process|Script) running/m;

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
  if (legacy) return exited(legacy.output, legacy.metadata.exit_code, legacy.metadata.duration_seconds);

  const { header, text } = splitHeader(output);
  const seconds = STILL_RUNNING.test(header) ? undefined : numberIn(header, WALL_TIME);
  const result = exited(text, numberIn(header, EXIT_CODE), seconds);
  if (call.server !== undefined) return { ...result, ...readMcpOutput(text) };
  if (header.startsWith('Script terminated')) return { ...result, status: 'interrupted' };
  if (header.startsWith('Script failed')) return { ...result, status: 'error' };
  if (header) return result;
  // These tools answer in JSON or not at all, so any other text is the reason for a failure.
  const answersInJson = call.kind === 'agent' || call.kind === 'question';
  const isReason = answersInJson && /^\s*[^\s{[]/.test(text);
  return { text, status: statusOfWording(text) ?? (isReason ? 'error' : 'ok') };
}

/** Codex writes -1 for a command that did not start, or that a signal killed. */
export const realExitCode = (code: number | undefined): number | undefined => (code === -1 ? undefined : code);

function exited(text: string, code: number | undefined, seconds: number | undefined): Result {
  return { text, status: code ? 'error' : 'ok', exitCode: realExitCode(code), durationMs: seconds && seconds * 1000 };
}

function numberIn(header: string, pattern: RegExp): number | undefined {
  const digits = pattern.exec(header)?.[1];
  return digits === undefined ? undefined : Number(digits);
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
  return { text: textOf(content), status: isError ? 'error' : 'ok', images: imagesIn(content) };
}
