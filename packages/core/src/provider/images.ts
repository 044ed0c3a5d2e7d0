import type { DraftImage } from './draft.ts';

/** An image that a record holds as base64. Nothing is decoded until it is asked for. */
export function inlineImage(mediaType: string | undefined, base64: string): DraftImage {
  return {
    mediaType: mediaType ?? '',
    bytes: Buffer.byteLength(base64, 'base64'),
    // A copy, since a small Buffer shares its memory with others that may hold a transcript's text.
    read: () => new Uint8Array(Buffer.from(base64, 'base64')),
  };
}

/** The image of a `data:` URL. Any other URL gives undefined, and is never fetched. */
export function dataUrlImage(url: string): DraftImage | undefined {
  const [start, mediaType] = /^data:([^;,]{0,100})(?:;[^;,]{1,100}){0,4}?;base64,/i.exec(url) ?? [];
  return start === undefined ? undefined : inlineImage(mediaType, url.slice(start.length));
}

/** The fields of a prompt or a call for its images. An undefined one cannot be read, and is marked as omitted. */
export function imageFields(all: readonly (DraftImage | undefined)[] = []): {
  images?: DraftImage[];
  omitted: 'image'[];
} {
  const images = all.filter((image) => image !== undefined);
  return { images: images.length > 0 ? images : undefined, omitted: images.length < all.length ? ['image'] : [] };
}
