// What a call does to files. The input says which files and how, and a finished call's metadata has the patches.
import { applyPatchEdits, type Edit, type Hunk, replaceEdit, unifiedFiles, writeEdit } from '@turntail/core/provider';
import { type KnownLines, sideOf, withIndentation } from './indentation.ts';
import type { EditInput, FileDiff, ToolState } from './records.ts';

/** The edits of a call to one of the tools that edit. */
export function editsOf(input: EditInput, { metadata = {} }: ToolState): Edit[] | undefined {
  const { files, results } = metadata;
  if (input.patchText !== undefined) {
    const edits = applyPatchEdits(input.patchText);
    return files?.length === edits.length ? edits.map((edit, index) => withStored(edit, files[index])) : edits;
  }
  const path = input.filePath ?? input.path;
  if (!path) return undefined;
  if (input.content !== undefined) {
    const edit = writeEdit(path, input.content);
    // Only Kilo keeps a patch of a file that is overwritten.
    return [metadata.exists && metadata.diff ? withStored({ ...edit, op: 'update' }, diffIn(metadata)) : edit];
  }
  return (input.edits ?? [input]).flatMap(({ oldString: before, newString: after }, index) => {
    if (before === undefined || after === undefined) return [];
    const edit = replaceEdit(path, [{ before, after }]);
    // Only 2.x's `edit` has `files`, and it is the one tool that stores its patch with all the indentation.
    return files ? withStored(edit, files[0], false) : withStored(edit, diffIn(results?.[index] ?? metadata));
  });
}

const diffIn = ({ diff, filediff }: { diff?: string; filediff?: FileDiff }): FileDiff => ({ diff, ...filediff });

/** An edit with the hunks that OpenCode stored in place of the input's. A new file's are exact in the input. */
function withStored(edit: Edit, stored: FileDiff | undefined, isTrimmed = true): Edit {
  if (!stored || edit.op === 'add') return edit;
  const { before, after, patch = stored.diff } = stored;
  if (before !== undefined && after !== undefined) return { ...edit, hunks: [{ before, after, isWholeFile: true }] };
  if (!patch) return edit;
  return {
    ...edit,
    // A walk passes many calls that are not shown, so the patch is parsed only when it is asked for.
    get hunks() {
      const hunks = unifiedFiles(patch)[0]?.hunks;
      return hunks && isTrimmed ? withIndentation(hunks, knownLines(edit.hunks)) : (hunks ?? edit.hunks);
    },
  };
}

function knownLines(hunks: readonly Hunk[] = []): KnownLines {
  const side = (name: keyof KnownLines) =>
    hunks.flatMap((hunk) => {
      if ('lines' in hunk) return sideOf(hunk.lines, name === 'before' ? '-' : '+');
      // A replaced text may begin in the middle of a line, or of its indentation.
      return hunk[name].split('\n').slice(hunk.isWholeFile ? 0 : 1);
    });
  return { before: side('before'), after: side('after') };
}
