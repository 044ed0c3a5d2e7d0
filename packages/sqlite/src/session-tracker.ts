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
/** More of a text than a session's title shows. */
const STAMPED_CHARACTERS = 256;

type SelectStamps = NonNullable<SharedDatabase<unknown>['sessionStamps']>;

/** What tracking takes from a provider. */
interface Tracked extends Pick<SqliteFormat<SqliteSession>, 'find'> {
  sessionStamps: SelectStamps;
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
  { sessionStamps: select, find }: Tracked,
  scan: Scan,
): Promise<SessionTracker | undefined> {
  const seen = new Map<Database, Stamped>();
  for (const database of databases) {
    const first = await look(database, select, undefined, scan);
    if (!first) return undefined;
    seen.set(database, first);
  }
  return {
    paths: databases.flatMap(({ path, paths }) => [path, ...paths]),
    async changedKeys(scan) {
      const changed: string[][] = [];
      for (const [database, before] of seen) {
        const now = await look(database, select, before, scan);
        if (now === before) continue;
        if (now?.epoch !== before.epoch) return undefined;
        const ids = differingIds(before, now);
        // The stamps may have missed what was committed, as when an older release writes without counting its events.
        if (ids.length === 0 || ids.length > MAX_CHANGED || !ids.every((id) => typeof id === 'string'))
          return undefined;
        // A row may be part of a session that goes by another id.
        const keys = await tryReading(database, scan, (snapshot) => ids.map((id) => find(snapshot, id)?.id ?? id));
        if (!keys) return undefined;
        changed.push(keys);
        seen.set(database, now);
      }
      return changed.flat();
    },
  };
}

/** The database as it is now, which is `before` if nothing has been committed since. */
function look(
  database: Database,
  select: SelectStamps,
  before: Stamped | undefined,
  scan: Scan,
): Promise<Stamped | undefined> {
  return tryReading(database, scan, (snapshot) => {
    const { moment } = snapshot;
    const epoch = `${snapshot.generation} ${snapshot.overwrites}`;
    if (moment === before?.moment && epoch === before.epoch) return before;
    const stamps = readStamps(snapshot, select(snapshot));
    return stamps && { moment, epoch, stamps };
  });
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

/** One row of JSON costs half as much as a row for each session does. */
function readStamps(snapshot: Snapshot, sql: string | undefined): string[] | undefined {
  if (sql === undefined) return undefined;
  const fits = `octet_length(stamp) + ifnull(octet_length(id), 0) <= ${MAX_STAMP_BYTES}`;
  const stamped = `iif(${fits}, concat(json_quote(id), char(10), stamp), NULL)`;
  const row = snapshot.row(`SELECT json_group_array(${stamped}) AS stamps FROM (${sql} LIMIT ${MAX_STAMPS + 1})`);
  const stamps: (string | null)[] = JSON.parse(String(row?.stamps));
  return stamps.length <= MAX_STAMPS && stamps.every((stamp) => stamp !== null) ? stamps : undefined;
}

function differingIds({ stamps: before }: Stamped, { stamps: now }: Stamped): unknown[] {
  // Unless a session has been deleted, nearly all are in the same place as before.
  const gone = new Set(before.filter((stamp, index) => stamp !== now[index]));
  const added = now.filter((stamp, index) => stamp !== before[index] && !gone.delete(stamp));
  return [...new Set([...added, ...gone].map((stamp) => JSON.parse(stamp.slice(0, stamp.indexOf('\n')))))];
}
