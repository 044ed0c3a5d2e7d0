import type { ScriptedEdit } from '@turntail/testing/script';

/** The hunk of an edit at the start of a file. */
export function hunkOf({ before, after }: ScriptedEdit): string {
  const [old, fresh] = [before.split('\n'), after.split('\n')];
  const lines = [...old.map((line) => `-${line}`), ...fresh.map((line) => `+${line}`)];
  return `@@ -1,${old.length} +1,${fresh.length} @@\n${lines.join('\n')}\n`;
}

/** The same hunk under a file's header. */
export const patchOf = (edit: ScriptedEdit): string => `--- a/${edit.path}\n+++ b/${edit.path}\n${hunkOf(edit)}`;
