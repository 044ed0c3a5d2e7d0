// Paths in free text. No pattern here can backtrack far, since the text is whatever a tool printed.
import { applyPatchEdits } from '@turntail/core/provider';

/** A path as it was written, with the line that followed it. */
export interface Scraped {
  path: string;
  line?: number;
}

/** Agents show their model far less of an output than this, and scanning more would block the event loop. */
const MAX_TEXT_LENGTH = 256 * 1024;
const MAX_PATH_LENGTH = 1024;

const WORD = /([\p{L}\p{N}\p{M}_./@+~-]+)(?::(\d{1,9}))?/gu;
const LISTED = /^((?:[A-Za-z]:\\)?[^\s:'"`{}<>=;,|*]+)(?::(\d{1,9})[:-]|:|\r?$)/gm;

/** Whether a word ends as a file's name does. */
export const looksLikeFile = (word: string): boolean =>
  word.length <= MAX_PATH_LENGTH && /\.[A-Za-z][A-Za-z\d]{0,9}$/.test(word) && !/^(--|\+\+|\/\/)|:\/\//.test(word);

/** The words of a text that may be paths. With `strict`, one needs a slash or a line number. */
export function pathsIn(text: string, { strict = false } = {}): Scraped[] {
  const found: Scraped[] = [];
  for (const [, word = '', line] of text.slice(0, MAX_TEXT_LENGTH).matchAll(WORD)) {
    const path = word.replace(/\.{1,3}$/, '');
    if (!looksLikeFile(path) || (strict && !line && !path.includes('/'))) continue;
    found.push({ path, line: Number(line) || undefined });
    // A diff puts these before every path, but either can be a real folder.
    if (/^[ab]\//.test(path)) found.push({ path: path.slice(2) });
  }
  return found;
}

/** The paths that start the lines of a search's results. A path later in a line is only part of the matched text. */
export const pathsListed = (text: string): Scraped[] =>
  Array.from(text.slice(0, MAX_TEXT_LENGTH).matchAll(LISTED), ([, path = '', line]) => ({
    path,
    line: Number(line) || undefined,
  })).filter(({ path }) => looksLikeFile(path));

/** The files that a patch in the `*** Begin Patch` format changes. */
export const pathsPatched = (patch: string): string[] =>
  applyPatchEdits(patch).flatMap(({ path, to }) => (to === undefined ? [path] : [path, to]));
