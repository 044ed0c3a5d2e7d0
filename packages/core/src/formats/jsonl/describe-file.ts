// From a session's files to what a listing shows of it.
import { defined } from '../../encoding/json.ts';
import type { FileVersion } from '../../files/identity.ts';
import { HistoryError } from '../../model/errors.ts';
import type { Description } from '../../provider/draft.ts';
import { quietScan, type Scan } from '../../provider/scan.ts';
import { epochOf, lastPartTime, lastRecordTime } from './activity.ts';
import type { AnyJournal } from './any-journal.ts';
import { checkUnwritten } from './encoding.ts';
import type { Format, Summary } from './provider.ts';
import { type Access, openFile, openStored, type Resolved } from './session-file.ts';

const UNKNOWN = "none of its first records is one that we know. It may be another agent's, or from a newer release.";

/** What the format makes of a session's facts. A file that is not in the format is an error, never an empty session. */
export async function summarize<R, F>(
  format: Format<R, F>,
  { current, candidate, sidecars }: Resolved<R, F>,
  scan: Scan,
  facts?: Partial<F>,
): Promise<Summary> {
  const summary = format.describe(facts ?? (await current.facts(scan)), sidecars, current.journal);
  if (!summary) checkUnwritten(current.journal, `${format.name} transcript`, UNKNOWN);
  return { ...(summary ?? { unlisted: true }), ...candidate.summary };
}

/**
 * The time of the last conversation record in a file that has this status, or of the file's making if that is later.
 * `opened` saves opening it.
 */
export async function recordedTime<R, F>(
  access: Access<R, F>,
  { path, stats }: { path: string; stats: FileVersion },
  scan: Scan,
  opened?: AnyJournal<R>,
): Promise<number | undefined> {
  const { format, settings } = access;
  try {
    const time = await access.times.get(path, stats, async () => {
      const journal = opened ?? (await openFile(access, path, scan)).journal;
      return format.timeOf
        ? lastRecordTime(journal, scan, (record) => format.timeOf?.(record))
        : lastPartTime(journal, scan, (quiet) => format.parts(journal, quiet, undefined, undefined, settings));
    });
    return time && Math.max(time, epochOf(format.createdAt?.(path)) ?? time);
  } catch (error) {
    // A session whose last records cannot be read can still be described.
    if (error instanceof HistoryError) return undefined;
    throw error;
  }
}

/** A session's description. */
export async function describeFile<R, F>(
  format: Format<R, F>,
  session: Resolved<R, F>,
  scan: Scan,
): Promise<Description & { unlisted?: boolean }> {
  const { access, id, resumeId, current, candidate, sideFiles } = session;
  const summary = await summarize(format, session, scan, await current.allFacts(scan));
  const parent = format.identify(current.journal.path).parent ?? summary.parent;
  const { journal } = current;
  const recorded = candidate.parts ? undefined : await recordedTime(access, journal, scan, journal);
  const time = recorded ?? epochOf(summary.updatedAt) ?? Infinity;
  if (parent && format.launch) session.launch ??= await findLaunch(session, parent, scan);
  return {
    ...session.launch,
    ...defined(summary),
    id,
    resumeId,
    parent,
    updatedAt: Math.min(time, journal.stats.mtimeMs),
    ...(sideFiles.errors.size > 0 && { sideFileErrors: [...sideFiles.errors.values()] }),
  };
}

async function findLaunch<R, F>({ access, current, sidecars }: Resolved<R, F>, parent: string, scan: Scan) {
  const quiet = quietScan(scan);
  const open = (path: string) => openStored(access, path, { decode: (value) => value, once: true }, quiet);
  const search = { parent, facts: await current.facts(scan), journal: current.journal, sidecars, open };
  try {
    return await access.format.launch?.(search, quiet);
  } catch (error) {
    // A subagent can be read even if its parent cannot.
    if (error instanceof HistoryError && error.code !== 'busy') return undefined;
    throw error;
  }
}
