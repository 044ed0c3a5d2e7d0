import { type DraftImage, dataUrlImage, inlineImage } from '@turntail/core/provider';
import type { File } from './records.ts';

/** The images whose bytes the store holds, and what the other files are. */
export function readFiles(files: readonly File[]): { images?: DraftImage[]; others: ('image' | 'attachment')[] } {
  const images: DraftImage[] = [];
  const others: ('image' | 'attachment')[] = [];
  for (const { mime, data, url, uri } of files) {
    const isImage = mime?.startsWith('image/');
    const image = isImage && (data ? inlineImage(mime, data) : dataUrlImage(url ?? uri ?? ''));
    if (image) images.push(image);
    else others.push(isImage ? 'image' : 'attachment');
  }
  return { images: images.length > 0 ? images : undefined, others };
}
