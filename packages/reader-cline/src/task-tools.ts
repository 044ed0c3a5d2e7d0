// The calls of a task. A row has neither an id nor an outcome. The outcome opens the text of the next request, which is
// never exported, since instructions follow it with no clear boundary.
import {
  applyPatchEdits,
  type DraftCall,
  defined,
  deleteEdit,
  type Edit,
  parseJson,
  question,
  replaceEdit,
  type ToolTable,
  toolCall,
  writeEdit,
} from '@turntail/core/provider';
import { loose, text } from '@turntail/fields';
import * as z from 'zod/mini';
import type { Row } from './records.ts';

const TOOLS: ToolTable = {
  command: ['execute', 'command'],
  readFile: ['read', 'path'],
  listFilesTopLevel: ['search', 'path'],
  listFilesRecursive: ['search', 'path'],
  listCodeDefinitionNames: ['search', 'path'],
  searchFiles: ['search', 'regex'],
  editedExistingFile: ['edit', 'path'],
  newFileCreated: ['edit', 'path'],
  fileDeleted: ['edit', 'path'],
  webFetch: ['fetch', 'path'],
  webSearch: ['fetch', 'path'],
  browser_action_launch: ['fetch'],
  followup: ['question', 'question'],
  use_subagents: ['agent', 'prompts'],
};

/** The kind of call that each of the model's tools makes. A request names the tool, and a row only what it did. */
const KIND_OF_RESULT: Record<string, DraftCall['kind']> = {
  execute_command: 'execute',
  read_file: 'read',
  list_files: 'search',
  list_code_definition_names: 'search',
  search_files: 'search',
  write_to_file: 'edit',
  replace_in_file: 'edit',
  apply_patch: 'edit',
  new_rule: 'edit',
  web_fetch: 'fetch',
  web_search: 'fetch',
  browser_action: 'fetch',
  ask_followup_question: 'question',
  use_subagents: 'agent',
};

/** How the calls before a request ended: the kind, status and exit code of each. It travels in cursors. */
export const Outcomes = z.array(
  z.tuple([z.string(), z.enum(['ok', 'error', 'denied', 'interrupted']), z.nullable(z.number())]),
);
/** How one call ended. */
export type Outcome = z.infer<typeof Outcomes>[number];

