// A commit changes the database's files whichever session it is for. Comparing a short stamp of each session tells which
// one, at a small part of a listing's cost.
import { HistoryError } from '@turntail/core';
import type { Scan, SessionTracker } from '@turntail/core/provider';
import type { Database } from './databases.ts';
import type { SharedDatabase, SqliteFormat, SqliteSession } from './provider.ts';
import type { Snapshot } from './snapshot.ts';

/** Past either of these, a database is not tracked. */
const MAX_STAMPS = 50_000;
const MAX_STAMP_BYTES = 1024;
/** Past so many changed sessions, a whole listing costs less than finding each. */
const MAX_CHANGED = 64;
/** How much of a text goes into a stamp. It is more than a title shows, so any change to a title changes the stamp. */
const STAMPED_CHARACTERS = 256;

/** What tracking takes from a provider. */
interface Tracked extends Pick<SqliteFormat<SqliteSession>, 'find'> {
  sessionStamps: NonNullable<SharedDatabase<unknown>['sessionStamps']>;
}

/** SQL for a session's stamp that is made of these columns or expressions. Of a long text it takes the start. */
export const stampOf = (...values: string[]): string =>
  `concat_ws(' ', ${values.map((value) => `ifnull(substr(${value}, 1, ${STAMPED_CHARACTERS}), '')`).join(', ')})`;

/** A database as of one look. */
interface Stamped {
  moment: string;
  /** Stamps can be compared only while this stays the same. */
  epoch: string;
  /** Each is an id as JSON, a line feed and a stamp. A session may have several. */
  stamps: string[];
}

/** Implements `Store.track`. Undefined if one of the databases has no stamps, or cannot be read. */
export async function trackSessions(
  databases: readonly Database[],
  tracked: Tracked,
  scan: Scan,
): Promise<SessionTracker | undefined> {
  const seen = new Map<Database, Stamped>();
  for (const database of databases) {
    const first = await tryReading(database, scan, (snapshot) => stampsOf(snapshot, tracked));
    if (!first) return undefined;
    seen.set(database, first);
  }
  return {
    paths: databases.flatMap(({ path, paths }) => [path, ...paths]),
    async changedKeys(scan) {
      const keys: string[] = [];
      for (const [database, before] of seen) {
        const changes = await tryReading(database, scan, (snapshot) => changesSince(before, snapshot, tracked));
        if (!changes) return undefined;
        keys.push(...changes.keys);
        seen.set(database, changes.now);
      }
      return keys;
    },
  };
}

/** The keys of the sessions that have changed. Undefined if only a listing can tell. */
function changesSince(
  before: Stamped,
  snapshot: Snapshot,
  tracked: Tracked,
): { keys: string[]; now: Stamped } | undefined {
  if (epochOf(snapshot) !== before.epoch) return undefined;
  if (snapshot.moment === before.moment) return { keys: [], now: before };
  const now = stampsOf(snapshot, tracked);
  if (!now) return undefined;
  const ids = differingIds(before, now);
  // The stamps have missed what was committed, as when an older release writes without counting its events.
  if (ids.length === 0) return undefined;
  if (ids.length > MAX_CHANGED) return undefined;
  // A stamp with no id is of something that any session may depend on.
  if (!ids.every((id) => typeof id === 'string')) return undefined;
  // A row may be part of a session that goes by another id.
  return { keys: ids.map((id) => tracked.find(snapshot, id)?.id ?? id), now };
}

/** Undefined if the database cannot be read. A listing says what is wrong. */
async function tryReading<T>(database: Database, scan: Scan, read: (snapshot: Snapshot) => T): Promise<T | undefined> {
  try {
    // Only this notices another file that has been copied over the database.
    await database.version(scan);
    return await database.read(scan, read);
  } catch (error) {
    if (error instanceof HistoryError) return undefined;
    throw error;
  }
}

const epochOf = ({ generation, overwrites }: Snapshot): string => `${generation} ${overwrites}`;

/** Undefined if the database has no stamps, or they pass a limit. */
function stampsOf(snapshot: Snapshot, { sessionStamps }: Tracked): Stamped | undefined {
  const sql = sessionStamps(snapshot);
  if (sql === undefined) return undefined;
  const fits = `octet_length(stamp) + ifnull(octet_length(id), 0) <= ${MAX_STAMP_BYTES}`;
  const stamped = `iif(${fits}, concat(json_quote(id), char(10), stamp), NULL)`;
  // One row of JSON costs half as much as a row for each session does.
  const row = snapshot.row(`SELECT json_group_array(${stamped}) AS stamps FROM (${sql} LIMIT ${MAX_STAMPS + 1})`);
  const stamps: (string | null)[] = JSON.parse(String(row?.stamps));
  if (stamps.length > MAX_STAMPS || !stamps.every((stamp) => stamp !== null)) return undefined;
  return { moment: snapshot.moment, epoch: epochOf(snapshot), stamps };
}

function differingIds({ stamps: before }: Stamped, { stamps: now }: Stamped): unknown[] {
  // Unless a session has been deleted, nearly all are in the same place as before.
  const gone = new Set(before.filter((stamp, index) => stamp !== now[index]));
  const added = now.filter((stamp, index) => stamp !== before[index] && !gone.delete(stamp));
  return [...new Set([...added, ...gone].map((stamp) => JSON.parse(stamp.slice(0, stamp.indexOf('\n')))))];
}
