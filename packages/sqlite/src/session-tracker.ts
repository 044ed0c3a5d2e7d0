// A commit changes the database's files whichever session it is for. Comparing a short stamp of each session tells which
// one, at a small part of a listing's cost.
import { HistoryError } from '@turntail/core';
import type { Scan, SessionTracker } from '@turntail/core/provider';
import type { Database } from './databases.ts';
import type { SharedDatabase } from './provider.ts';
import type { Value } from './snapshot.ts';

type SelectStamps = NonNullable<SharedDatabase<unknown>['sessionStamps']>;

/** A database as of one look. */
interface Stamped {
  moment: string;
  /** Stamps can be compared only while this stays the same. */
  epoch: string;
  /** By session id. */
  stamps: Map<Value | undefined, Value | undefined>;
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
      const rows = select(snapshot);
      if (!rows) return undefined;
      const stamps: Stamped['stamps'] = new Map();
      for (const { id, stamp } of rows) {
        if (snapshot.isFull) return undefined;
        // A session that is stored in two tables has two rows.
        const other = stamps.get(id);
        stamps.set(id, other === undefined ? stamp : `${other} ${stamp}`);
      }
      return { moment, epoch, stamps };
    });
  } catch (error) {
    // A listing says what is wrong.
    if (error instanceof HistoryError) return undefined;
    throw error;
  }
}

function differingIds({ stamps: before }: Stamped, { stamps: now }: Stamped): string[] {
  const ids: string[] = [];
  for (const id of now.keys()) if (before.get(id) !== now.get(id)) ids.push(String(id));
  for (const id of before.keys()) if (!now.has(id)) ids.push(String(id));
  return ids;
}
