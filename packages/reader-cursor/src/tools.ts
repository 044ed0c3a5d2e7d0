import {
  applyPatchEdits,
  type DraftCall,
  deleteEdit,
  type Edit,
  patchTitle,
  planItem,
  question,
  replaceEdit,
  type TaskChange,
  type ToolTable,
  toolCall,
  writeEdit,
} from '@turntail/core/provider';
import { fileInputIn, questionsIn, serverIn, todosIn } from './records.ts';

const TOOLS: ToolTable = {
  Read: ['read'],
  ReadFile: ['read'],
  ReadLints: ['read'],
  LS: ['search', 'target_directory'],
  Grep: ['search', 'pattern'],
  rg: ['search', 'pattern'],
  Glob: ['search', 'glob_pattern', 'pattern'],
  SemanticSearch: ['search', 'query'],
  Write: ['edit'],
  StrReplace: ['edit'],
  EditNotebook: ['edit', 'target_notebook'],
  Delete: ['edit'],
  ApplyPatch: ['edit'],
  Shell: ['execute'],
  Await: ['execute'],
  AwaitShell: ['execute'],
  WebSearch: ['fetch', 'search_term'],
  WebFetch: ['fetch', 'url'],
  AskQuestion: ['question'],
  TodoWrite: ['plan'],
  CreatePlan: ['proposal', 'plan', 'overview', 'name'],
  SwitchMode: ['other', 'target_mode_id'],
  Task: ['agent', 'description'],
  Subagent: ['agent', 'description'],
  CallMcpTool: ['other', 'toolName'],
  FetchMcpResource: ['read', 'uri'],
  CallDynamicTool: ['other', 'toolName'],
};

/** Every record that changes the plan holds one of these. The text layout has no quotes round a tool's name. */
export const PLAN_MARKERS = ['TodoWrite', 'CreatePlan'];

/** A call as the model made it. Cursor records neither its outcome nor the answer to a question. */
export function readCall(id: string, name: string, input: unknown, isTrimmed = false): DraftCall {
  const call = toolCall(TOOLS, id, name, input);
  switch (name) {
    case 'ApplyPatch': {
      const patch = typeof input === 'string' ? input : (fileInputIn(input)?.patch ?? '');
      return { ...call, title: patchTitle(patch) ?? call.title, edits: applyPatchEdits(patch) };
    }
    case 'Write':
    case 'StrReplace':
    case 'EditNotebook':
    case 'Delete': {
      const edit = editOf(name, input, isTrimmed);
      return { ...call, edits: edit && [edit] };
    }
    case 'TodoWrite':
    case 'CreatePlan':
      return { ...call, ...planOf(input) };
    case 'AskQuestion': {
      const questions = questionsIn(input)?.map(({ prompt, options }) => question(prompt, options));
      return { ...call, title: questions?.[0]?.question ?? call.title, questions };
    }
    case 'CallMcpTool':
    case 'FetchMcpResource':
    case 'ListMcpResources':
      return { ...call, server: serverIn(input) };
    default:
      return call;
  }
}

function editOf(name: string, input: unknown, isTrimmed: boolean): Edit | undefined {
  const fields = fileInputIn(input) ?? {};
  const {
    path = fields.file_path ?? fields.target_notebook,
    old_string: before = '',
    new_string: after,
    contents,
  } = fields;
  if (path === undefined) return undefined;
  if (name === 'Delete') return deleteEdit(path);
  if (name === 'Write') {
    if (contents === undefined) return { path, op: 'add' };
    // A trimmed text is not quite the file, so it gets no line numbers.
    return isTrimmed ? { path, op: 'add', hunks: [{ before: '', after: contents }] } : writeEdit(path, contents);
  }
  if (after === undefined) return { path, op: 'update' };
  // In a notebook, no old text stands for a new cell and not a new file.
  return name === 'EditNotebook'
    ? { path, op: 'update', hunks: [{ before, after }] }
    : replaceEdit(path, [{ before, after }]);
}

/** What a list of todos does to the plan. A later list can be merged into it by id, and may leave out an item's text. */
function planOf(input: unknown): Pick<DraftCall, 'plan' | 'taskChange'> {
  const { merge, todos } = todosIn(input) ?? {};
  if (!todos) return {};
  const taskChange = todos.map(
    ({ id, content, status }, index): TaskChange => ({
      task: id ?? `#${index}`,
      op: index === 0 && !merge ? 'first' : 'set',
      text: content,
      status: status === undefined ? undefined : planItem('', status).status,
    }),
  );
  const plan = merge ? undefined : todos.map(({ content = '', status }) => planItem(content, status));
  return { plan, taskChange: taskChange.length > 0 ? taskChange : undefined };
}
