// The files that Oh My Pi's records name: images in a folder that all sessions share, and long outputs beside the session.
import { basename, dirname, join } from 'node:path';
import { attachmentFolder, imageFile, spilledOutput } from '@turntail/core/jsonl';
import type { DraftCall, Settings } from '@turntail/core/provider';
import { BLOBS, identify } from './oh-my-pi-locate.ts';
import { type ImageSource, storedImage } from './prompts.ts';

const BLOB = /^blob:sha256:([\da-f]{64})$/;

/** Finds images in their records or in `blobs`. */
export const imagesUnder =
  ({ confinedTo }: Settings): ImageSource =>
  (block) => {
    const hash = BLOB.exec(block.data ?? '')?.[1];
    if (!hash) return storedImage(block);
    return confinedTo
      .filter((folder) => basename(folder) === BLOBS)
      .map((folder) => imageFile({ folder, confinedTo }, join(folder, hash), block.mimeType))
      .find(Boolean);
  };

/** Makes the `readOutput` of a call in the session at `path`. Subagents share their top session's folder. */
export function artifactOf(path: string, id: string, tool: string, settings: Settings): DraftCall['readOutput'] {
  if (identify(path).parent) return artifactOf(`${dirname(path)}.jsonl`, id, tool, settings);
  if (!/^\d{1,16}$/.test(id)) return undefined;
  const folder = path.replace(/\.jsonl$/, '');
  const name = `${id}.${tool.replace(/[^\w-]+/g, '_').slice(0, 64)}.log`;
  return spilledOutput(attachmentFolder(folder, settings), join(folder, name), settings.bounds.recordBytes);
}
