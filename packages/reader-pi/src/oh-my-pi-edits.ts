// Oh My Pi's `edit` takes a different input in each of its modes, and gives the same kind of result in all.
import { applyPatchEdits, type DraftCall, deleteEdit, type Edit, writeEdit } from '@turntail/core/provider';
import { loose, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { patchIn, withStoredHunks } from './edits.ts';

/** What a result says of one file. The two texts are the whole file, and are kept only if it is small. */
export const EditedFile = z.object({
  path: text,
  sourcePath: text,
  op: text,
  diff: text,
  oldText: text,
  newText: text,
});
type EditedFile = z.infer<typeof EditedFile>;

const PatchInput = z.object({
  path: z.string(),
  edits: z.array(z.object({ op: loose(z.enum(['create', 'delete', 'update'])), rename: text, diff: text })),
});

/** A section of a patch in the hashline mode opens with its file and a tag. */
const HASHLINE_HEADER = /^\[([^\n]+)#[\da-f]{4}\]\r?$/gim;

/** The edits that a call asks for, in the modes that Pi lacks. */
export function proposedEdits({ input, edits }: DraftCall): Edit[] | undefined {
  const { path = '', edits: steps = [] } = PatchInput.safeParse(input).data ?? {};
  if (steps.some(({ op, rename, diff }) => op ?? rename ?? diff)) {
    return steps.map(({ op, rename, diff = '' }) => {
      if (op === 'create') return writeEdit(path, diff);
      if (op === 'delete') return deleteEdit(path);
      const hunks = applyPatchEdits(`*** Update File: file\n${diff}`)[0]?.hunks;
      return { path, op: rename ? 'move' : 'update', to: rename, hunks };
    });
  }
  if (edits?.length) return edits;
  // Such a patch names the lines to replace by number, so only its result shows what they held.
  const paths = new Set(Array.from((patchIn(input) ?? '').matchAll(HASHLINE_HEADER), ([, name = '']) => name));
  return [...paths].map((name) => ({ path: name, op: 'update' }));
}

/** The edits that a call made, if its result names their files. */
export function appliedEdits(files: readonly EditedFile[]): Edit[] | undefined {
  const edits = files.flatMap(({ path, sourcePath, op, diff, oldText, newText }): Edit | [] => {
    if (path === undefined) return [];
    if (op === 'delete') return deleteEdit(path, oldText);
    if (op === 'create' && newText !== undefined) return writeEdit(path, newText);
    const edit: Edit = sourcePath
      ? { path: sourcePath, op: 'move', to: path }
      : { path, op: op === 'create' ? 'add' : 'update' };
    if (oldText === undefined || newText === undefined) return withStoredHunks(edit, { diff });
    return { ...edit, hunks: [{ before: oldText, after: newText, isWholeFile: true }] };
  });
  return edits.length > 0 ? edits : undefined;
}
