// An agent may have several databases, and one that cannot be read must not hide the others.
import { HistoryError } from '@turntail/core';
import type { Scan } from '@turntail/core/provider';
import type { Database } from './databases.ts';

/** Reports a `HistoryError` as a problem with one database. Any other error is a fault, and is thrown again. */
export function report(error: unknown, scan: Scan): undefined {
  if (!(error instanceof HistoryError)) throw error;
  scan.report(error);
}

/** What the first database that has it gives. Those that cannot be read are reported. */
export async function findInAny<T>(
  databases: Iterable<Database>,
  scan: Scan,
  find: (database: Database) => Promise<T | undefined>,
): Promise<T | undefined> {
  for (const database of databases) {
    const found = await find(database).catch((error) => report(error, scan));
    if (found !== undefined) return found;
  }
  return undefined;
}
