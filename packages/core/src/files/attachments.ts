// Files that a record names: an output that was too long for it, or an image. A record can name any path, so each is read
// only from the folder in which the agent keeps such files for that session.
import { HistoryError, quote } from '../model/errors.ts';
import type { Settings } from '../provider/contract.ts';
import type { DraftImage } from '../provider/draft.ts';
import { filesUnder, mayExist, readRange, statOf } from './confined.ts';
import { inDirectory } from './directory.ts';

/** Where a session's attached files lie. */
export interface AttachmentFolder {
  folder: string;
  /** `Settings.confinedTo`. A folder that is a link out of these is refused too. */
  confinedTo?: readonly string[];
}

/** A folder of a session's attachments. A session outside the roots was opened by the host's own path, and is not held to them. */
export function attachmentFolder(folder: string, { confinedTo }: Pick<Settings, 'confinedTo'>): AttachmentFolder {
  return { folder, confinedTo: confinedTo.some((root) => inDirectory(folder, root, true)) ? confinedTo : undefined };
}

function readAttachment({ folder, confinedTo }: AttachmentFolder, path: string, maxBytes: number): Buffer {
  filesUnder(confinedTo).inspect(path);
  const stats = filesUnder([folder]).inspect(path);
  if (stats.size <= maxBytes) return readRange(path, stats, 0, stats.size);
  throw new HistoryError('too_large', `${quote(path)} has ${stats.size} bytes, which is more than recordBytes.`);
}

/** Makes a call's `readOutput`, for an output in the file at `path`. `maxBytes` is the reader's `recordBytes`. */
export const spilledOutput = (place: AttachmentFolder, path: string, maxBytes: number) => (): string | undefined =>
  mayExist(path) ? new TextDecoder().decode(readAttachment(place, path, maxBytes)) : undefined;

/** An image in the file at `path`, or undefined if that is gone. */
export function imageFile(
  place: AttachmentFolder,
  path: string,
  mediaType: string | undefined,
): DraftImage | undefined {
  const bytes = statOf(path)?.size;
  if (bytes === undefined) return undefined;
  return { mediaType: mediaType ?? '', bytes, read: () => new Uint8Array(readAttachment(place, path, bytes)) };
}
