// A branch is summarized in stretches, so that after a change only the newest ones have to be read again.
import type { Draft, Position } from '@turntail/core/provider';

/** The most that a stretch covers, unless the records between two positions are more by themselves. */
const STRETCH_ENTRIES = 16;
const STRETCH_BYTES = 256 * 1024;

/** How entries are summarized. A part is plain JSON, and stands for some consecutive entries. */
export interface Summarizer<Part> {
  ofEntry(entry: Draft): Part | Promise<Part>;
  /** The part that stands for all of these, which are given oldest first. It may reuse or alter them. */
  join(parts: Part[]): Part;
}

interface Extent {
  /** The position just above these entries, if a later walk may stop there. */
  top?: Position;
  entries: number;
  bytes: number;
}

/** Consecutive entries that are still being gathered. */
export interface Run<Part> extends Extent {
  /** Newest first. */
  parts: Part[];
}

/** Consecutive entries as one part. As JSON it has a size, no caller can alter it, and it keeps no sliced output in memory. */
export interface Stretch extends Extent {
  json: string;
}

/** A run with nothing in it yet. */
export const runBelow = <Part>(top?: Position): Run<Part> => ({ top, entries: 0, bytes: 0, parts: [] });

/** Whether a run should end even though no position has come. */
export const isFull = ({ entries }: Extent): boolean => entries >= STRETCH_ENTRIES;

/** Gathers runs, which come newest first, into as few stretches as their limits allow. */
export function stretchMaker<Part>(summarizer: Summarizer<Part>) {
  const made: Stretch[] = [];
  let open = runBelow<Part>();

  function close(): void {
    const { parts, ...extent } = open;
    made.push({ ...extent, json: JSON.stringify(summarizer.join(parts.reverse())) });
  }

  return {
    add(run: Run<Part>): void {
      const [entries, bytes] = [open.entries + run.entries, open.bytes + run.bytes];
      // Joining drops the lower run's position, which is allowed only where a higher one takes its place.
      if (entries <= STRETCH_ENTRIES && bytes <= STRETCH_BYTES && (open.top || !run.top)) {
        Object.assign(open, { entries, bytes }).parts.push(...run.parts);
      } else {
        close();
        open = run;
      }
    },
    /** The stretches, oldest first. */
    finish(): Stretch[] {
      close();
      return made.reverse();
    },
  };
}
