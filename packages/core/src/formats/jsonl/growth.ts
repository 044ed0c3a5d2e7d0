// What has been learnt about a file's first bytes stays true while the file is only appended to.
import type { Stats } from 'node:fs';
import { digest } from '../../encoding/digest.ts';
import { isUnchanged } from '../../files/confined.ts';
import { isSameFile } from '../../files/identity.ts';
import type { TrackedFile } from './tracked-file.ts';

/** How much of the file before the end of a prefix shows that the file has not been rewritten since. */
const SEAL_BYTES = 256;

/** A file up to an offset, as it once was. */
export interface Prefix {
  stats: Stats;
  end: number;
  seal: string;
}

/** The file as it is now, up to an offset. */
export const prefixOf = (file: TrackedFile, end: number): Prefix => ({
  stats: file.stats,
  end,
  seal: digest(file.bytes(Math.max(0, end - SEAL_BYTES), end).toString('latin1')),
});

/** Whether a file is unchanged, or has grown and still starts with a prefix. */
export function hasOnlyGrown(file: TrackedFile, { stats, end, seal }: Prefix): boolean {
  if (isUnchanged(stats, file.stats)) return true;
  return isSameFile(stats, file.stats) && file.size > stats.size && prefixOf(file, end).seal === seal;
}
