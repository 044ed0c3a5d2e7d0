import { clipEntry, clipPlan } from '../clip/entry.ts';
import { toSession } from '../clip/session.ts';
import { inView } from '../clip/view.ts';
import type { Bounds } from '../model/bounds.ts';
import type { Transcript } from '../provider/contract.ts';
import { createScan } from '../provider/scan.ts';
import { makeAnchor, readAnchor } from './anchor.ts';
import { packBookmark, unpackBookmark } from './bookmark.ts';
import { decodeCursor, encodeCursor } from './cursor.ts';
import { readSlice } from './slice.ts';
import type { OpenSession } from './source.ts';
import { holds, stale, startWalk } from './walk.ts';

/** What a session's cursor is bound to. */
export const cursorScope = (provider: string, session: string, purpose: string) => ({ provider, purpose, session });

/** Builds all that other packages do with a session on the little that its provider supplies. */
export function openSession(provider: string, transcript: Transcript, bounds: Bounds): OpenSession {
  const scope = (purpose: string) => cursorScope(provider, transcript.id, purpose);
  const session: OpenSession = {
    get id() {
      return transcript.id;
    },
    get paths() {
      return transcript.paths;
    },
    describe: async ({ signal } = {}) => toSession(provider, await transcript.describe(createScan(signal))),
    refresh: ({ floor, signal } = {}) => transcript.refresh(createScan(signal), floor),
    walk: (options) => startWalk(transcript, options),
    holds: (bookmark, { signal } = {}) => holds(transcript, bookmark, signal),
    toAnchor: (id, at) => makeAnchor(transcript, id, at),
    readAnchor: (anchor) => readAnchor(transcript, anchor),
    select: (leaf) => transcript.select?.(leaf),
    slice: (options) => readSlice(session, bounds, options),
    async plan({ signal, note = () => {} } = {}) {
      const plan = await transcript.plan?.({ ...createScan(signal), note });
      return plan && clipPlan(plan, Math.min(bounds.textBytes, bounds.pageBytes / 8));
    },
    present(draft, view) {
      const shown = inView(draft, view);
      return shown && clipEntry(shown, bounds);
    },
    toCursor: (bookmark, purpose) => encodeCursor(scope(purpose), packBookmark(bookmark)),
    async fromCursor(cursor, purpose, { signal } = {}) {
      const bookmark = decodeCursor(cursor, scope(purpose), bounds.cursorTtlMs, unpackBookmark);
      if (await holds(transcript, bookmark, signal)) return bookmark;
      throw stale();
    },
  };
  return session;
}
