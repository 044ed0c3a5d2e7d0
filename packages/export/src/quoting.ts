// Ways to put a transcript's text into Markdown so that it cannot alter the document around it.
import MarkdownIt, { type Env } from 'markdown-it';

const MAX_PARSED_LENGTH = 256 * 1024;
/** This parser ignores what is nested very deeply, but another renderer might not, so such text counts as unsafe. */
const MAX_DEPTH = 16;

const parser = new MarkdownIt({ html: true });

/** A run of at least `min` backticks that is longer than any run in the text. */
function backticks(text: string, min: number): string {
  let length = min;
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

/** Text on one line, with Markdown's special characters escaped. */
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
  if (markdown.length > MAX_PARSED_LENGTH) return false;
  const found: Env = {};
  const tokens = parser.parse(markdown, found).flatMap((token) => [token, ...(token.children ?? [])]);
  return !found.references && tokens.every(({ type, level }) => level < MAX_DEPTH && !/^(html_|image)/.test(type));
}
