// dsh keeps every session's images in one folder of its home, each named by its digest.
import { dirname, join } from 'node:path';
import { attachmentFolder, imageFile } from '@turntail/core/jsonl';
import type { DraftImage, Settings } from '@turntail/core/provider';
import { homeOf } from './locate.ts';
import type { Attachment } from './records.ts';

/** Gives an image that a row names, or undefined if its file is gone. */
export type ImageFinder = (attachment: Attachment) => DraftImage | undefined;

/** Makes the finder of the images of the log at a path. */
export function imageFinder(log: string, settings: Settings): ImageFinder {
  return ({ attachmentId = '', mediaType }) => {
    const digest = /^sha256:([\da-f]{64})$/.exec(attachmentId)?.[1];
    if (!digest) return undefined;
    const folder = join(homeOf(log), 'attachments', 'v1', 'objects');
    // The log's own place says whether the roots apply.
    const { confinedTo } = attachmentFolder(dirname(log), settings);
    return imageFile({ folder, confinedTo }, join(folder, digest.slice(0, 2), digest), mediaType);
  };
}
