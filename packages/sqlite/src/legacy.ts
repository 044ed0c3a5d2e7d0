// Released exports that `defineSqliteReader` has replaced.
import type { Scan } from '@turntail/core/provider';
import type { Database } from './databases.ts';
import { reportProblem } from './errors.ts';

/**
 * Reports a `HistoryError` as a problem with one database, and throws any other error again.
 * @deprecated `defineSqliteReader` reports the databases that cannot be read.
 */
export const report: (error: unknown, scan: Scan) => undefined = reportProblem;

/**
 * The first result that `find` gives for any database. Those that cannot be read are reported.
 * @deprecated `defineSqliteReader` looks in each database that `locate` gives.
 */
export async function findInAny<T>(
  databases: Iterable<Database>,
  scan: Scan,
  find: (database: Database) => Promise<T | undefined>,
): Promise<T | undefined> {
  for (const database of databases) {
    const found = await find(database).catch((error) => reportProblem(error, scan));
    if (found !== undefined) return found;
  }
  return undefined;
}
