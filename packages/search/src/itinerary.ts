// The order in which sessions are searched. Creation times never change, so an update moves no session past the cursor.
import type { Reader, Session, SessionPage, SessionRef } from '@turntail/core';
import { compareKeys, type ListingKey, readerSet } from '@turntail/core/internal';

/** A session to search. */
export interface Stop {
  /** As in a listing, but with the time of its creation. */
  key: ListingKey;
  reader: Reader;
  ref: SessionRef;
  session: Session;
}

/** The sessions of one search, and the stores that could not be listed. */
export interface Itinerary {
  stops: Stop[];
  problems: SessionPage['problems'];
}

const stopAt = (reader: Reader, ref: SessionRef, session: Session): Stop => ({
  key: [Date.parse(session.createdAt ?? '') || 0, session.provider, session.id],
  reader,
  ref,
  session,
});

/** Lists the sessions in a scope, in order. */
export async function planItinerary(
  readers: readonly Reader[],
  { session, cwd, signal }: { session?: SessionRef; cwd?: string; signal?: AbortSignal },
): Promise<Itinerary> {
  const set = readerSet(readers);
  if (session !== undefined) {
    const found = await set.find(session, { signal });
    // A directory's current session may be another by the next step.
    const isPath = typeof session === 'object' && 'path' in session;
    return { stops: [stopAt(found.reader, isPath ? session : found.session.id, found.session)], problems: [] };
  }
  const itinerary: Itinerary = { stops: [], problems: [] };
  // Two readers may be of one provider, so a merged listing could not say whose a session is.
  for (const reader of readers) {
    const page = await set.sessionsOf(reader, { cwd, descendants: true, limit: Infinity, signal });
    for (const found of page.sessions) itinerary.stops.push(stopAt(reader, found.id, found));
    itinerary.problems.push(...page.problems);
  }
  itinerary.stops.sort((a, b) => compareKeys(a.key, b.key));
  return itinerary;
}

const MOST_REMEMBERED = 8;
const remembered = new WeakMap<Reader, Map<string, Itinerary>>();

/**
 * The itineraries of the last few unfinished searches, by their tokens, so that a step need not list every session
 * again. A cursor works without them.
 */
export function memoryOf(readers: readonly Reader[]) {
  const [owner] = readers;
  const itineraries = (owner && remembered.get(owner)) ?? new Map<string, Itinerary>();
  if (owner) remembered.set(owner, itineraries);
  return {
    take(token: string): Itinerary | undefined {
      const itinerary = itineraries.get(token);
      itineraries.delete(token);
      return itinerary?.stops.every(({ reader }) => readers.includes(reader)) ? itinerary : undefined;
    },
    keep(token: string, itinerary: Itinerary): void {
      itineraries.set(token, itinerary);
      for (const oldest of [...itineraries.keys()].slice(0, -MOST_REMEMBERED)) itineraries.delete(oldest);
    },
  };
}
