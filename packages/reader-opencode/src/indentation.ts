// Before OpenCode stores a patch, it takes off the indentation that all its lines share, so the patch no longer applies
// to the file. The call's input often shows how much that was.
import type { PatchHunk } from '@turntail/core/provider';

/** Some whole lines of a file before and after a change, as a call's input has them. */
export interface KnownLines {
  before: readonly string[];
  after: readonly string[];
}

/** Hunks as they apply to the file. If their indentation cannot be told, they stay as stored and lose their line numbers. */
export function withIndentation(hunks: PatchHunk[], known: KnownLines): PatchHunk[] {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const found = new Set([
    ...missingIndents(known.before, sideOf(lines, '-')),
    ...missingIndents(known.after, sideOf(lines, '+')),
  ]);
  // A file's first line is not indented.
  if (found.size === 0 && hunks[0]?.oldStart === 1) return hunks;
  const [indent] = found;
  if (indent === undefined || found.size > 1) return hunks.map(({ lines }) => ({ lines }));
  const restore = (line: string) => (wasTrimmed(line) ? line.charAt(0) + indent + line.slice(1) : line);
  return hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(restore) }));
}

/** The lines of the file that a patch shows, before (`-`) or after (`+`) the change. */
export const sideOf = (lines: readonly string[], sign: '-' | '+'): string[] =>
  lines.filter((line) => line[0] === sign || line[0] === ' ').map((line) => line.slice(1));

/** OpenCode leaves alone a line that looks like a file's header. An empty one had nothing to lose. */
const wasTrimmed = (line: string): boolean => /^(?!---|\+\+\+)[-+ ]./.test(line);

/** For each line that can be recognised in both lists, the indentation that the stored one lacks. */
function missingIndents(known: readonly string[], stored: readonly string[]): string[] {
  const storedIndents = indentsByText(stored);
  return [...indentsByText(known)].flatMap(([text, whole]) => {
    const rest = storedIndents.get(text);
    if (whole === undefined || rest === undefined || !whole.endsWith(rest)) return [];
    return whole.slice(0, whole.length - rest.length);
  });
}

/** The indentation of each text that is on only one line. A line of punctuation, such as a brace, could be any other. */
function indentsByText(lines: readonly string[]): Map<string, string | undefined> {
  const indents = new Map<string, string | undefined>();
  for (const line of lines) {
    const text = line.trim();
    if (/[\p{L}\p{N}]/u.test(text)) indents.set(text, indents.has(text) ? undefined : line.slice(0, line.search(/\S/)));
  }
  return indents;
}
