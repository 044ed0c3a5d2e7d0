// Pages that start in the middle of a session: around an entry, or after one. Walks only go backwards,
// so these start at the end, and keep the last few entries that they pass on the way.

import { jsonBytes } from '../clip/text.ts';
import { defined } from '../encoding/json.ts';
import type { Bounds } from '../model/bounds.ts';
import type { Entry } from '../model/entry.ts';
import type { Page, View } from '../model/page.ts';
import { isEntry } from '../provider/transcript.ts';
import { encodeCursor } from '../walk/cursor.ts';
import { roomForEntries } from '../walk/slice.ts';
import type { OpenSession } from '../walk/source.ts';
import { stale } from '../walk/walk.ts';
import { noSuchEntry } from './find-entry.ts';

/** What to read, and how the cursor of the page after it is scoped. */
export interface AroundRequest {
  anchor: string;
  side: 'around' | 'after';
  view: View;
  limit: number;
  scope: unknown;
  signal?: AbortSignal;
}

/** Reads the page around an entry, or the one after it. */
export async function readPageAround(session: OpenSession, bounds: Bounds, request: AroundRequest): Promise<Page> {
  const { side, view, limit, scope, signal } = request;
  const { id, at } = session.readAnchor(request.anchor);
  const plan = await session.plan({ signal });
  const maxNewer = side === 'around' ? Math.ceil(limit / 2) : limit;
  const walk = session.walk({ toward: at, newer: { view, count: maxNewer + 1 }, signal });

  /** Newest first, each with the position that preceded it. */
  let kept: { entry: Entry; bytes: number; at?: number }[] = [];
  const room = roomForEntries(bounds, plan);
  const isOverfull = (more = 0) => kept.reduce((sum, { bytes }) => sum + bytes, more) > room;
  let found = false;
  let hasNewer = false;
  let hasMore = false;
  let skips = 0;

  for await (const step of walk) {
    if (!isEntry(step)) {
      if (!found && at !== undefined && step.at < at) break;
      if (walk.leaps === skips) continue;
      // Entries were skipped, so those that are held do not adjoin the ones to come.
      skips = walk.leaps;
      kept = [];
      hasNewer = true;
      continue;
    }
    const isTarget: boolean = !found && step.id === id;
    // The skip ended so close to the entry that no newer one is held, so `newer` would not advance. Read again without it.
    if (isTarget && skips > 0 && !kept.length) return readPageAround(session, bounds, { ...request, anchor: id });
    const entry = session.present(step, view);
    const bytes = entry ? jsonBytes(entry) + 1 : 0;
    found ||= isTarget && side === 'after';
    hasMore = found && entry !== undefined && (side === 'after' || kept.length >= limit || isOverfull(bytes));
    if (hasMore) break;
    if (entry) kept.push({ entry, bytes, at: walk.at });
    while (!found && (kept.length > maxNewer || isOverfull())) {
      kept.shift();
      hasNewer = true;
    }
    found ||= isTarget;
  }
  if (!found) throw side === 'around' ? noSuchEntry(id) : stale();

  const rest = hasMore ? walk.bookmark() : undefined;
  const newest = hasNewer ? kept[0] : undefined;
  return defined({
    entries: kept.map(({ entry }) => entry).reverse(),
    hasMore: rest !== undefined,
    cursor: rest ? session.toCursor(rest, view) : null,
    newer: newest && encodeCursor(scope, session.toAnchor(newest.entry.id, newest.at)),
    total: null,
    branch: walk.branch,
    plan,
    diagnostics: walk.diagnostics,
  });
}
