import { type Bookmark, type OpenSession, sourceOf } from '@turntail/core/internal';
import { isEntry, type Sieve } from '@turntail/core/provider';
import type { Stop } from './itinerary.ts';
import type { Hit, Matcher } from './match.ts';

/** What one step of a search is after, and what it has found so far. */
export interface Pass {
  match: Matcher;
  sieve?: Sieve;
  technical: boolean;
  signal?: AbortSignal;
  hits: Hit[];
  scanned: number;
  skipped: number;
  /** Whether it has its hits, or has used its time. */
  isOver(): boolean;
}

/** Searches one session until the pass is over. Gives where to go on from, or undefined if the session is done. */
export async function scanSession(
  { reader, ref }: Stop,
  from: Bookmark | undefined,
  pass: Pass,
): Promise<Bookmark | undefined> {
  const { signal, sieve } = pass;
  const source = sourceOf(reader);
  const session = await source.open(ref, { signal });
  const start = from && !(await session.holds(from, { signal })) ? await afterUndo(session, from, signal) : from;
  if (from && !start) return undefined;

  const walk = session.walk({ from: start, sieve, textOnly: !pass.technical, signal });
  let hasProgressed = false;
  try {
    for await (const step of walk) {
      // A position comes after some work, and an entry before it.
      hasProgressed ||= !isEntry(step);
      const rest = hasProgressed && pass.isOver() ? walk.bookmark() : undefined;
      if (rest) return rest;
      if (!isEntry(step)) continue;
      hasProgressed = true;
      pass.scanned++;
      const match = pass.match(step, source.bounds);
      if (!match) continue;
      const anchor = session.toAnchor(step.id, walk.at);
      pass.hits.push({ provider: source.provider, session: session.id, entry: step.id, ...match, anchor });
    }
    return undefined;
  } finally {
    for (const { code, count } of walk.diagnostics) if (code.endsWith('_record')) pass.skipped += count;
  }
}

/** Where a scan goes on once its newest entry has been undone: at its old place, or at the cut if that lies below it. */
async function afterUndo(session: OpenSession, old: Bookmark, signal?: AbortSignal): Promise<Bookmark | undefined> {
  const walk = session.walk({ toward: old.position?.at, signal });
  let above: Bookmark | undefined;
  for await (const step of walk) {
    if (isEntry(step)) continue;
    if (old.position && step.at < old.position.at) return above ?? old;
    above = walk.bookmark();
    const isSamePlace = !old.position || above?.position?.seal === old.position.seal;
    if (above && isSamePlace) return old.position ? { ...old, head: above.head, floor: above.floor } : above;
  }
  return above;
}
