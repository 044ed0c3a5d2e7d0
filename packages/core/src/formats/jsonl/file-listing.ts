// From a format's files to the listings of its sessions.
import { isUnchanged, statOf, statOrReport } from '../../files/confined.ts';
import { inspectingOnce } from '../../files/file-memo.ts';
import { type FileVersion, versionOf } from '../../files/identity.ts';
import { isFreshlyWritten } from '../../files/time-step.ts';
import { filesToward, isAtOrBelow } from '../../files/toward.ts';
import { HistoryError } from '../../model/errors.ts';
import type { Description } from '../../provider/draft.ts';
import type { Scan } from '../../provider/scan.ts';
import type { Listing, ListQuery } from '../../provider/store.ts';
import { LISTED_PER_PAUSE } from '../../reader/catalog.ts';
import { epochOf } from './activity.ts';
import { isCopy } from './copies.ts';
import { describeFile, recordedTime, summarize } from './describe-file.ts';
import type { ListedFacts } from './listed-facts.ts';
import type { Candidate, Query, Sidecars } from './provider.ts';
import { type Access, idOf, type Resolved, resolveFile } from './session-file.ts';
import { openAccount } from './spend.ts';
import { openTranscript } from './transcript.ts';

/** A file that exists, and may hold the session with this id. */
interface Found {
  candidate: Candidate;
  id: string;
  root: string;
  stats: FileVersion;
  updatedAt: number;
}

/**
 * The files under one root that may answer a query. Of several with one id, the latest comes first. A copy is found only by
 * its id, and comes last.
 */
export async function candidates<R, F>(access: Access<R, F>, root: string, query: Query, scan: Scan): Promise<Found[]> {
  const { format, settings } = access;
  const { roots } = settings;
  const { idPrefix = '', path } = query;
  const files = path ? filesToward(access.files, path) : access.files;
  const isAtPath = (file: string) => !path || isAtOrBelow(file, path) || format.sidecars?.(file, roots).includes(path);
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
    if ((query.id !== undefined && id !== query.id) || !id.startsWith(idPrefix) || !isAtPath(candidate.path)) continue;
    if (query.id === undefined && isCopy(candidate.path)) continue;
    const stats = statOrReport(candidate.path, scan);
    if (!stats) continue;
    const updatedAt = candidate.description?.updatedAt ?? stats.mtimeMs;
    found.push({ candidate, id, root, stats: versionOf(stats), updatedAt });
  }
  found.sort((a, b) => b.updatedAt - a.updatedAt);
  if (query.id === undefined || found.length < 2) return found;
  return found.sort((a, b) => Number(isCopy(a.candidate.path)) - Number(isCopy(b.candidate.path)));
}

/** What the sessions of one listing have in common. */
interface Context<R, F> {
  /** For a file that is looked at once. */
  access: Access<R, F>;
  /** `access` without `listed`. Adding up a store keeps its own facts, and a followed file's facts change. */
  uncachedAccess: Access<R, F>;
  query: ListQuery;
  startedAt: number;
  findById(id: string, scan: Scan): Promise<Resolved<R, F> | undefined>;
}

/** Implements `Store.list`. */
export async function* listFiles<R, F>(
  access: Access<R, F>,
  listed: ListedFacts<F>,
  query: ListQuery,
  scan: Scan,
  findById: Context<R, F>['findById'],
): AsyncGenerator<Listing> {
  const uncachedAccess = { ...access, once: true, shared: sharing() };
  const context = { access: { ...uncachedAccess, listed }, uncachedAccess, query, startedAt: Date.now(), findById };
  const chosen = new Map<string, Found>();
  for (const root of access.settings.roots) {
    for (const found of await candidates(access, root, query, scan)) {
      const rival = chosen.get(found.id);
      if (!rival || (await isStub(context.access, rival.candidate, scan))) chosen.set(found.id, found);
    }
  }
  for (const found of chosen.values()) yield new FileListing(context, found);
}

