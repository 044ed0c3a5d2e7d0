import { type DraftImage, inlineImage, joinBlocks } from '@turntail/core/provider';
import type { Content } from './records.ts';

/** Some content, by kind. */
interface Split {
  texts: string[];
  images: DraftImage[];
  /** Documents, and images whose bytes are not in the record. */
  omitted: ('image' | 'attachment')[];
}

/** The text blocks of some content, and what else it holds. */
export function splitContent(content: Content | undefined): Split {
  if (typeof content === 'string') return { texts: [content], images: [], omitted: [] };
  const split: Split = { texts: [], images: [], omitted: [] };
  for (const block of content ?? []) {
    if (block?.type === 'text') split.texts.push(block.text);
    if (block?.type === 'document') split.omitted.push('attachment');
    if (block?.type !== 'image') continue;
    if (block.source) split.images.push(inlineImage(block.source.media_type, block.source.data));
    else split.omitted.push('image');
  }
  return split;
}

/** The text blocks of some content, as one text. */
export const textOf = (content: Content | undefined): string => joinBlocks(splitContent(content).texts);

/** What lies between the first opening tag of an element and its last closing tag. */
export function inside(text: string, tag: string): string | undefined {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start >= 0 && end > start ? text.slice(start + tag.length + 2, end) : undefined;
}
