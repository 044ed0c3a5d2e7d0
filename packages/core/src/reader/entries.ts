// A whole session, read in stretches. Nothing stays open between two of them, so a slow consumer holds no
// descriptor or transaction, and one that walks away leaks nothing.

import { wholeEntry } from '../clip/entry.ts';
import { inView } from '../clip/view.ts';
import { addDiagnostics, type Diagnostic } from '../model/diagnostics.ts';
import type { Entry } from '../model/entry.ts';
import { retryWhenBusy } from '../model/errors.ts';
import type { View } from '../model/page.ts';
import type { SessionRef } from '../model/session.ts';
import type { Draft } from '../provider/draft.ts';
import { isEntry } from '../provider/transcript.ts';
import type { Bookmark, OpenSession, Source } from '../walk/source.ts';
import { stale } from '../walk/walk.ts';
import { checkChoice, checkView } from './arguments.ts';
import type { EntriesOptions } from './reader.ts';

const STRETCH_ENTRIES = 500;
const STRETCH_BYTES = 2 * 1024 * 1024;

interface Stretch {
  from?: Bookmark;
  /** The id of its oldest entry, shown or not. */
  oldest?: string;
  rest?: Bookmark;
  /** Newest first. Whole entries are still drafts here, so that only one spilled output is in memory at a time. */
  entries: Draft[];
  diagnostics: Diagnostic[];
}

/** Answers `Reader.entries`. */
export async function* readEntries(
  source: Source,
  ref: SessionRef,
  options: EntriesOptions = {},
): AsyncGenerator<Entry> {
  const { signal, onDiagnostics, whole } = options;
  const view = checkView(options.view);
  const order = checkChoice('order', options.order, ['oldest', 'newest']);
  const session = await source.open(ref, { signal });
  const read = (request: StretchRequest) => retryWhenBusy(() => readStretch(session, { ...request, whole }, signal));

  function* deliver(entries: Draft[]): Generator<Entry> {
    for (const entry of entries) {
      signal?.throwIfAborted();
      yield whole ? wholeEntry(entry) : entry;
    }
  }

  const newest = await read({ view });
  if (order === 'newest') {
    let skipped: Diagnostic[] = [];
    for (let stretch = newest; ; stretch = await read({ view, from: stretch.rest })) {
      skipped = addDiagnostics(skipped, stretch.diagnostics);
      if (stretch.diagnostics.length > 0) onDiagnostics?.(skipped);
      yield* deliver(stretch.entries);
      if (!stretch.rest) return;
    }
  }

  // Note where each stretch lies on the way back, then read them again from the other end.
  const stretches: Stretch[] = [];
  for (let from = newest.rest; from; from = stretches.at(-1)?.rest) stretches.push(await read({ from }));
  const skipped = addDiagnostics(
    newest.diagnostics,
    stretches.flatMap(({ diagnostics }) => diagnostics),
  );
  if (skipped.length > 0) onDiagnostics?.(skipped);
  for (const { from, oldest } of stretches.reverse()) {
    if (oldest) yield* deliver((await read({ view, from, until: oldest })).entries.reverse());
  }
  yield* deliver(newest.entries.reverse());
}

interface StretchRequest {
  /** Without a view, entries are passed over and not kept. */
  view?: View;
  from?: Bookmark;
  /** The entry to end with, instead of ending by size. */
  until?: string;
  whole?: boolean;
}

async function readStretch(session: OpenSession, request: StretchRequest, signal?: AbortSignal): Promise<Stretch> {
  const { view, from, until, whole } = request;
  await session.refresh({ signal });
  const walk = session.walk({ from, signal });
  const entries: Draft[] = [];
  let count = 0;
  /** As of the last position. The next stretch starts there, and counts what follows. */
  let diagnostics: Diagnostic[] = [];
  for await (const step of walk) {
    if (!isEntry(step)) diagnostics = walk.diagnostics;
    const isFull = count >= STRETCH_ENTRIES || (count > 0 && !isEntry(step) && walk.bytes >= STRETCH_BYTES);
    if (isFull && !until) return { from, oldest: walk.passed, rest: walk.bookmark(), entries, diagnostics };
    if (!isEntry(step)) continue;
    count++;
    const entry = view && (whole ? inView(step, view) : session.present(step, view));
    if (entry) entries.push(entry);
    if (step.id === until) return { entries, diagnostics };
  }
  if (until) throw stale();
  return { from, oldest: walk.passed, entries, diagnostics: walk.diagnostics };
}
