import { type Bookmark, type OpenSession, packBookmark, sourceOf } from '@turntail/core/internal';
import { defined, digest, isEntry, isoTime, type Sieve } from '@turntail/core/provider';
import type { Hit, Matcher } from './match.ts';
import type { Paused, SearchTarget } from './plan.ts';

/** What one step of a search looks for, and what it has found so far. */
export interface StepState {
  match: Matcher;
  sieve?: Sieve;
  technical: boolean;
  signal?: AbortSignal;
  hits: Hit[];
  scanned: number;
  skipped: number;
  /** Whether the step has enough hits, or has used up its time. */
  isOver(): boolean;
}

/**
 * Searches one session until the step is over. Returns where to resume, or undefined if the session is done. `paused` is
 * what the step before returned: opening some sessions takes as long as a whole step.
 */
export async function scanSession(
  target: SearchTarget,
  from: Bookmark | undefined,
  state: StepState,
  paused?: Paused,
): Promise<Paused | undefined> {
  const { signal, sieve } = state;
  const source = sourceOf(target.reader);
  const kept = from && paused?.target === target && isSameBookmark(from, paused.bookmark) ? paused.session : undefined;
  const session = kept ?? (await source.open(target.ref, { signal }));
  const mayBeUndone = from && (!kept || (await kept.refresh({ floor: from.floor?.at, signal })));
  const start = mayBeUndone && !(await session.holds(from, { signal })) ? await afterUndo(session, from, signal) : from;

  const walk = session.walk({ from: start, sieve, textOnly: !state.technical, signal });
  let hasProgressed = false;
  try {
    for await (const item of walk) {
      // Each step must make progress before it stops. A position means that some bytes are done, but an entry is yet to be tested.
      hasProgressed ||= !isEntry(item);
      const bookmark = hasProgressed && state.isOver() ? walk.bookmark() : undefined;
      if (bookmark) return { target, session, bookmark };
      if (!isEntry(item)) continue;
      hasProgressed = true;
      state.scanned++;
      const match = state.match(item, source.bounds);
      if (!match) continue;
      const anchor = session.toAnchor(item.id, walk.at);
      const { title, cwd } = target.session;
      const about = { role: item.role, timestamp: isoTime(item.timestamp), title, cwd };
      state.hits.push(
        defined<Hit>({ provider: source.provider, session: session.id, entry: item.id, ...match, anchor, ...about }),
      );
    }
    return undefined;
  } finally {
    for (const { code, count } of walk.diagnostics) if (code.endsWith('_record')) state.skipped += count;
  }
}

const isSameBookmark = (a: Bookmark, b: Bookmark): boolean =>
  JSON.stringify(packBookmark(a)) === JSON.stringify(packBookmark(b));

/**
 * Where to resume after an undo: at the old bookmark if that is still on the branch, or else at the newest entry below it.
 * Undefined if nothing that is left has been searched.
 */
async function afterUndo(session: OpenSession, old: Bookmark, signal?: AbortSignal): Promise<Bookmark | undefined> {
  const walk = session.walk({ toward: old.position?.at, signal });
  let above: Bookmark | undefined;
  let hasMetLast = false;
  for await (const step of walk) {
    if (isEntry(step)) {
      hasMetLast ||= digest(step.id) === old.after;
      continue;
    }
    if (old.position && step.at < old.position.at) return above ?? (hasMetLast ? old : undefined);
    above = walk.bookmark();
    const isSamePlace = !old.position || above?.position?.seal === old.position.seal;
    if (above && isSamePlace) return old.position ? { ...old, head: above.head, floor: above.floor } : above;
  }
  return above ?? (hasMetLast ? old : undefined);
}
