import { joinBlocks } from '@turntail/core/provider';
import type { Parts } from './schemas.ts';

/** The texts among a message's parts. Events name that type `text` or `Text`, and items add a prefix such as `input_`. */
export const textsIn = (parts: Parts): string[] =>
  parts.flatMap(({ type, text }) => (/^((input|output|summary)_)?text$/i.test(type) ? (text ?? []) : []));

/** The texts among a message's parts, joined into one. */
export const textOf = (parts: Parts): string => joinBlocks(textsIn(parts));

/** Whether a message's parts include an image, inline or by its path. */
export const hasImage = (parts: Parts): boolean => parts.some(({ type }) => type.endsWith('image'));
