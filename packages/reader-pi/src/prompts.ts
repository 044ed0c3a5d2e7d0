import type { UserEntry } from '@turntail/core';
import { joinBlocks } from '@turntail/core/provider';
import { injected } from './injected.ts';
import type { Content } from './records.ts';

const SKILL_OPENING = /^<skill name="([^"\n]+)" location="[^"\n]*">\n/;
const SKILL_CLOSING = '\n</skill>';

/** The text of some content, and whether it also holds an image. */
export function readContent(content: Content | undefined): { text: string; omitted?: ['image'] } {
  if (typeof content === 'string') return { text: content };
  return {
    text: joinBlocks(content?.flatMap((block) => (block?.type === 'text' ? [block.text] : [])) ?? []),
    omitted: content?.some((block) => block?.type === 'image') ? ['image'] : undefined,
  };
}

/** A prompt as it was typed. Pi stores `/skill:NAME args` with the skill's body in place of its name. */
export function readPrompt(content: Content): Pick<UserEntry, 'text' | 'omitted'> {
  const { text, omitted } = readContent(content);
  const name = SKILL_OPENING.exec(text)?.[1];
  if (!name) {
    const typed = injected.remove(text);
    const hadFiles = typed !== text && text.startsWith('<file ');
    return { text: typed, omitted: hadFiles ? [...(omitted ?? []), 'attachment'] : omitted };
  }
  // The body may quote the closing tag. Cutting at the last one can lose typed text, but never shows the body.
  const end = text.lastIndexOf(SKILL_CLOSING);
  const typed = end < 0 ? '' : text.slice(end + SKILL_CLOSING.length);
  return { text: `/skill:${name} ${injected.remove(typed).trim()}`.trimEnd(), omitted };
}
