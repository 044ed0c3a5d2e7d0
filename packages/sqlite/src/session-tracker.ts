// A commit changes the database's files whichever session it is for. Comparing a short stamp of each session tells which
// one, at a small part of a listing's cost.
import { HistoryError } from '@turntail/core';
import type { Scan, SessionTracker } from '@turntail/core/provider';
import type { Database } from './databases.ts';
import type { SharedDatabase } from './provider.ts';
import type { Snapshot } from './snapshot.ts';

/** Past either of these, a database is not tracked. */
const MAX_SESSIONS = 100_000;
const MAX_STAMP_BYTES = 256;

type SelectStamps = NonNullable<SharedDatabase<unknown>['sessionStamps']>;

/** A database as of one look. */
interface Stamped {
  moment: string;
  /** Stamps can be compared only while this stays the same. */
  epoch: string;
  /** Each session's stamp, a line feed and its id. A session that is stored in two tables comes twice. */
  stamps: string[];
}

/** Implements `Store.track`. Undefined if one of the databases has no stamps, or cannot be read. */
export async function trackSessions(
  databases: readonly Database[],
  select: SelectStamps,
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
        if (ids.length === 0) return undefined;
        changed.push(ids);
        seen.set(database, now);
      }
      return changed.flat();
    },
  };
}

/** The database as it is now, which is `before` if nothing has been committed since. */
async function look(
  database: Database,
  select: SelectStamps,
  before: Stamped | undefined,
  scan: Scan,
): Promise<Stamped | undefined> {
  try {
    // Only this notices another file that has been copied over the database.
    await database.version(scan);
    return await database.read(scan, (snapshot) => {
      const { moment } = snapshot;
      const epoch = `${snapshot.generation} ${snapshot.overwrites}`;
      if (moment === before?.moment && epoch === before.epoch) return before;
      const stamps = readStamps(snapshot, select(snapshot));
      return stamps && { moment, epoch, stamps };
    });
  } catch (error) {
    // A listing says what is wrong.
    if (error instanceof HistoryError) return undefined;
    throw error;
  }
}

/** One row of JSON costs half as much as a row for each session does. */
function readStamps(snapshot: Snapshot, sql: string | undefined): string[] | undefined {
  if (sql === undefined) return undefined;
  const stamped = `iif(octet_length(stamp) + octet_length(id) <= ${MAX_STAMP_BYTES}, stamp || char(10) || id, NULL)`;
  const row = snapshot.row(`SELECT json_group_array(${stamped}) AS stamps FROM (${sql} LIMIT ${MAX_SESSIONS + 1})`);
  const stamps: (string | null)[] = JSON.parse(String(row?.stamps));
  return stamps.length <= MAX_SESSIONS && stamps.every((stamp) => stamp !== null) ? stamps : undefined;
}

function differingIds({ stamps: before }: Stamped, { stamps: now }: Stamped): string[] {
  // Unless a session has been deleted, nearly all are in the same place as before.
  const gone = new Set(before.filter((stamp, index) => stamp !== now[index]));
  const added = now.filter((stamp, index) => stamp !== before[index] && !gone.delete(stamp));
  return [...new Set([...added, ...gone].map((stamp) => stamp.slice(stamp.indexOf('\n') + 1)))];
}
