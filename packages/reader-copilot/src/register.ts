// A process that has a session open keeps `inuse.<pid>.lock` in its folder, and removes that when it exits.
import { basename, dirname, join } from 'node:path';
import { filesUnder, isOnThisMachine, isWriterAlive, statOf } from '@turntail/core/jsonl';
import type { Register, Settings } from '@turntail/core/provider';
import { EVENTS } from './layout.ts';
import { roots } from './locate.ts';

const LOCK = /^inuse\.(\d+)\.lock$/;

/** Implements `register`. */
export function register({ confinedTo }: Settings): () => Register {
  const files = filesUnder(confinedTo);
  return () => ({
    async find(_session, path = '') {
      if (basename(path) !== EVENTS || !isOnThisMachine(path, roots)) return undefined;
      const folder = dirname(path);
      const answers: (boolean | undefined)[] = [];
      for (const { name } of files.list(folder, { report() {} })) {
        const pid = LOCK.exec(name)?.[1];
        const lock = pid && statOf(join(folder, name));
        if (lock) answers.push(await isWriterAlive(Number(pid), lock.mtimeMs, /copilot/i));
      }
      if (answers.includes(true)) return { isRunning: true };
      // A release that keeps no lock may be at work.
      return answers.length === 0 || answers.includes(undefined) ? undefined : { isRunning: false };
    },
  });
}
