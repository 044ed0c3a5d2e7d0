// From the edits that a store holds to the changes that a host sees.
import { structuredPatch } from 'diff';
import { defined } from '../encoding/json.ts';
import type { FileChange } from '../model/entry.ts';
import type { DraftCall, Edit, Hunk, PatchHunk, Replacement } from '../provider/draft.ts';
import { clipText, PATH_BYTES, utf8Bytes } from './text.ts';

const CONTEXT_LINES = 3;

/** Finding the shortest diff costs the square of the lines that differ. Past this many, one hunk replaces them all. */
const MAX_DIFFERING_LINES = 400;

const NO_NEWLINE = '\\ No newline at end of file';

/** A call's changes, with their whole diffs. */
export const changesOf = (call: DraftCall): FileChange[] | undefined => call.edits?.map(toChange) ?? call.changes;

function toChange({ path, op, to, hunks }: Edit): FileChange {
  if (!hunks) return defined({ path, op, to });
  const pieces: string[] = [];
  let [added, removed] = [0, 0];
  for (const { lines, oldStart = 1, newStart = 1 } of hunks.flatMap(toPatchHunks)) {
    const count = (sign: string) => lines.reduce((sum, line) => sum + Number(line[0] === sign), 0);
    const [plus, minus, same] = [count('+'), count('-'), count(' ')];
    pieces.push(`@@ -${range(oldStart, minus + same)} +${range(newStart, plus + same)} @@\n${lines.join('\n')}\n`);
    added += plus;
    removed += minus;
  }
  return defined({ path, op, to, diff: pieces.join(''), numbered: hunks.every(isNumbered), added, removed });
}

/** The unified format gives an empty range the number of the line before it. */
const range = (start: number, count: number): string => `${count === 0 ? Math.max(0, start - 1) : start},${count}`;

const isNumbered = (hunk: Hunk): boolean => ('lines' in hunk ? hunk.oldStart !== undefined : hunk.isWholeFile === true);

/** A hunk as pieces of a patch. A replacement gives one for each place where its two texts differ. */
function toPatchHunks(hunk: Hunk): PatchHunk[] {
  if ('lines' in hunk)
    return [hunk.lines.includes('') ? { ...hunk, lines: hunk.lines.map((line) => line || ' ') } : hunk];
  const { before, after } = hunk.isWholeFile ? hunk : withLineEnds(hunk);
  if (before === after) return [];
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_DIFFERING_LINES };
  const shortest = before && after ? structuredPatch('', '', before, after, undefined, undefined, options) : undefined;
  return shortest?.hunks ?? [singleHunk(before, after)];
}

/** A text from the middle of a file need not end at a line's end, and that says nothing about the file's. */
function withLineEnds({ before, after }: Replacement): Replacement {
  const ended = (text: string) => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
  return { before: ended(before), after: ended(after) };
}

/** One hunk from the first line that differs to the last, in time that grows only with the texts' length. */
function singleHunk(before: string, after: string): PatchHunk {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const shared = Math.min(old.length, fresh.length);
  let head = 0;
  while (head < shared && old[head] === fresh[head]) head++;
  let tail = 0;
  while (head + tail < shared && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;

  const start = Math.max(0, head - CONTEXT_LINES);
  const lines = [
    ...signed(' ', old.slice(start, head)),
    ...signed('-', old.slice(head, old.length - tail)),
    ...signed('+', fresh.slice(head, fresh.length - tail)),
    ...signed(' ', old.slice(old.length - tail, old.length - tail + CONTEXT_LINES)),
  ];
  return { lines, oldStart: start + 1, newStart: start + 1 };
}

/** A text's lines, each with its line break. */
const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

const signed = (sign: string, lines: string[]): string[] =>
  lines.flatMap((line) => (line.endsWith('\n') ? sign + line.slice(0, -1) : [sign + line, NO_NEWLINE]));

/** Copies changes, with diffs that together take at most so many bytes. A diff is cut at the end of a line. */
export function clipChanges(changes: readonly FileChange[], bytes: number): FileChange[] {
  let room = bytes;
  return changes.map(({ path, op, to, diff: whole, numbered, added, removed, omitted }) => {
    const start = whole === undefined ? undefined : clipText(whole, room);
    const isCut = start?.length !== whole?.length;
    const diff = isCut ? start?.slice(0, start.lastIndexOf('\n') + 1) || undefined : start;
    room -= utf8Bytes(diff ?? '');
    return defined({
      path: clipText(path, PATH_BYTES),
      op,
      to: to && clipText(to, PATH_BYTES),
      diff,
      numbered,
      added,
      removed,
      omitted: isCut || omitted ? (['diff'] as ['diff']) : undefined,
    });
  });
}

/** All of a call's changes as one patch, with a header for each file. */
export function toPatch(changes: readonly FileChange[]): string {
  // A name with a line break in it must not start a line of the patch.
  const name = (path: string) => (/\p{Cc}/u.test(path) ? JSON.stringify(path) : path);
  const files = changes.map(({ path, op, to = path, diff = '' }) => {
    return `--- ${op === 'add' ? '/dev/null' : name(path)}\n+++ ${op === 'delete' ? '/dev/null' : name(to)}\n${diff}`;
  });
  return files.join('');
}
