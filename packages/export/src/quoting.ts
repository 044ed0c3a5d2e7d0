// Ways to put a transcript's text into Markdown so that it cannot alter the document around it.
import MarkdownIt, { type Env } from 'markdown-it';

const LONGEST_PARSED = 256 * 1024;
/** The parser stops looking at some depth, and another might not. */
const DEEPEST = 16;

const parser = new MarkdownIt({ html: true });

/** More backticks than the text has in a row, and at least so many. */
function backticks(text: string, least: number): string {
  let length = least;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** A code block that nothing in the text can close. */
export function fenced(text: string, language = 'text'): string {
  const fence = backticks(text, 3);
  return `${fence}${language}\n${text}${text.endsWith('\n') ? '' : '\n'}${fence}`;
}

/** A code span on one line. */
export function code(text: string): string {
  const line = oneLine(text) || ' ';
  const ticks = backticks(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

/** Plain words on one line. */
export const escaped = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>&#~|]/g, '\\$&');

/**
 * A prompt or a reply, with its own Markdown kept. A block quote ends whatever was left open inside it, such as the
 * fence of a reply that was cut short. Text that a renderer would run or fetch is shown as it was written instead.
 */
export function prose(text: string): string {
  const lines = text.trimEnd().split(/\r\n?|\n/);
  const quoted = lines.map((line) => (line ? `> ${line}` : '>')).join('\n');
  return isInert(quoted) ? quoted : fenced(text);
}

function isInert(markdown: string): boolean {
  // A link's definition applies to the whole document, where it could give another entry's image its address.
  if (!/<|!\[|\]:/.test(markdown)) return true;
  if (markdown.length > LONGEST_PARSED) return false;
  const found: Env = {};
  const tokens = parser.parse(markdown, found).flatMap((token) => [token, ...(token.children ?? [])]);
  return !found.references && tokens.every(({ type, level }) => level < DEEPEST && !/^(html_|image)/.test(type));
}
