// The tools of a session. Most take a batch, and give one item for each of its members.
import type { ToolCall } from '@turntail/core';
import {
  applyPatchEdits,
  type DraftCall,
  type Edit,
  imageFields,
  inlineImage,
  joinBlocks,
  parseJson,
  patchTitle,
  question,
  replaceEdit,
  type ToolTable,
  toolCall,
  writeEdit,
} from '@turntail/core/provider';
import { flag, loose, number, text } from '@turntail/fields';
import * as z from 'zod/mini';
import type { Block } from './records.ts';

type Use = Extract<Block, { type: 'tool_use' }>;
type Result = Extract<Block, { type: 'tool_result' }>;

/** The tool with which a run without a person ends. */
export const FINAL_TOOL = 'submit_and_exit';

const TOOLS: ToolTable = {
  run_commands: ['execute', 'commands'],
  read_files: ['read', 'file_paths'],
  search_codebase: ['search', 'queries'],
  fetch_web_content: ['fetch'],
  editor: ['edit', 'path'],
  apply_patch: ['edit'],
  ask_question: ['question', 'question'],
  spawn_agent: ['agent', 'task'],
  team_run_task: ['agent', 'task'],
  skills: ['other', 'skill'],
  [FINAL_TOOL]: ['other', 'summary'],
};

const Input = z.object({
  path: text,
  old_text: text,
  new_text: text,
  insert_line: number,
  input: text,
  question: text,
  options: loose(z.array(z.string())),
  files: loose(z.array(z.object({ path: z.string() }))),
  requests: loose(z.array(z.object({ url: z.string() }))),
});

/** An item of a batch, or a block of content. An item's own `result` may be blocks too. */
const Item = z.object({
  result: z.optional(z.unknown()),
  error: text,
  success: flag,
  type: text,
  text,
  data: text,
  mediaType: text,
  mimeType: text,
});
type Item = z.infer<typeof Item>;

const DENIAL =
  /^(This tool call was rejected by the user|Tool "[^"]*" was denied by user|Denied by (\w+ ){0,2}user|User denied)/;
const EXIT = /^Command exited with code (-?\d+)$/;
const EXIT_HEADER = /^\[Command exited with code -?\d+\]\n?/;

/** The task that a call gives to a subagent. */
export function taskOf({ name, input }: Use): string | undefined {
  const { task } = Object(input);
  return TOOLS[name]?.[0] === 'agent' && typeof task === 'string' ? task : undefined;
}

/** A call that has no result yet. */
export function callOf({ id, name, input }: Use): DraftCall {
  const call = toolCall(TOOLS, id, name, input);
  // A tool of an MCP server is named `<server>__<tool>`.
  call.server ??= /^(.+?)__./.exec(name)?.[1];
  if (call.kind === 'execute' || call.kind === 'other') return call;

  const fields = Input.safeParse(typeof input === 'string' ? { input } : input).data ?? {};
  const targets = fields.files?.map(({ path }) => path) ?? fields.requests?.map(({ url }) => url);
  call.title = targets?.join(', ') || patchTitle(fields.input) || call.title;
  if (call.kind === 'read') call.paths = targets?.map((path) => ({ path, use: 'read' }));
  if (call.kind === 'edit') call.edits = editsOf(fields);
  if (call.kind === 'question' && fields.question) call.questions = [question(fields.question, fields.options)];
  return call;
}

function editsOf({
  path,
  old_text: before,
  new_text: after,
  insert_line,
  input,
}: z.infer<typeof Input>): Edit[] | undefined {
  if (input !== undefined) return applyPatchEdits(input);
  if (path === undefined || after === undefined) return undefined;
  if (insert_line !== undefined) return [{ path, op: 'update', hunks: [{ before: '', after }] }];
  return [before === undefined ? writeEdit(path, after) : replaceEdit(path, [{ before, after }])];
}

/** A call, completed. One failed item fails it, though Cline marks only a call that could not run as an error. */
export function finish(call: DraftCall, { content, is_error: isError }: Result): DraftCall {
  const isEncoded = typeof content === 'string' && (isError || (call.kind !== 'other' && call.kind !== 'question'));
  const items = itemsOf((isEncoded && /^[[{]/.test(content) && parseJson(content)) || content);
  const errors = items.flatMap(({ error }) => error ?? []);
  const output = joinBlocks(items.map(textOf));
  const [exitCode] = errors.flatMap((error) => EXIT.exec(error)?.[1] ?? []).map(Number);
  const pictures = items.filter(({ type }) => type === 'image');
  const status = statusOf(isError === true || items.some(({ success }) => success === false), errors[0] ?? output);
  return {
    ...call,
    ...imageFields(
      pictures.map(({ data, mediaType, mimeType }) => (data ? inlineImage(mediaType ?? mimeType, data) : undefined)),
    ),
    status,
    exitCode,
    // A denial's text is advice for the model.
    output: status === 'denied' ? undefined : output,
    questions: call.questions?.map((asked) => (status === 'ok' ? { ...asked, answer: output || undefined } : asked)),
  };
}

function statusOf(hasFailed: boolean, cause: string): ToolCall['status'] {
  if (!hasFailed) return 'ok';
  if (DENIAL.test(cause)) return 'denied';
  return cause.endsWith('Command was aborted') ? 'interrupted' : 'error';
}

/** The items of a result, with any blocks that they hold. What is of no known shape is shown as its JSON. */
function itemsOf(content: unknown, isNested = false): Item[] {
  return [content ?? []].flat().flatMap((value) => {
    const item = Item.safeParse(value).data;
    if (!item || Object.values(item).every((field) => field === undefined)) {
      return { text: typeof value === 'string' ? value : JSON.stringify(value) };
    }
    return typeof item.result === 'object' && !isNested ? [item, ...itemsOf(item.result, true)] : item;
  });
}

function textOf({ text, result, error = '' }: Item): string {
  const printed = text ?? (typeof result === 'string' ? result : '');
  return EXIT.test(error) ? printed.replace(EXIT_HEADER, '') : joinBlocks([printed, error]);
}
