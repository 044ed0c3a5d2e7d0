// The terminal interface writes `<id>.runtime.json` beside the session that it opens, and leaves it there when it exits.
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { filesUnder, isOnThisMachine, isWriterAlive, readRegisterFile } from '@turntail/core/jsonl';
import type { Register, Scan, Settings } from '@turntail/core/provider';
import { reading } from '@turntail/fields';
import * as z from 'zod/mini';
import { isSubagent, roots } from './locate.ts';

/** `started_at` is in seconds. */
const runtimeIn = reading(z.object({ pid: z.number(), hostname: z.string(), started_at: z.number() }));

/** Implements `register`. */
export function register({ confinedTo }: Settings): (scan: Scan) => Register {
  const files = filesUnder(confinedTo);
  return (scan) => ({
    async find(_session, path = '') {
      if (!path.endsWith('.jsonl') || !isOnThisMachine(path, roots)) return undefined;
      const runtime = readRegisterFile(files, runtimeFileOf(path), runtimeIn, scan);
      if (runtime?.hostname !== hostname()) return undefined;
      const isRunning = await isWriterAlive(runtime.pid, 1000 * runtime.started_at, /qwen/i);
      return isRunning === undefined ? undefined : { isRunning };
    },
  });
}

/** A subagent runs in the process of its top session. */
function runtimeFileOf(path: string): string {
  const folder = dirname(path);
  return isSubagent(path)
    ? join(folder, '..', '..', 'chats', `${basename(folder)}.runtime.json`)
    : path.replace(/\.jsonl$/, '.runtime.json');
}
