// An agent that moves from files to a database imports the files and leaves them behind, where they go stale. So they are
// read only for the sessions that no database has, and not at all while a database cannot be read.
import type { Scan } from './scan.ts';
import type { Store } from './store.ts';
import { allSuspect, type Transcript } from './transcript.ts';

/** An agent's databases and its older files as one store. A path that matches `filePaths` names one of the files. */
export function joinStores(databases: Store, files: Store, filePaths?: RegExp): Store {
  return {
    async *list(query, scan) {
      const checked = notingProblems(scan);
      const imported = new Set<string>();
      for await (const listing of databases.list(query, checked)) {
        imported.add(listing.key);
        yield listing;
      }
      if (query.keys?.every((key) => imported.has(key))) return;
      // A session's subagents were imported with it.
      if (checked.hasProblem || (query.parent && (await databases.open({ id: query.parent }, scan)))) return;
      for await (const listing of files.list(query, scan)) if (!imported.has(listing.key)) yield listing;
    },
    async open(target, scan) {
      if ('path' in target) return (filePaths?.test(target.path) ? files : databases).open(target, scan);
      const checked = notingProblems(scan);
      const found = await databases.open(target, checked);
      if (found || checked.hasProblem) return found;
      const file = await files.open(target, scan);
      return file && untilImported(file, databases);
    },
    track: async (scan) => databases.track?.(scan),
    close() {
      databases.close?.();
      files.close?.();
    },
  };
}

/** A scan that reports as the given one does, and remembers whether it has. */
function notingProblems(scan: Scan): Scan & { hasProblem: boolean } {
  const checked: Scan & { hasProblem: boolean } = {
    ...scan,
    hasProblem: false,
    report(problem) {
      checked.hasProblem = true;
      scan.report(problem);
    },
  };
  return checked;
}

/** A transcript of files that moves on to the database, once that has the session. */
function untilImported(file: Transcript, databases: Store): Transcript {
  let current = file;
  return {
    id: file.id,
    get paths() {
      return current.paths;
    },
    get spend() {
      return current.spend;
    },
    get revision() {
      return current.revision?.bind(current);
    },
    get fingerprint() {
      return current.fingerprint?.bind(current);
    },
    get planShortcuts() {
      return current.planShortcuts;
    },
    describe: (scan) => current.describe(scan),
    walk: (scan, from) => current.walk(scan, from),
    seal: (position) => current.seal(position),
    select: (leaf) => current.select?.(leaf),
    plan: async (scan) => current.plan?.(scan),
    approval: async (scan) => current.approval?.(scan),
    sift: file.sift && (async (scan, sieve, below) => current.sift?.(scan, sieve, below) ?? allSuspect(below)),
    watchEdits: async (scan) => current.watchEdits?.(scan),
    async refresh(scan, floor) {
      const imported = current === file ? await databases.open({ id: file.id }, scan) : undefined;
      if (!imported) return current.refresh(scan, floor);
      current = imported;
      return { type: 'rewritten' };
    },
  };
}
