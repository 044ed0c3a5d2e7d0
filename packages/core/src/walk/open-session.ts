import { clipEntry, clipPlan } from '../clip/entry.ts';
import { redacted } from '../clip/redact.ts';
import { toSession } from '../clip/session.ts';
import { inView } from '../clip/view.ts';
import { defined } from '../encoding/json.ts';
import type { Bounds } from '../model/bounds.ts';
import type { SessionLocation } from '../model/session.ts';
import type { Provider } from '../provider/contract.ts';
import type { Description } from '../provider/draft.ts';
import { createScan } from '../provider/scan.ts';
import type { Transcript } from '../provider/transcript.ts';
import { makeAnchor, readAnchor } from './anchor.ts';
import { billedReader } from './billed.ts';
import { packBookmark, unpackBookmark } from './bookmark.ts';
import type { PlanFinder } from './current-plan.ts';
import { decodeCursor, encodeCursor } from './cursor.ts';
import { type Exposure, exposed, type Walkable } from './exposed.ts';
import { proofAt, revisionOf } from './revision.ts';
import type { Routes } from './routes.ts';
import { readSlice } from './slice.ts';
import type { OpenSession } from './source.ts';
import { holds, stale, startWalk } from './walk.ts';

/** What a session's cursor is bound to. */
export const cursorScope = (provider: string, session: string, purpose: string) => ({ provider, purpose, session });

/** What all the sessions of one reader share. */
export interface ReaderContext extends Exposure {
  provider: Provider;
  bounds: Bounds;
  findPlan?: PlanFinder;
  routes: Routes;
}

/** Builds all that other packages do with a session on the little that its provider supplies. */
export function openSession(context: ReaderContext, transcript: Transcript): OpenSession {
  const { provider, bounds, redact, findPlan, routes } = context;
  const scope = (purpose: string) => cursorScope(provider.id, transcript.id, purpose);
  const walkable: Walkable = {
    ...exposed(transcript, context),
    approach: (scan, from, destination) => routes.approach(transcript, scan, from, destination),
  };
  const session: OpenSession = {
    get id() {
      return transcript.id;
    },
    get paths() {
      return transcript.paths;
    },
    describe: async ({ signal } = {}) => toSession(provider.id, await transcript.describe(createScan(signal)), redact),
    locate: async ({ signal } = {}) =>
      locate(provider, await transcript.describe(createScan(signal)), transcript.paths),
    refresh: ({ floor, signal } = {}) => transcript.refresh(createScan(signal), floor),
    walk: (options) => startWalk(walkable, options),
    watchEdits: async ({ signal } = {}) => transcript.watchEdits?.(createScan(signal)),
    holds: (bookmark, { signal } = {}) => holds(transcript, bookmark, signal),
    revision: ({ signal } = {}) => revisionOf(transcript, createScan(signal)),
    prove: (position, { floor, signal } = {}) => proofAt(transcript, position, createScan(signal), floor),
    toAnchor: (id, at) => makeAnchor(transcript, id, at),
    readAnchor: (anchor) => readAnchor(transcript, anchor),
    select: (leaf) => transcript.select?.(leaf),
    slice: (options) => readSlice(session, bounds, options),
    async plan({ signal, note = () => {} } = {}) {
      const scan = { ...createScan(signal), note };
      const plan = (await transcript.plan?.(scan)) ?? (await findPlan?.(transcript, scan));
      return plan && clipPlan(redact ? redacted(plan, redact) : plan, Math.min(bounds.textBytes, bounds.pageBytes / 8));
    },
    async approval({ signal } = {}) {
      const approval = await transcript.approval?.(createScan(signal));
      return approval && { ...approval, title: approval.title && (redact?.(approval.title) ?? approval.title) };
    },
    spend: billedReader(transcript, redact),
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

function locate(
  provider: Provider,
  { id, resumeId = id, parent, cwd, canResume = !parent }: Description,
  watched: readonly string[],
): SessionLocation {
  // A transcript also names files that its agent may write later.
  const paths = watched.filter(process.getBuiltinModule('node:fs').existsSync);
  // An id comes from the store, and one that starts with a dash would be an option to the agent.
  const argv = /^\w[^\p{Cc}]*$/u.test(resumeId) && canResume ? provider.resume?.(resumeId, paths) : undefined;
  return defined({ paths, resume: argv && defined({ argv, cwd }) });
}
