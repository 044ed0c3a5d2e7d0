// Kimi keeps images and long outputs in files of the session's folder, and its records name them.
import { dirname, join } from 'node:path';
import { attachmentFolder, filesUnder, imageFile, isPlainName, spilledOutput } from '@turntail/core/jsonl';
import { type DraftCall, type DraftImage, dataUrlImage, type Settings } from '@turntail/core/provider';
import { text } from '@turntail/fields';
import * as z from 'zod/mini';
import { agentAt } from './session.ts';

/** A `data:` URL over 4 KB is replaced by the name of a file with its bytes. */
const BLOB_URL = /^blobref:([^;]*);(\w+)$/;
const MEDIA_URL = /^kimi-file:\/\/([\w-]+)(?:\?|$)/;
/** The end of a saved output's path. Its start goes stale when a home is copied. */
const OUTPUT_PATH = /\/agents\/[\w-]+\/(?:tool-results\/[\w.-]+\.txt|tasks\/[\w-]+\/output\.log)$/;

/** The file that Kimi writes beside a pasted image. */
const MediaFacts = z.object({ key: z.string().check(z.refine(isPlainName)), mediaType: text });

/** The files that one journal's records name. */
export interface Attachments {
  /** The image at a URL, if its bytes are in the store. */
  image(url: string): DraftImage | undefined;
  /** A way to read the output that was saved at a path, if that is a place where Kimi saves them. */
  output(path: string): DraftCall['readOutput'];
}

/** The attachments of the journal at a path. One that was taken out of its folder has only its inline images. */
export function attachmentsOf(journal: string, settings: Settings): Attachments {
  const { folder } = agentAt(journal);
  if (!folder) return { image: dataUrlImage, output: () => undefined };
  const within = (path: string) => attachmentFolder(path, settings);

  function pastedImage(media: string, id: string): DraftImage | undefined {
    const place = within(media);
    const facts = MediaFacts.safeParse(filesUnder(place.confinedTo).readJson(join(media, 'meta', `${id}.json`))).data;
    return facts && imageFile(place, join(media, facts.key), facts.mediaType);
  }

  return {
    image(url) {
      const [, mediaType, hash] = BLOB_URL.exec(url) ?? [];
      const blobs = join(dirname(journal), 'blobs');
      if (hash) return imageFile(within(blobs), join(blobs, hash), mediaType);
      const id = MEDIA_URL.exec(url)?.[1];
      return id ? pastedImage(join(folder, 'media'), id) : dataUrlImage(url);
    },
    output(stored) {
      const end = OUTPUT_PATH.exec(stored.replaceAll('\\', '/'))?.[0];
      if (!end) return undefined;
      // A link to elsewhere in the session's folder would give a journal's hidden records.
      const path = join(folder, end);
      return spilledOutput(within(dirname(path)), path, settings.bounds.recordBytes);
    },
  };
}
