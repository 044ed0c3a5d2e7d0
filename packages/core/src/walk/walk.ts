import { clipId } from '../clip/entry.ts';
import { digest } from '../encoding/digest.ts';
import { HistoryError } from '../model/errors.ts';
import { isEntry, type Position, type Step, type Transcript } from '../provider/contract.ts';
import { createScan } from '../provider/scan.ts';
import { Shortcuts } from './shortcuts.ts';
import type { Bookmark, Walk, WalkOptions } from './source.ts';

/** The error for a place that is no longer part of the conversation. */
export const stale = (): HistoryError =>
  new HistoryError('cursor_stale', 'The conversation was rewound or rewritten. Start again from its newest page.');

/**
 * Runs a provider's generator, and keeps track of where it is. A provider yields positions only where that is easy,
 * so a bookmark is the last position and the last entry: resuming walks on from the one, and skips to the other.
 */
export function startWalk(transcript: Transcript, options: WalkOptions = {}): Walk {
  const { from, signal, sieve, toward, observe, page } = options;
  const scan = createScan(signal, { wants: options.textOnly ? 'text' : undefined, observe, page });
  const shortcuts = sieve || toward !== undefined ? new Shortcuts(transcript, scan, options) : undefined;
  let head = from?.head;
  let floor: number | undefined;
  let position: Position | undefined;
  let passed: string | undefined;
  let skip = false;
  let leaps = 0;

  /** Takes what shortcuts there are from a position. Says whether the provider's walk is still the one to follow. */
  async function* cutShort(start: Position): AsyncGenerator<Position, 'read' | 'restart' | 'end'> {
    for (let here = start; ; ) {
      const shortcut = await shortcuts?.at(here);
      if (!shortcut) return here === start ? 'read' : 'restart';
      if (shortcut.type === 'end') return 'end';
      if (shortcut.type === 'leap') {
        position = here = shortcut.to;
        leaps++;
      }
      yield here;
    }
  }

  async function* steps(): AsyncGenerator<Step> {
    // Where the file was rewritten the position means nothing, and the entry is looked for from the end.
    if (from?.position && transcript.seal(from.position) === from.position.seal) {
      position = { at: from.position.at, state: from.position.state };
      if (shortcuts) shortcuts.clear = from.clear;
    }
    let wanted = from && (from.skip || !position) ? from.after : undefined;
    skip = wanted !== undefined;
    if (shortcuts && position && !skip && (yield* cutShort(position)) === 'end') return;

    reading: while (true) {
      for await (const step of transcript.walk(scan, position)) {
        if (isEntry(step)) {
          const id = clipId(step.id);
          if (wanted) {
            if (digest(id) === wanted) wanted = undefined;
            continue;
          }
          head ??= digest(id);
          yield id === step.id ? step : { ...step, id };
          [passed, skip] = [id, true];
          continue;
        }
        position = step;
        if (wanted) continue;
        if (!from && head) floor ??= step.at;
        skip = false;
        yield step;
        const next = shortcuts && head ? yield* cutShort(step) : 'read';
        if (next === 'end') return;
        if (next === 'restart') continue reading;
      }
      if (wanted) throw stale();
      return;
    }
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
      return leaps;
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
export async function holds(transcript: Transcript, { head, floor }: Bookmark, signal?: AbortSignal): Promise<boolean> {
  const lowest = floor && transcript.seal({ at: floor.at }) === floor.seal ? floor.at : -Infinity;
  for await (const step of startWalk(transcript, { signal })) {
    if (isEntry(step) ? digest(step.id) === head : step.at < lowest) return isEntry(step);
  }
  return false;
}
