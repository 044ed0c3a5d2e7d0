// Codex files threads by day, so only a thread's own records say which directory or parent it belongs to.
import { HistoryError } from '@turntail/core';
import { FileMemo, type FileVersion, Journal } from '@turntail/core/jsonl';
import { inDirectory, type ListQuery, type Scan } from '@turntail/core/provider';
import { readLatestDirectory } from './description.ts';
import type { RolloutFile } from './locate.ts';
import { type FileAccess, journalOf, openRollout, parentOf, type Rollout } from './rollout.ts';

/** A header names the thread that it was forked from before its instructions, which are most of it. */
const FORK_MARKER = 'ked_from_id"';
const FORK_MARKER_BYTES = 4096;

/** Rules out threads for one query, by their newest files. A thread that it leaves in may still not answer the query. */
export interface Selection {
  /** Whether a file is already known to be of another directory or parent. */
  hasRuledOut(file: RolloutFile, stats: FileVersion): boolean;
  /** Reads the file if it must. One that cannot be read stays in, and describing it says what is wrong. */
  rulesOut(file: RolloutFile, stats: FileVersion, scan: Scan): Promise<boolean>;
}

/** Remembers the directory and the parent of each thread that one reader has been asked about. */
export class ThreadSelector {
  readonly #access: FileAccess;
  readonly #directories = new FileMemo<string | undefined>();
  /** A thread with no parent has the empty text. */
  readonly #parents = new FileMemo<string | undefined>();

  constructor(access: FileAccess) {
    this.#access = access;
  }

  /** Undefined for a query that names neither a directory nor a parent. */
  select({ cwd, descendants, parent }: ListQuery): Selection | undefined {
    if (parent !== undefined) return this.#by(this.#parents, readParent, (own) => own === parent);
    return cwd ? this.#by(this.#directories, readDirectory, (own) => inDirectory(own, cwd, descendants)) : undefined;
  }

  clear(): void {
    this.#directories.clear();
    this.#parents.clear();
  }

  #by(memo: FileMemo<string | undefined>, read: typeof readParent, passes: (fact: string) => boolean): Selection {
    // Many threads share a directory, and comparing two is slow.
    const verdicts = new Map<string, boolean>();
    function fails(fact: string | undefined): boolean {
      if (fact === undefined) return false;
      if (!verdicts.has(fact)) verdicts.set(fact, passes(fact));
      return !verdicts.get(fact);
    }

    return {
      hasRuledOut: ({ path }, stats) => fails(memo.peek(path, stats)),
      rulesOut: async (file, stats, scan) => {
        try {
          return fails(await memo.get(file.path, stats, () => read(file, this.#access, scan)));
        } catch (error) {
          if (error instanceof HistoryError) return false;
          throw error;
        }
      },
    };
  }
}

async function readParent(file: RolloutFile, access: FileAccess, scan: Scan): Promise<string | undefined> {
  const { meta } = await openRollout(file, access, scan);
  return meta && (parentOf(meta) ?? '');
}

/** The header is large, and is parsed only where the newest turn does not settle the matter. */
async function readDirectory(file: RolloutFile, access: FileAccess, scan: Scan): Promise<string | undefined> {
  const latestIn = (rollout: Rollout) =>
    readLatestDirectory({ segments: [{ rollout, start: 0, length: Infinity }], diagnostics: [] }, scan);
  const journal = journalOf(file, access);
  if (journal instanceof Journal) {
    const latest = await latestIn({ ...file, journal, isBare: false });
    const fork = latest && (await journal.sift(scan, (bytes) => bytes.includes(FORK_MARKER), FORK_MARKER_BYTES));
    if (fork && fork.suspect === undefined) return latest;
  }
  const rollout = await openRollout(file, access, scan);
  return rollout.meta && ((await latestIn(rollout)) ?? rollout.meta.cwd);
}
