// Gives a format's `spend` the files of a session.
import { mayExist } from '../../files/confined.ts';
import type { BilledRequest } from '../../provider/billed.ts';
import type { Scan } from '../../provider/contract.ts';
import type { AnyJournal } from './any-journal.ts';
import { Journal } from './journal.ts';
import type { Access, Resolved } from './session-file.ts';
import { type RawOptions, type RecordFilter, storedRecords } from './stored-records.ts';

/** The billed requests of each file that a session has been kept in, oldest first. */
export async function* requestsOf<R, F>(resolved: Resolved<R, F>, scan: Scan): AsyncGenerator<BilledRequest> {
  const { id, access, earlierFiles, current, sidecars } = resolved;
  for (const path of [...earlierFiles, current.journal.path]) {
    const records = (filter: RecordFilter = {}, wanted = path) =>
      wanted === path || mayExist(wanted)
        ? storedRecords((options) => openStored(access, wanted, options, scan), filter, scan)
        : noRecords();
    yield* access.format.spend?.({ path, session: id, facts: () => current.facts(scan), sidecars, records }, scan) ??
      [];
  }
}

async function* noRecords(): AsyncGenerator<object> {}

async function openStored<R, F>(
  { files, settings, storage }: Access<R, F>,
  path: string,
  raw: RawOptions,
  scan: Scan,
): Promise<AnyJournal<object>> {
  const options = { ...raw, files, recordBytes: settings.bounds.recordBytes };
  const stored = await storage?.open(path, options, { add() {}, enough: () => true }, scan);
  return stored?.journal ?? new Journal(path, options);
}
