// Rows change in place and rowids are reused, so a watermark alone misses most changes. A check has three steps, each
// taken only if the one before shows something: has anything been committed, was it for this session, and which of
// the rows that a viewer holds does it touch.
import { type Change, digest, HistoryError, quote, type Scan, type Transcript } from '@turntail/core';
import type { Database } from './databases.ts';
import type { Snapshot } from './snapshot.ts';
import type { Stamp } from './stamps.ts';

const MOST_APPENDED = 512;
const MOST_LOADED = 20_000;

/** What one look at a session's own row shows. */
export interface SessionState {
  /** Differs after every commit to this session. Without one, each commit to the database costs a look at the stamps. */
  token?: string;
  /** Differs when earlier positions stop meaning anything, as when the session moves to other tables. */
  epoch?: string;
}

/** The queries by which one session is watched. */
export interface Watched {
  /** Undefined if the session is gone. It runs on each commit to the database, so it only looks up keys. */
  state(snapshot: Snapshot): SessionState | undefined;
  /**
   * The rows at `floor` or above, newest first and lazily. `floor` may be `-Infinity`.
   * Undefined if no index gives them, which makes each change a reset.
   */
  stamps(snapshot: Snapshot, floor: number): Iterable<Stamp> | undefined;
  /** How many rows are watched for edits. With more loaded, each change is a reset. Default 20,000. */
  mostRows?: number;
}

/** The part of a transcript that every database has in common. */
export type Watch = Pick<Transcript, 'paths' | 'seal' | 'refresh'>;

/** A session as of the last check. */
interface Seen {
  token?: string;
  epoch: string;
  overwrites: number;
  /** Where the newest row lay. */
  watermark: number;
  /** The rows from `floor` up, by their stamps. */
  rows: Map<string, number>;
  floor: number;
}

/** Starts watching a session, or gives undefined if it is not there. Call it before reading any of its rows. */
export async function watchSession(database: Database, watched: Watched, scan: Scan): Promise<Watch | undefined> {
  // A version is always taken before the snapshot that it stands for, so a commit between the two is seen again.
  let version = await database.version(scan);
  const first = await database.read(scan, (snapshot) => glance(snapshot, watched));
  if (!first) return undefined;
  let seen = first;

  return {
    paths: database.paths,
    seal: ({ at, state }) => digest(JSON.stringify([seen.epoch, at, state])),
    async refresh(scan, floor = -Infinity) {
      const current = await database.version(scan);
      if (current === version) return undefined;
      const outcome = await database.read(scan, (snapshot) => compare(snapshot, watched, seen, floor));
      if (!outcome) {
        throw new HistoryError('not_found', `The session is gone from ${quote(database.path)}. It was deleted.`);
      }
      [version, seen] = [current, outcome.seen];
      return outcome.change;
    },
  };
}

const epochOf = (snapshot: Snapshot, { epoch = '' }: SessionState): string => `${snapshot.generation} ${epoch}`;

/** A first look, which takes no stamps: most sessions are opened for one page and never followed. */
function glance(snapshot: Snapshot, watched: Watched): Seen | undefined {
  const state = watched.state(snapshot);
  if (!state) return undefined;
  const [newest] = watched.stamps(snapshot, -Infinity) ?? [];
  const watermark = newest?.at ?? -Infinity;
  const { overwrites } = snapshot;
  return {
    token: state.token,
    epoch: epochOf(snapshot, state),
    overwrites,
    watermark,
    rows: new Map(),
    floor: Infinity,
  };
}

function compare(
  snapshot: Snapshot,
  watched: Watched,
  before: Seen,
  floor: number,
): { seen: Seen; change?: Change } | undefined {
  const state = watched.state(snapshot);
  if (!state) return undefined;
  const isSameEpoch = epochOf(snapshot, state) === before.epoch;
  const isComparable = isSameEpoch && snapshot.overwrites === before.overwrites;
  if (isComparable && state.token !== undefined && state.token === before.token) return { seen: before };

  const rows = isComparable ? takeStamps(snapshot, watched, floor, before.watermark) : undefined;
  if (!rows) {
    const seen = glance(snapshot, watched);
    return seen && { seen, change: isSameEpoch ? { type: 'rewritten' } : { type: 'rewritten', reset: true } };
  }
  const [watermark = -Infinity] = rows.values();
  const seen = { ...before, token: state.token, watermark, rows, floor };
  return { seen, change: { type: 'edited', at: unchangedUpTo(before, seen) } };
}

/** Undefined if there is no index, or a budget is passed. */
function takeStamps(snapshot: Snapshot, watched: Watched, floor: number, watermark: number): Seen['rows'] | undefined {
  const stamps = watched.stamps(snapshot, floor);
  if (!stamps) return undefined;
  const rows: Seen['rows'] = new Map();
  let [appended, loaded] = [0, 0];
  for (const { at, stamp } of stamps) {
    if (at > watermark ? ++appended > MOST_APPENDED : ++loaded > (watched.mostRows ?? MOST_LOADED)) return undefined;
    rows.set(`${at} ${stamp}`, at);
  }
  return rows;
}

/**
 * The highest position below every change. It is never above the old watermark, even after a plain append: a walk
 * since the last check may have met newer rows, which have no stamp to be compared with.
 */
function unchangedUpTo(before: Seen, after: Seen): number {
  // Nor have the rows of a page that was loaded since then, so those are read again, once.
  if (after.floor < before.floor) return after.floor - 1;
  let highest = before.watermark;
  for (const [stamp, at] of before.rows)
    if (at >= after.floor && !after.rows.has(stamp)) highest = Math.min(highest, at - 1);
  for (const [stamp, at] of after.rows)
    if (at <= before.watermark && !before.rows.has(stamp)) highest = Math.min(highest, at - 1);
  return highest;
}
