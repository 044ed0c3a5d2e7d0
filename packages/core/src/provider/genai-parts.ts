// Gemini CLI, and the agents that began as forks of it, store messages as parts of the Gemini API.
import type { DraftImage } from './draft.ts';
import { inlineImage } from './images.ts';

/** The files that a prompt mentions follow this line. */
const REFERENCED_FILES = /(?:^|\n)--- Content from referenced files ---(?:\n|$)/;

/** The fields of a part that are read here. */
export interface GenaiPart {
  text?: string;
  inlineData?: { mimeType?: string; data: string };
  functionResponse?: { parts?: readonly Pick<GenaiPart, 'inlineData'>[] };
}

/** The text of each of a prompt's parts, up to the contents of the files that it mentions. */
export function textsBeforeFiles(parts: readonly GenaiPart[]): string[] {
  const texts: string[] = [];
  for (const { text = '' } of parts) {
    const cut = text.search(REFERENCED_FILES);
    texts.push(cut < 0 ? text : text.slice(0, cut));
    if (cut >= 0) break;
  }
  return texts;
}

/** The images among the parts of a prompt or a result, and the mark for any other attachment, such as a PDF. */
export function partAttachments(parts: readonly GenaiPart[]): { images: DraftImage[]; omitted?: 'attachment'[] } {
  const attached = parts
    .flatMap((part) => part.functionResponse?.parts ?? part)
    .flatMap((part) => part.inlineData ?? []);
  const images = attached.flatMap(({ mimeType, data }) =>
    mimeType?.startsWith('image/') ? inlineImage(mimeType, data) : [],
  );
  return { images, omitted: attached.length > images.length ? ['attachment'] : undefined };
}
