// An anchor is an entry's id with a hint of where the entry lies: `offset seal id`. An id holds no space, so a plain id is
// never mistaken for an anchor.
import type { Transcript } from '../provider/transcript.ts';

/** An anchor for an entry that a walk met after this position, or before any. */
export const makeAnchor = (transcript: Transcript, id: string, at: number | undefined): string =>
  at === undefined ? id : `${at} ${transcript.seal({ at })} ${id}`;

/** The id in an anchor, with its position unless the store has been rewritten since. */
export function readAnchor(transcript: Transcript, anchor: string): { id: string; at?: number } {
  const [, offset, seal, id] = /^(\S+) (.*) (\S+)$/.exec(anchor) ?? [];
  if (id === undefined) return { id: anchor };
  const at = Number(offset);
  return Number.isFinite(at) && transcript.seal({ at }) === seal ? { id, at } : { id };
}
