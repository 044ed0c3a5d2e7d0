import { clipId } from './clip.ts';
import { digest } from './digest.ts';
import { HistoryError } from './errors.ts';
import { isEntry, type Position, type Step, type Transcript } from './provider.ts';
import { createScan } from './scan.ts';
import type { Bookmark, Walk } from './source.ts';

/** The error for a place that is no longer part of the conversation. */
export const stale = (): HistoryError =>
  new HistoryError('cursor_stale', 'The conversation was rewound or rewritten. Start again from its newest page.');

/**
 * Runs a provider's generator, and keeps track of where it is. A provider yields positions only where that is easy,
 * so a bookmark is the last position and the last entry: resuming walks on from the one, and skips to the other.
 */
export function startWalk(transcript: Transcript, from?: Bookmark, signal?: AbortSignal): Walk {
  const scan = createScan(signal);
  let head = from?.head;
  let floor: number | undefined;
  let position: Position | undefined;
  let passed: string | undefined;
  let skip = false;

  async function* steps(): AsyncGenerator<Step> {
    // Where the file was rewritten the position means nothing, and the entry is looked for from the end.
    if (from?.position && transcript.seal(from.position) === from.position.seal) position = from.position;
    let wanted = from && (from.skip || !position) ? from.after : undefined;
    skip = wanted !== undefined;

    for await (const step of transcript.walk(scan, position && { at: position.at, state: position.state })) {
      if (!isEntry(step)) {
        position = step;
        if (wanted) continue;
        if (!from && head) floor ??= step.at;
        skip = false;
        yield step;
        continue;
      }
      const id = clipId(step.id);
      if (wanted) {
        if (digest(id) === wanted) wanted = undefined;
        continue;
      }
      head ??= digest(id);
      yield id === step.id ? step : { ...step, id };
      passed = id;
      skip = true;
    }
    if (wanted) throw stale();
  }

  return {
    [Symbol.asyncIterator]: steps,
    get bytes() {
      return scan.bytes;
    },
    get branch() {
      return scan.unverified ? 'unverified' : 'verified';
    },
    get diagnostics() {
      return scan.diagnostics();
    },
    get passed() {
      return passed;
    },
    bookmark() {
      const after = passed === undefined ? from?.after : digest(passed);
      if (head === undefined || after === undefined) return undefined;
      const sealed = (place: Position) => ({ ...place, seal: transcript.seal(place) });
      return {
        head,
        floor: floor === undefined ? from?.floor : sealed({ at: floor }),
        after,
        skip,
        position: position && sealed(position),
      };
    },
  };
}

/** Throws unless a bookmark's newest entry is still on the branch. Appends leave it there; an undo may not. */
export async function checkBranch(transcript: Transcript, bookmark: Bookmark, signal?: AbortSignal): Promise<void> {
  const { head, floor } = bookmark;
  const lowest = floor && transcript.seal({ at: floor.at }) === floor.seal ? floor.at : -Infinity;
  for await (const step of startWalk(transcript, undefined, signal)) {
    if (isEntry(step) && digest(step.id) === head) return;
    if (!isEntry(step) && step.at < lowest) break;
  }
  throw stale();
}
