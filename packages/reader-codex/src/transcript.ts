import { HistoryError } from '@turntail/core';
import { isUnchanged, skipByOffset } from '@turntail/core/jsonl';
import {
  assemble,
  type Change,
  type Position,
  type Scan,
  type Settings,
  sessionDeleted,
  type Transcript,
} from '@turntail/core/provider';
import { pastRollbacks } from './branch.ts';
import { describe, type Opening, readActivity, readLatestDirectory, readOpening } from './description.ts';
import { parts } from './entries.ts';
import { type History, sealOf, sharedLength, sift } from './history.ts';
import { findLaunch, isSpawned, type Launch } from './launch.ts';
import { indexPathOf, type ThreadNames } from './names.ts';
import type { FileAccess } from './rollout.ts';
import { requestsOf } from './spend.ts';
import type { Thread } from './thread.ts';

/** The transcript of a thread. An undo or archiving changes its current file, and `find` then looks the thread up again. */
export function threadTranscript(
  opened: Thread,
  find: (scan: Scan) => Promise<Thread | undefined>,
  { access, names }: { access: FileAccess; names: ThreadNames },
  settings: Settings,
): Transcript {
  let { history, files, watched, catalog } = opened;
  let naming: { name?: string } | undefined;
  let opening: Opening | undefined;
  let launch: Launch | undefined;
  const current = () => history.segments[0].rollout;
  const { thread: id } = current();

  /** How the newest file has changed. The part of an older file that the history uses never changes. */
  function refreshCurrent(): Change | undefined {
    try {
      return current().journal.refresh();
    } catch (error) {
      if (error instanceof HistoryError && error.code === 'not_found') return { type: 'rewritten' };
      throw error;
    }
  }

  return {
    id,
    get paths() {
      return [current().path, indexPathOf(current())];
    },
    async describe(scan) {
      naming ??= { name: await names.of(current(), scan) };
      if (opening?.prompt === undefined) opening = await readOpening(history, scan);
      if (!launch && isSpawned(current())) launch = await findLaunch(current(), catalog, access, scan);
      const latestCwd = await readLatestDirectory(history, scan);
      const updatedAt = await readActivity(current().journal, scan);
      return describe(history, { name: naming.name, opening, latestCwd, launch, updatedAt });
    },
    walk: (scan, from) => assemble(parts(history, settings.bounds, scan, from), settings, scan, from !== undefined),
    sift: (scan, sieve, below) => sift(history, scan, sieve, below),
    leap(scan, from, above) {
      const source = {
        settings,
        parts: (along: Scan, start: Position) => parts(history, settings.bounds, along, start),
        pastUndos: (start: number, end: number) => pastRollbacks(history, scan, start, end),
      };
      return skipByOffset(source, scan, from, above);
    },
    seal: (position) => sealOf(history, position),
    spend: (scan) => requestsOf(files, catalog, access, scan),

    async refresh(scan) {
      const change = refreshCurrent();
      if (change?.type !== 'rewritten' && !watched.hasChanged()) return change;

      const found = await find(scan);
      if (!found) throw sessionDeleted('Codex', id);
      const before = history;
      const oldName = naming?.name;
      ({ history, files, watched, catalog } = found);
      naming = { name: await names.of(current(), scan) };
      const difference = change?.type === 'rewritten' ? change : compare(before, history);
      if (difference) opening = undefined;
      return difference ?? change ?? (naming.name === oldName ? undefined : { type: 'appended' });
    },
  };
}

/** How a thread's history has changed between two look-ups. */
function compare(before: History, after: History): Change | undefined {
  const shared = sharedLength(before, after);
  if (shared < Infinity) return shared > 0 ? { type: 'edited', at: shared } : { type: 'rewritten' };
  const old = before.segments[0].rollout.journal.stats;
  const now = after.segments[0].rollout.journal.stats;
  if (isUnchanged(old, now)) return undefined;
  return { type: now.size > old.size ? 'appended' : 'rewritten' };
}
