// Sessions are searched in order of creation. That order never changes, so an update cannot move a session past the cursor.
import type { Reader, Session, SessionFilter, SessionPage, SessionRef } from '@turntail/core';
import { type Bookmark, compareKeys, type ListingKey, type OpenSession, readerSet } from '@turntail/core/internal';
import { LRUCache } from 'lru-cache';

/** A session to search. */
export interface SearchTarget {
  /** As in a listing, but with the time of its creation. */
  key: ListingKey;
  reader: Reader;
  ref: SessionRef;
  session: Session;
}

/** A session in which a step ended. It holds no descriptor. */
export interface Paused {
  target: SearchTarget;
  session: OpenSession;
  bookmark: Bookmark;
}

/** The sessions of one search, and the stores that could not be listed. */
export interface SearchPlan {
  targets: SearchTarget[];
  problems: SessionPage['problems'];
  /** The readers of the targets. */
  readers: readonly Reader[];
  paused?: Paused;
}

const targetOf = (reader: Reader, ref: SessionRef, session: Session): SearchTarget => ({
  key: [Date.parse(session.createdAt ?? '') || 0, session.provider, session.id],
  reader,
  ref,
  session,
});

/** Which sessions a search takes in. */
export interface SearchScope {
  session?: SessionRef;
  cwd?: string;
  subagents?: boolean;
  /** ISO 8601, checked. */
  updatedAfter?: string;
}

/** Lists the sessions in a scope, in order. */
export async function planSearch(
  readers: readonly Reader[],
  { session, cwd, subagents, updatedAfter }: SearchScope,
  signal?: AbortSignal,
): Promise<SearchPlan> {
  const set = readerSet(readers);
  const plan: SearchPlan = { targets: [], problems: [], readers: [...readers] };

  async function add(reader: Reader, filter: SessionFilter): Promise<void> {
    const { found, problems } = await set.listAll(reader, { ...filter, signal });
    for (const { ref, session } of found) {
      // Records of a damaged store could name each other as parents.
      if (filter.parent && plan.targets.some((target) => target.session.id === session.id)) continue;
      plan.targets.push(targetOf(reader, ref, session));
    }
    plan.problems.push(...problems);
  }

  if (session === undefined) {
    // Each reader is listed separately. Two may be of one provider, so a merged listing would not say which has a session.
    for (const reader of readers) await add(reader, { cwd, descendants: true, subagents });
  } else {
    const found = await set.find(session, { signal });
    // Later steps use the id, since a directory may have another current session by then.
    const isPath = typeof session === 'object' && 'path' in session;
    plan.targets.push(targetOf(found.reader, isPath ? session : found.session.id, found.session));
    plan.readers = [found.reader];
    // The loop also meets the targets that it adds, and so the subagents of subagents.
    if (subagents) for (const target of plan.targets) await add(found.reader, { parent: target.session.id });
  }
  if (updatedAfter) plan.targets = plan.targets.filter((target) => target.session.updatedAt > updatedAfter);
  plan.targets.sort((a, b) => compareKeys(a.key, b.key));
  return plan;
}

const MAX_CACHED_PLANS = 8;
const caches = new WeakMap<Reader, LRUCache<string, SearchPlan>>();

/**
 * The plans of the last few unfinished searches, by their tokens, so that a step need not list every session again.
 * A cursor also works without its plan. The cache lives as long as the first of the readers.
 */
export function planCacheOf(readers: readonly Reader[]) {
  const [owner] = readers;
  const plans = (owner && caches.get(owner)) ?? new LRUCache<string, SearchPlan>({ max: MAX_CACHED_PLANS });
  if (owner) caches.set(owner, plans);
  return {
    /** Removes a plan and returns it, unless it was made for other readers. */
    take(token: string): SearchPlan | undefined {
      const plan = plans.get(token);
      plans.delete(token);
      return plan?.readers.every((reader) => readers.includes(reader)) ? plan : undefined;
    },
    set: (token: string, plan: SearchPlan): void => void plans.set(token, plan),
  };
}
