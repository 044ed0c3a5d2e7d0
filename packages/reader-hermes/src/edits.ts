// What `write_file` and `patch` do to files. The input says which files and how, and the result of `patch` has the diffs.
import { applyPatchEdits, type Edit, replaceEdit, unifiedFiles, writeEdit } from '@turntail/core/provider';
import { EditInput, type Result } from './records.ts';

/** Hermes's own addition to the format of `apply_patch`. */
const MOVE = /^\*\*\* Move File: (.+?) -> (.+)$/gm;
/** The diffs of a patch's operations are joined by a line break. */
const NEXT_DIFF = /\n(?=--- (?:a\/.*|\/dev\/null)\n\+\+\+ |# (?:Moved|Deleted): )/;

/** The edits that a call asks for. */
export function editsIn(input: unknown): Edit[] | undefined {
  const { path, content, old_string: before, new_string: after, mode, patch } = EditInput.safeParse(input).data ?? {};
  if (patch && mode !== 'replace') return applyPatchEdits(patch.replace(MOVE, '*** Update File: $1\n*** Move to: $2'));
  if (!path) return undefined;
  if (before !== undefined && after !== undefined) return [replaceEdit(path, [{ before, after }])];
  return content === undefined ? undefined : [writeEdit(path, content)];
}

/** The same edits, with what their result adds: the diffs, and where a relative path led. */
export function editsMade(edits: Edit[], { diff = '', no_change, resolved_path }: Result): Edit[] | undefined {
  if (no_change) return undefined;
  const diffs = diff.split(NEXT_DIFF);
  return edits.map((edit, index) => ({
    ...edit,
    path: (edits.length === 1 && edit.op !== 'move' && resolved_path) || edit.path,
    // A walk passes many calls that are not shown, so a diff is parsed only when it is asked for.
    get hunks() {
      return (diffs.length === edits.length && storedHunks(edit, diffs[index])) || edit.hunks;
    },
  }));
}

/**
 * Python's diff has no mark for a last line that lacks a line break, and just goes on after it. At the end of a diff the
 * mark can be added. Elsewhere two lines have become one, and the diff cannot be used.
 */
function storedHunks({ op }: Edit, diff = ''): Edit['hunks'] {
  const hunks = unifiedFiles(diff.endsWith('\n') ? diff : `${diff}\n\\ No newline at end of file\n`)[0]?.hunks;
  // In a file of one line, the damaged diff reads as one that empties the file.
  const leavesText = hunks?.some(({ lines }) => lines.some((line) => line[0] === '+' || line[0] === ' '));
  return op === 'delete' || leavesText ? hunks : undefined;
}
