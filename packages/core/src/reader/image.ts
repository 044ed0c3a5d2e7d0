import { cleanMediaType } from '../clip/entry.ts';
import { HistoryError, quote } from '../model/errors.ts';
import { checkNumber } from '../model/numbers.ts';
import type { SessionRef } from '../model/session.ts';
import type { Source } from '../walk/source.ts';
import { checkName } from './arguments.ts';
import { findCall, findEntry } from './find-entry.ts';
import type { ImageData, ImageRequest } from './reader.ts';

/** Answers `Reader.image`. */
export async function readImage(source: Source, ref: SessionRef, request: ImageRequest): Promise<ImageData> {
  const anchor = checkName('entry', request?.entry);
  const { tool, signal } = request;
  const index = checkNumber('index', request.index, { min: 0, max: Number.MAX_SAFE_INTEGER });
  if (!source.showsImages) {
    throw new HistoryError('invalid_argument', 'This reader gives no images. Create it with images: true.');
  }

  const entry = await findEntry(await source.open(ref, { signal }), anchor, signal);
  const holder = tool === undefined ? entry : findCall(entry, tool);
  const image = 'images' in holder ? holder.images?.[index] : undefined;
  if (!image?.read) {
    const what = tool === undefined ? `Entry ${quote(entry.id)}` : `Call ${quote(tool)}`;
    throw new HistoryError('not_found', `${what} has no image ${index}. Pass a place in its images.`);
  }
  const { imageBytes } = source.bounds;
  if (image.bytes > imageBytes) {
    throw new HistoryError('too_large', `The image has ${image.bytes} bytes, and imageBytes allows ${imageBytes}.`);
  }
  return { mediaType: cleanMediaType(image.mediaType), data: image.read() };
}
