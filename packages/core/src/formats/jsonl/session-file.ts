// From a path to the session that it holds.
import type { Stats } from 'node:fs';
import { parse } from 'node:path';
import { parseJson } from '../../encoding/json.ts';
import { statOf } from '../../files/confined.ts';
import { StatSnapshot } from '../../files/stat-snapshot.ts';
import { HistoryError, quote } from '../../model/errors.ts';
import type { Description, Scan, Settings } from '../../provider/contract.ts';
import { misencoding } from './encoding.ts';
import { FileSummary } from './file-summary.ts';
import { Journal } from './journal.ts';
import type { JsonlFormat, Sidecars } from './provider.ts';
import type { TrackingOptions } from './tracked-file.ts';

const UNKNOWN = "none of its first records is one that we know. It may be another agent's, or from a newer release.";

/** A session's files. */
export interface Resolved<R, F> {
  id: string;
  /** The id of the file that holds the conversation now. */
  resumeId: string;
  current: FileSummary<R, F>;
  sidecars: Sidecars;
  /** The paths whose change can make another file the current one, as they were before they were read. */
  others: StatSnapshot;
}

/** The id that a file goes by in its store. */
export const idOf = <R, F>(provider: JsonlFormat<R, F>, path: string): string =>
  provider.identify(path).id ?? parse(path).name;

/** Reads the summary of a file, and of those that hold the same conversation. */
export async function resolveFile<R, F>(
  provider: JsonlFormat<R, F>,
  { bounds, roots }: Settings,
  { files, once }: Pick<TrackingOptions, 'files' | 'once'>,
  path: string,
  scan: Scan,
): Promise<Resolved<R, F>> {
  const seen = new Map<string, Stats | undefined>();
  const read = (file: string): Promise<FileSummary<R, F>> => {
    const { plainText, overwritesLastLine } = provider;
    const decodeText = plainText && file.endsWith(plainText.extension) ? plainText.decode : undefined;
    const journal = new Journal(file, {
      files,
      once,
      recordBytes: bounds.recordBytes,
      decode(value, reading) {
        reading.observe?.(provider.label?.(value) ?? value);
        return provider.decode(value, reading);
      },
      decodeText,
      overwritesLastLine,
      skim: provider.skim,
    });
    seen.set(file, journal.stats);
    return new FileSummary(journal, provider.summary).update(scan);
  };
  // A neighbour that cannot be read is no part of this conversation.
  const open = async (file: string): Promise<FileSummary<R, F> | undefined> => {
    seen.set(file, statOf(file));
    try {
      return await read(file);
    } catch (error) {
      if (error instanceof HistoryError && error.code !== 'busy') return undefined;
      throw error;
    }
  };

  const start = await read(path);
  const { segments = [start], awaited } = (await provider.continuation?.segments(start, { open, files, scan })) ?? {};
  const [first = start, current = start] = [segments[0], segments.at(-1)];
  const others = new StatSnapshot();
  for (const { journal } of segments.slice(0, -1)) others.set(journal.path, seen.get(journal.path));
  if (awaited) others.set(awaited, seen.get(awaited));
  return {
    id: idOf(provider, first.journal.path),
    resumeId: idOf(provider, current.journal.path),
    current,
    sidecars: {
      path: current.journal.path,
      roots,
      folders: (folder) => files.list(folder, scan),
      readJson: files.readJson,
    },
    others,
  };
}

/** A session's description. A file that is not in the provider's format is an error, never an empty session. */
export function describeFile<R, F>(
  provider: JsonlFormat<R, F>,
  { id, resumeId, current, sidecars }: Resolved<R, F>,
): Description & { unlisted?: boolean } {
  const { journal, facts } = current;
  const summary = provider.describe(facts, sidecars) ?? (isUnwritten(journal) ? { unlisted: true } : undefined);
  if (!summary) {
    throw new HistoryError(
      'unsupported_format',
      `${quote(journal.path)} is not a ${provider.name} transcript: ${misencoding(journal) ?? UNKNOWN}`,
    );
  }
  const parent = provider.identify(journal.path).parent ?? summary.parent;
  return { updatedAt: journal.stats.mtimeMs, ...summary, id, resumeId, parent };
}

const headOf = (journal: Journal<unknown>, bytes: number): string =>
  journal.bytes(0, Math.min(journal.size, bytes)).toString('latin1');

/** Whether a file is empty, or holds only the start of its first record. */
export function isUnwritten(journal: Journal<unknown>): boolean {
  const head = headOf(journal, 1024 * 1024)
    .replace(/^\xef(\xbb\xbf?)?/, '')
    .trimStart();
  return head === '' || (/^\{\s*("|$)/.test(head) && !/[\r\n]/.test(head) && parseJson(head) === undefined);
}
