// What a call does to files: from its input at first, and from the stored patch once it has succeeded.
import {
  applyPatchEdits,
  type DraftCall,
  type Edit,
  type PatchHunk,
  parseJson,
  replaceEdit,
  unifiedFiles,
  writeEdit,
} from '@turntail/core/provider';
import { text } from '@turntail/fields';
import * as z from 'zod/mini';

/** Pi names the two texts in one way, and Oh My Pi's releases in two others. */
const Replacement = z.union([
  z.pipe(
    z.object({ oldText: z.string(), newText: z.string() }),
    z.transform(({ oldText, newText }) => ({ before: oldText, after: newText })),
  ),
  z.pipe(
    z.object({ old_string: z.string(), new_string: z.string() }),
    z.transform(({ old_string, new_string }) => ({ before: old_string, after: new_string })),
  ),
  z.pipe(
    z.object({ old_text: z.string(), new_text: z.string() }),
    z.transform(({ old_text, new_text }) => ({ before: old_text, after: new_text })),
  ),
]);
const Input = z.object({
  path: text,
  file_path: text,
  content: text,
  edits: z.optional(z.unknown()),
  input: text,
  patch: text,
});

/** Oh My Pi also writes to addresses such as `xd://`, which are no files. */
const ADDRESS = /^[a-z][\w+.-]+:\/\//i;

/** The text of a patch in a call's input. */
export function patchIn(input: unknown): string | undefined {
  if (typeof input === 'string') return input;
  const fields = Input.safeParse(input).data;
  return fields?.input ?? fields?.patch;
}

/** The edits that a call asks for. */
export function proposedEdits({ name, input }: DraftCall): Edit[] | undefined {
  const { file_path, path: named = file_path, content, edits } = Input.safeParse(input).data ?? {};
  if (named === undefined) return applyPatchEdits(patchIn(input) ?? '');
  if (ADDRESS.test(named)) return undefined;
  // Models copy the `@` with which the person mentions a file, and Pi drops it.
  const path = named.replace(/^@/, '');
  if (name === 'write') return content === undefined ? undefined : [writeEdit(path, content)];

  // Pi accepts one edit in place of a list, either of them as JSON text, and the two texts beside the path.
  const items = [typeof edits === 'string' ? parseJson(edits) : (edits ?? []), input].flat();
  const replacements = items.flatMap((item) => Replacement.safeParse(item).data ?? []);
  return [replacements.length > 0 ? replaceEdit(path, replacements) : { path, op: 'update' }];
}

/** An edit with the hunks that its result holds. Newer releases of Pi store a patch beside the diff that they show. */
export const withStoredHunks = (edit: Edit, { patch, diff }: { patch?: string; diff?: string }): Edit => ({
  path: edit.path,
  op: edit.op,
  to: edit.to,
  // Parsed only for a call that is shown.
  get hunks() {
    return unifiedFiles(patch ?? '')[0]?.hunks ?? shownHunks(diff ?? '') ?? edit.hunks;
  },
});

/** A sign, a line's number, and its text. An added line has its new number, and any other its old one. */
const SHOWN_LINE = /^([ +-]) *(\d+)[ |](.*)$/s;
/** Stands for lines that are left out. */
const SHOWN_GAP = /^(?: +(?:\d*[ |])?(?:\.\.\.|…))?$/;

/** The hunks of a diff as the agent shows it, or undefined if it is in another form. */
function shownHunks(diff: string): PatchHunk[] | undefined {
  const hunks: (PatchHunk & { lines: string[] })[] = [];
  /** The old number of the line that would continue the last hunk, and how far the new numbers are ahead. */
  let next: number | undefined;
  let growth = 0;
  for (const row of diff.split('\n')) {
    if (SHOWN_GAP.test(row)) continue;
    const [, sign, number, line] = SHOWN_LINE.exec(row) ?? [];
    if (!sign) return undefined;
    const at = Number(number) - (sign === '+' ? growth : 0);
    if (at !== next) hunks.push({ lines: [], oldStart: at, newStart: at + growth });
    hunks.at(-1)?.lines.push(sign + line);
    next = sign === '+' ? at : at + 1;
    growth += Number(sign === '+') - Number(sign === '-');
  }
  const changed = hunks.filter(({ lines }) => lines.some((line) => line[0] !== ' '));
  if (changed.length === 0) return undefined;
  // This form does not show whether a file ends in a line break, so a change of its last line may not apply.
  const changesLastLine = hunks.at(-1)?.lines.at(-1)?.[0] !== ' ';
  return changesLastLine ? changed.map(({ lines }) => ({ lines })) : changed;
}
