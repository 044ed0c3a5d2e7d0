// A prompt's attachments are files in one folder beside the database, each named by its id and its type.
import { dirname, join } from 'node:path';
import { imageFile, isPlainName } from '@turntail/core/jsonl';
import type { DraftImage, DraftPrompt } from '@turntail/core/provider';
import type * as z from 'zod/mini';
import type { Attachments } from './fields.ts';
import type { Thread } from './layout.ts';

type Attachment = z.infer<typeof Attachments>[number];

const EXTENSIONS = new Map<string | undefined, string>([
  ['image/png', '.png'],
  ['image/jpeg', '.jpg'],
  ['image/gif', '.gif'],
  ['image/webp', '.webp'],
]);

/** The images among a prompt's attachments whose files are there, and marks for the rest. */
export function readAttachments(
  thread: Thread,
  attachments: Attachment[] = [],
): Pick<DraftPrompt, 'images' | 'omitted'> {
  const images: DraftImage[] = [];
  const omitted: DraftPrompt['omitted'] = [];
  for (const attachment of attachments) {
    const image = imageOf(thread, attachment);
    if (image) images.push(image);
    else omitted.push(attachment.type === 'image' ? 'image' : 'attachment');
  }
  return { images, omitted };
}

function imageOf({ database, settings }: Thread, { id = '', mimeType }: Attachment): DraftImage | undefined {
  const extension = EXTENSIONS.get(mimeType);
  if (!extension || !isPlainName(id)) return undefined;
  const folder = join(dirname(database.path), 'attachments');
  return imageFile({ folder, confinedTo: settings.confinedTo }, join(folder, id + extension), mimeType);
}
