// What a call does to a file: from its input at first, and from the stored patch once it has succeeded.
import { type Edit, type Hunk, type PatchHunk, replaceEdit, writeEdit } from '@turntail/core/provider';
import { type Details, type EditInput, editInputIn, patchIn } from './records.ts';

/** Claude Code stores a patch as it shows it, with two spaces for each tab that starts a line. */
const asShown = (line: string): string => line.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length));
const TAB_INDENT = /^\t/m;
const SPACE_INDENT = /^ {2}/m;

/** The edit that a call asks for. */
export function proposedEdit(input: unknown): Edit[] | undefined {
  const asked = editInputIn(input);
  return asked && [editOf(asked)];
}

function editOf(asked: EditInput, oldCell?: string): Edit {
  if ('notebook_path' in asked) {
    // A cell's lines are not the file's, which is JSON.
    const hunk = { before: oldCell ?? '', after: asked.edit_mode === 'delete' ? '' : (asked.new_source ?? '') };
    return { path: asked.notebook_path, op: 'update', hunks: hunk.before || hunk.after ? [hunk] : undefined };
  }
  if ('content' in asked) return writeEdit(asked.file_path, asked.content);
  const texts = replacementsOf(asked).map(({ old_string: before, new_string: after }) => ({ before, after }));
  return replaceEdit(asked.file_path, texts);
}

type FileInput = Exclude<EditInput, { notebook_path: string }>;

const replacementsOf = (asked: Exclude<FileInput, { content: string }>) => ('edits' in asked ? asked.edits : [asked]);

/** The edit that a call made, by its result. */
export function appliedEdit(input: unknown, details: Details | undefined, output: string): Edit[] | undefined {
  const asked = editInputIn(input);
  if (!asked) return undefined;
  if ('notebook_path' in asked) return [editOf(asked, details?.old_source)];

  const proposed = editOf(asked);
  // In a subagent's file a result has no details, and only its wording tells that a written file existed.
  const isOverwrite =
    'content' in asked && (details?.type === 'update' || /^The file .* has been updated/.test(output));
  const fromInput = isOverwrite ? [{ before: '', after: asked.content }] : proposed.hunks;
  const isNew = proposed.op === 'add' && !isOverwrite;
  // The person can change what is written before allowing it.
  if (isNew && typeof details?.content === 'string') return [writeEdit(proposed.path, details.content)];
  return [
    {
      path: proposed.path,
      op: isNew ? 'add' : 'update',
      // Worked out only for a call that is shown.
      get hunks() {
        return (details && storedHunks(asked, details)) ?? fromInput;
      },
    },
  ];
}

/** The stored patch, with line numbers only if its lines are known to be the file's own. */
function storedHunks(asked: FileInput, details: Details): Hunk[] | undefined {
  const patch = patchIn(details.structuredPatch);
  if (!patch) return undefined;
  const lines = patch.flatMap((hunk) => hunk.lines).map((line) => line.slice(1));
  // Qoder keeps the tabs.
  if (lines.some((line) => line.startsWith('\t'))) return patch;

  // Newer releases keep the file as it was only if it is small.
  const before = details.originalFile ?? details.originalFileContents;
  const texts =
    'content' in asked ? [asked.content] : replacementsOf(asked).flatMap((each) => [each.old_string, each.new_string]);
  const hasTabs = [before ?? '', ...texts].some((text) => TAB_INDENT.test(text));
  // Without the file, spaces in the edit's own text are taken to show how its neighbouring lines are indented.
  const isIndented = (text: string) => SPACE_INDENT.test(text);
  const isIndentKnown = before !== undefined || texts.some(isIndented) || !lines.some(isIndented);
  if (patch.length > 0 && isIndentKnown && !hasTabs) return patch;

  if (before !== undefined) {
    const after = fileAfter(asked, before);
    if (agreesWith(patch, after)) return [{ before, after, isWholeFile: true }];
  }
  return patch.length > 0 ? patch.map((hunk) => ({ lines: hunk.lines })) : undefined;
}

/** Repeats an edit as the agent makes it. */
function fileAfter(asked: FileInput, before: string): string {
  if ('content' in asked) return asked.content;
  return replacementsOf(asked).reduce((file, { old_string: old, new_string: fresh, replace_all: isEverywhere }) => {
    // Removing a line's text removes its line break too.
    const target = fresh === '' && !old.endsWith('\n') && file.includes(`${old}\n`) ? `${old}\n` : old;
    return isEverywhere && target ? file.split(target).join(fresh) : file.replace(target, () => fresh);
  }, before);
}

/** Whether a file is what a patch leads to. It is not if the person, or the agent's loose matching, changed the edit. */
function agreesWith(patch: PatchHunk[], after: string): boolean {
  const file = after.split('\n');
  return patch.every(({ lines, newStart = 1 }) =>
    lines
      .filter((line) => line[0] === ' ' || line[0] === '+')
      .every((line, index) => line.slice(1) === asShown(file[newStart - 1 + index] ?? '')),
  );
}
