// What a call does to files.
import { applyPatchEdits, type Edit, replaceEdit, unifiedFiles, writeEdit } from '@turntail/core/provider';
import { argumentsIn } from './records.ts';

const CONTEXT_LINES = 3;
const NO_NEWLINE = '\\ No newline at end of file';

/** The patch of an `apply_patch` call, which is its whole input or a field of it. */
export function patchIn(input: unknown): string | undefined {
  if (typeof input === 'string') return input;
  const fields = argumentsIn(input);
  return fields?.input ?? fields?.patch;
}

/** The edits that a call's input asks for. */
export function editsFromInput(tool: string, input: unknown): Edit[] | undefined {
  if (tool === 'apply_patch') return applyPatchEdits(patchIn(input) ?? '');
  const { path, file_text: content, old_str: before, new_str: after = '' } = argumentsIn(input) ?? {};
  if (path === undefined) return undefined;
  if (content !== undefined) return [writeEdit(path, content)];
  // An insertion has no old text, and does not make the file.
  return [before ? replaceEdit(path, [{ before, after }]) : { path, op: 'update', hunks: [{ before: '', after }] }];
}

/** A call's edits, with the stored patch in place of the input where one file was updated. */
export function editsFromResult(edits: Edit[] | undefined, details: string | undefined): Edit[] | undefined {
  const [edit, second] = edits ?? [];
  const [file, other] = edit?.op === 'update' && !second && details ? unifiedFiles(details) : [];
  const last = file?.hunks.at(-1);
  const lines = last && !other ? withTrueEnd(last.lines) : undefined;
  return edit && file && lines ? [{ ...edit, hunks: [...file.hunks.slice(0, -1), { ...last, lines }] }] : edits;
}

/**
 * Copilot splits a file at its line breaks, so its patch has an empty line after the last one, and no mark where there is none.
 * This gives the lines of a last hunk that applies, or undefined if the change is to the file's very end.
 */
function withTrueEnd(lines: readonly string[]): readonly string[] | undefined {
  const context = lines.length - 1 - lines.findLastIndex((line) => /^[+-]/.test(line));
  if (context === 0) return undefined;
  if (lines.at(-1) === ' ' || lines.at(-1) === '') return lines.slice(0, -1);
  return context < CONTEXT_LINES ? [...lines, NO_NEWLINE] : lines;
}
