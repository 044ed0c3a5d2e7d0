// From unified hunks to lines that can be drawn.
import { type Change, diffWordsWithSpace } from 'diff';
import type { Token } from './tokens.tsx';

/** Two lines that differ in more words than this have nothing worth marking. */
const MOST_EDITS = 60;
/** Nor have lines that share less than this much of the shorter one. */
const LEAST_SHARED = 0.4;

/** One line of a diff. `@` starts a hunk, and `\` is a remark such as "No newline at end of file". */
export interface Line {
  sign: '+' | '-' | ' ' | '@' | '\\';
  text: string;
  /** In the old file for a removed line, and otherwise in the new one. */
  number?: number;
}

/** The lines of each file in a patch. Hunks with no header are one file. */
export function parsePatch(patch: string): Line[][] {
  const files: Line[][] = patch.startsWith('--- ') ? [] : [[]];
  const next = { old: 0, fresh: 0, left: 0 };
  for (const line of patch.match(/[^\n]+/g) ?? []) {
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(line);
    const [sign, text] = [line[0], line.slice(1).replace(/\r$/, '')];
    if (hunk) {
      const [, old, oldCount = 1, fresh, freshCount = 1] = hunk;
      Object.assign(next, { old: Number(old), fresh: Number(fresh), left: Number(oldCount) + Number(freshCount) });
      files.at(-1)?.push({ sign: '@', text: '' });
    } else if (next.left <= 0 && /^(---|\+\+\+) /.test(line)) {
      // Inside a hunk, such a line is a removed `-- comment`.
      if (sign === '-') files.push([]);
    } else if (sign === '+' || sign === '-' || sign === ' ') {
      files.at(-1)?.push({ sign, text, number: sign === '-' ? next.old : next.fresh });
      if (sign !== '+') next.old++;
      if (sign !== '-') next.fresh++;
      next.left -= sign === ' ' ? 2 : 1;
    } else files.at(-1)?.push({ sign: '\\', text: text.trim() });
  }
  return files;
}

/** For each character of a line, whether it differs from the line's counterpart. */
type Changed = boolean[];

const isChange = (part?: Change): boolean => Boolean(part?.added || part?.removed);

function compare(before: string, after: string): [Changed, Changed] | undefined {
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS }) ?? [];
  const shared = parts.reduce(
    (sum, { added, removed, value }) => sum + (added || removed ? 0 : value.trim().length),
    0,
  );
  if (shared === 0 || shared < LEAST_SHARED * Math.min(before.trim().length, after.trim().length)) return undefined;
  // A space or a dot between two changes is marked with them, or the line would be a scatter of small marks.
  const isBridge = ({ value }: Change, index: number, own: Change[]) =>
    /^\W{1,2}$/.test(value) && isChange(own[index - 1]) && isChange(own[index + 1]);
  const side = (other: 'added' | 'removed') =>
    parts
      .filter((part) => !part[other])
      .flatMap((part, index, own) =>
        Array<boolean>(part.value.length).fill(isChange(part) || isBridge(part, index, own)),
      );
  return [side('added'), side('removed')];
}

/** Pairs each removed line with the first of the next few added lines that resembles it. */
function changedWords(lines: Line[]): Map<Line, Changed> {
  const changed = new Map<Line, Changed>();
  let removed: Line[] = [];
  let added: Line[] = [];
  for (const line of [...lines, undefined]) {
    if (line?.sign === '\\') continue;
    if (line?.sign === '+') {
      added.push(line);
      continue;
    }
    if (line?.sign !== '-' || added.length > 0) {
      for (const old of removed) pair(old);
      [removed, added] = [[], []];
    }
    if (line?.sign === '-') removed.push(line);
  }
  return changed;

  function pair(old: Line): void {
    for (const [index, fresh] of added.slice(0, 4).entries()) {
      const sides = compare(old.text, fresh.text);
      if (!sides) continue;
      changed.set(old, sides[0]).set(fresh, sides[1]);
      added = added.slice(index + 1);
      return;
    }
  }
}

function splitLines(tokens: Token[]): Token[][] {
  const lines: Token[][] = [[]];
  for (const { text, className } of tokens) {
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ text: part, className });
    }
  }
  return lines;
}

/** A line's tokens, with each run of changed characters as one token of its own. */
function withChanges(tokens: Token[], changed: Changed): Token[] {
  const result: Token[] = [];
  let at = 0;
  for (const { text, className } of tokens) {
    for (const character of text) {
      const style = changed[at] ? { isChanged: true } : { className };
      const last = result.at(-1);
      if (last && last.isChanged === style.isChanged && last.className === style.className) last.text += character;
      else result.push({ text: character, ...style });
      at += character.length;
    }
  }
  return result;
}

/** The tokens of each line of code. Each side is highlighted whole, so that a comment may span lines. */
export function tokensByLine(lines: Line[], highlight: (code: string) => Token[]): Map<Line, Token[]> {
  const changed = changedWords(lines);
  const result = new Map<Line, Token[]>();
  for (const own of ['-', '+']) {
    const side = lines.filter(({ sign }) => sign === own || sign === ' ');
    const coloured = splitLines(highlight(side.map(({ text }) => text).join('\n')));
    for (const [index, line] of side.entries()) {
      const [tokens = [], words] = [coloured[index], changed.get(line)];
      result.set(line, words ? withChanges(tokens, words) : tokens);
    }
  }
  return result;
}
