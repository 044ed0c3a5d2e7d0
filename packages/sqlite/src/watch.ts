// Rows change in place and rowids are reused, so a watermark alone misses most changes. A check has three steps, each
// taken only if the one before shows something: has anything been committed, was it for this session, and which of
// the rows that a viewer holds does it touch.
import { hash } from 'node:crypto';
import { type Change, digest, type Scan, type Transcript } from '@turntail/core/provider';
import type { Database } from './databases.ts';
import { sessionDeleted } from './errors.ts';
import { HeldRows } from './held-rows.ts';
import type { Snapshot } from './snapshot.ts';
import type { Stamp } from './stamps.ts';

const MAX_LOADED = 20_000;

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
   * The rows from `ceiling` down to `floor`, both included, newest first and lazily. Either may be infinite.
   * Undefined if no index gives them, which makes each change a reset.
   */
  stamps(snapshot: Snapshot, floor: number, ceiling: number): Iterable<Stamp> | undefined;
  /** A place at or above every row and below all later ones, where that is cheaper to find than the newest stamp. */
  watermark?(snapshot: Snapshot): number;
  /** How many rows are watched for edits. With more loaded, each change is a reset. Default 20,000. */
  maxRows?: number;
  /** @deprecated Use `maxRows`. */
  mostRows?: number;
}

/** The part of a transcript that every database has in common. */
export type Watch = Pick<Transcript, 'paths' | 'seal' | 'refresh' | 'watchEdits' | 'revision' | 'fingerprint'>;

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
  const first = await database.read(scan, (snapshot) => firstLook(snapshot, watched));
  if (!first) return undefined;
  let seen = first;

  return {
    paths: database.paths,
    seal: ({ at, state }) => digest(JSON.stringify([seen.epoch, at, state])),
    revision: (scan) =>
      database.read(scan, (snapshot) => {
        const state = watched.state(snapshot);
        return state?.token === undefined ? undefined : `${epochOf(snapshot, state)} ${state.token}`;
      }),
    fingerprint: (scan, at, floor = -Infinity) =>
      database.read(scan, (snapshot) => {
        const held = new HeldRows(Infinity, Infinity);
        held.readBatch(snapshot, () => watched.stamps(snapshot, floor, at));
        return held.rows && hash('sha1', [...held.rows.keys()].join('\n'));
      }),
    async watchEdits(scan) {
      seen = (await compare(database, watched, { ...seen, token: undefined }, -Infinity, scan))?.seen ?? seen;
    },
    async refresh(scan, floor = -Infinity) {
      const current = await database.version(scan);
      if (current === version) return undefined;
      const outcome = (await compare(database, watched, seen, floor, scan)) ?? sessionDeleted(database.path);
      version = current;
      seen = outcome.seen;
      return outcome.change;
    },
  };
}

const epochOf = (snapshot: Snapshot, { epoch = '' }: SessionState): string => `${snapshot.generation} ${epoch}`;

const newestOf = ([newest]: Iterable<Stamp> = []): number => newest?.at ?? -Infinity;

/** A first look, which takes no stamps: most sessions are opened for one page and never followed. */
function firstLook(snapshot: Snapshot, watched: Watched): Seen | undefined {
  const state = watched.state(snapshot);
  if (!state) return undefined;
  const watermark = watched.watermark?.(snapshot) ?? newestOf(watched.stamps(snapshot, -Infinity, Infinity));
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

/** Undefined if the session is gone. */
async function compare(
  database: Database,
  watched: Watched,
  before: Seen,
  floor: number,
  scan: Scan,
): Promise<{ seen: Seen; change?: Change } | undefined> {
  const held = new HeldRows(before.watermark, watched.maxRows ?? watched.mostRows ?? MAX_LOADED);
  const readBatch = (snapshot: Snapshot) =>
    held.readBatch(snapshot, (ceiling) => watched.stamps(snapshot, floor, ceiling));
  const now = await database.read(scan, (snapshot) => {
    const state = watched.state(snapshot);
    if (!state) return undefined;
    const isComparable = epochOf(snapshot, state) === before.epoch && snapshot.overwrites === before.overwrites;
    const isSame = isComparable && state.token !== undefined && state.token === before.token;
    if (isComparable && !isSame) readBatch(snapshot);
    return { token: state.token, isComparable, isSame };
  });
  if (!now) return undefined;
  if (now.isSame) return { seen: before };
  // The token is older than every batch, so the next check sees whatever is committed between two.
  while (now.isComparable && held.ceiling !== undefined) await database.read(scan, readBatch);

  const { rows } = held;
  if (!now.isComparable || !rows) {
    const seen = await database.read(scan, (snapshot) => firstLook(snapshot, watched));
    if (!seen) return undefined;
    return { seen, change: seen.epoch === before.epoch ? { type: 'rewritten' } : { type: 'rewritten', reset: true } };
  }
  const [watermark = -Infinity] = rows.values();
  const seen = { ...before, token: now.token, watermark, rows, floor };
  return { seen, change: { type: 'edited', at: unchangedUpTo(before, seen) } };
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
