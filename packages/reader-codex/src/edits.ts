// The event that ends a patch has each file's diff, with line numbers. Without that event, the patch is all there is.
import {
  applyPatchEdits,
  type DraftCall,
  deleteEdit,
  type Edit,
  pathFrom,
  unifiedFiles,
  writeEdit,
} from '@turntail/core/provider';
import { type Patch, ShellInput } from './schemas.ts';
import { commandOf } from './titles.ts';

/** A command that is only a patch, as an argument or a here-document. Codex applies such a patch itself. */
const PATCH_COMMAND =
  /^(?:cd (?:'([^'\n]+)'|"([^"\n]+)"|(\S+)) && )?apply_?patch\s+(?:<<\s*\S+\s+)?(?=\*\*\* Begin Patch)/;
const PATCH_END = /\*\*\* End Patch\s*\w*$/;

/** A patch as the model wrote it. Its paths start from `directory`, which may itself be relative to the turn's. */
interface WrittenPatch {
  text: string;
  directory?: string;
}

/** The patch that a call applies, through the tool for that or through a shell. */
export function patchOf({ name, kind, input }: DraftCall): WrittenPatch | undefined {
  if (kind !== 'edit' && kind !== 'execute') return undefined;
  if (name === 'apply_patch') {
    const text: unknown = typeof input === 'string' ? input : Object(input).input;
    return typeof text === 'string' ? { text } : undefined;
  }
  const command = commandOf(input) ?? '';
  const [opening, singleQuoted, doubleQuoted, bare] = PATCH_COMMAND.exec(command) ?? [];
  if (!opening || !PATCH_END.test(command.trimEnd().slice(-100))) return undefined;
  const workdir = ShellInput.safeParse(input).data?.workdir;
  const changedTo = singleQuoted ?? doubleQuoted ?? bare;
  return { text: command.slice(opening.length), directory: changedTo ? pathFrom(workdir, changedTo) : workdir };
}

/** What a call's input says that it does to files. */
export function editsOfInput(call: DraftCall): Edit[] | undefined {
  const patch = call.kind === 'edit' ? patchOf(call) : undefined;
  return patch && editsIn(patch.directory, applyPatchEdits(patch.text));
}

/** Edits whose relative paths start from a directory. */
export const editsIn = (directory: string | undefined, edits: Edit[]): Edit[] =>
  edits.map((edit) => ({ ...edit, path: pathFrom(directory, edit.path), to: edit.to && pathFrom(directory, edit.to) }));

/** What the event of a patch says that it does to files. */
export function storedEdits(changes: NonNullable<Patch['changes']>): Edit[] {
  return Object.entries(changes).map(([path, { type, content, move_path: to, unified_diff: diff = '' }]): Edit => {
    if (type === 'add') return content === undefined ? { path, op: 'add' } : writeEdit(path, content);
    if (type === 'delete') return deleteEdit(path, content);
    return { path, op: to ? 'move' : 'update', to, hunks: unifiedFiles(diff)[0]?.hunks };
  });
}

/** Whether an event's edits leave out nothing that the patch would show. A diff that is damaged has no hunks. */
export const areComplete = (edits: Edit[] | undefined): boolean =>
  edits !== undefined && edits.length > 0 && edits.every(({ op, hunks }) => op !== 'update' || hunks);