const MAX_OUTCOMES = 32;
const RESULT = /^\[([a-z_]+)(?: for '[\s\S]{0,4000}?)?\] Result:\s*(.{0,120})/gm;
const EXIT = /^Command (?:failed with|executed successfully \()\s?exit code (-?\d+)/;
const DENIAL = /^(The user denied this operation|Access to .* is blocked|Command execution blocked)/;

/** The outcomes that a request reports. */
export function outcomesIn(request: string): Outcome[] {
  if (request.startsWith('[TASK RESUMPTION]')) return [['any', 'interrupted', null]];
  const outcomes: Outcome[] = [];
  for (const [, tool = '', start = ''] of request.matchAll(RESULT)) {
    const kind = Object.hasOwn(KIND_OF_RESULT, tool) ? KIND_OF_RESULT[tool] : undefined;
    const code = EXIT.exec(start)?.[1];
    const status = statusOf(start);
    // A read that fails gets no row.
    if (kind !== 'read' || status !== 'error') outcomes.push([kind ?? 'other', status, code ? Number(code) : null]);
    if (outcomes.length === MAX_OUTCOMES) break;
  }
  return outcomes;
}

function statusOf(start: string): Outcome[1] {
  if (DENIAL.test(start)) return 'denied';
  if (start.startsWith('Command was cancelled')) return 'interrupted';
  return /^(The tool execution failed|Command failed with)/.test(start) ? 'error' : 'ok';
}

const Fields = z.object({
  tool: text,
  path: text,
  regex: text,
  filePattern: text,
  content: text,
  diff: text,
  question: text,
  options: loose(z.array(z.string())),
  selected: text,
  serverName: text,
  toolName: text,
  arguments: text,
  uri: text,
  prompts: loose(z.array(z.string())),
});
type Fields = z.infer<typeof Fields>;

const fieldsOf = (row: Row): Fields => Fields.safeParse(parseJson(row.text)).data ?? {};

/** Whether a row stands for a compaction. Its text is the summary. */
export const isCompaction = (row: Row): boolean =>
  ['condense', 'summarize_task', 'compaction'].includes(row.kind) ||
  (row.kind === 'tool' && row.text?.includes('summarizeTask') === true && fieldsOf(row).tool === 'summarizeTask');

/** The call of a row, if it is one. It takes its own outcome out of those that the next request reports. */
export function taskCall(row: Row, id: string, outcomes: Outcome[] | undefined): DraftCall | undefined {
  const call = callOf(row, id);
  if (!call || !outcomes) return call;
  const index = outcomes.findIndex(([kind]) => kind === call.kind);
  const [, status = 'unknown', exitCode] =
    (index < 0 ? outcomes.find(([kind]) => kind === 'any') : outcomes.splice(index, 1)[0]) ?? [];
  return { ...call, status: call.status === 'ok' ? 'ok' : status, exitCode: exitCode ?? undefined };
}

function callOf(row: Row, id: string): DraftCall | undefined {
  const { kind, text = '' } = row;
  switch (kind) {
    case 'command':
      return toolCall(TOOLS, id, kind, { command: text.replace(/REQ_APP$/, '') });
    case 'browser_action_launch':
      return toolCall(TOOLS, id, kind, { url: text });
    case 'use_subagents':
      return toolCall(TOOLS, id, kind, { prompts: fieldsOf(row).prompts ?? [] });
    case 'followup': {
      // Early releases store the question as plain text.
      const { question: asked = text, options = [], selected } = fieldsOf(row);
      const call = toolCall(TOOLS, id, kind, { question: asked, options });
      return { ...call, status: selected ? 'ok' : 'pending', questions: [question(asked, options, selected)] };
    }
    case 'use_mcp_server': {
      const { serverName: server, toolName = kind, arguments: input, uri } = fieldsOf(row);
      return { ...toolCall({}, id, toolName, parseJson(input) ?? input ?? uri), server };
    }
    case 'tool':
      return fileCall(fieldsOf(row), id);
    default:
      return undefined;
  }
}

/** `content` is the input of an edit and the output of a search. For a read it is only the absolute path. */
function fileCall({ tool, path, regex, filePattern, diff, content = diff }: Fields, id: string): DraftCall | undefined {
  if (!tool) return undefined;
  const isEdit = TOOLS[tool]?.[0] === 'edit';
  const call = toolCall(TOOLS, id, tool, defined({ path, regex, filePattern, content: isEdit ? content : undefined }));
  if (call.kind === 'search') call.output = content;
  if (isEdit && path) call.edits = editsOf(tool, path, content);
  return call;
}

function editsOf(tool: string, path: string, content = ''): Edit[] {
  if (tool === 'fileDeleted') return [deleteEdit(path)];
  const patched = content.includes('*** ') ? applyPatchEdits(content) : [];
  if (patched.length > 0) return patched;
  const replacements = tool === 'editedExistingFile' ? replacementsIn(content) : [];
  return [replacements.length > 0 ? replaceEdit(path, replacements) : writeEdit(path, content)];
}

/** The SEARCH and REPLACE blocks of an edit. Older releases mark them as git marks a conflict. */
function replacementsIn(content: string): { before: string; after: string }[] {
  const blocks: { before: string; after: string }[] = [];
  let side: 'before' | 'after' | undefined;
  for (const line of content.split(/\r?\n/)) {
    const block = blocks.at(-1);
    if (/^[-<]{3,} SEARCH>?$/.test(line)) {
      blocks.push({ before: '', after: '' });
      side = 'before';
    } else if (side === 'before' && /^={3,}$/.test(line)) side = 'after';
    else if (/^[+>]{3,} REPLACE>?$/.test(line)) side = undefined;
    else if (block && side) block[side] += `${line}\n`;
  }
  return blocks;
}
