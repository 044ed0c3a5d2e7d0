// What a call does to a file. Its input says how, and in newer builds its output shows the hunks.
import { type Edit, parseJson, replaceEdit, unifiedFiles, writeEdit } from '@turntail/core/provider';
import { diffIn } from './outputs.ts';

/** The edits that a call asks for, from the fields of its input. */
export function editsIn(input: Record<string, unknown>): Edit[] | undefined {
  const { TargetFile: path, CodeContent: content, ReplacementChunks: chunks = [input] } = input;
  if (typeof path !== 'string') return undefined;
  if (typeof content === 'string') return [writeEdit(path, content)];
  // Models sometimes send the list as JSON text.
  const replacements = [parseJson(chunks) ?? chunks].flat().flatMap((chunk) => {
    const { TargetContent: before, ReplacementContent: after } = Object(chunk);
    return typeof before === 'string' && typeof after === 'string' ? { before, after } : [];
  });
  return [replacements.length > 0 ? replaceEdit(path, replacements) : { path, op: 'update' }];
}

/** An edit with the hunks in its call's output, if that has whole ones. */
export const editMade = (edit: Edit, output: string): Edit => ({
  ...edit,
  // A walk passes many calls that are not shown, so the diff is parsed only when it is asked for.
  get hunks() {
    const diff = edit.op === 'update' ? diffIn(output) : undefined;
    return (diff && unifiedFiles(`${diff}\n`)[0]?.hunks) || edit.hunks;
  },
});
