import type { Stats } from 'node:fs';
import { isUnchanged, readRange } from '../../files/confined.ts';
import { isSameFile } from '../../files/identity.ts';
import { countBelow } from '../../provider/binary-search.ts';
import type { Scan } from '../../provider/scan.ts';
import { compressedFile, frameAt } from './frames.ts';

/** How many bytes before a boundary are compared to tell whether the file is still the same there. They include the checksum of the frame that ends there. */
const SEAL_BYTES = 64;

/** Where a file's whole frames lie, as of one status. Frames cannot be found from the end, so this is worth keeping. */
export interface FrameIndex {
  /** The same for as long as the file is only appended to. */
  lineage: string;
  stats: Stats;
  /** 0, then the end of each frame. The indexes of one lineage share this array, so it may go on past `count`. */
  boundaries: number[];
  /** The number of frames, and where the last one ends. */
  count: number;
  size: number;
  ending: string;
}

/** The bytes just before an offset. */
export const endingAt = (path: string, stats: Stats, offset: number): string =>
  readRange(path, stats, Math.max(0, offset - SEAL_BYTES), offset).toString('latin1');

/** Whether the frames of an index are all still in place. What followed them, a torn frame, may have been cut off. */
export function stillHolds(index: FrameIndex, path: string, stats: Stats): boolean {
  if (isUnchanged(index.stats, stats)) return true;
  if (!isSameFile(index.stats, stats) || stats.size === index.stats.size || stats.size < index.size) return false;
  return endingAt(path, stats, index.size) === index.ending;
}

/** Indexes a file, going on from an earlier index that still holds. A torn last frame is left out. */
export async function indexFrames(path: string, stats: Stats, scan: Scan, earlier?: FrameIndex): Promise<FrameIndex> {
  if (earlier && isUnchanged(earlier.stats, stats)) return earlier;
  const file = compressedFile(path, stats);
  const found: number[] = [];
  for (let frame = frameAt(file, earlier?.size ?? 0); frame; frame = frameAt(file, frame.end)) {
    found.push(frame.end);
    const paused = scan.pause();
    if (paused) await paused;
  }

  let { lineage = crypto.randomUUID(), boundaries = [0], count = 0 } = earlier ?? {};
  for (const end of found) {
    // Another index of this lineage may have got here first, and seen a write that was then rolled back.
    if ((boundaries[++count] ?? end) !== end) boundaries = boundaries.slice(0, count);
    boundaries[count] = end;
  }
  const size = boundaries[count] ?? 0;
  return { lineage, stats, boundaries, count, size, ending: endingAt(path, stats, size) };
}

/** The number of frames that start before an offset. */
export const framesBefore = ({ boundaries, count }: FrameIndex, offset: number): number =>
  countBelow(boundaries, offset, count);
