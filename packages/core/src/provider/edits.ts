// Builders of a call's `edits`, from the shapes in which agents store them. They only take the shape apart, since a walk
// passes many calls that nobody looks at. Diffs are made later, in `clip/changes.ts`.
import { parsePatch } from 'diff';
import type { Edit, PatchHunk } from './draft.ts';

/** An edit that replaces some texts in a file. An empty text stands for a file that is being created. */
export function replaceEdit(path: string, replacements: readonly { before: string; after: string }[]): Edit {
  const [first] = replacements;
  if (replacements.length === 1 && first?.before === '') return writeEdit(path, first.after);
  return { path, op: 'update', hunks: replacements.map(({ before, after }) => ({ before, after })) };
}

/** An edit that writes a whole file. `before` is what the file held, where it existed and the store has that. */
export function writeEdit(path: string, content: string, before?: string): Edit {
  const hunk = { before: before ?? '', after: content, isWholeFile: true };
  return { path, op: before === undefined ? 'add' : 'update', hunks: [hunk] };
}

/** An edit that deletes a file, with what it held where the store has that. */
export function deleteEdit(path: string, content?: string): Edit {
  return {
    path,
    op: 'delete',
    hunks: content === undefined ? undefined : [{ before: content, after: '', isWholeFile: true }],
  };
}

/** One file's part of a unified diff. The names are as the header has them, if it has one. */
export interface UnifiedFile {
  oldName?: string;
  newName?: string;
  hunks: PatchHunk[];
}

/** The files of a unified diff that have hunks. There are none if it is damaged or cut short, so that the input can be used. */
export function unifiedFiles(diff: string): UnifiedFile[] {
  try {
    return parsePatch(diff)
      .filter(({ hunks }) => hunks.length > 0)
      .map(({ oldFileName, newFileName, hunks }) => ({ oldName: oldFileName, newName: newFileName, hunks }));
  } catch {
    return [];
  }
}

const FILE_LINE = /^\*\*\* (Add|Update|Delete) File: (.+)$/;
const MOVE_LINE = /^\*\*\* Move to: (.+)$/;

/** The edits of a patch in the format of OpenAI's `apply_patch`, which several agents share. It has no line numbers. */
export function applyPatchEdits(patch: string): Edit[] {
  const edits: Edit[] = [];
  let lines: string[] | undefined;
  for (const line of patch.trimEnd().split(/\r?\n/)) {
    const edit = edits.at(-1);
    if (line.startsWith('*** ') || line.startsWith('@@')) {
      lines = undefined;
      const [, verb, path] = FILE_LINE.exec(line) ?? [];
      const [, to] = MOVE_LINE.exec(line) ?? [];
      if (verb && path) edits.push({ path: path.trim(), op: verb.toLowerCase() as Edit['op'] });
      else if (edit && to) Object.assign(edit, { op: 'move', to: to.trim() });
      else if (edit && line.trim() === '*** End Patch') break;
    } else if (edit && /^([ +-]|$)/.test(line)) {
      if (!lines) {
        lines = [];
        edit.hunks ??= [];
        edit.hunks.push(edit.op === 'add' ? { lines, oldStart: 1, newStart: 1 } : { lines });
      }
      // Models leave the space off an empty line of context.
      lines.push(line || ' ');
    }
  }
  return edits;
}

/** The files that a patch in the `apply_patch` format changes, as a title. Undefined if this is no such patch. */
export function patchTitle(patch: unknown): string | undefined {
  const paths = typeof patch === 'string' ? applyPatchEdits(patch).map(({ path }) => path) : [];
  return paths.join(', ') || undefined;
}
