import { clipId } from '../clip/entry.ts';
import { digest } from '../encoding/digest.ts';
import { HistoryError } from '../model/errors.ts';
import { createScan } from '../provider/scan.ts';
import { isEntry, type Position, type Step } from '../provider/transcript.ts';
import type { Walkable } from './exposed.ts';
import { ShortcutWalk } from './shortcuts.ts';
import type { Bookmark, Walk, WalkOptions } from './source.ts';

/** The error for a place that is no longer part of the conversation. */
export const stale = (): HistoryError =>
  new HistoryError('cursor_stale', 'The conversation was rewound or rewritten. Start again from its newest page.');

/**
 * Runs a provider's generator, and keeps track of where it is. A provider yields positions only where that is easy, so a
 * bookmark holds both the last position and the last entry. Resuming walks on from the position, and drops the entries up
 * to that one.
 */
export function startWalk(transcript: Walkable, options: WalkOptions = {}): Walk {
  const { from, signal, sieve, toward, observe, page } = options;
  const scan = createScan(signal, { wants: options.textOnly ? 'text' : undefined, observe, page });
  const shortcuts = sieve || toward !== undefined ? new ShortcutWalk(transcript, scan, options) : undefined;
  // The first four are as in `Bookmark`.
  let head = from?.head;
  let floor: number | undefined;
  let position: Position | undefined;
  let skip = false;
  let passed: string | undefined;

  async function* steps(): AsyncGenerator<Step> {
    // If the file was rewritten, the position means nothing, and the entry is looked for from the end.
    if (from?.position && transcript.seal(from.position) === from.position.seal) {
      position = { at: from.position.at, state: from.position.state };
      if (shortcuts) shortcuts.clear = from.clear;
    }
    /** The entry to resume after, until it has been met. */
    let resumeAfter = from && (from.skip || !position) ? from.after : undefined;
    skip = resumeAfter !== undefined;
    // A bookmark names the newest entry and the last one, so neither may be skipped.
    const maySkip = () => head !== undefined && resumeAfter === undefined;

    for await (const step of shortcuts?.steps(position, maySkip) ?? transcript.walk(scan, position)) {
      if (!isEntry(step)) {
        position = step;
        if (resumeAfter) continue;
        if (!from && head) floor ??= step.at;
        skip = false;
        yield step;
        continue;
      }
      const id = clipId(step.id);
      if (resumeAfter) {
        if (digest(id) === resumeAfter) resumeAfter = undefined;
        continue;
      }
      head ??= digest(id);
      yield id === step.id ? step : { ...step, id };
      passed = id;
      skip = true;
    }
    if (resumeAfter) throw stale();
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
    get leaps() {
      return shortcuts?.skips ?? 0;
    },
    get at() {
      return position?.at;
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
        clear: shortcuts?.clear,
        position: position && sealed(position),
      };
    },
  };
}

/** Whether a bookmark's newest entry is still on the branch. Normally it is the first that a walk meets. */
export async function holds(transcript: Walkable, { head, floor }: Bookmark, signal?: AbortSignal): Promise<boolean> {
  const lowest = floor && transcript.seal({ at: floor.at }) === floor.seal ? floor.at : -Infinity;
  for await (const step of startWalk(transcript, { signal })) {
    if (isEntry(step) ? digest(step.id) === head : step.at < lowest) return isEntry(step);
  }
  return false;
}
