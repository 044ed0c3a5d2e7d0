import { clipEntry } from '../clip/entry.ts';
import { jsonBytes, jsonCeiling } from '../clip/text.ts';
import { inView } from '../clip/view.ts';
import { defined } from '../encoding/json.ts';
import type { Bounds } from '../model/bounds.ts';
import type { Entry, PlanItem } from '../model/entry.ts';
import { createScan, type PageRead } from '../provider/scan.ts';
import { isEntry } from '../provider/transcript.ts';
import type { OpenSession, Slice } from './source.ts';

/** What a page needs beside its entries: its keys, cursors and diagnostics. */
const ENVELOPE_BYTES = 1024;

/** The bytes that a page's entries may take, with a comma after each. One entry always fits. */
export function roomForEntries(bounds: Bounds, plan?: PlanItem[]): number {
  return Math.max(bounds.pageBytes - ENVELOPE_BYTES - (plan ? jsonBytes(plan) : 0), bounds.entryBytes + 1);
}

/**
 * Gives a function that accepts entries until they no longer fit. Most pages are far from full, so it adds up a cheap upper
 * bound, and serializes the entries only once that bound is passed.
 */
export function entriesWithin(bytes: number): (entry: Entry) => boolean {
  const unmeasured: Entry[] = [];
  let room = bytes;
  let ceiling = 0;
  return (entry) => {
    unmeasured.push(entry);
    ceiling += jsonCeiling(entry) + 1;
    if (ceiling <= room) return true;
    for (const each of unmeasured.splice(0)) room -= jsonBytes(each) + 1;
    ceiling = 0;
    return room >= 0;
  };
}

/** Unwinds a walk from the middle of a search. It never leaves this file. */
class PageCutShort extends Error {}

/** The progress of each search that a page of this process has cut short. */
const cutSearches = new WeakSet<object>();

type SliceRequest = Parameters<OpenSession['slice']>[0];

/** Reads one page backwards, looking one entry ahead to know whether there is more. */
export async function readSlice(session: OpenSession, bounds: Bounds, request: SliceRequest): Promise<Slice> {
  const reading: PageRead = { isSpent: false, releases: [] };
  try {
    return await fillPage(session, bounds, request, reading);
  } finally {
    for (const release of reading.releases) release();
  }
}

async function fillPage(
  session: OpenSession,
  bounds: Bounds,
  { view, limit, from, signal }: SliceRequest,
  reading: PageRead,
): Promise<Slice> {
  const planning = createScan(signal);
  const plan = await session.plan({ signal, note: planning.note });
  const walk = session.walk({ from, signal, page: reading });
  const entries: Entry[] = [];
  const marks: Slice['marks'] = [];
  const admit = entriesWithin(roomForEntries(bounds, plan));
  let hasMore = false;
  let isRetry = false;

  reading.cutShort = (progress) => {
    if (walk.bytes < bounds.scanBytes) return;
    // With no entry passed, the next page starts where this one did. That is progress only in a process that holds the
    // search's progress, so any other finishes the search once it is handed such a page's cursor.
    const isEmpty = walk.passed === undefined;
    if (isEmpty && (!from || (from.isRetry && !cutSearches.has(progress)))) return;
    isRetry = isEmpty;
    cutSearches.add(progress);
    throw new PageCutShort();
  };

  try {
    for await (const step of walk) {
      if (isEntry(step)) {
        const shown = inView(step, view);
        if (!shown) continue;
        const entry = entries.length < limit ? clipEntry(shown, bounds) : undefined;
        if (entry && admit(entry)) entries.push(entry);
        else hasMore = true;
      } else {
        marks.push({ position: step, newer: entries.length });
        // A cursor names an entry, so a page goes on at least until it has passed one.
        hasMore = (reading.isSpent || walk.bytes >= bounds.scanBytes) && walk.passed !== undefined;
      }
      if (hasMore) break;
    }
  } catch (error) {
    if (!(error instanceof PageCutShort)) throw error;
    hasMore = true;
  }

  const rest = hasMore ? walk.bookmark() : undefined;
  if (rest && isRetry) rest.isRetry = true;
  const page = defined({
    entries: entries.reverse(),
    hasMore,
    cursor: rest ? session.toCursor(rest, view) : null,
    total: from || hasMore ? null : entries.length,
    branch: walk.branch,
    plan,
    diagnostics: [...walk.diagnostics, ...planning.diagnostics()],
  });
  return { page, rest, oldest: walk.passed, marks };
}
