// Gives a format's `spend` the files of a session.
import { mayExist } from '../../files/confined.ts';
import { HistoryError } from '../../model/errors.ts';
import type { BilledRequests } from '../../provider/billed.ts';
import type { Scan } from '../../provider/scan.ts';
import type { Account } from '../../provider/store.ts';
import { summarize } from './describe-file.ts';
import type { Candidate, SpendFile } from './provider.ts';
import { type Access, idOf, openStored, type Resolved, resolveFile } from './session-file.ts';
import { type RecordFilter, storedBatches } from './stored-records.ts';

type Watch = (path: string) => void;

/** Implements `Listing.account`. It reads only the ends of the file. */
export async function openAccount<R, F>(
  access: Access<R, F>,
  candidate: Candidate,
  scan: Scan,
  watch: Watch,
): Promise<Account | undefined> {
  const { format, settings } = access;
  for (const path of [candidate.path, ...(format.sidecars?.(candidate.path, settings.roots) ?? [])]) watch(path);
  try {
    const resolved = await resolveFile(access, candidate, scan);
    const { id, resumeId, current, earlierFiles, otherFiles } = resolved;
    const { path, stats } = current.journal;
    for (const other of otherFiles) watch(other);
    // A continued conversation is counted once, by its newest file.
    if (path !== candidate.path) {
      watch(path);
      return undefined;
    }
    const summary = await summarize(format, resolved, scan, await current.factsWithDirectory(scan));
    const parent = format.identify(path).parent ?? summary.parent;
    return {
      description: { updatedAt: stats.mtimeMs, ...summary, id, resumeId, parent },
      otherIds: [...earlierFiles, path].slice(1).map((file) => idOf(format, file)),
      spend: format.spend && ((reading) => requestsOf(resolved, reading, watch)),
    };
  } catch (error) {
    // A file that is neither named nor shaped like a session is somebody else's.
    const isNamed = candidate.id ?? format.identify(candidate.path).id;
    if (!isNamed && error instanceof HistoryError && error.code === 'unsupported_format') return undefined;
    throw error;
  }
}

/** The billed requests of each file that a session has been kept in, oldest first. */
export function requestsOf<R, F>(resolved: Resolved<R, F>, scan: Scan, watch?: Watch): BilledRequests {
  const { access, earlierFiles, current, candidate } = resolved;
  if (candidate.parts) return nothing();
  const requestsIn = (path: string) => access.format.spend?.(spendFile(resolved, path, scan, watch), scan) ?? nothing();
  async function* joined() {
    for (const path of [...earlierFiles, current.journal.path]) yield* requestsIn(path);
  }
  // Each generator that a request passes through adds to its cost, and nearly all sessions have one file.
  return earlierFiles.length > 0 ? joined() : requestsIn(current.journal.path);
}

function spendFile<R, F>(resolved: Resolved<R, F>, path: string, scan: Scan, watch?: Watch): SpendFile<F> {
  const { id, access, current, sidecars } = resolved;
  function folders(folder: string) {
    watch?.(folder);
    return mayExist(folder) ? access.files.list(folder, scan) : [];
  }
  function batches(filter: RecordFilter = {}, wanted = path) {
    if (wanted !== path) watch?.(wanted);
    if (wanted !== path && !mayExist(wanted)) return nothing();
    return storedBatches((options) => openStored(access, wanted, options, scan), filter, scan);
  }
  return {
    path,
    session: id,
    facts: () => current.facts(scan),
    sidecars: { ...sidecars, folders },
    batches,
    records: (filter, wanted) => oneByOne(batches(filter, wanted)),
  };
}

async function* oneByOne(batches: AsyncIterable<object[]>): AsyncGenerator<object> {
  for await (const batch of batches) for (const record of batch) yield record;
}

async function* nothing(): AsyncGenerator<never> {}
