// A session's manifest names the process that began it, and has `ended_at` while none has it open.
import { filesUnder, isOnThisMachine, isWriterAlive } from '@turntail/core/jsonl';
import type { Register, Settings } from '@turntail/core/provider';
import { text } from '@turntail/fields';
import * as z from 'zod/mini';
import { MANIFEST_BYTES } from './facts.ts';
import { fileAt, manifestIn, roots } from './locate.ts';

const Manifest = z.object({ pid: z.number(), started_at: z.string(), ended_at: text });

/** Implements `register`. */
export function register({ confinedTo }: Settings): () => Register {
  const files = filesUnder(confinedTo);
  return () => ({
    async find(_session, path = '') {
      const { type, folder } = fileAt(path);
      if (type === 'task' || !isOnThisMachine(path, roots)) return undefined;
      const manifest = Manifest.safeParse(files.readJson(manifestIn(folder), MANIFEST_BYTES)).data;
      if (!manifest) return undefined;
      if (manifest.ended_at) return { isRunning: false };
      // A resumed session keeps its first pid, so a dead one proves nothing.
      const isRunning = await isWriterAlive(manifest.pid, Date.parse(manifest.started_at), /cline/i);
      return isRunning ? { isRunning } : undefined;
    },
  });
}