function sharing(): Sidecars['shared'] {
  const known = new Map<string, { stats?: FileVersion; value: unknown }>();
  return <T>(path: string, read: () => T) => {
    const stats = statOf(path);
    const last = known.get(path);
    const now = last && isUnchanged(last.stats, stats) ? last : { stats, value: read() };
    known.set(path, now);
    return now.value as T;
  };
}

/** Whether a file holds no conversation. An agent can leave such a file under the id of a session that lies elsewhere. */
async function isStub<R, F>(access: Access<R, F>, candidate: Candidate, scan: Scan): Promise<boolean> {
  if (candidate.description) return false;
  try {
    return (await summarize(access.format, await resolveFile(access, candidate, scan), scan)).unlisted === true;
  } catch (error) {
    // The file stays in the listing, which says what is wrong with it.
    if (error instanceof HistoryError) return false;
    throw error;
  }
}

/** One file's session. It is a class so that the thousands in a kept listing share their methods. */
class FileListing<R, F> implements Listing {
  readonly key: string;
  readonly root: string;
  readonly path: string;
  readonly updatedAt: number;
  readonly writtenAt: number;
  readonly stats: FileVersion;
  readonly #context: Context<R, F>;
  readonly #candidate: Candidate;
  /** From when it is placed until it is described. */
  #access?: Access<R, F>;

  constructor(context: Context<R, F>, { candidate, id, root, stats, updatedAt }: Found) {
    this.key = id;
    this.root = root;
    this.path = candidate.path;
    this.updatedAt = updatedAt;
    this.writtenAt = stats.mtimeMs;
    this.stats = stats;
    this.#context = context;
    this.#candidate = candidate;
  }

  async activity(scan: Scan): Promise<number> {
    const access = this.#access ?? {
      ...this.#context.access,
      files: inspectingOnce(this.#context.access.files, this.path),
    };
    this.#access = access;
    let time = this.#candidate.parts ? undefined : await recordedTime(access, this, scan);
    // Some formats keep a time beside their records.
    if (time === undefined && !this.#candidate.description) {
      time = epochOf(
        (await summarize(access.format, await resolveFile(access, this.#candidate, scan), scan)).updatedAt,
      );
    }
    return Math.min(time ?? this.updatedAt, this.writtenAt);
  }

  async describe(scan: Scan): Promise<Description | undefined> {
    const { query } = this.#context;
    const { description, id } = this.#candidate;
    const located = description && { ...description, updatedAt: await this.activity(scan) };
    const access = this.#access ?? this.#context.access;
    this.#access = undefined;
    if (located) return located;
    try {
      const session = await resolveFile(access, this.#candidate, scan);
      // A continued conversation is listed once, by its newest file. Its id is that of its oldest.
      const isSought = query.idPrefix && session.id === this.key && !session.resumeId.startsWith(query.idPrefix);
      if (session.current.journal.path !== this.path && !isSought) return undefined;
      const described = await describeFile(access.format, session, scan);
      return described.unlisted ? undefined : described;
    } catch (error) {
      // A file that is neither named nor shaped like a session is somebody else's.
      const isNamed = id ?? access.format.identify(this.path).id;
      if (!isNamed && error instanceof HistoryError && error.code === 'unsupported_format') return undefined;
      throw error;
    }
  }

  account(scan: Scan, watch: (path: string) => void) {
    return openAccount(this.#context.uncachedAccess, this.#candidate, scan, watch);
  }

  isCurrent(): boolean {
    const { access, startedAt } = this.#context;
    const isOlder = (stats?: FileVersion) =>
      !stats || (stats.ctimeMs < startedAt && !isFreshlyWritten(stats, startedAt));
    const sidecars = access.format.sidecars?.(this.path, access.settings.roots) ?? [];
    return isUnchanged(this.stats, statOf(this.path)) && sidecars.map(statOf).every(isOlder);
  }

  async open(opening: Scan) {
    const { uncachedAccess: access, findById } = this.#context;
    const find = async (scan: Scan) =>
      statOf(this.path) ? resolveFile({ ...access, once: false }, this.#candidate, scan) : findById(this.key, scan);
    const session = await find(opening);
    return session && openTranscript(access.format, access.settings, session, find, opening);
  }
}
