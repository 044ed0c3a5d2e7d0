import type { ImageRequest } from '@turntail/core';
import type { Granted } from './access.ts';
import { RequestError } from './errors.ts';

/** The types that hold nothing but pixels. An SVG can hold a script, which would run with the host's origin. */
const RASTER_TYPES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'image/avif', 'image/bmp']);

/** One image of a session. The handler adds `nosniff`, so bytes that are not of their stated type show as a broken image. */
export async function imageResponse({ reader, session }: Granted, request: ImageRequest): Promise<Response> {
  if (!reader.source.showsImages) {
    throw new RequestError('invalid_argument', 'This server gives no images. Its readers need images: true.');
  }
  const { mediaType, data } = await reader.image(session.id, request);
  // Some tools make up the type from the file's extension.
  const type = mediaType === 'image/jpg' ? 'image/jpeg' : mediaType;
  if (!RASTER_TYPES.has(type)) {
    throw new RequestError('unsupported_format', 'Only PNG, JPEG, GIF, WebP, AVIF and BMP images are served.');
  }
  return new Response(new Uint8Array(data), { headers: { 'Content-Type': type } });
}
