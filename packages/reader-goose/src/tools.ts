// Goose's tools. Older releases, and extensions that are not its own, name them `<extension>__<tool>`.
import type { ToolCall } from '@turntail/core';
import {
  type DraftCall,
  type DraftImage,
  type Edit,
  imageFields,
  inlineImage,
  joinBlocks,
  planItem,
  replaceEdit,
  type ToolTable,
  toolCall,
  unifiedFiles,
  writeEdit,
} from '@turntail/core/provider';
import { text } from '@turntail/fields';
import * as z from 'zod/mini';
import { isForPerson, type Outcome, type ToolRequest, type ToolResponse } from './records.ts';

const TOOLS: ToolTable = {
  shell: ['execute', 'command'],
  read: ['read', 'path'],
  read_image: ['read', 'source'],
  tree: ['search', 'path'],
  analyze: ['search', 'path'],
  edit: ['edit', 'path'],
  write: ['edit', 'path'],
  text_editor: ['edit', 'path'],
  web_scrape: ['fetch', 'url'],
  todo_write: ['plan', 'content'],
  delegate: ['agent', 'instructions', 'source'],
  subagent: ['agent', 'instructions', 'subrecipe'],
};

/** The extensions that are part of Goose. Any other is an MCP server. */
const BUILT_IN = new Set([
  'developer',
  'analyze',
  'todo',
  'summon',
  'platform',
  'computercontroller',
  'recipe',
  'skills',
]);

const Input = z.object({
  path: text,
  before: text,
  after: text,
  content: text,
  // `text_editor` has one command for each thing that it does.
  command: text,
  old_str: text,
  new_str: text,
  file_text: text,
  diff: text,
});
type Input = z.infer<typeof Input>;

const DENIAL = /^(The user has declined to run |Let the user know the tool call was skipped in [Gg]oose chat mode)/;
const STOP = /^(-?\d+: )?(Execution failed: )?Interrupted by the user/;

/** A call that has no result yet. */
export function callOf({ id, toolCall: { value }, _meta }: ToolRequest): DraftCall {
  const { name = 'unparseable_tool_call', arguments: input } = value ?? {};
  const [, extension = _meta?.goose_extension, tool = name] = /^(.+?)__(.+)$/.exec(name) ?? [];
  const server = extension && !BUILT_IN.has(extension.toLowerCase()) ? extension : undefined;
  const known = name === 'todo__write' ? 'todo_write' : tool;
  const call = { ...toolCall(server ? {} : TOOLS, id, known, input), name, server };
  if (call.kind !== 'edit' && call.kind !== 'plan') return call;

  const fields = Input.safeParse(input).data ?? {};
  if (call.kind === 'plan') return { ...call, plan: planIn(fields.content ?? '') };
  return fields.command === 'view' ? { ...call, kind: 'read' } : { ...call, edits: editsOf(fields) };
}

function editsOf(input: Input): Edit[] | undefined {
  const { path, old_str, new_str, file_text, before = old_str, after = new_str, content = file_text, diff } = input;
  if (path === undefined) return undefined;
  const patched = diff ? unifiedFiles(diff) : [];
  // The model wrote this patch, and Goose applies it loosely, so its line numbers are not the file's.
  const hunks = patched.length === 1 ? patched[0]?.hunks.map(({ lines }) => ({ lines })) : undefined;
  if (hunks) return [{ path, op: 'update', hunks }];
  if (content !== undefined) return [writeEdit(path, content)];
  if (after === undefined) return [{ path, op: 'update' }];
  return [before ? replaceEdit(path, [{ before, after }]) : { path, op: 'update', hunks: [{ before: '', after }] }];
}

/** The plan is free text, which Goose asks the model to write as a checklist. */
const planIn = (content: string): DraftCall['plan'] =>
  Array.from(content.matchAll(/^[ \t]*[-*] \[([ xX])\] +(.+)$/gm), ([, mark, item = '']) =>
    planItem(item, mark === ' ' ? 'pending' : 'done'),
  );

/** The image of a block, if it holds one. */
export const imageOf = ({ data, mimeType }: { data?: string; mimeType?: string }): DraftImage | undefined =>
  data ? inlineImage(mimeType, data) : undefined;

/** A call, completed. */
export function finish(call: DraftCall, { toolResult: { status: stored, error, value } }: ToolResponse): DraftCall {
  const outcome: Outcome = Array.isArray(value) ? { content: value } : (value ?? {});
  const items = outcome.content?.filter((item) => item !== undefined).filter(isForPerson) ?? [];
  const texts = items.flatMap((item) =>
    item.type === 'text' ? item.text : item.type === 'resource' ? (item.resource?.text ?? []) : [],
  );
  const output = error ?? joinBlocks(texts);
  const exitCode = call.kind === 'execute' ? outcome.structuredContent?.exit_code : undefined;
  const status = statusOf(stored === 'error' || outcome.isError === true, exitCode === undefined ? output : '');
  return {
    ...call,
    ...imageFields(items.filter((item) => item.type === 'image').map(imageOf)),
    status,
    exitCode,
    // A denial's text is advice for the model.
    output: status === 'denied' ? undefined : output,
    plan: status === 'ok' ? call.plan : undefined,
    subagent: outcome._meta?.subagent_session_id,
  };
}

/** Older releases store a denial as a success, so only its wording tells. */
function statusOf(hasFailed: boolean, output: string): ToolCall['status'] {
  if (DENIAL.test(output)) return 'denied';
  if (!hasFailed) return 'ok';
  return STOP.test(output) ? 'interrupted' : 'error';
}
