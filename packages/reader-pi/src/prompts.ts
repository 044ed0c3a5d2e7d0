import { type DraftImage, type DraftPrompt, inlineImage, joinBlocks } from '@turntail/core/provider';
import { injected } from './injected.ts';
import type { Content } from './records.ts';

const SKILL_OPENING = /^<skill name="([^"\n]+)" location="[^"\n]*">\n/;
const SKILL_CLOSING = '\n</skill>';

/** Gives the image of a block, or undefined if its bytes are not to be had. */
export type ImageSource = (block: { data?: string; mimeType?: string }) => DraftImage | undefined;

/** The image of a block that holds it. Oh My Pi moves most to files, and leaves a reference. */
export const storedImage: ImageSource = ({ data, mimeType }) =>
  data && !data.startsWith('blob:') ? inlineImage(mimeType, data) : undefined;

/** The text and the images of some content. */
export function readContent(
  content: Content | undefined,
  imageOf = storedImage,
): { text: string; images?: DraftImage[]; omitted?: ['image'] } {
  if (typeof content === 'string') return { text: content };
  const images = content?.filter((block) => block?.type === 'image').map(imageOf) ?? [];
  return {
    text: joinBlocks(content?.flatMap((block) => (block?.type === 'text' ? [block.text] : [])) ?? []),
    images: images.length > 0 ? images.filter((image) => image !== undefined) : undefined,
    omitted: images.includes(undefined) ? ['image'] : undefined,
  };
}

/** A prompt as it was typed. Pi stores `/skill:NAME args` with the skill's body in place of its name. */
export function readPrompt(content: Content, imageOf?: ImageSource): Pick<DraftPrompt, 'text' | 'images' | 'omitted'> {
  const { text, images, omitted } = readContent(content, imageOf);
  const name = SKILL_OPENING.exec(text)?.[1];
  if (!name) {
    const typed = injected.remove(text);
    const hadFiles = typed !== text && text.startsWith('<file ');
    return { text: typed, images, omitted: hadFiles ? [...(omitted ?? []), 'attachment'] : omitted };
  }
  // The body may quote the closing tag. Cutting at the last one can lose typed text, but never shows the body.
  const end = text.lastIndexOf(SKILL_CLOSING);
  const typed = end < 0 ? '' : text.slice(end + SKILL_CLOSING.length);
  return { text: `/skill:${name} ${injected.remove(typed).trim()}`.trimEnd(), images, omitted };
}
