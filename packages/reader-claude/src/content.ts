import { joinBlocks } from '@turntail/core/provider';
import type { Content } from './records.ts';

/** The text blocks of some content, and what else it holds. */
export function splitContent(content: Content | undefined): { texts: string[]; omitted: ('image' | 'attachment')[] } {
  if (typeof content === 'string') return { texts: [content], omitted: [] };
  const types = new Set(content?.map((block) => block?.type));
  return {
    texts: content?.flatMap((block) => (block?.type === 'text' ? [block.text] : [])) ?? [],
    omitted: [
      ...(types.has('image') ? ['image' as const] : []),
      ...(types.has('document') ? ['attachment' as const] : []),
    ],
  };
}

/** The text blocks of some content, as one text. */
export const textOf = (content: Content | undefined): string => joinBlocks(splitContent(content).texts);

/** What lies between the first opening tag of an element and its last closing tag. */
export function inside(text: string, tag: string): string | undefined {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start >= 0 && end > start ? text.slice(start + tag.length + 2, end) : undefined;
}
