import { type DraftImage, dataUrlImage, inlineImage, joinBlocks } from '@turntail/core/provider';
import type { Parts } from './schemas.ts';

/** The texts among a message's parts. Events name that type `text` or `Text`, and items add a prefix such as `input_`. */
export const textsIn = (parts: Parts): string[] =>
  parts.flatMap(({ type, text }) => (/^((input|output|summary)_)?text$/i.test(type) ? (text ?? []) : []));

/** The texts among a message's parts, joined into one. */
export const textOf = (parts: Parts): string => joinBlocks(textsIn(parts));

/** The images of a message or an output. One whose bytes are not stored there, such as one named by its path, is undefined. */
export type Images = (DraftImage | undefined)[];

/** The images among a message's parts. */
export function imagesIn(parts: Parts): Images {
  return parts
    .filter(({ type }) => type.endsWith('image'))
    .map(({ image_url: url = '', data, mimeType }) => (data ? inlineImage(mimeType, data) : dataUrlImage(url)));
}
