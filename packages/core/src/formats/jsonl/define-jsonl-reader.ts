import { resolve as absolute, basename } from 'node:path';
import { filesUnder, statOrReport } from '../../files/confined.ts';
import { inDirectory } from '../../files/directory.ts';
import { HistoryError } from '../../model/errors.ts';
import type { ReaderOptions } from '../../model/options.ts';
import type { Description, Scan, Settings, Store, Target } from '../../provider/contract.ts';
import { defineReader } from '../../reader/define-reader.ts';
import { LISTED_PER_PAUSE } from '../../reader/listing.ts';
import type { Reader } from '../../reader/reader.ts';
import { isCopyName } from './copies.ts';
import { createFullSearch } from './full-search.ts';
import type { JsonlProvider } from './legacy.ts';
import type { Candidate, Format, JsonlFormat, Query, StoredFormat } from './provider.ts';
import { type Access, describeFile, idOf, type Resolved, resolveFile, summarize } from './session-file.ts';
import { openTranscript } from './transcript.ts';

/** Whether an id could be part of a file's name. Ids come from browsers, so no other id may reach a path. */
export const isPlainName = (id: string): boolean => id.length <= 255 && !/[\\/\0]|^\.\.?$/.test(id);

/** Makes the reader factory of an agent that keeps each session in a file of JSON lines. */
export function defineJsonlReader<R, F>(format: JsonlFormat<R, F>): (options?: ReaderOptions) => Reader;
/** Makes the reader factory of an agent that keeps some or all of its sessions compressed, or as JSON documents. */
export function defineJsonlReader<R, F>(format: StoredFormat<R, F>): (options?: ReaderOptions) => Reader;
/** @deprecated Rename `outline` to `summary`. */
export function defineJsonlReader<R, F>(format: JsonlProvider<R, F>): (options?: ReaderOptions) => Reader;
export function defineJsonlReader<R, F>(given: Format<R, F> | JsonlProvider<R, F>) {
  // A copy would lose the methods of a format that is an instance of a class.
  const format: Format<R, F> = 'outline' in given ? Object.create(given, { summary: { value: given.outline } }) : given;
  return defineReader({ ...given, connect: (settings) => fileStore(format, settings) });
}

/** A file that exists, and may hold the session with this id. */
interface Found {
  candidate: Candidate;
  id: string;
  root: string;
  updatedAt: number;
}

function fileStore<R, F>(format: Format<R, F>, settings: Settings): Store {
  const { roots } = settings;
  const files = filesUnder(settings.confinedTo);
  const access: Access<R, F> = {
    format,
    settings,
    files,
    storage: format.storage?.connect(settings),
    fullSearch: format.summary && createFullSearch(format.summary),
  };

  /** The files under one root that may answer a query. Of several with one id, the latest comes first. */
  async function candidates(root: string, query: Query, scan: Scan) {
    const found: Found[] = [];
    let count = 0;
    for (const located of await format.locate(root, query, (folder) => files.list(folder, scan), {
      roots,
      files,
      scan,
    })) {
      if (count++ % LISTED_PER_PAUSE === 0) await scan.pause();
      const candidate: Candidate = typeof located === 'string' ? { path: located } : located;
      const id = candidate.id ?? idOf(format, candidate.path);
      if (query.id !== undefined && id !== query.id) continue;
      // A copy opens only by an id that is the copy's own name.
      if (isCopyName(basename(candidate.path)) && !isCopyName(`${query.id}.`)) continue;
      const updatedAt = candidate.description?.updatedAt ?? statOrReport(candidate.path, scan)?.mtimeMs;
      if (updatedAt !== undefined) found.push({ candidate, id, root, updatedAt });
    }
    return found.sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async function find(target: Target, scan: Scan): Promise<Resolved<R, F> | undefined> {
    if ('path' in target) return atPath(absolute(target.path), scan);
    if (!format.escapesIds && !isPlainName(target.id)) return undefined;
    let elsewhere: Resolved<R, F> | undefined;
    let stub: Resolved<R, F> | undefined;
    for (const root of roots) {
      for (const { candidate } of await candidates(
        root,
        { id: target.id, likelyCwd: target.cwd, subagents: true },
        scan,
      )) {
        const session = await resolveFile(access, candidate, scan);
        if (!target.cwd && format.storage?.isCostlyToSummarize) return session;
        const { cwd, unlisted } = await summarize(format, session, scan);
        if (unlisted) stub ??= session;
        else if (!target.cwd || inDirectory(cwd, target.cwd)) return session;
        else elsewhere ??= session;
      }
    }
    return elsewhere ?? stub;
  }

  /** Whether a file holds no conversation. An agent can leave such a file under the id of a session that lies elsewhere. */
  async function isStub(candidate: Candidate, scan: Scan): Promise<boolean> {
    if (candidate.description) return false;
    try {
      const session = await resolveFile({ ...access, once: true }, candidate, scan);
      return (await summarize(format, session, scan)).unlisted === true;
    } catch (error) {
      // The file stays in the listing, which says what is wrong with it.
      if (error instanceof HistoryError) return false;
      throw error;
    }
  }

  async function atPath(path: string, scan: Scan): Promise<Resolved<R, F> | undefined> {
    try {
      const session = await resolveFile({ ...access, files: filesUnder() }, { path }, scan);
      const recorded = format.identify(path).id === undefined && (await summarize(format, session, scan)).id;
      return recorded ? { ...session, id: recorded, resumeId: recorded } : session;
    } catch (error) {
      if (error instanceof HistoryError && error.code === 'not_found') return undefined;
      throw error;
    }
  }

  async function describe(candidate: Candidate, scan: Scan): Promise<Description | undefined> {
    try {
      const session = await resolveFile({ ...access, once: true }, candidate, scan);
      const description = await describeFile(format, session, scan);
      // A continued conversation is listed once, by its newest file.
      return description.unlisted || session.current.journal.path !== candidate.path ? undefined : description;
    } catch (error) {
      // A file that is neither named nor shaped like a session is somebody else's.
      const isNamed = candidate.id ?? format.identify(candidate.path).id;
      if (!isNamed && error instanceof HistoryError && error.code === 'unsupported_format') return undefined;
      throw error;
    }
  }

  return {
    async *list(filter, scan) {
      const chosen = new Map<string, Found>();
      for (const root of roots) {
        for (const found of await candidates(root, filter, scan)) {
          const rival = chosen.get(found.id);
          if (!rival || (await isStub(rival.candidate, scan))) chosen.set(found.id, found);
        }
      }
      for (const { candidate, id, root, updatedAt } of chosen.values()) {
        yield { key: id, root, updatedAt, describe: () => candidate.description ?? describe(candidate, scan) };
      }
    },
    async open(target, scan) {
      const session = await find(target, scan);
      return session && openTranscript(format, settings, session, (again) => find(target, again), scan);
    },
    current: format.current && (async (cwd, scan) => format.current?.(cwd, { roots, files, scan })),
    close: () => access.storage?.close(),
  };
}
