import { resolve as absolute } from 'node:path';
import { filesUnder, statOrReport } from '../../files/confined.ts';
import { inDirectory } from '../../files/directory.ts';
import { HistoryError, quote } from '../../model/errors.ts';
import type { ReaderOptions } from '../../model/options.ts';
import type { Listing, Scan, Settings, Store, Target } from '../../provider/contract.ts';
import { defineReader } from '../../reader/define-reader.ts';
import { LISTED_PER_PAUSE } from '../../reader/listing.ts';
import type { Reader } from '../../reader/reader.ts';
import type { JsonlProvider } from './legacy.ts';
import type { JsonlFormat } from './provider.ts';
import { describeFile, idOf, type Resolved, resolveFile } from './session-file.ts';
import { journalTranscript } from './transcript.ts';

/** Whether an id could be part of a file's name. Ids come from browsers, and no other one reaches a path. */
export const isPlainName = (id: string): boolean => id.length <= 255 && !/[\\/\0]|^\.\.?$/.test(id);

/** Makes the reader factory of an agent that keeps each session in a file of JSON lines. */
export function defineJsonlReader<R, F>(format: JsonlFormat<R, F>): (options?: ReaderOptions) => Reader;
/** @deprecated Rename `outline` to `summary`. */
export function defineJsonlReader<R, F>(format: JsonlProvider<R, F>): (options?: ReaderOptions) => Reader;
export function defineJsonlReader<R, F>(format: JsonlFormat<R, F> | JsonlProvider<R, F>) {
  // The prototype keeps the methods of a format that is an instance of a class.
  const provider: JsonlFormat<R, F> =
    'outline' in format ? Object.create(format, { summary: { value: format.outline } }) : format;
  return defineReader({ ...format, connect: (settings) => jsonlStore(provider, settings) });
}

function jsonlStore<R, F>(provider: JsonlFormat<R, F>, settings: Settings): Store {
  const files = filesUnder(settings.confinedTo);

  /** The files under one root that may answer a query. Of several with one id, the latest comes first. */
  async function candidates(root: string, query: Parameters<typeof provider.locate>[1], scan: Scan) {
    const found: { id: string; path: string; updatedAt: number }[] = [];
    let count = 0;
    for (const path of provider.locate(root, query, (folder) => files.list(folder, scan))) {
      if (count++ % LISTED_PER_PAUSE === 0) await scan.pause();
      const id = idOf(provider, path);
      const stats = query.id === undefined || id === query.id ? statOrReport(path, scan) : undefined;
      if (stats) found.push({ id, path, updatedAt: stats.mtimeMs });
    }
    return found.sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async function find(target: Target, scan: Scan): Promise<Resolved<R, F> | undefined> {
    if ('path' in target) return atPath(absolute(target.path), scan);
    if (!isPlainName(target.id)) return undefined;
    let elsewhere: Resolved<R, F> | undefined;
    for (const root of settings.roots) {
      for (const { path } of await candidates(root, { id: target.id, subagents: true }, scan)) {
        const session = await resolveFile(provider, settings, { files }, path, scan);
        if (!target.cwd || inDirectory(describeFile(provider, session).cwd, target.cwd)) return session;
        elsewhere ??= session;
      }
    }
    return elsewhere;
  }

  async function atPath(path: string, scan: Scan): Promise<Resolved<R, F> | undefined> {
    try {
      const session = await resolveFile(provider, settings, { files: filesUnder() }, path, scan);
      const { current, sidecars } = session;
      const recorded = provider.identify(path).id === undefined && provider.describe(current.facts, sidecars)?.id;
      return recorded ? { ...session, id: recorded, resumeId: recorded } : session;
    } catch (error) {
      if (error instanceof HistoryError && error.code === 'not_found') return undefined;
      throw error;
    }
  }

  async function describe(path: string, scan: Scan): Promise<Awaited<ReturnType<Listing['describe']>>> {
    try {
      const session = await resolveFile(provider, settings, { files, once: true }, path, scan);
      const description = describeFile(provider, session);
      // A continued conversation is listed once, by its newest file.
      return description.unlisted || session.current.journal.path !== path ? undefined : description;
    } catch (error) {
      // A file that is neither named nor shaped like a session is somebody else's.
      const isStray =
        error instanceof HistoryError && error.code === 'unsupported_format' && !provider.identify(path).id;
      if (isStray) return undefined;
      throw error;
    }
  }

  return {
    async *list(filter, scan) {
      for (const root of settings.roots) {
        for (const { id, path, updatedAt } of await candidates(root, filter, scan)) {
          yield { key: id, root, updatedAt, describe: () => describe(path, scan) };
        }
      }
    },
    async open(target, scan) {
      const session = await find(target, scan);
      if (!session) return undefined;
      describeFile(provider, session);
      return journalTranscript(provider, settings, session, async (again) => {
        const moved = await find(target, again);
        if (moved) return moved;
        throw new HistoryError(
          'not_found',
          `${provider.name} session ${quote(session.id)} has been deleted or moved away.`,
        );
      });
    },
  };
}
