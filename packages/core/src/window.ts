// Pages that start in the middle of a session: around an entry, or after one. Walks only go backwards,
// so these start at the end, and keep the last few entries that they pass on the way.
import type { Bounds } from './bounds.ts';
import { clipEntry } from './clip.ts';
import { encodeCursor } from './cursor.ts';
import { digest } from './digest.ts';
import { HistoryError, quote } from './errors.ts';
import type { Entry, Page, View } from './model.ts';
import { isEntry } from './provider.ts';
import { roomForEntries } from './slice.ts';
import type { OpenSession } from './source.ts';
import { defined } from './text.ts';
import { inView } from './view.ts';
import { stale } from './walk.ts';

/** What to read, and how the cursor of the page after it is scoped. */
export interface WindowRequest {
  /** The id of the entry in the middle, or the digest of the id of the entry before the page. */
  target: { around: string } | { after: string };
  view: View;
  limit: number;
  scope: unknown;
  signal?: AbortSignal;
}

/** Reads the page around an entry, or the one after it. */
export async function readWindow(session: OpenSession, bounds: Bounds, request: WindowRequest): Promise<Page> {
  const { target, view, limit, scope, signal } = request;
  const isAround = 'around' in target;
  const plan = await session.plan({ signal });
  const walk = session.walk({ signal });
  const kept: { entry: Entry; bytes: number }[] = [];
  let room = roomForEntries(bounds, plan);
  let found = false;
  let hasNewer = false;
  let hasMore = false;

  for await (const step of walk) {
    if (!isEntry(step)) continue;
    const isTarget: boolean = !found && (isAround ? step.id === target.around : digest(step.id) === target.after);
    const shown = inView(step, view);
    const clipped = shown && clipEntry(shown, bounds);
    if (found || (isTarget && !isAround)) {
      found = true;
      hasMore = clipped !== undefined && (!isAround || kept.length >= limit || clipped.bytes >= room);
      if (hasMore) break;
    }
    if (clipped) {
      kept.push(clipped);
      room -= clipped.bytes + 1;
    }
    while (!found && (room < 0 || kept.length > (isAround ? Math.ceil(limit / 2) : limit))) {
      room += (kept.shift()?.bytes ?? 0) + 1;
      hasNewer = true;
    }
    found ||= isTarget;
  }
  if (!found && !isAround) throw stale();
  if (!found && isAround) {
    throw new HistoryError('not_found', `No entry ${quote(target.around)} in this session. It may have been undone.`);
  }

  const rest = hasMore ? walk.bookmark() : undefined;
  const newest = kept[0]?.entry;
  return defined({
    entries: kept.map(({ entry }) => entry).reverse(),
    hasMore: rest !== undefined,
    cursor: rest ? session.toCursor(rest, view) : null,
    newer: hasNewer && newest ? encodeCursor(scope, digest(newest.id)) : undefined,
    total: null,
    branch: walk.branch,
    plan,
    diagnostics: walk.diagnostics,
  });
}
