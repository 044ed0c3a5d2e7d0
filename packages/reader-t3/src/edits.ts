// What a call does to files, in the shapes of the agents that T3 Code drives.
import { applyPatchEdits, deleteEdit, type Edit, replaceEdit, unifiedFiles, writeEdit } from '@turntail/core/provider';
import { loose, text } from '@turntail/fields';
import * as z from 'zod/mini';

/** Claude's names, then OpenCode's. */
const replacement = { old_string: text, new_string: text, oldString: text, newString: text };
const Input = z.object({
  file_path: text,
  filePath: text,
  path: text,
  content: text,
  patchText: text,
  edits: loose(z.array(z.object(replacement))),
  ...replacement,
});

/** A file of Codex's `fileChange`. */
export const CodexChange = z.object({
  path: z.string(),
  kind: loose(z.object({ type: text, move_path: text })),
  diff: text,
});

/** Codex writes this after the hunks of a file that it moved. */
const MOVED = '\n\nMoved to: ';

/** The edits that an input of Claude's or OpenCode's asks for. */
export function editsIn(input: unknown): Edit[] | undefined {
  const fields = Input.safeParse(input).data;
  if (fields?.patchText) return applyPatchEdits(fields.patchText);
  const path = fields?.file_path ?? fields?.filePath ?? fields?.path;
  if (!fields || !path) return undefined;
  if (fields.content !== undefined) return [writeEdit(path, fields.content)];
  const replacements = (fields.edits ?? [fields]).flatMap((each) => {
    const [before, after] = [each.old_string ?? each.oldString, each.new_string ?? each.newString];
    return before === undefined || after === undefined ? [] : { before, after };
  });
  return replacements.length > 0 ? [replaceEdit(path, replacements)] : undefined;
}

/** For a file that is added or deleted, Codex's `diff` is the file's content. */
export function codexEdit({ path, kind, diff }: z.infer<typeof CodexChange>): Edit {
  if (kind?.type === 'delete') return deleteEdit(path, diff);
  if (kind?.type === 'add') return writeEdit(path, diff ?? '');
  const to = kind?.move_path;
  const hunks = to && diff?.endsWith(MOVED + to) ? diff.slice(0, -(MOVED + to).length) : diff;
  return withDiff({ path, op: to ? 'move' : 'update', to }, hunks);
}

/** An edit with the hunks of a unified diff of its file, if that has whole ones. */
export const withDiff = (edit: Edit, diff: string | undefined): Edit => ({
  ...edit,
  // A walk passes many calls that are not shown, so the diff is parsed only when it is asked for.
  get hunks() {
    return unifiedFiles(diff ?? '')[0]?.hunks ?? edit.hunks;
  },
});
