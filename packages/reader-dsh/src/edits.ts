import { type DraftCall, type Edit, replaceEdit, writeEdit } from '@turntail/core/provider';
import { EditorInput, FileInput, type Result } from './records.ts';

/** What a call's input says that it does to a file. */
export function editOfInput({ name, input }: DraftCall): Edit | undefined {
  if (name === 'str_replace_editor') return editorEdit(input);
  const { file_path: path, old_string: before, new_string: after, content } = FileInput.safeParse(input).data ?? {};
  if (path === undefined) return undefined;
  if (before !== undefined && after !== undefined) return replaceEdit(path, [{ before, after }]);
  return content === undefined ? undefined : writeEdit(path, content);
}

function editorEdit(input: unknown): Edit | undefined {
  const {
    command,
    path,
    file_text: content = '',
    old_str: old = '',
    new_str: after = '',
  } = EditorInput.safeParse(input).data ?? {};
  if (path === undefined) return undefined;
  if (command === 'create') return writeEdit(path, content);
  return { path, op: 'update', hunks: [{ before: command === 'insert' ? '' : old, after }] };
}

/** A call's edits, with the hunks that its result has for them. A write that made a new file has none. */
export function withStoredHunks(edits: Edit[] | undefined, { meta }: Result): Edit[] | undefined {
  if (!meta?.diffs?.length) return edits;
  // dsh joins a hunk's lines, and ends the last with nothing. That line may be an empty one.
  const ended = (lines = '') => lines && `${lines}\n`;
  const hunks = meta.diffs.map(({ oldText, newText }) => ({ before: ended(oldText), after: ended(newText) }));
  return edits?.map(({ path }) => ({ path, op: 'update', hunks }));
}
