// The store of an agent that keeps each session in a file.
import { resolve as absolute } from 'node:path';
import { filesUnder } from '../../files/confined.ts';
import { inDirectory } from '../../files/directory.ts';
import { FileMemo } from '../../files/file-memo.ts';
import { HistoryError } from '../../model/errors.ts';
import type { Settings } from '../../provider/contract.ts';
import type { Scan } from '../../provider/scan.ts';
import type { Store, Target } from '../../provider/store.ts';
import { summarize } from './describe-file.ts';
import { candidates, listFiles } from './file-listing.ts';
import { createFullSearch } from './full-search.ts';
import { ListedFacts } from './listed-facts.ts';
import type { Format } from './provider.ts';
import { type Access, type Resolved, resolveFile } from './session-file.ts';
import { openTranscript } from './transcript.ts';

/** Whether an id could be part of a file's name. Ids come from browsers, so no other id may reach a path. */
export const isPlainName = (id: string): boolean => id.length <= 255 && !/[\\/\0]|^\.\.?$/.test(id);

/** The store behind `defineJsonlReader`, for a reader that joins it with sessions of another kind. */
export function fileStore<R, F>(format: Format<R, F>, settings: Settings): Store {
  const { roots } = settings;
  const files = filesUnder(settings.confinedTo);
  const access: Access<R, F> = {
    format,
    settings,
    files,
    storage: format.storage?.connect(settings),
    fullSearch: format.summary && createFullSearch(format.summary),
    times: new FileMemo(),
  };
  const listed = new ListedFacts<F>();

  async function find(target: Target, scan: Scan): Promise<Resolved<R, F> | undefined> {
    if ('path' in target) return atPath(absolute(target.path), scan);
    if (!format.escapesIds && !isPlainName(target.id)) return undefined;
    const query = { id: target.id, likelyCwd: target.cwd, subagents: true };
    let elsewhere: Resolved<R, F> | undefined;
    let stub: Resolved<R, F> | undefined;
    for (const root of roots) {
      for (const { candidate } of await candidates(access, root, query, scan)) {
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

  return {
    list: (query, scan) => listFiles(access, listed, query, scan, (id, again) => find({ id }, again)),
    async open(target, scan) {
      const session = await find(target, scan);
      return session && openTranscript(format, settings, session, (again) => find(target, again), scan);
    },
    current: format.current && (async (cwd, scan) => format.current?.(cwd, { roots, files, scan })),
    processes: format.register?.(settings),
    close() {
      access.times.clear();
      listed.clear();
      access.storage?.close();
    },
  };
}
